// The running total of a long sum. Both sides add short blocks in the element's own type, at full speed, and
// hand each block's sum to a carry, whose error does not grow with the length.
#pragma once

#include <cstdint>
#include <type_traits>

#include "common/ops.hpp"

namespace lanewarp {

template <class T, class Combine>
inline constexpr bool is_rounded = std::is_floating_point_v<T> && std::is_same_v<Combine, Plus>;

/// The type in which partial results meet: double for both floating-point sums.
template <class T, class Combine = Plus>
using Total = std::conditional_t<is_rounded<T, Combine>, double,
                                 std::conditional_t<std::is_same_v<Combine, Plus>, Wrapping<T>, T>>;

/// Adds `term` to `sum`, and what that addition rounded away to `lost` (Knuth's two-sum).
template <class V>
LANEWARP_PORTABLE void add_compensated(V& sum, V& lost, V term) {
  const V rounded = sum + term;
  const V taken = rounded - sum;
  lost += (sum - (rounded - taken)) + (term - taken);
  sum = rounded;
}

/// For an f32 sum a double is wide enough; integers, minima and maxima are exact.
template <class T, class Combine = Plus>
struct Carry {
  Total<T, Combine> sum = Combine::template identity<T>;

  LANEWARP_PORTABLE void add(Total<T, Combine> term) { sum = Combine{}(sum, term); }
  LANEWARP_PORTABLE Total<T, Combine> total() const { return sum; }
};

/// Nothing wider than f64 is fast, so its carry is compensated.
template <>
struct Carry<double, Plus> {
  double sum = 0;
  double lost = 0;

  LANEWARP_PORTABLE void add(double term) { add_compensated(sum, lost, term); }
  // An infinite sum leaves a NaN in `lost`, which must not reach the result.
  LANEWARP_PORTABLE double total() const { return std::isnan(lost) ? sum : sum + lost; }
};

}  // namespace lanewarp
