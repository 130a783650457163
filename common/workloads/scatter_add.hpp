// table[indices[i]] += x[i]
#pragma once

#include "common/arguments.hpp"
#include "common/scatter.hpp"

namespace lanewarp {

template <class T>
struct ScatterAdd {
  std::size_t n;
  std::size_t table_size;
  const T* x;
  const Index* indices;
  T* table;

  explicit ScatterAdd(const Arguments& args)
      : n(args.n),
        table_size(args.length("table")),
        x(args.input<T>("x")),
        indices(args.input<Index>("indices")),
        table(args.output<T>("table")) {}

  Scatter<T, Index, const T*> as_scatter() const {
    return {.n = n, .size = table_size, .keys = indices, .terms = x, .table = table, .clears = false};
  }
};

}  // namespace lanewarp
