// out[i] = x[i] + y[i]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Add {
  std::size_t n;
  const T* x;
  const T* y;
  T* out;

  explicit Add(const Arguments& args)
      : n(args.n), x(args.input<T>("x")), y(args.input<T>("y")), out(args.output<T>("out")) {}
};

struct AddOp {
  template <class V>
  LANEWARP_PORTABLE V operator()(V x, V y) const {
    return add(x, y);
  }
};

}  // namespace lanewarp
