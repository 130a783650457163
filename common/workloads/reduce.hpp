// s = x[0] + ... + x[n-1]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Reduce {
  const T* x;
  T* sum;

  explicit Reduce(const Arguments& args) : x(args.array<T>(0)), sum(args.array<T>(1)) {}
};

}  // namespace lanewarp
