// A vector scan that doubles only half as many windows, for instruction sets that can shuffle two vectors
// freely.
//
// It scans the even elements, each with the odd one before it, and an odd element's result is then one
// addition away. With 16 lanes that takes 7 operations a vector in place of 10, and the two ports that run
// them are the limit.
#pragma once

#include "cpu/scan_windows.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// Two vectors' terms in one: the first's in the even lanes, the second's in the odd ones.
struct Alternating {
  static constexpr std::size_t lane(std::size_t k, std::size_t count) {
    return (k % (count / 2) * 2) + (k / (count / 2));
  }
  static constexpr std::size_t term(std::size_t lane, std::size_t count) {
    return (lane / 2) + (lane % 2 * count / 2);
  }
};

struct OddLanes {
  static constexpr bool get(std::size_t lane, std::size_t /*count*/) { return lane % 2 == 1; }
};

template <std::size_t Parity>
struct Doubled {
  static constexpr std::size_t get(std::size_t lane, std::size_t /*count*/) {
    return (lane / 2 * 2) + Parity;
  }
};

/// The even or the odd lanes, each twice. AVX-512 can do that in the load unit, but GCC would load and then
/// shuffle.
template <std::size_t Parity, class T>
Batch<T> load_doubled(const Batch<T>& from) {
  if constexpr (XSIMD_WITH_AVX512F != 0 && (sizeof(T) == 4 || Parity == 0)) {
    typename Batch<T>::register_type doubled;
    if constexpr (sizeof(T) == 8) asm("vmovddup %1, %0" : "=v"(doubled) : "m"(from));
    if constexpr (sizeof(T) == 4 && Parity == 0) asm("vmovsldup %1, %0" : "=v"(doubled) : "m"(from));
    if constexpr (Parity == 1) asm("vmovshdup %1, %0" : "=v"(doubled) : "m"(from));
    return doubled;
  } else {
    return xsimd::swizzle(from,
                          xsimd::make_batch_constant<xsimd::as_unsigned_integer_t<T>, Doubled<Parity>>());
  }
}

template <Stores Kind, class T>
struct ScanByPairs {
  static constexpr std::size_t step = 2 * lanes<T>;

  /// `n` is a multiple of `step`, and not 0. Returns the total.
  static T scan(const T* x, T* out, std::size_t n, Total<T> before) {
    const auto odd = xsimd::make_batch_bool_constant<T, OddLanes>().as_batch_bool();
    LaneTotals<T> totals(before);
    Windows<T, 1, Alternating> windows;
    std::array<Batch<T>, group_windows> evens;

    // `shifted` is the first vector, one element earlier.
    const auto scan_group = [&](std::size_t steps, Batch<T> shifted) __attribute__((always_inline)) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < steps; ++k) {
        const T* first = x + (k * step);
        const T* second = first + lanes<T>;
        const Batch<T> pairs = load(first) + (k == 0 ? shifted : load(first - 1));
        evens[k] = totals.add(windows.widen(xsimd::select(odd, load(second - 1) + load(second - 2), pairs)));
      }
      totals.end_group();

#pragma GCC unroll 8
      for (std::size_t k = 0; k < steps; ++k, x += step, out += step) {
        const Batch<T> first = load_doubled<0>(evens[k]);
        const Batch<T> second = load_doubled<1>(evens[k]);
        store<Kind>(out, xsimd::select(odd, first + load(x), first));
        store<Kind>(out + lanes<T>, xsimd::select(odd, second + load(x + lanes<T>), second));
      }
    };

    // A zero stands for what lies before, which the totals already hold.
    Batch<T> shifted = shifted_in<1>(Batch<T>(T{0}), load(x));
    std::size_t steps = n / step;
    for (; steps >= group_windows; steps -= group_windows) {
      scan_group(group_windows, shifted);
      shifted = load(steps > group_windows ? x - 1 : x - lanes<T>);
    }
    if (steps > 0) scan_group(steps, shifted);
    return add(totals.totals().get(lanes<T> - 1), x[-1]);
  }
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
