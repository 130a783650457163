// The functions of <cmath> that a loop has beside sqrt, exp, log and sin: one table for every kind of value.
#pragma once

#include <cmath>
#include <cstdint>

#include "common/ops.hpp"

/// `X(name, how far a right result may be off, whether it is monotonic, whether xsimd's is as accurate)`.
// clang-format off
#define LANEWARP_UNARY_FUNCTIONS(X)                                                                \
  X(cos, absolute, false, true)    X(tan, relative, false, false)   X(asin, relative, true, true)  \
  X(acos, relative, true, true)    X(atan, relative, true, true)    X(sinh, relative, true, true)  \
  X(cosh, relative, false, true)   X(tanh, relative, true, true)    X(asinh, relative, true, true) \
  X(acosh, relative, true, true)   X(atanh, relative, true, true)   X(exp2, relative, true, true)  \
  X(expm1, relative, true, true)   X(log2, relative, true, true)    X(log10, relative, true, true) \
  X(log1p, relative, true, true)   X(cbrt, relative, true, true)    X(erf, relative, true, false)  \
  X(erfc, relative, true, false)   X(tgamma, relative, false, false) X(lgamma, absolute, false, false) \
  X(floor, none, true, true)       X(ceil, none, true, true)        X(trunc, none, true, true)     \
  X(round, none, true, false)      X(rint, none, true, false)       X(nearbyint, none, true, false) \
  X(fabs, none, false, true)
#define LANEWARP_BINARY_FUNCTIONS(X)                                                               \
  X(pow, of_power, false, true)    X(atan2, relative, false, true)  X(hypot, relative, false, true) \
  X(fmod, none, false, false)      X(remainder, none, false, false) X(fdim, relative, true, true)  \
  X(fmin, none, true, true)        X(fmax, none, true, true)        X(copysign, none, false, true)
// clang-format on

namespace lanewarp::loop {

enum class Tolerance : std::uint8_t {
  none,
  relative,  ///< of the result
  absolute,  ///< of the result or of 1, whichever is more
  of_power,  ///< of the result, times 1 plus the size of its logarithm: a vector's pow goes through exp and
             ///< log
};

#define LANEWARP_FUNCTION(name, kind, monotonic, vectorised) \
  struct name##_function {                                   \
    static constexpr Tolerance tolerance = Tolerance::kind;  \
    static constexpr bool is_monotonic = monotonic;          \
    static constexpr bool is_vectorised = vectorised;        \
    template <class... B>                                    \
    LANEWARP_PORTABLE static auto of(B... arguments) {       \
      using std::name;                                       \
      return name(arguments...);                             \
    }                                                        \
  };
LANEWARP_UNARY_FUNCTIONS(LANEWARP_FUNCTION)
LANEWARP_BINARY_FUNCTIONS(LANEWARP_FUNCTION)

/// How a kind of value computes them. Batches, intervals and the counter each have their own.
template <class B>
struct Library {
  template <class Function, class... Rest>
  LANEWARP_PORTABLE static B call(B first, Rest... rest) {
    return Function::of(first, rest...);
  }
};

}  // namespace lanewarp::loop
