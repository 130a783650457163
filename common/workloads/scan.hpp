// out[i] = x[0] + ... + x[i]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Scan {
  const T* x;
  T* out;

  explicit Scan(const Arguments& args) : x(args.array<T>(0)), out(args.array<T>(1)) {}
};

}  // namespace lanewarp
