// if (x[i] > threshold) out[count++] = x[i]. What `out` holds past the count is of no account.
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

template <class T>
struct Compact {
  std::size_t n;
  const T* x;
  T* out;
  std::int64_t* count;
  T threshold;

  explicit Compact(const Arguments& args)
      : n(args.n),
        x(args.input<T>("x")),
        out(args.output<T>("out")),
        count(args.output<std::int64_t>("count")),
        threshold(args.value<T>("threshold")) {}
};

}  // namespace lanewarp
