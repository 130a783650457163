// The reference for a user's loop: every value that a right kernel may give. Rounding is monotonic, so it is
// enough to do an operation, rounded as usual, at the ends of its operands. An interval therefore stays a
// single value, to be matched bit for bit, until it meets one of the operations that processors may round
// differently: fma and the functions of <cmath>. From there on it carries their tolerance through
// cancellation and comparisons.
#pragma once

#include <cstdint>
#include <limits>

#include "common/loop/functions.hpp"

namespace lanewarp::loop {

/// exp and log may be off by so many machine epsilons of the result; sin by as many of its argument or of 1,
/// whichever is less.
inline constexpr int function_epsilons = 4;

/// The same for the functions of functions.hpp that have a tolerance. CUDA documents up to 10 for some.
inline constexpr int library_epsilons = 16;

/// A comparison's outcome; within a tolerance it may be either.
struct Outcomes {
  bool may_hold = false;
  bool may_fail = false;

  friend Outcomes operator!(Outcomes a) { return {a.may_fail, a.may_hold}; }
  friend Outcomes operator&&(Outcomes a, Outcomes b) {
    return {a.may_hold && b.may_hold, a.may_fail || b.may_fail};
  }
  friend Outcomes operator||(Outcomes a, Outcomes b) { return !(!a && !b); }
};

/// -0.0 counts as less than 0.0. With `low` above `high` it holds no number.
template <class T>
struct Interval {
  using value_type = T;

  T low = std::numeric_limits<T>::infinity();
  T high = -std::numeric_limits<T>::infinity();
  bool may_be_nan = false;

  Interval() = default;
  explicit Interval(T value);

  bool is_empty() const { return low > high; }
  bool is_point() const;
  bool contains(T value) const;

  /// Grows to hold that too.
  Interval& include(T value);
  Interval& include(const Interval& other);
};

/// Integer arithmetic is exact.
template <>
struct Interval<std::int32_t> {
  std::int32_t low = 0;
  std::int32_t high = 0;
  bool may_be_nan = false;

  static bool is_empty() { return false; }
  static bool is_point() { return true; }
  bool contains(std::int32_t value) const { return value == low; }
};

// For float and double.
// clang-format off
template <class T> Interval<T> add(Interval<T> a, Interval<T> b);
template <class T> Interval<T> sub(Interval<T> a, Interval<T> b);
template <class T> Interval<T> mul(Interval<T> a, Interval<T> b);
template <class T> Interval<T> operator/(Interval<T> a, Interval<T> b);
template <class T> Interval<T> fma(Interval<T> a, Interval<T> b, Interval<T> c);
template <class T> Interval<T> sqrt(Interval<T> a);
template <class T> Interval<T> exp(Interval<T> a);
template <class T> Interval<T> log(Interval<T> a);
template <class T> Interval<T> sin(Interval<T> a);
template <class T> Outcomes operator<(Interval<T> a, Interval<T> b);
template <class T> Outcomes operator<=(Interval<T> a, Interval<T> b);
template <class T> Outcomes operator==(Interval<T> a, Interval<T> b);
template <class T> Interval<T> select(Outcomes condition, Interval<T> if_true, Interval<T> if_false);
// clang-format on

struct ExactFunction {
  long double (*at)(long double, long double);
  Tolerance tolerance;
  bool is_monotonic;
};

template <class T>
Interval<T> values_of(const ExactFunction& function, Interval<T> a, Interval<T> b);

template <class T>
struct Library<Interval<T>> {
  template <class Function>
  static Interval<T> call(Interval<T> a) {
    const auto at = [](long double x, long double /*unused*/) { return Function::of(x); };
    return values_of({at, Function::tolerance, Function::is_monotonic}, a, Interval<T>(1));
  }

  template <class Function>
  static Interval<T> call(Interval<T> a, Interval<T> b) {
    const auto at = [](long double x, long double y) { return Function::of(x, y); };
    return values_of({at, Function::tolerance, Function::is_monotonic}, a, b);
  }
};

}  // namespace lanewarp::loop
