// s = x[0] + ... + x[n-1]
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Reduce {
  std::size_t n;
  const T* x;
  SumOf<T>* sum;

  explicit Reduce(const Arguments& args)
      : n(args.n), x(args.input<T>("x")), sum(args.output<SumOf<T>>("s")) {}
};

}  // namespace lanewarp
