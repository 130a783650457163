// out[i] = x[i] + y[i]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Add {
  const T* x;
  const T* y;
  T* out;

  explicit Add(const Arguments& args) : x(args.array<T>(0)), y(args.array<T>(1)), out(args.array<T>(2)) {}
};

struct AddOp {
  template <class V>
  LANEWARP_PORTABLE V operator()(V x, V y) const {
    return add(x, y);
  }
};

}  // namespace lanewarp
