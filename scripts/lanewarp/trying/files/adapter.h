/* Stands before a user's text, for the C interface that common/function/library.hpp loads. Every name starts
   with lanewarp_, since the user's macros are in force where they are used. */
typedef struct {
  long long lanewarp_integer;
  double lanewarp_real;
} lanewarp_number;

#define LANEWARP_PARAMETERS \
  const lanewarp_number *lanewarp_numbers, void *const *lanewarp_arrays, void *lanewarp_stream
typedef const char *(*lanewarp_call)(LANEWARP_PARAMETERS);

#define main lanewarp_users_main

#ifdef __cplusplus
#define LANEWARP_EXPORT extern "C" __attribute__((visibility("default")))
#define LANEWARP_COUNT(count) (void)(__builtin_is_constant_evaluated() ? 0 : lanewarp_flops += count)

/* These become arguments whose types only the user's text can name. */
struct lanewarp_pointer {
  void *at;
  template <class T> operator T *() const { return (T *)at; }
};
struct lanewarp_reference {
  void *at;
  template <class T> operator T &() const { return *(T *)at; }
};
struct lanewarp_enum {
  long long value;
  template <class T> requires(__is_enum(T)) operator T() const { return (T)value; }
};
#else
#define LANEWARP_EXPORT __attribute__((visibility("default")))
#define LANEWARP_COUNT(count) lanewarp_flops += count
#endif

#ifdef __CUDACC__
LANEWARP_EXPORT void lanewarp_wait() { cudaDeviceSynchronize(); }

static const char *lanewarp_status() {
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

template <class T> void lanewarp_store(void *at, void *stream, T value) {
  cudaMemcpyAsync(at, &value, sizeof(T), cudaMemcpyHostToDevice, (cudaStream_t)stream);
  cudaStreamSynchronize((cudaStream_t)stream);
}
#else
__attribute__((visibility("default"))) long long lanewarp_flops = 0;
#define lanewarp_status() 0

/* exit would end the harness without a word, so it aborts. */
#ifdef __cplusplus
extern "C" void exit(int) noexcept __asm__("abort");
template <class T> void lanewarp_store(void *at, void *, T value) { __builtin_memcpy(at, &value, sizeof(T)); }
#else
void exit(int) __asm__("abort");
#define lanewarp_store(at, stream, ...)                           \
  ({                                                              \
    __auto_type lanewarp_value = __VA_ARGS__;                     \
    __builtin_memcpy(at, &lanewarp_value, sizeof lanewarp_value); \
  })
#endif
#endif
