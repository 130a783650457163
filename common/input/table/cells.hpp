// What one cell of a table holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/text.hpp"

namespace lanewarp {

/// `decimal` is `.` or `,`. The other mark, an apostrophe or a space may stand between groups of three
/// digits.
std::optional<double> read_number(std::string_view cell, char decimal);

/// The same for up to 15 digits and nothing else. Short lines cost the most for their bytes, and are mostly
/// such.
inline std::optional<double> read_digits(std::string_view cell) {
  if (cell.empty() || cell.size() > 15) return std::nullopt;
  std::int64_t whole = 0;
  for (const char letter : cell) {
    if (!is_digit(letter)) return std::nullopt;
    whole = (10 * whole) + (letter - '0');
  }
  return static_cast<double>(whole);
}

/// With either decimal mark.
bool is_number(std::string_view cell);

/// As 1e999 is.
bool is_out_of_range(std::string_view cell);

/// As 12% is.
bool is_percentage(std::string_view cell);

inline constexpr std::string_view percent_fault =
    "has a percent sign, so it may mean the number or a hundredth of it; save the column as plain numbers";

/// Empty, or what programs write for a value that they do not have. NaN is a number.
bool is_missing(std::string_view cell);

/// Of a cell that is no number: whether it is a faulty one, as 1.2.3, $12 and 1.5kg are, rather than a name.
bool is_mostly_a_number(std::string_view cell);

/// What some cells show of their decimal mark.
class DecimalEvidence {
 public:
  void add(std::string_view cell);

  /// Whether some cell is a number with one mark only.
  bool is_firm() const { return points_ + commas_ > 0; }

  /// Absent while no cell has a mark. Throws UsageError if it cannot be told.
  std::optional<char> mark(char delimiter) const;

 private:
  std::size_t points_ = 0;
  std::size_t commas_ = 0;
  std::string ambiguous_;  ///< one such as 1,234, if possible with a zero at its end
  bool has_bare_ = false;  ///< a number without a mark
};

}  // namespace lanewarp
