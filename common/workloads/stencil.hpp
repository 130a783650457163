// Each inner cell of a grid becomes the mean of its four neighbours, and the border is copied. n counts the
// cells, row by row. The last row may be short; a cell is inner if it has all four neighbours.
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

struct MeanOfFour {
  template <class V>
  LANEWARP_PORTABLE V operator()(V up, V down, V left, V right) const {
    return ((up + down) + (left + right)) * V(0.25F);
  }
};

template <class T>
struct Stencil {
  std::size_t n;
  std::size_t width;
  const T* x;
  T* out;

  explicit Stencil(const Arguments& args)
      : n(args.n),
        width(args.value<std::uint64_t>("width")),
        x(args.input<T>("x")),
        out(args.output<T>("out")) {}

  LANEWARP_PORTABLE bool has_rows_round(std::size_t i) const { return i >= width && i + width < n; }

  LANEWARP_PORTABLE bool is_inner(std::size_t i, std::size_t column) const {
    return has_rows_round(i) && column > 0 && column + 1 < width;
  }

  LANEWARP_PORTABLE T mean_at(std::size_t i) const {
    return MeanOfFour{}(x[i - width], x[i + width], x[i - 1], x[i + 1]);
  }
  LANEWARP_PORTABLE T result_at(std::size_t i, std::size_t column) const {
    return is_inner(i, column) ? mean_at(i) : x[i];
  }
};

}  // namespace lanewarp
