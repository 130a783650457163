// The one way in which every CPU variant splits its work: a contiguous slice for each thread. One thread
// opens no parallel region.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>

#include "common/carry.hpp"
#include "common/host/team.hpp"
#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// Slices meet at multiples of this, so that there is no false sharing.
inline constexpr std::size_t slice_granule = 64;

inline Range slice_of(Range whole, int thread, int threads) {
  const std::size_t granules = ceil_div(whole.size(), slice_granule);
  const auto boundary = [&](std::size_t k) {
    return std::min(whole.end, whole.begin + (granules * k / threads * slice_granule));
  };
  return {boundary(thread), boundary(thread + 1)};
}

/// In a parallel region: the calling thread's slice of [0, n).
inline Range my_slice(std::size_t n) { return slice_of({0, n}, omp_get_thread_num(), omp_get_num_threads()); }

/// One thread's result, on a line of its own.
template <class T>
struct alignas(line_bytes) Partial {
  T value;
};

template <class T>
using Partials = std::array<Partial<T>, team::max_threads>;

template <class Body>
void for_slices(const Context& context, std::size_t n, Body body) {
  if (context.threads == 1) return body(Range{0, n});
#pragma omp parallel num_threads(context.threads) firstprivate(body)
  body(slice_of({0, n}, omp_get_thread_num(), context.threads));
}

/// What `body` returns for each slice, combined in the threads' order, so that the bits never vary.
template <class Result, class Body, class Combine = std::plus<Result>>
Result combine_slices(const Context& context, std::size_t n, Body body, Combine combine = {}) {
  if (context.threads == 1) return body(Range{0, n});
  Partials<Result> partials;
#pragma omp parallel num_threads(context.threads) firstprivate(body)
  {
    const int thread = omp_get_thread_num();
    partials[thread].value = body(slice_of({0, n}, thread, context.threads));
  }
  Result result = partials[0].value;
  for (int thread = 1; thread < context.threads; ++thread) result = combine(result, partials[thread].value);
  return result;
}

/// A scan needs each slice twice: `sum(slice)`, and when all sums are known `scan(slice, all before it)`. So
/// the array is taken in rounds, small enough that the second pass finds its slice in the core's own cache.
template <class T, class Combine = Plus, class Sum, class Scan>
void scan_slices(const Context& context, std::size_t n, Sum sum, Scan scan) {
  using Sums = Total<T, Combine>;
  const int threads = context.threads;
  if (threads == 1) return scan(Range{0, n}, Sums{Combine::template identity<T>});
  const std::size_t round = round_up(context.core_cache_bytes / 4 / sizeof(T), slice_granule) * threads;
  std::array<Partials<Sums>, 2> partials;  // rounds alternate between them, which saves a second barrier
#pragma omp parallel num_threads(threads) firstprivate(sum, scan)
  {
    const int thread = omp_get_thread_num();
    Carry<T, Combine> carry;
    for (std::size_t begin = 0, parity = 0; begin < n; begin += round, parity ^= 1U) {
      const Range slice = slice_of({begin, std::min(n, begin + round)}, thread, threads);
      partials[parity][thread].value = sum(slice);
#pragma omp barrier
      Sums before = 0;
      for (int other = 0; other < threads; ++other) {
        if (other == thread) before = carry.total();
        carry.add(partials[parity][other].value);
      }
      scan(slice, before);
    }
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
