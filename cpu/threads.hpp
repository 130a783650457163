// The one way in which every CPU variant splits its work: a contiguous slice for each thread. One thread
// opens no parallel region, and a kept team is already in one.
#pragma once

#include <omp.h>

#include <algorithm>
#include <array>

#include "common/carry.hpp"
#include "common/host/region.hpp"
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

inline Range slice_of(Range whole, const team::Member& me) {
  return slice_of(whole, me.thread(), me.threads());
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

/// Each thread's part of the scratch has pages of its own, where no other core's prefetcher reaches.
template <class T>
T* scratch_of(void* scratch, int thread, std::size_t count) {
  return static_cast<T*>(scratch) + (thread * round_up(count, page_bytes / sizeof(T)));
}

template <class T>
std::size_t scratch_for_each(const Context& context, std::size_t count) {
  return context.threads * round_up(count * sizeof(T), page_bytes);
}

/// For what one thread must do alone in a kept team.
inline bool is_first_thread(const Context& context) {
  return context.member == nullptr || context.member->thread() == 0;
}

/// Calls `body(member)` in each thread, and then waits for all: at a join, or in a kept team at a barrier.
/// Out of line, so that a call on one thread saves no registers for it.
///
/// Here and in `for_slices`, a body should capture the caller's locals by value. After a fork, a reference to
/// one costs each thread a second cache miss, which cannot overlap with that for the body.
template <class Body>
[[gnu::noinline]] void in_team(const Context& context, const Body& body) {
  if (context.member == nullptr) return team::in_parallel(context.threads, body);
  body(*context.member);
  context.member->barrier();
}

/// Stands in for a `team::Member` where one thread runs a kernel that is written for a team.
struct Alone {
  static int thread() { return 0; }
  static int threads() { return 1; }
  static void barrier() {}
  static void exchange(auto mine, auto take) { take(0, mine); }
};

template <class Body>
void alone_or_in_team(const Context& context, const Body& body) {
  Alone alone;
  context.threads == 1 ? body(alone) : in_team(context, body);
}

/// How a body reaches the team: in registers if it fits, and otherwise where it lies. A copy's wide loads
/// cannot be forwarded from the stores that have just made the body, so in a kept team they would wait until
/// the last barrier's store has left the core. Without `__restrict`, a loop would reload its captures after
/// each vector store.
template <class Body>
using Passed = std::conditional_t<sizeof(Body) <= 2 * sizeof(void*), Body, Body& __restrict>;

/// After a fork, each thread fetches the body from this one's cache, so it lies on as few lines as it can.
template <class Body>
[[gnu::noinline]] void slices_in_team(const Context& context, std::size_t n, Passed<Body> body) {
  if (context.member == nullptr) {
    const auto in_each [[gnu::aligned(line_bytes)]] = [n, body](const team::Member& me) {
      Body{body}(slice_of({0, n}, me));
    };
    return team::in_parallel(context.threads, in_each);
  }
  body(slice_of({0, n}, *context.member));
  context.member->barrier();
}

/// Each thread calls a `body` of its own: after a fork a copy, as under `firstprivate`.
template <class Body>
void for_slices(const Context& context, std::size_t n, Body body) {
  context.threads == 1 ? body(Range{0, n}) : slices_in_team<Body>(context, n, body);
}

/// What `body` returns for each slice, combined in the threads' order, so that the bits never vary. It always
/// forks.
template <class Result, class Body, class Combine = std::plus<Result>>
Result combine_slices(const Context& context, std::size_t n, Body body, Combine combine = {}) {
  if (context.threads == 1) return body(Range{0, n});
  Partials<Result> partials;
  team::in_parallel(context.threads, [n, body, &partials](const team::Member& me) {
    partials[me.thread()].value = Body{body}(slice_of({0, n}, me));
  });
  Result result = partials[0].value;
  for (int thread = 1; thread < context.threads; ++thread) result = combine(result, partials[thread].value);
  return result;
}

/// A kept team's barrier carries the threads' results.
template <class Result, class Body, class T, class Combine>
[[gnu::noinline]] void reduce_in_team(const Context& context, std::size_t n, T* out, Passed<Body> body,
                                      Combine combine) {
  if (context.member == nullptr) {
    *out = static_cast<T>(combine_slices<Result>(context, n, body, combine));
    return;
  }
  team::Member& me = *context.member;
  Result result{};
  me.exchange(Result{body(slice_of({0, n}, me))},
              [&](int thread, Result part) { result = thread == 0 ? part : combine(result, part); });
  if (me.thread() == 0) *out = static_cast<T>(result);
}

/// `combine_slices` in either team, stored to `out`.
template <class Result, class T, class Body, class Combine = std::plus<Result>>
void reduce_slices(const Context& context, std::size_t n, T* out, Body body, Combine combine = {}) {
  if (context.threads == 1) {
    *out = static_cast<T>(Result{body(Range{0, n})});
  } else {
    reduce_in_team<Result, Body>(context, n, out, body, combine);
  }
}

/// A scan needs each slice twice. So the array is taken in rounds of so many elements, few enough that the
/// second pass finds its slice in the core's own cache.
template <class T>
std::size_t scan_round(const Context& context) {
  return round_up(context.core_cache_bytes / 4 / sizeof(T), slice_granule) * context.threads;
}

/// In each round, calls `sum(slice)`, and when all sums are known `scan(slice, all before it)`.
template <class T, class Combine = Plus, class Sum, class Scan>
void scan_slices(const Context& context, std::size_t n, Sum sum, Scan scan) {
  using Sums = Total<T, Combine>;
  if (context.threads == 1) return scan(Range{0, n}, Sums{Combine::template identity<T>});
  const std::size_t round = scan_round<T>(context);
  in_team(context, [=](team::Member& me) {
    Carry<T, Combine> carry;
    for (std::size_t begin = 0; begin < n; begin += round) {
      const Range slice = slice_of({begin, std::min(n, begin + round)}, me);
      Sums before = 0;
      me.exchange(Sums{Sum{sum}(slice)}, [&](int thread, Sums part) {
        if (thread == me.thread()) before = carry.total();
        carry.add(part);
      });
      Scan{scan}(slice, before);
    }
  });
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
