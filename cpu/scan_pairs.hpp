// A vector scan that widens only half as many windows. It needs cheap shuffles of two vectors.
//
// It scans the sums of pairs, which gives the odd elements' results; an even element's is then one addition
// away. With 16 lanes that takes 8.5 operations a vector in place of 10, and the two ports that run them are
// the limit. Unaligned loads can stand in for some shuffles, but are slower, since each straddles two lines.
#pragma once

#include "cpu/scan_windows.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// The even or the odd lanes of two vectors.
template <std::size_t Parity>
struct Unzipped {
  static constexpr std::size_t get(std::size_t lane, std::size_t /*count*/) { return (2 * lane) + Parity; }
};

/// The first or the second halves of two vectors, in turns.
template <std::size_t Half>
struct Zipped {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) {
    return (Half * count / 2) + (lane / 2) + (lane % 2 * count);
  }
};

template <Stores Kind, class T>
struct ScanByPairs {
  static constexpr std::size_t step = 2 * lanes<T>;

  /// `n` is a multiple of `step`, and not 0. Returns the total.
  static T scan(const T* x, T* out, std::size_t n, Total<T> before) {
    LaneTotals<T> totals(before);
    Windows<T, 1> windows;
    Batch<T> last_odds(static_cast<T>(before));
    std::size_t i = 0;
    const auto scan_two_vectors = [&]() __attribute__((always_inline)) {
      const Batch<T> first = load(x + i);
      const Batch<T> second = load(x + i + lanes<T>);
      const Batch<T> even_terms = shuffled<Unzipped<0>>(first, second);
      const Batch<T> odds = totals.add(windows.widen(even_terms + shuffled<Unzipped<1>>(first, second)));
      const Batch<T> evens = shuffled<Earlier<1>>(std::exchange(last_odds, odds), odds) + even_terms;
      store<Kind>(out + i, shuffled<Zipped<0>>(evens, odds));
      store<Kind>(out + i + lanes<T>, shuffled<Zipped<1>>(evens, odds));
    };

    while (i + (group_windows * step) <= n) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < group_windows; ++k, i += step) scan_two_vectors();
      totals.end_group();
    }
    for (; i < n; i += step) scan_two_vectors();
    return last_odds.get(lanes<T> - 1);
  }
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
