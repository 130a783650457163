// out[i] = x[0] + ... + x[i]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Scan {
  std::size_t n;
  const T* x;
  T* out;

  explicit Scan(const Arguments& args) : n(args.n), x(args.input<T>("x")), out(args.output<T>("out")) {}
};

}  // namespace lanewarp
