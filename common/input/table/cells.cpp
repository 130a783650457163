#include "common/input/table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

std::optional<double> read_plain(std::string_view text) {
  const char* const first = std::to_address(text.begin());
  const char* const last = std::to_address(text.end());
  double value = 0;
  const auto [stop, error] = std::from_chars(first, last, value);
  return error == std::errc{} && stop == last ? std::optional(value) : std::nullopt;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_group_mark(std::string_view& text, char decimal) {
  // After the ASCII ones: no-break, narrow no-break and thin spaces, a curly apostrophe, and Windows-1252's
  // no-break space, for a file whose start is all ASCII and so was taken for UTF-8.
  constexpr std::array<std::string_view, 7> marks{" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019", "\xA0"};
  return take_prefix(text, decimal == '.' ? "," : ".") ||
         std::ranges::any_of(marks, [&](std::string_view mark) { return take_prefix(text, mark); });
}

/// Spells the number as C does, and reads that.
std::optional<double> read_respelled(std::string_view text, char decimal) {
  std::array<char, 128> plain;  // NOLINT(*-member-init): written before it is read
  if (text.size() > plain.size()) return std::nullopt;
  char* end = plain.data();
  if (take_prefix(text, "-") || take_prefix(text, "\u2212")) {
    *end++ = '-';
  } else if (take_prefix(text, "+") && text.starts_with('-')) {
    return std::nullopt;
  }
  const auto take_digits = [&] {
    std::size_t count = 0;
    for (; count < text.size() && is_digit(text[count]); ++count) *end++ = text[count];
    text.remove_prefix(count);
    return count;
  };
  const bool starts_with_zero = text.starts_with('0');
  const std::size_t leading = take_digits();
  while (!text.empty() && text.front() != decimal && take_group_mark(text, decimal)) {
    if (leading == 0 || leading > 3 || starts_with_zero || take_digits() != 3) return std::nullopt;
  }
  if (take_prefix(text, {&decimal, 1})) *end++ = '.';
  take_digits();
  if (take_prefix(text, "D") || take_prefix(text, "d")) *end++ = 'e';  // Fortran's exponent
  end = std::ranges::copy(text, end).out;
  return read_plain({plain.data(), end});
}

}  // namespace

std::optional<double> read_number(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const auto value = read_plain(cell)) return value;
  }
  return read_respelled(cell, decimal);
}

bool is_number(std::string_view cell) { return read_number(cell, '.') || read_number(cell, ','); }

bool is_out_of_range(std::string_view cell) {
  double value = 0;
  return std::from_chars(std::to_address(cell.begin()), std::to_address(cell.end()), value).ec ==
         std::errc::result_out_of_range;
}

bool is_percentage(std::string_view cell) {
  return cell.ends_with('%') && is_number(trim(cell.substr(0, cell.size() - 1)));
}

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 13> markers{"na", "n/a", "n.a.", "k.a.",    "<na>", "null", "none",
                                                     "-",  "--",  "?",    "missing", ".",    "\\n"};
  // A spreadsheet's errors are #N/A, #DIV/0! and the like, in its own language, or Err:502. Fortran's is
  // stars.
  const auto is_of_error = [](unsigned char letter) {
    return (letter >= 'A' && letter <= 'Z') || letter >= 0x80 ||
           std::string_view("/0!?_").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (cell.size() > 2 && cell.front() == '#') return std::ranges::all_of(cell.substr(1), is_of_error);
  if (cell.starts_with("Err:") || cell.find_first_not_of('*') == cell.npos) return true;
  return std::ranges::find(markers, lower_case(cell)) != markers.end();
}

bool is_mostly_a_number(std::string_view cell) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0 || letter >= 0x80; };
  const bool is_full_width =
      cell.size() > 2 && cell.starts_with("\xEF\xBC") && cell[2] >= '\x8D' && cell[2] <= '\x99';
  const std::string_view start = cell.substr(0, cell.find_first_not_of("+-0123456789.,"));
  const bool starts_with_fraction = is_number(start) && start.find_first_of(".,") < start.size() - 1;
  return is_full_width || starts_with_fraction || is_out_of_range(cell) ||
         (std::ranges::any_of(cell, is_digit) && std::ranges::none_of(cell, is_letter));
}

void DecimalEvidence::add(std::string_view cell) {
  if (cell.find_first_of(".,") == cell.npos) {
    has_bare_ = has_bare_ || (!cell.empty() && is_digit(cell.back()));
    return;
  }
  const bool with_point = read_number(cell, '.').has_value();
  const bool with_comma = read_number(cell, ',').has_value();
  points_ += with_point && !with_comma ? 1 : 0;
  commas_ += with_comma && !with_point ? 1 : 0;
  if (with_point && with_comma && (ambiguous_.empty() || cell.ends_with('0'))) ambiguous_ = cell;
}

std::optional<char> DecimalEvidence::mark(char delimiter) const {
  if (is_firm()) return commas_ > points_ ? ',' : '.';
  if (ambiguous_.empty()) return std::nullopt;
  // Semicolons part the cells where the comma is the decimal mark; elsewhere the point is usual.
  const char usual = delimiter == ';' ? ',' : '.';
  // But no way of printing fractions gives 2.500 beside 999.
  if (ambiguous_.find(usual) != ambiguous_.npos && !(has_bare_ && ambiguous_.ends_with('0'))) return usual;
  throw UsageError(fmt::format("'{}' may be {} or {}; say which with --decimal point or --decimal comma",
                               ambiguous_, *read_number(ambiguous_, '.'), *read_number(ambiguous_, ',')));
}

}  // namespace lanewarp
