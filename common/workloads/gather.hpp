// out[i] = table[indices[i]]
#pragma once

#include "common/arguments.hpp"
#include "common/types.hpp"

namespace lanewarp {

template <class T>
struct Gather {
  const T* table;
  const Index* indices;
  T* out;

  explicit Gather(const Arguments& args)
      : table(args.array<T>(0)), indices(args.array<Index>(1)), out(args.array<T>(2)) {}
};

}  // namespace lanewarp
