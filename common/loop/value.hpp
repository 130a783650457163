// The `V` of a user's loop. It wraps a scalar, an xsimd batch or the reference's interval, and allows the
// same things on each: a constant takes the element's type, and a comparison is no `bool`, so there is no
// `if`.
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "common/loop/functions.hpp"
#include "common/ops.hpp"

namespace lanewarp::loop {

// The scalar forms that common/ops.hpp lacks, under xsimd's names.

template <Scalar T>
LANEWARP_PORTABLE T sub(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <Scalar T>
LANEWARP_PORTABLE T mul(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

/// Fused where the processor can, as xsimd's is. Elsewhere the library's emulation would be all that is
/// timed.
template <std::floating_point T>
LANEWARP_PORTABLE T fma(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return std::fma(a, b, c);
#else
  return (a * b) + c;
#endif
}

using lanewarp::add, lanewarp::select;
using std::exp, std::log, std::sin, std::sqrt;

template <class B>
struct ElementOf : std::type_identity<typename B::value_type> {};

template <Scalar T>
struct ElementOf<T> : std::type_identity<T> {};

/// These are structs, so that a kind of B whose own function has a fault can mend it.
template <class B>
struct Logarithm {
  LANEWARP_PORTABLE static B of(B x) { return log(x); }
};

template <class B>
struct Product {
  LANEWARP_PORTABLE static B of(B a, B b) { return mul(a, b); }
};

template <class B>
struct Quotient {
  LANEWARP_PORTABLE static B of(B a, B b) { return a / b; }
};

template <class B>
struct SquareRoot {
  LANEWARP_PORTABLE static B of(B x) { return sqrt(x); }
};

template <class B, int Count>
class Mask;

/// `Count` of B side by side, which gives a processor independent work during a long chain of operations.
template <class B, int Count = 1>
class Value {
  using T = typename ElementOf<B>::type;
  using Truth = Mask<B, Count>;
  static constexpr bool is_real = std::floating_point<T>;

 public:
  B at[Count];  // NOLINT(*-avoid-c-arrays): std::array's members are not device functions

  LANEWARP_PORTABLE Value() : Value(0) {}

  /// In i32 a constant must be an integer.
  template <Scalar Constant>
    requires(is_real || std::integral<Constant>)
  LANEWARP_PORTABLE Value(Constant constant) {
    for (B& part : at) part = B(static_cast<T>(constant));
  }

  /// What `part(k)` gives for each k.
  template <class Part>
  LANEWARP_PORTABLE static Value of(Part part) {
    Value result;
    for (int k = 0; k < Count; ++k) result.at[k] = part(k);
    return result;
  }

  // clang-format off
  LANEWARP_PORTABLE friend Value operator+(Value a, Value b) { return of([&](int k) { return add(a.at[k], b.at[k]); }); }
  LANEWARP_PORTABLE friend Value operator-(Value a, Value b) { return of([&](int k) { return sub(a.at[k], b.at[k]); }); }
  LANEWARP_PORTABLE friend Value operator*(Value a, Value b) { return of([&](int k) { return Product<B>::of(a.at[k], b.at[k]); }); }
  LANEWARP_PORTABLE friend Value fma(Value a, Value b, Value c) requires is_real { return of([&](int k) { return fma(a.at[k], b.at[k], c.at[k]); }); }

  LANEWARP_PORTABLE friend Value operator/(Value a, Value b) requires is_real { return of([&](int k) { return Quotient<B>::of(a.at[k], b.at[k]); }); }
  LANEWARP_PORTABLE friend Value sqrt(Value a) requires is_real { return of([&](int k) { return SquareRoot<B>::of(a.at[k]); }); }
  LANEWARP_PORTABLE friend Value exp(Value a) requires is_real { return of([&](int k) { return exp(a.at[k]); }); }
  LANEWARP_PORTABLE friend Value log(Value a) requires is_real { return of([&](int k) { return Logarithm<B>::of(a.at[k]); }); }
  LANEWARP_PORTABLE friend Value sin(Value a) requires is_real { return of([&](int k) { return sin(a.at[k]); }); }

  LANEWARP_PORTABLE friend Truth operator<(Value a, Value b) { return Truth::of([&](int k) { return a.at[k] < b.at[k]; }); }
  LANEWARP_PORTABLE friend Truth operator<=(Value a, Value b) { return Truth::of([&](int k) { return a.at[k] <= b.at[k]; }); }
  LANEWARP_PORTABLE friend Truth operator==(Value a, Value b) { return Truth::of([&](int k) { return a.at[k] == b.at[k]; }); }

#define LANEWARP_UNARY(name, ...) \
  LANEWARP_PORTABLE friend Value name(Value a) requires is_real { return of([&](int k) { return Library<B>::template call<name##_function>(a.at[k]); }); }
#define LANEWARP_BINARY(name, ...) \
  LANEWARP_PORTABLE friend Value name(Value a, Value b) requires is_real { return of([&](int k) { return Library<B>::template call<name##_function>(a.at[k], b.at[k]); }); }
  LANEWARP_UNARY_FUNCTIONS(LANEWARP_UNARY)
  LANEWARP_BINARY_FUNCTIONS(LANEWARP_BINARY)
  // clang-format on

  LANEWARP_PORTABLE friend Value fma(Value a, Value b, Value c)
    requires(!is_real)
  {
    return (a * b) + c;
  }

  // Not xsimd's neg, which on AVX-512 leaves 0.0 as it is.
  LANEWARP_PORTABLE friend Value operator-(Value a) { return Value(-T{0}) - a; }

  LANEWARP_PORTABLE friend Truth operator>(Value a, Value b) { return b < a; }
  LANEWARP_PORTABLE friend Truth operator>=(Value a, Value b) { return b <= a; }
  LANEWARP_PORTABLE friend Truth operator!=(Value a, Value b) { return !(a == b); }

  // By select, so that they treat a NaN alike everywhere: as std::min and std::max do.
  LANEWARP_PORTABLE friend Value min(Value a, Value b) { return select(b < a, b, a); }
  LANEWARP_PORTABLE friend Value max(Value a, Value b) { return select(a < b, b, a); }
  LANEWARP_PORTABLE friend Value abs(Value a) { return select(a <= 0, 0 - a, a); }

  LANEWARP_PORTABLE Value& operator+=(Value b) { return *this = *this + b; }
  LANEWARP_PORTABLE Value& operator-=(Value b) { return *this = *this - b; }
  LANEWARP_PORTABLE Value& operator*=(Value b) { return *this = *this * b; }
  LANEWARP_PORTABLE Value& operator/=(Value b)
    requires is_real
  {
    return *this = *this / b;
  }
};

/// What a comparison gives, and `select` takes.
template <class B, int Count>
class Mask {
  using Values = Value<B, Count>;

 public:
  decltype(std::declval<B>() < std::declval<B>()) at[Count];  // NOLINT(*-avoid-c-arrays)

  template <class Part>
  LANEWARP_PORTABLE static Mask of(Part part) {
    Mask result{};
    for (int k = 0; k < Count; ++k) result.at[k] = part(k);
    return result;
  }

  // clang-format off
  LANEWARP_PORTABLE friend Mask operator&&(Mask a, Mask b) { return of([&](int k) { return a.at[k] && b.at[k]; }); }
  LANEWARP_PORTABLE friend Mask operator||(Mask a, Mask b) { return of([&](int k) { return a.at[k] || b.at[k]; }); }
  LANEWARP_PORTABLE friend Mask operator!(Mask a) { return of([&](int k) { return !a.at[k]; }); }
  // clang-format on

  LANEWARP_PORTABLE friend Values select(Mask condition, Values if_true, Values if_false) {
    return Values::of([&](int k) { return select(condition.at[k], if_true.at[k], if_false.at[k]); });
  }
};

}  // namespace lanewarp::loop
