#include "common/input/sparse_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/error.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {

std::optional<MatrixPart> matrix_part_named(std::string_view name) {
  if (name == "indptr") return MatrixPart::indptr;
  if (name == "indices") return MatrixPart::indices;
  return name == "data" ? std::optional(MatrixPart::data) : std::nullopt;
}

MatrixPart wanted_part(const ReadOptions& options) {
  if (options.member.empty() && options.wants_matrix) return MatrixPart::all;
  if (options.member.empty() && options.wants_values) {
    throw UsageError(
        "a sparse matrix gives indices, so its role is indices; for another, name one of its arrays in CSR "
        "form: FILE:data, FILE:indices or FILE:indptr");
  }
  if (const auto part = matrix_part_named(options.member.empty() ? "indices" : options.member)) return *part;
  throw UsageError(fmt::format("it has no '{}'; valid: indptr, indices, data", excerpt(options.member)));
}

SparseMatrix::SparseMatrix(std::size_t rows, std::size_t columns, std::size_t most_entries, MatrixPart part,
                           std::size_t most_bytes)
    : rows_(rows), columns_(columns), part_(part), most_bytes_(most_bytes) {
  const std::size_t of_part = has_values(part) ? (2 * sizeof(double)) + sizeof(Index) : sizeof(Index);
  require_memory(most_entries, sizeof(Entry) + sizeof(std::size_t) + of_part, most_bytes);
  if (part == MatrixPart::indptr || part == MatrixPart::all)
    require_memory(rows + 1, 2 * sizeof(std::size_t), most_bytes);
  make_room(entries_, most_entries, most_bytes);
}

FileArray SparseMatrix::part(const UserArray& values) && {
  if (entries_.empty()) throw UsageError("the matrix has no entries");
  if (part_ == MatrixPart::indices) return indices();
  if (part_ == MatrixPart::data) return data(values);
  if (part_ == MatrixPart::indptr) return indptr();
  MatrixParts rest{indptr(), data(values)};  // first, since `indices` may reorder the entries
  FileArray whole(indices());
  whole.held_bytes += rest.indptr.held_bytes + rest.data.held_bytes;
  whole.matrix = std::move(rest);
  return whole;
}

UserArray SparseMatrix::indptr() const {
  Numbers starts(most_bytes_);
  starts.reserve(rows_ + 1);
  for (const std::size_t start : row_starts()) starts.push(static_cast<double>(start));
  return std::move(starts).finish(false);
}

/// With the end of the last row.
std::vector<std::size_t> SparseMatrix::row_starts() const {
  std::vector<std::size_t> starts(rows_ + 1);
  for (const Entry& entry : entries_) ++starts[entry.row];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  return starts;
}

UserArray SparseMatrix::indices() {
  std::vector<Index> columns;
  make_room(columns, entries_.size(), most_bytes_);
  columns.resize(entries_.size());
  // Counting by row is several times faster, but its memory grows with the rows, however few are used.
  if (rows_ > entries_.size()) {
    std::ranges::sort(entries_);
    std::ranges::transform(entries_, columns.begin(), &Entry::column);
  } else {
    std::vector<std::size_t> ends = row_starts();
    for (const Entry& entry : entries_) columns[ends[entry.row]++] = entry.column;
    team::for_blocks(rows_, [&](Range block) {
      for (std::size_t row = block.begin; row < block.end; ++row)
        std::sort(columns.data() + (row == 0 ? 0 : ends[row - 1]), columns.data() + ends[row]);
    });
  }
  UserArray array = array_of(std::move(columns));
  array.table_size = columns_;
  array.shape = {rows_, columns_};
  return array;
}

UserArray SparseMatrix::data(const UserArray& values) const {
  std::vector<std::size_t> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return entries_[k]; });
  const std::size_t each = values.count / entries_.size();
  const auto value = [&](std::size_t i) { return value_at(values, (order[i / each] * each) + (i % each)); };
  return array_like(values, values.count, value, most_bytes_);
}

}  // namespace lanewarp
