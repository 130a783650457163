// The running total of a long sum. Both sides add short blocks in the element's own type, at full speed, and
// hand each block's sum to a carry, whose error does not grow with the length.
#pragma once

#include <cstdint>
#include <type_traits>

#include "common/float_pair.hpp"
#include "common/ops.hpp"

namespace lanewarp {

template <class T, class Combine>
inline constexpr bool is_rounded = std::is_floating_point_v<T> && std::is_same_v<Combine, Plus>;

/// What f32 sums meet in. Only these compute capabilities do f64 at half the rate of f32; a GeForce takes 32
/// or 64 times as long.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 600 || __CUDA_ARCH__ == 700 || __CUDA_ARCH__ == 800 || \
    __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
using WideFloat = double;
#else
using WideFloat = FloatPair;
#endif
// The host sizes the device's scratch.
static_assert(sizeof(WideFloat) == sizeof(double) && alignof(WideFloat) == alignof(double));

/// The type in which partial results meet.
template <class T, class Combine = Plus>
using Total = std::conditional_t<is_rounded<T, Combine>,
                                 std::conditional_t<std::is_same_v<T, float>, WideFloat, double>,
                                 std::conditional_t<std::is_same_v<Combine, Plus>, Wrapping<T>, T>>;

/// For an f32 sum `WideFloat` is wide enough; integers, minima and maxima are exact.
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
