/* Linked with a function that runs with rounding up or down. The C library's functions need not follow the
   rounding mode, and another library's may be a few units in the last place off. So each result is moved by that
   much, in the mode's direction. */
#include <fenv.h>
#include <float.h>
#include <math.h>

static const int epsilons = 4;

#define MOVED(T, name, epsilon, parameters, arguments)                              \
  T __real_##name parameters;                                                       \
  T __wrap_##name parameters {                                                      \
    const int mode = fegetround();                                                  \
    fesetround(FE_TONEAREST);                                                       \
    volatile T result = __real_##name arguments;                                    \
    const T step = isfinite(result) ? (T)fabs(result) * epsilons * (epsilon) : 0;   \
    result = mode == FE_UPWARD ? result + step : result - step;                     \
    fesetround(mode);                                                               \
    return result;                                                                  \
  }

/* compiling.py finds the names here. */
#define UNARY(name) MOVED(double, name, DBL_EPSILON, (double x), (x)) MOVED(float, name##f, FLT_EPSILON, (float x), (x))
#define BINARY(name)                                       \
  MOVED(double, name, DBL_EPSILON, (double x, double y), (x, y)) \
  MOVED(float, name##f, FLT_EPSILON, (float x, float y), (x, y))

/* clang-format off */
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(asinh) UNARY(acosh) UNARY(atanh) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2)
UNARY(log10) UNARY(log1p) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma) UNARY(j0) UNARY(j1)
UNARY(y0) UNARY(y1) BINARY(pow) BINARY(atan2) BINARY(hypot)
/* clang-format on */
