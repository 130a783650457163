// if (x[i] > threshold) y[i] += z[i]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct CondAdd {
  std::size_t n;
  const T* x;
  T* y;
  const T* z;
  T threshold;

  explicit CondAdd(const Arguments& args)
      : n(args.n),
        x(args.input<T>("x")),
        y(args.output<T>("y")),
        z(args.input<T>("z")),
        threshold(args.value<T>("threshold")) {}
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
