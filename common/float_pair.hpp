// A number of about 48 bits held in two floats, for GPUs whose f64 is slow.
#pragma once

#include <cmath>

#include "common/ops.hpp"

namespace lanewarp {

/// Adds `term` to `sum`, and what that addition rounded away to `lost` (Knuth's two-sum).
template <class V>
LANEWARP_PORTABLE void add_compensated(V& sum, V& lost, V term) {
  const V rounded = sum + term;
  const V taken = rounded - sum;
  lost += (sum - (rounded - taken)) + (term - taken);
  sum = rounded;
}

/// `high + low`, where `high` is that sum rounded to a float. Like a double it is uninitialised by default,
/// which shared memory requires.
struct alignas(double) FloatPair {
  float high;
  float low;

  FloatPair() = default;
  LANEWARP_PORTABLE constexpr FloatPair(float value, float rest = 0)  // NOLINT(*-explicit-*): it widens
      : high(value), low(rest) {}

  LANEWARP_PORTABLE explicit operator float() const { return high; }
  LANEWARP_PORTABLE explicit operator double() const { return static_cast<double>(high) + low; }
};

/// Commutative to the bit, so that all lanes of a butterfly get the same sum.
LANEWARP_PORTABLE inline FloatPair add(FloatPair a, FloatPair b) {
  float sum = a.high;
  float lost = a.low + b.low;
  add_compensated(sum, lost, b.high);
  const float high = sum + lost;
  // An infinite sum leaves a NaN in `lost`, which must not reach the result.
  return std::isfinite(high) ? FloatPair(high, lost - (high - sum)) : FloatPair(sum);
}

}  // namespace lanewarp
