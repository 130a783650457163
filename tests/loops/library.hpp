// Each function of the table, chosen by the axis.
#include "common/loop.hpp"

struct Loop : lanewarp::ElementWise {
  static constexpr auto inputs = "x, y";
  static constexpr lanewarp::Parameter axis{.name = "function"};
  static constexpr double low = -12;
  static constexpr double high = 12;

  template <class V>
  LANEWARP_PORTABLE static V element(V x, V y, int function) {
    // The second half of the axis meets the domains of asin, acos and atanh, and a positive base.
    if (function >= 64) x = abs(x) / 12;
    int left = function % 64;
#define TRY_UNARY(name, ...) \
  if (left-- == 0) return name(x);
#define TRY_BINARY(name, ...) \
  if (left-- == 0) return name(x, y);
    LANEWARP_UNARY_FUNCTIONS(TRY_UNARY)
    LANEWARP_BINARY_FUNCTIONS(TRY_BINARY)
    return pow(cos(tanh(x)), 2) - floor(y);
  }
};
