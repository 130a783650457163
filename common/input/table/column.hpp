// The values of one column, as its cells come.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/table/cells.hpp"
#include "common/input/table/layout.hpp"
#include "common/input/values.hpp"

namespace lanewarp {

class ColumnValues {
 public:
  ColumnValues(Column column, char delimiter, std::size_t most_bytes)
      : column_(std::move(column)), delimiter_(delimiter), values_(most_bytes) {}

  /// False, and nothing is added, if the cell is no value of this column. Throws UsageError if its decimal
  /// mark is in doubt.
  bool add(std::string_view cell) {
    const auto whole = column_.notation == Notation::plain ? read_digits(cell) : std::nullopt;
    if (!whole) return add_any(cell);
    values_.push(*whole);
    return true;
  }

  /// A 0 keeps the place of a missing value.
  void add_gap(std::size_t line);

  /// Why `add` did not take it.
  std::string fault_of(std::string_view cell) const;

  const Column& column() const { return column_; }
  std::size_t size() const { return values_.size(); }
  std::size_t bytes() const { return values_.bytes() + (gaps_.size() * sizeof(std::size_t)); }

  /// The positions of the missing values, and the line of the first.
  const std::vector<std::size_t>& gaps() const { return gaps_; }
  std::size_t first_gap_line() const { return first_gap_line_; }

  UserArray finish() { return std::move(values_).finish(true); }

 private:
  bool add_any(std::string_view cell);
  bool add_plain(std::string_view cell);

  Column column_;
  char delimiter_;
  Numbers values_;
  std::vector<std::size_t> gaps_;
  std::size_t first_gap_line_ = 0;
};

}  // namespace lanewarp
