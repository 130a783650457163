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
        table(args.bits_of<const T>("table")),
        indices(args.input<Index>("indices")),
        out(args.bits_of<T>("out")) {}
};

/// A gather only moves bits, so i64 runs the kernel of f64, and f16 that of a 16-bit integer.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LANEWARP_EACH_WIDTH(function) \
  {.f32 = &function<float>,           \
   .f64 = &function<double>,          \
   .i32 = &function<std::int32_t>,    \
   .i64 = &function<double>,          \
   .f16 = &function<std::uint16_t>}
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace lanewarp
