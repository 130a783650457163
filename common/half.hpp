// IEEE binary16, for host and device. It is stored in 16 bits and computed with as a float.
#pragma once

#include <cstdint>
#include <limits>

#include "common/ops.hpp"

namespace lanewarp {

struct Half {
  std::uint16_t bits;

  Half() = default;

  template <Scalar T>
  explicit Half(T value) : bits(__builtin_bit_cast(std::uint16_t, static_cast<_Float16>(value))) {}

  LANEWARP_PORTABLE static Half of_bits(std::uint16_t bits) {
    Half half;
    half.bits = bits;
    return half;
  }

  LANEWARP_PORTABLE operator float() const {
#ifdef __CUDA_ARCH__
    float wide = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
    return wide;
#else
    return static_cast<float>(__builtin_bit_cast(_Float16, bits));
#endif
  }

  Half operator-() const { return of_bits(bits ^ 0x8000U); }
};

/// A float has more than twice the digits, so rounding its sum again gives the exactly rounded result.
LANEWARP_PORTABLE inline Half add(Half a, Half b) {
#ifdef __CUDA_ARCH__
  asm("add.rn.f16 %0, %0, %1;" : "+h"(a.bits) : "h"(b.bits));
  return a;
#else
  return Half(float{a} + float{b});
#endif
}

inline float format_as(Half half) { return half; }

/// What values of T are added up in.
template <class T>
using SumOf = std::conditional_t<std::is_same_v<T, Half>, float, T>;

}  // namespace lanewarp

template <>
struct std::numeric_limits<lanewarp::Half> {
  static constexpr bool is_integer = false;
  static constexpr int digits = 11;

  static lanewarp::Half max() { return lanewarp::Half::of_bits(0x7BFF); }
  static lanewarp::Half denorm_min() { return lanewarp::Half::of_bits(1); }
  static lanewarp::Half infinity() { return lanewarp::Half::of_bits(0x7C00); }
  static lanewarp::Half signaling_NaN() { return lanewarp::Half::of_bits(0x7D00); }  // NOLINT(*-naming)
};
