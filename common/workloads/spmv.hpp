// y = A x, with A in CSR form. n counts its stored entries.
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

/// So many rows are finished, and so many entries multiplied.
struct PathPoint {
  Index row;
  Index entry;
};

template <class T>
struct Spmv {
  Index rows;
  Index columns;
  Index entries;
  const Index* indptr;  ///< row r has the entries from indptr[r] up to indptr[r + 1]
  const Index* indices;
  const T* values;
  const T* x;
  T* y;

  explicit Spmv(const Arguments& args)
      : rows(static_cast<Index>(args.length("y"))),
        columns(static_cast<Index>(args.length("x"))),
        entries(static_cast<Index>(args.n)),
        indptr(args.input<Index>("indptr")),
        indices(args.input<Index>("indices")),
        values(args.input<T>("matrix")),
        x(args.input<T>("x")),
        y(args.output<T>("y")) {}

  /// The merge path (Merrill and Garland, 2016) has a step for each entry and one for each row's end. Equal
  /// parts of it are equal work, whether the rows are empty or huge.
  LANEWARP_PORTABLE std::int64_t path_length() const { return std::int64_t{rows} + entries; }

  /// By binary search.
  PathPoint point_after(std::int64_t steps) const {
    if (steps >= path_length()) return {rows, entries};
    auto low = static_cast<Index>(steps > entries ? steps - entries : 0);
    auto high = static_cast<Index>(steps < rows ? steps : rows);
    while (low < high) {
      const Index middle = low + ((high - low) / 2);
      if (std::int64_t{indptr[middle + 1]} + middle < steps) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return {low, static_cast<Index>(steps - low)};
  }
};

}  // namespace lanewarp
