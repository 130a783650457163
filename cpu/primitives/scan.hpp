// A vector scan without a broadcast from one vector to the next.
//
// The usual in-register scan shifts in zeros and must then broadcast its last lane. This shifts in the
// previous vector's lanes, which gives each lane the sum of the vector's worth of elements that ends there:
// its window. So each lane's result follows from the same lane of the previous result, with one addition.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "common/carry.hpp"
#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// `Pattern::get(lane, count)` names each lane's source, counting through `a` and then `b`.
template <class Pattern, class T>
Batch<T> shuffled(Batch<T> a, Batch<T> b) {
  return xsimd::shuffle(a, b, xsimd::make_batch_constant<xsimd::as_unsigned_integer_t<T>, Pattern>());
}

/// Of a vector and the next, the lane that comes `Shift` before each of the next's.
template <std::size_t Shift>
struct Earlier {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) { return count + lane - Shift; }
};

/// Widens windows of `First` terms to a whole vector's, by doubling.
template <class T, std::size_t First>
class Windows {
 public:
  Windows() { previous_.fill(Batch<T>(T{0})); }

  template <std::size_t Width = First, std::size_t Level = 0>
  [[gnu::always_inline]] Batch<T> widen(Batch<T> sums) {
    if constexpr (Width < lanes<T>) {
      const Batch<T> earlier = shuffled<Earlier<Width>>(std::exchange(previous_[Level], sums), sums);
      return widen<2 * Width, Level + 1>(sums + earlier);
    } else {
      return sums;
    }
  }

 private:
  std::array<Batch<T>, 4> previous_;  ///< the last vector's sums before each doubling
};

/// Windows that are added up apart before they join the running total, so that the error does not grow with
/// n.
inline constexpr std::size_t group_windows = 8;

/// Each lane's total so far is `base + recent`; what rounding keeps out of `base` stays in `recent` (Kahan).
template <class T>
class LaneTotals {
 public:
  explicit LaneTotals(Total<T> start)
      : base_(static_cast<T>(start)),
        recent_(
            while_finite(Batch<T>(static_cast<T>(start - static_cast<Total<T>>(static_cast<T>(start)))))) {}

  Batch<T> add(Batch<T> windows) { return base_ + (recent_ += windows); }
  Batch<T> totals() const { return base_ + recent_; }

  void end_group() {
    if constexpr (std::is_floating_point_v<T>) {
      const Batch<T> old = std::exchange(base_, totals());
      recent_ = while_finite(recent_ - (base_ - old));
    }
  }

 private:
  /// An infinite total has nothing to make up.
  Batch<T> while_finite(Batch<T> lost) const {
    return xsimd::select(xsimd::isfinite(base_), lost, Batch<T>(T{0}));
  }

  Batch<T> base_;
  Batch<T> recent_;
};

/// Scans a vector at a time. The first doublings come from unaligned loads, which leave the shuffle unit
/// free.
template <Stores Kind, class T>
struct ScanByVectors {
  static constexpr std::size_t step = lanes<T>;

  /// `n` is a multiple of `step`, and not 0. Returns the total.
  static T scan(const T* x, T* out, std::size_t n, Total<T> before) {
    constexpr std::size_t loaded = std::min<std::size_t>(lanes<T>, 4);
    LaneTotals<T> totals(before);
    Windows<T, loaded> windows;
    std::size_t i = 0;
    const auto scan_vector = [&](const T* at) {
      Batch<T> sums = load(at) + load(at - 1);
      if constexpr (loaded == 4) sums += load(at - 3) + load(at - 2);
      store<Kind>(out + i, totals.add(windows.widen(sums)));
      i += step;
    };

    std::array<T, 2 * step> first{};  // zeros stand for what lies before, which the totals already hold
    load(x).store_unaligned(&first[step]);
    scan_vector(&first[step]);
    while (i + (group_windows * step) <= n) {
      totals.end_group();
#pragma GCC unroll 8
      for (std::size_t k = 0; k < group_windows; ++k) scan_vector(x + i);
    }
    totals.end_group();
    while (i < n) scan_vector(x + i);
    return totals.totals().get(lanes<T> - 1);
  }
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
