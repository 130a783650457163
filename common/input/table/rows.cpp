#include "common/input/table/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/input/table/cells.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// Past the quote that closes the one at `open`, or null. Two quotes in a row stand for one.
const char* past_closing_quote(const char* open, const char* end) {
  const char* at = open;
  while (at != end && *at == '"') {
    at = std::find(at + 1, end, '"');
    if (at == end) return nullptr;
    ++at;
  }
  return at;
}

}  // namespace

bool Rows::cut(std::string_view text) {
  cells_.clear();
  has_quotes_ = false;
  const char delimiter = delimiter_;
  const char also = delimiter == ' ' ? '\t' : delimiter;
  const char* const end = std::to_address(text.end());
  for (const char* at = std::to_address(text.begin());; ++at) {
    while (at != end && is_blank(*at)) ++at;
    if (at == end && delimiter == ' ') return true;
    const char* const first = at;
    const char* const unquoted = past_closing_quote(first, end);
    if (unquoted == nullptr) return false;
    for (at = unquoted; at != end && *at != delimiter && *at != also;) ++at;
    const char* last = at;
    while (last != unquoted && is_blank(last[-1])) --last;
    if (unquoted != first && last == unquoted) {
      has_quotes_ = true;
      cells_.push_back(trim({first + 1, last - 1}));
    } else {
      cells_.emplace_back(first, last);
    }
    if (at == end) return true;
  }
}

bool Rows::is_comment() const {
  const std::string_view first = cells_.front();
  if (first.empty() || (first.front() != '#' && first.front() != '%')) return first.starts_with("```");
  if (first.size() == 1 || first[1] == ' ') return true;
  if (is_missing(first)) return false;
  if (delimiter_ == ' ' || cells_.size() == 1) return true;
  // #12 is how people number things, and #0774e5 is a colour; but #0.5 is a value that was commented out.
  const std::string_view tag = first.substr(1);
  const bool is_hexadecimal = tag.find_first_not_of("0123456789abcdefABCDEF") == tag.npos;
  if (std::ranges::all_of(tag, is_digit) || (is_hexadecimal && (tag.size() == 6 || tag.size() == 8)))
    return false;
  if (is_number(tag) && !is_hexadecimal) return true;
  return std::ranges::none_of(cells().subspan(1), is_number);
}

bool Rows::next() {
  blank_lines_ = empty_rows_ = 0;
  while (const auto text = lines_.next()) {
    line_ = lines_.number();
    if (!cut(*text)) {
      joined_ = *text;
      // Only a line with a quote can close one. Each costs a new cut, so their number is bounded too.
      for (int tries = 0; true;) {
        const auto more = lines_.next();
        if (!more || joined_.size() > max_line_bytes || tries > 100)
          throw UsageError(fmt::format("line {}: a quote is never closed", line_));
        joined_.append(" ").append(*more);
        if (more->find('"') == more->npos) continue;
        if (++tries; cut(joined_)) break;
      }
    }
    // Where a blank line would be lost, pandas writes "" for a missing value.
    if ((cells_.size() == 1 && has_quotes_) || !std::ranges::all_of(cells_, &std::string_view::empty))
      return true;
    ++(cells_.size() > 1 ? empty_rows_ : blank_lines_);
  }
  return false;
}

}  // namespace lanewarp
