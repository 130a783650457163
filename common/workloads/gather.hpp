// out[i] = table[indices[i]]
#pragma once

#include "common/arguments.hpp"
#include "common/types.hpp"

namespace lanewarp {

template <class T>
struct Gather {
  std::size_t n;
  std::size_t table_size;
  const T* table;
  const Index* indices;
  T* out;

  explicit Gather(const Arguments& args)
      : n(args.n),
        table_size(args.length("table")),
        table(args.input<T>("table")),
        indices(args.input<Index>("indices")),
        out(args.output<T>("out")) {}
};

}  // namespace lanewarp
