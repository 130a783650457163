#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/lines.hpp"

namespace lanewarp {

/// Lines cut into cells, which are trimmed and lose their quotes. A quoted cell may run over several lines.
/// Rows with nothing in them are passed over.
class Rows {
 public:
  /// A space as the delimiter stands for any run of blanks.
  Rows(Lines& lines, char delimiter) : lines_(lines), delimiter_(delimiter) {}

  /// False at the end of the file. Throws UsageError for a quote that is never closed.
  bool next();

  /// Good until the next row.
  std::span<const std::string_view> cells() const { return cells_; }

  std::size_t line() const { return line_; }
  bool has_quotes() const { return has_quotes_; }
  bool follows_a_gap() const { return blank_lines_ + empty_rows_ > 0; }

  /// The blank lines of that gap, and its rows of bare delimiters. Either is also how missing values look.
  std::size_t blank_lines() const { return blank_lines_; }
  std::size_t empty_rows() const { return empty_rows_; }

  /// A line that starts with # or %, or a Markdown fence. One with a number in a later cell is a row, as with
  /// a colour's code, unless a blank follows the mark.
  bool is_comment() const;

 private:
  bool is_blank(char letter) const { return letter == ' ' || (letter == '\t' && delimiter_ != '\t'); }

  /// False if the text ends within quotes.
  bool cut(std::string_view text);

  Lines& lines_;
  char delimiter_;
  std::vector<std::string_view> cells_;
  std::string joined_;
  std::size_t line_ = 0;
  bool has_quotes_ = false;
  std::size_t blank_lines_ = 0;
  std::size_t empty_rows_ = 0;
};

}  // namespace lanewarp
