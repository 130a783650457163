#include "common/loop/interval.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>
#include <vector>

namespace lanewarp::loop {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

template <class T>
using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;

template <class T>
bool is_before(T a, T b) {
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

template <class T>
Interval<T> anything() {
  return Interval<T>(Limits<T>::quiet_NaN()).include(Limits<T>::infinity()).include(-Limits<T>::infinity());
}

template <class T>
bool spans_zero(Interval<T> a) {
  return !a.is_point() && a.low <= 0 && a.high >= 0;
}

template <class T>
bool is_unbounded(Interval<T> a) {
  return !a.is_empty() && (std::isinf(a.low) || std::isinf(a.high));
}

/// For a function that is monotonic in each argument while the other is fixed.
template <class T, class Function>
Interval<T> at_ends(Interval<T> a, Interval<T> b, Function function) {
  Interval<T> result;
  if (!a.is_empty() && !b.is_empty()) {
    result.include(function(a.low, b.low));
    if (!a.is_point() || !b.is_point()) {
      result.include(function(a.low, b.high))
          .include(function(a.high, b.low))
          .include(function(a.high, b.high));
      if (result.may_be_nan) return anything<T>();  // such an end says nothing of its neighbours
    }
  }
  result.may_be_nan = result.may_be_nan || a.may_be_nan || b.may_be_nan;
  return result;
}

/// `exact`, give or take `epsilons` of `scale` and a denormal.
template <class T>
Interval<T> within(Wider<T> exact, Wider<T> scale) {
  if (!std::isfinite(exact)) return Interval<T>(static_cast<T>(exact));
  const Wider<T> slack =
      (function_epsilons * Limits<T>::epsilon() * std::abs(scale)) + Limits<T>::denorm_min();
  return Interval<T>(static_cast<T>(exact - slack)).include(static_cast<T>(exact + slack));
}

/// For a function that rises from its argument `least` on, and is NaN below that.
template <class T, class Function>
Interval<T> rising(Interval<T> a, T least, Function function) {
  Interval<T> result;
  result.may_be_nan = a.may_be_nan || a.low < least;
  if (a.is_empty() || a.high < least) return result;
  result.include(function(a.low < least ? least : a.low));
  return a.is_point() ? result : result.include(function(a.high));
}

/// What a right kernel may give for these very arguments. The sign of a zero is left open, as it is for fmin.
template <class T>
Interval<T> value_at(const ExactFunction& function, T x, T y) {
  const long double exact = function.at(x, y);
  Interval<T> result(static_cast<T>(exact));
  // Processors differ on a NaN that is signalling, and on the sign of one that was computed.
  if (std::isnan(x) || std::isnan(y)) result.include(Limits<T>::quiet_NaN()).include(static_cast<T>(-exact));
  if (exact == 0) result.include(T{0}).include(-T{0});
  if (function.tolerance == Tolerance::none || !std::isfinite(exact)) return result;
  long double scale = std::abs(exact);
  if (function.tolerance == Tolerance::absolute) scale = std::max(scale, 1.0L);
  if (function.tolerance == Tolerance::of_power && scale > 0) scale *= 1 + std::abs(std::log(scale));
  const long double slack = (library_epsilons * Limits<T>::epsilon() * scale) + Limits<T>::min();
  return result.include(static_cast<T>(exact - slack)).include(static_cast<T>(exact + slack));
}

/// Its ends, any zero between them, and any NaN.
template <class T>
std::vector<T> landmarks(Interval<T> a) {
  std::vector<T> found;
  if (!a.is_empty()) found.push_back(a.low);
  if (spans_zero(a)) found.insert(found.end(), {-T{0}, T{0}});
  if (!a.is_empty() && !a.is_point()) found.push_back(a.high);
  if (a.may_be_nan) found.push_back(Limits<T>::quiet_NaN());
  return found;
}

/// Within so little, a smooth function passes its values at the ends by less than its tolerance.
template <class T>
bool is_narrow(Interval<T> a) {
  const T most = std::sqrt(Limits<T>::epsilon());
  return a.is_empty() || a.is_point() || a.high - a.low <= most * std::clamp<T>(std::abs(a.low), 1, 4);
}

template <class T>
Outcomes compared(Interval<T> a, Interval<T> b, bool may_hold, bool may_fail) {
  const bool are_numbers = !a.is_empty() && !b.is_empty();
  return {are_numbers && may_hold, (are_numbers && may_fail) || a.may_be_nan || b.may_be_nan};
}

}  // namespace

template <class T>
Interval<T>::Interval(T value) {
  include(value);
}

template <class T>
bool Interval<T>::is_point() const {
  return low == high && !is_before(low, high);
}

template <class T>
bool Interval<T>::contains(T value) const {
  return std::isnan(value) ? may_be_nan : !is_before(value, low) && !is_before(high, value);
}

template <class T>
Interval<T>& Interval<T>::include(T value) {
  may_be_nan = may_be_nan || std::isnan(value);
  if (is_before(value, low)) low = value;
  if (is_before(high, value)) high = value;
  return *this;
}

template <class T>
Interval<T>& Interval<T>::include(const Interval& other) {
  may_be_nan = may_be_nan || other.may_be_nan;
  return other.is_empty() ? *this : include(other.low).include(other.high);
}

template <class T>
Interval<T> add(Interval<T> a, Interval<T> b) {
  return at_ends(a, b, std::plus{});
}

template <class T>
Interval<T> sub(Interval<T> a, Interval<T> b) {
  return at_ends(a, b, std::minus{});
}

template <class T>
Interval<T> mul(Interval<T> a, Interval<T> b) {
  if ((spans_zero(a) && is_unbounded(b)) || (spans_zero(b) && is_unbounded(a))) return anything<T>();
  return at_ends(a, b, std::multiplies{});
}

template <class T>
Interval<T> operator/(Interval<T> a, Interval<T> b) {
  if (spans_zero(b) || (spans_zero(a) && b.low == 0)) return anything<T>();
  return at_ends(a, b, std::divides{});
}

/// Fused or not.
template <class T>
Interval<T> fma(Interval<T> a, Interval<T> b, Interval<T> c) {
  Interval<T> result = add(mul(a, b), c);
  const auto fused_with = [&](T term) {
    return at_ends(a, b, [term](T x, T y) { return std::fma(x, y, term); });
  };
  if (!c.is_empty()) result.include(fused_with(c.low));
  return c.is_empty() || c.is_point() ? result : result.include(fused_with(c.high));
}

template <class T>
Interval<T> sqrt(Interval<T> a) {
  return rising(a, -T{0}, [](T x) { return std::sqrt(x); });
}

/// A vector's exp builds its result's exponent by hand, and so ends a little early on both sides.
template <class T>
Interval<T> exp(Interval<T> a) {
  return rising(a, -Limits<T>::infinity(), [](T x) {
    const Wider<T> exact = std::exp(Wider<T>{x});
    Interval<T> result = within<T>(exact, exact);
    if (exact < Limits<T>::min()) result.include(T{0}).include(Limits<T>::min());
    return exact > Limits<T>::max() / 2 ? result.include(Limits<T>::infinity()) : result;
  });
}

template <class T>
Interval<T> log(Interval<T> a) {
  return rising(a, T{0}, [](T x) {
    const Wider<T> exact = std::log(Wider<T>{x});
    return within<T>(exact, exact);
  });
}

/// It changes no faster than its argument does.
template <class T>
Interval<T> sin(Interval<T> a) {
  Interval<T> result;
  result.may_be_nan = a.may_be_nan || is_unbounded(a);
  if (a.is_empty() || (a.is_point() && is_unbounded(a))) return result;
  const Wider<T> middle = is_unbounded(a) ? 0 : std::sin((Wider<T>{a.low} + a.high) / 2);
  const Wider<T> reach = (Wider<T>{a.high} - a.low) / 2;
  const Wider<T> scale = std::min<T>(1, std::max(std::abs(a.low), std::abs(a.high)));
  return result.include(within<T>(std::max<Wider<T>>(middle - reach, -1), scale))
      .include(within<T>(std::min<Wider<T>>(middle + reach, 1), scale));
}

/// One that is not monotonic may turn or jump between the ends of a wide interval, and then nothing is known.
template <class T>
Interval<T> values_of(const ExactFunction& function, Interval<T> a, Interval<T> b) {
  Interval<T> result;
  for (const T x : landmarks(a)) {
    for (const T y : landmarks(b)) result.include(value_at(function, x, y));
  }
  if (a.is_point() && b.is_point()) return result;
  const bool leaves_its_domain = result.may_be_nan && !result.is_empty();
  const bool is_smooth =
      is_narrow(a) && is_narrow(b) && result.high - result.low <= (1 + std::abs(result.low)) / 64;
  return !leaves_its_domain && (function.is_monotonic || is_smooth || result.is_empty()) ? result
                                                                                         : anything<T>();
}

template <class T>
Outcomes operator<(Interval<T> a, Interval<T> b) {
  return compared(a, b, a.low < b.high, a.high >= b.low);
}

template <class T>
Outcomes operator<=(Interval<T> a, Interval<T> b) {
  return compared(a, b, a.low <= b.high, a.high > b.low);
}

template <class T>
Outcomes operator==(Interval<T> a, Interval<T> b) {
  return compared(a, b, a.low <= b.high && b.low <= a.high, a.low != b.high || a.high != b.low);
}

template <class T>
Interval<T> select(Outcomes condition, Interval<T> if_true, Interval<T> if_false) {
  if (!condition.may_hold) return if_false;
  return condition.may_fail ? if_true.include(if_false) : if_true;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANEWARP_INSTANTIATE(T)                                                   \
  template struct Interval<T>;                                                    \
  template Interval<T> add(Interval<T>, Interval<T>);                             \
  template Interval<T> sub(Interval<T>, Interval<T>);                             \
  template Interval<T> mul(Interval<T>, Interval<T>);                             \
  template Interval<T> operator/(Interval<T>, Interval<T>);                       \
  template Interval<T> fma(Interval<T>, Interval<T>, Interval<T>);                \
  template Interval<T> sqrt(Interval<T>);                                         \
  template Interval<T> exp(Interval<T>);                                          \
  template Interval<T> log(Interval<T>);                                          \
  template Interval<T> sin(Interval<T>);                                          \
  template Interval<T> values_of(const ExactFunction&, Interval<T>, Interval<T>); \
  template Outcomes operator< <T>(Interval<T>, Interval<T>);                      \
  template Outcomes operator<=(Interval<T>, Interval<T>);                         \
  template Outcomes operator==(Interval<T>, Interval<T>);                         \
  template Interval<T> select(Outcomes, Interval<T>, Interval<T>);
// NOLINTEND(bugprone-macro-parentheses)
LANEWARP_INSTANTIATE(float)
LANEWARP_INSTANTIATE(double)

}  // namespace lanewarp::loop
