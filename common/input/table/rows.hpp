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
  bool follows_a_gap() const { return follows_a_gap_; }

  /// Whether that gap had a row of bare delimiters, which is also how a row of missing values looks.
  bool follows_empty_cells() const { return follows_empty_cells_; }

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
  bool follows_a_gap_ = false;
  bool follows_empty_cells_ = false;
};

}  // namespace lanewarp
