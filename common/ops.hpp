// The vocabulary of an operation. These are the scalar forms, for host and device; argument-dependent lookup
// finds xsimd's functions of the same names for batches. An operation written with them compiles for all
// three.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#ifdef __CUDACC__
#define LANEWARP_PORTABLE __host__ __device__
#else
#define LANEWARP_PORTABLE
#endif

namespace lanewarp {

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

/// The type in which `+` is defined for every value: integer sums wrap.
template <class T>
using Wrapping =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

template <Scalar T>
LANEWARP_PORTABLE constexpr T add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <Scalar T>
LANEWARP_PORTABLE constexpr T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

/// What the reduction and scan skeletons combine with. Such an operation must be associative and commutative.
struct Plus {
  template <class T>
  static constexpr T identity = 0;

  template <class V>
  LANEWARP_PORTABLE V operator()(V a, V b) const {
    return add(a, b);
  }
};

/// As in a sum, a NaN among the terms reaches the result.
template <bool Least>
struct Extreme {
  template <class T, class Limits = std::numeric_limits<T>>
  static constexpr T identity = Limits::has_infinity ? (Least ? Limits::infinity() : -Limits::infinity())
                                                     : (Least ? Limits::max() : Limits::min());

  template <class V>
  LANEWARP_PORTABLE V operator()(V a, V b) const {
    return select((Least ? b < a : a < b) || b != b, b, a);  // NOLINT(misc-redundant-expression)
  }
};

using Min = Extreme<true>;
using Max = Extreme<false>;

struct Identity {
  template <class V>
  LANEWARP_PORTABLE V operator()(V x) const {
    return x;
  }
};

/// An in-place operation that changes nothing where `active(first input)` is false, so that a skeleton may
/// leave the other arrays' lines unread there.
template <class Op, class First>
concept Guarded = requires(const Op& op, First x) { op.active(x); };

template <class First, class... Rest>
LANEWARP_PORTABLE constexpr First first_of(First first, Rest... /*rest*/) {
  return first;
}

/// The items [begin, end) of a problem's n.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  LANEWARP_PORTABLE constexpr std::size_t size() const { return end - begin; }
};

LANEWARP_PORTABLE constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
LANEWARP_PORTABLE constexpr std::size_t round_up(std::size_t a, std::size_t b) { return ceil_div(a, b) * b; }

}  // namespace lanewarp
