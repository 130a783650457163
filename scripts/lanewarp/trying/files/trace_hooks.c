/* Linked with a function that is traced. It stands in for the thread sanitizer's runtime, passes each access on
   to common/function/trace.cpp, and makes OpenMP's threads take turns, from the last to the first. */
#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum use { load, store, guarded_load, guarded_store, release };

__attribute__((visibility("default"))) struct {
  void* tracer;
  void (*access)(void* tracer, const void* address, size_t bytes, int use, const void* instruction);
  void (*turn)(void* tracer, int thread, unsigned epoch);
} lanewarp_hooks;

static int locks_held; /* by the thread whose turn it is */

static void note(const volatile void* address, size_t bytes, enum use use, const char* after) {
  if (locks_held > 0 && use <= store) use += guarded_load;
  if (lanewarp_hooks.access) lanewarp_hooks.access(lanewarp_hooks.tracer, (const void*)address, bytes, use, after - 1);
}

#define NOTE(address, bytes, use) note(address, bytes, use, __builtin_return_address(0))

/* clang-format off */
#define ACCESSES(bytes)                                                           \
  void __tsan_read##bytes(void* at) { NOTE(at, bytes, load); }                    \
  void __tsan_write##bytes(void* at) { NOTE(at, bytes, store); }                  \
  void __tsan_unaligned_read##bytes(void* at) { NOTE(at, bytes, load); }          \
  void __tsan_unaligned_write##bytes(void* at) { NOTE(at, bytes, store); }
ACCESSES(1) ACCESSES(2) ACCESSES(4) ACCESSES(8) ACCESSES(16)

void __tsan_read_range(void* at, size_t bytes) { NOTE(at, bytes, load); }
void __tsan_write_range(void* at, size_t bytes) { NOTE(at, bytes, store); }
void __tsan_init(void) {}
void __tsan_func_entry(void* caller) {}
void __tsan_func_exit(void) {}
void __tsan_vptr_update(void** at, void* value) {}
void __tsan_atomic_thread_fence(int order) {}
void __tsan_atomic_signal_fence(int order) {}

/* Only one thread runs at a time, so plain operations are atomic. */
#define UPDATE(bits, T, name, result)                                             \
  T __tsan_atomic##bits##_##name(T* at, T value, int order) {                     \
    NOTE(at, sizeof(T), guarded_load);                                            \
    NOTE(at, sizeof(T), guarded_store);                                           \
    const T old = *at;                                                            \
    *at = result;                                                                 \
    return old;                                                                   \
  }
#define SWAP(bits, T, name)                                                       \
  int __tsan_atomic##bits##_##name(T* at, T* expected, T value, int a, int b) {   \
    NOTE(at, sizeof(T), guarded_load);                                            \
    if (*at != *expected) return *expected = *at, 0;                              \
    NOTE(at, sizeof(T), guarded_store);                                           \
    return *at = value, 1;                                                        \
  }
#define ATOMICS(bits, T)                                                                                   \
  T __tsan_atomic##bits##_load(T* at, int order) { return NOTE(at, sizeof(T), guarded_load), *at; }        \
  void __tsan_atomic##bits##_store(T* at, T value, int order) { NOTE(at, sizeof(T), guarded_store), *at = value; } \
  UPDATE(bits, T, exchange, value) UPDATE(bits, T, fetch_add, old + value) UPDATE(bits, T, fetch_sub, old - value) \
  UPDATE(bits, T, fetch_and, old & value) UPDATE(bits, T, fetch_or, old | value)                           \
  UPDATE(bits, T, fetch_xor, old ^ value) SWAP(bits, T, compare_exchange_strong) SWAP(bits, T, compare_exchange_weak)
ATOMICS(8, uint8_t) ATOMICS(16, uint16_t) ATOMICS(32, uint32_t) ATOMICS(64, uint64_t)

/* The linker sends calls of NAME to __wrap_NAME. compiling.py finds the names here. */
void __wrap_GOMP_atomic_start(void) { ++locks_held; }
void __wrap_GOMP_atomic_end(void) { --locks_held; }
void __wrap_GOMP_critical_start(void) { ++locks_held; }
void __wrap_GOMP_critical_end(void) { --locks_held; }
void __wrap_GOMP_critical_name_start(void** lock) { ++locks_held; }
void __wrap_GOMP_critical_name_end(void** lock) { --locks_held; }

void* __real_memmove(void*, const void*, size_t);
void* __real_memset(void*, int, size_t);
void* __wrap_memcpy(void* to, const void* from, size_t bytes) { return NOTE(from, bytes, load), NOTE(to, bytes, store), __real_memmove(to, from, bytes); }
void* __wrap_memmove(void* to, const void* from, size_t bytes) { return NOTE(from, bytes, load), NOTE(to, bytes, store), __real_memmove(to, from, bytes); }
void* __wrap_memset(void* to, int value, size_t bytes) { return NOTE(to, bytes, store), __real_memset(to, value, bytes); }

/* Another thread may get the same memory next. The last four are C++'s delete. */
void __real_free(void*);
void __wrap_free(void* at) { NOTE(at, malloc_usable_size(at), release), __real_free(at); }
void __wrap__ZdlPv(void* at) { __wrap_free(at); }
void __wrap__ZdaPv(void* at) { __wrap_free(at); }
void __wrap__ZdlPvm(void* at, size_t bytes) { __wrap_free(at); }
void __wrap__ZdaPvm(void* at, size_t bytes) { __wrap_free(at); }
/* clang-format on */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int turns_taken; /* since the last barrier */
static unsigned epoch = 1;

static void take_turn(void) {
  pthread_mutex_lock(&mutex);
  while (turns_taken != omp_get_num_threads() - 1 - omp_get_thread_num()) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
  lanewarp_hooks.turn(lanewarp_hooks.tracer, omp_get_thread_num() + 1, epoch);
}

static void end_turn(void) {
  lanewarp_hooks.turn(lanewarp_hooks.tracer, 0, epoch);
  pthread_mutex_lock(&mutex);
  if (++turns_taken == omp_get_num_threads()) turns_taken = 0, ++epoch;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

static int takes_turns(void) { return omp_get_level() == 1 && omp_get_num_threads() > 1; }

struct region {
  void (*body)(void*);
  void* data;
};

static void in_turns(void* argument) {
  const struct region* region = argument;
  if (takes_turns()) take_turn();
  region->body(region->data);
  if (takes_turns()) end_turn();
}

void __real_GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
void __wrap_GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags) {
  struct region region = {body, data};
  const unsigned most = omp_get_level() > 0 ? 1 : (unsigned)omp_get_max_threads();
  __real_GOMP_parallel(in_turns, &region, threads > 0 && threads < most ? threads : most, flags);
}

void __real_GOMP_barrier(void);
void __wrap_GOMP_barrier(void) {
  if (!takes_turns()) return __real_GOMP_barrier();
  end_turn();
  take_turn();
}
