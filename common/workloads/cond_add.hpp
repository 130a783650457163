// if (x[i] > threshold) y[i] += z[i]
#pragma once

#include <cmath>
#include <type_traits>

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct CondAdd {
  const T* x;
  T* y;
  const T* z;
  T threshold;

  // An integer is above 2.5 exactly when it is above 2.
  explicit CondAdd(const Arguments& args)
      : x(args.array<T>(0)),
        y(args.array<T>(1)),
        z(args.array<T>(2)),
        threshold(static_cast<T>(std::is_integral_v<T> ? std::floor(args.parameter) : args.parameter)) {}
};

/// The new y, without a branch. It selects rather than adds zero, which would turn -0.0 into 0.0.
template <class T>
struct CondAddOp {
  T threshold;

  template <class V>
  LANEWARP_PORTABLE auto active(V x) const {
    return x > V(threshold);
  }

  template <class V>
  LANEWARP_PORTABLE V operator()(V x, V y, V z) const {
    return select(active(x), add(y, z), y);
  }
};

}  // namespace lanewarp
