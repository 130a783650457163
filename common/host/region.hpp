// An OpenMP parallel region, and the barrier of the threads inside it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "common/host/team.hpp"

namespace lanewarp::team {

/// One thread inside a parallel region.
class Member {
 public:
  Member(int thread, int threads, std::uint64_t barriers)
      : thread_(thread), threads_(threads), barriers_(barriers) {}

  int thread() const { return thread_; }
  int threads() const { return threads_; }

  /// How many the process has passed so far.
  std::uint64_t barriers() const { return barriers_; }

  /// A barrier that also hands each thread's value to all: it calls `take(thread, value)` in the threads'
  /// order.
  ///
  /// Each thread raises a flag on a cache line of its own and polls the others'. Those misses overlap,
  /// whereas OpenMP's barrier passes one counter from core to core.
  template <class T, class Take>
  void exchange(T mine, Take take) {
    static_assert(sizeof(T) <= sizeof(Flag::value) && std::is_trivially_copyable_v<T>);
    const std::uint64_t number = ++barriers_;
    // No thread is two barriers ahead of another, so two sets of flags keep a value until all have read it.
    auto& flags = flags_[number % 2];
    std::memcpy(flags[thread_].value.data(), &mine, sizeof(T));
    flags[thread_].barrier.store(number, std::memory_order_release);
    for (int other = 0; other < threads_; ++other) {
      if (flags[other].barrier.load(std::memory_order_acquire) != number) await(other);
      T value;
      std::memcpy(&value, flags[other].value.data(), sizeof(T));
      take(other, value);
    }
  }

  void barrier();

 private:
  /// Two lines, since Intel's cores prefetch a line's neighbour.
  struct alignas(128) Flag {
    std::atomic<std::uint64_t> barrier;  ///< the latest that its thread has reached
    std::array<std::byte, 56> value;
  };

  /// Returns once the threads from `first` on have reached this one's barrier.
  void await(int first) const;

  static std::array<std::array<Flag, max_threads>, 2> flags_;

  int thread_;
  int threads_;
  std::uint64_t barriers_;
};

void fork_and_join(int threads, void (*run)(const void* body, Member&), const void* body);

/// Calls `body(member)` in each thread of one parallel region. The pragma is not in this header, so that
/// kernels from any compiler use the one OpenMP runtime.
template <class Body>
void in_parallel(int threads, const Body& body) {
  fork_and_join(
      threads, [](const void* erased, Member& member) { (*static_cast<const Body*>(erased))(member); },
      &body);
}

}  // namespace lanewarp::team
