#include "common/input/table/column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"

namespace lanewarp {

bool ColumnValues::add_any(std::string_view cell) {
  if (column_.notation == Notation::plain) return add_plain(cell);
  const std::optional<std::string> plain = in_plain_notation(cell, column_.notation);
  return plain && add_plain(*plain);
}

bool ColumnValues::add_plain(std::string_view cell) {
  if (!column_.decimal &&
      std::ranges::any_of(cell, [](char letter) { return letter == '.' || letter == ','; })) {
    DecimalEvidence evidence;
    evidence.add(cell);
    column_.decimal = evidence.mark(delimiter_);
  }
  const auto value = read_number(cell, column_.decimal.value_or('.'));
  const auto marks_a_real = [&](char letter) {
    return letter == column_.decimal || (letter > '9' && letter <= 'z');
  };
  if (value) values_.push(*value, values_.is_real() || std::ranges::any_of(cell, marks_a_real));
  return value.has_value();
}

void ColumnValues::add_gap(std::size_t line) {
  if (gaps_.empty()) first_gap_line_ = line;
  gaps_.push_back(values_.size());
  values_.push(0);
}

std::string ColumnValues::fault_of(std::string_view cell) const {
  if (cell.empty()) return "a value is missing";
  if (is_missing(cell)) return fmt::format("a value is missing ('{}')", excerpt(cell));
  std::string cause = "is not a number";
  if (in_plain_notation(cell, column_.notation)) {
    cause = fmt::format("has no decimal {}, as the rest of the column has",
                        column_.decimal == ',' ? "comma" : "point");
  } else if (column_.notation == Notation::truth) {
    cause = "is neither true nor false, as the rest of the column is";
  } else if (column_.notation == Notation::currency) {
    cause = "is no amount with a currency sign, as the rest of the column is";
  } else if (is_out_of_range(cell)) {
    cause = "is outside the range of f64";
  } else if (in_plain_notation(cell, Notation::currency)) {
    cause = "has a currency sign, which the rest of the column lacks";
  } else if (is_percentage(cell)) {
    cause = percent_fault;
  }
  return fmt::format("'{}' {}", excerpt(cell), cause);
}

}  // namespace lanewarp
