// A sparse matrix from any format, as the arrays of CSR: its entries in row order, with columns ascending.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/input/read.hpp"

namespace lanewarp {

/// By SciPy's names: where each row starts, and the column and the value of each entry.
enum class MatrixPart : std::uint8_t { indptr, indices, data, all };

constexpr bool has_values(MatrixPart part) { return part == MatrixPart::data || part == MatrixPart::all; }

std::optional<MatrixPart> matrix_part_named(std::string_view name);

/// The part that the options name, and otherwise the indices or all. Throws UsageError.
MatrixPart wanted_part(const ReadOptions& options);

class SparseMatrix {
 public:
  /// Throws UsageError if `most_entries` do not fit in memory.
  SparseMatrix(std::size_t rows, std::size_t columns, std::size_t most_entries, MatrixPart part,
               std::size_t most_bytes);

  /// From 0, and in any order. An entry that is repeated stays so.
  void add(std::size_t row, std::size_t column) {
    entries_.push_back({static_cast<std::uint32_t>(row), static_cast<Index>(column)});
  }

  /// Where the part `has_values`, `values` has those of the entries as they were added: one each, or two if
  /// they are complex. `all` is the indices, with their `matrix`.
  FileArray part(const UserArray& values) &&;

 private:
  struct Entry {
    std::uint32_t row;
    Index column;

    auto operator<=>(const Entry&) const = default;
  };

  std::vector<std::size_t> row_starts() const;
  UserArray indptr() const;
  UserArray indices();
  UserArray data(const UserArray& values) const;

  std::size_t rows_;
  std::size_t columns_;
  MatrixPart part_;
  std::size_t most_bytes_;
  std::vector<Entry> entries_;
};

}  // namespace lanewarp
