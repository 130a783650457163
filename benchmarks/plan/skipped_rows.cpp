#include "benchmarks/plan/skipped_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "common/input/values.hpp"

namespace lanewarp {
namespace {

using RowNumbers = std::vector<std::size_t>;

std::size_t row_count(const FileArray& array) { return array.count + array.gaps.size(); }

/// Gaps at the end of a column only make it shorter than its neighbours.
bool has_moved_values(const FileArray& array) {
  return !array.gaps.empty() && array.gaps.front() < array.count;
}

void skip_also(FileArray& array, const RowNumbers& rows, std::size_t most_bytes) {
  if (rows.size() == row_count(array))
    throw UsageError("--missing skip leaves no row that has all its values");
  RowNumbers positions;
  std::size_t own = 0;
  for (const std::size_t row : rows) {
    if (own < array.gaps.size() && array.gaps[own] == row) {
      ++own;
    } else {
      positions.push_back(row - own);
    }
  }
  const std::size_t table_size = array.table_size;
  static_cast<UserArray&>(array) = without_values(array, std::move(positions), most_bytes);
  array.table_size = table_size;
  array.gaps = rows;
}

}  // namespace

std::vector<std::string> skip_rows_together(const std::vector<FileArray*>& arrays, std::size_t most_bytes) {
  std::map<std::size_t, RowNumbers> skipped;  // by the number of rows
  for (const FileArray* array : arrays) {
    RowNumbers& rows = skipped[row_count(*array)];
    RowNumbers joined;
    std::ranges::set_union(rows, array->gaps, std::back_inserter(joined));
    rows = std::move(joined);
  }
  std::vector<std::string> warnings;
  for (FileArray* array : arrays) {
    const RowNumbers& rows = skipped.at(row_count(*array));
    if (rows.size() == array->gaps.size()) continue;
    warnings.push_back(
        fmt::format("{}: {} value(s) are skipped, since their rows lack a value in another input",
                    array->name(), rows.size() - array->gaps.size()));
    skip_also(*array, rows, most_bytes);
  }
  for (const FileArray* array : arrays) {
    for (const FileArray* other : arrays) {
      if (!has_moved_values(*array) || array->count != other->count || row_count(*array) == row_count(*other))
        continue;
      throw UsageError(
          fmt::format("{} has {} rows and {} has {}, so --missing skip cannot keep their rows together",
                      array->name(), row_count(*array), other->name(), row_count(*other)));
    }
  }
  return warnings;
}

void require_unmoved(const FileArray& array) {
  if (!has_moved_values(array)) return;
  throw UsageError(
      fmt::format("{}: --missing skip would move the values that the indices point at; give --missing nan",
                  array.name()));
}

}  // namespace lanewarp
