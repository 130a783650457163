// The process's one OpenMP team: which processors it is pinned to, and loops over it for untimed work.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "common/ops.hpp"

namespace lanewarp::team {

inline constexpr int max_threads = 1024;

/// Thread t will run on `processors[t % size]`. Untimed work uses `everyone` threads.
void configure(std::vector<int> processors, int everyone);

/// Makes the team `threads` strong, pinned and awake, and returns how many threads OpenMP really gave.
/// With 1 the workers are dismissed, so that none spins beside the thread that is measured.
int use(int threads);

/// Lets the calling thread, which is not of the team, run on any of the processors. It has inherited one.
void unpin();

/// A processor to which a thread of the team as it stands could not be pinned, with the cause; empty if all
/// are.
const std::string& pinning_failure();

/// Fixed, so that results that are summed by block do not depend on the number of threads.
inline constexpr std::size_t block_elements = std::size_t{1} << 16U;

/// Calls `body` once on each thread, with its part of [0, n). The parts are contiguous, as the kernels' are,
/// so the thread that first touches a page is the one that will use it. `body` must not throw.
void for_parts(std::size_t n, const std::function<void(Range)>& body);

/// Likewise, for each block of a part.
void for_blocks(std::size_t n, const std::function<void(Range)>& body);

/// What `body` returns for each block, in order.
template <class Body>
auto map_blocks(std::size_t n, Body body) {
  std::vector<std::invoke_result_t<Body, Range>> results(ceil_div(n, block_elements));
  for_blocks(n, [&](Range block) { results[block.begin / block_elements] = body(block); });
  return results;
}

/// The sum of `term(i)` over [0, n).
template <class Term>
auto sum(std::size_t n, Term term) {
  using Sum = std::invoke_result_t<Term, std::size_t>;
  const auto sum_block = [&](Range block) {
    Sum part{};
    for (std::size_t i = block.begin; i < block.end; ++i) part += term(i);
    return part;
  };
  Sum total{};
  for (const Sum& part : map_blocks(n, sum_block)) total += part;
  return total;
}

/// `out[i] = value(i)` over [0, n).
template <class T, class Value>
void generate(T* out, std::size_t n, Value value) {
  for_blocks(n, [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) out[i] = value(i);
  });
}

}  // namespace lanewarp::team
