#include "common/input/table/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/error.hpp"
#include "common/input/table/cells.hpp"
#include "common/input/table/delimiter.hpp"
#include "common/input/table/doubts.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t sample_bytes = std::size_t{256} << 10U;
constexpr std::size_t most_listed = 20;

/// Whole lines only: a number that is cut short could mislead.
std::string start_of(Lines& lines) {
  for (std::size_t size = sample_bytes;; size *= 2) {
    const std::string_view start = lines.peek(size);
    const std::size_t end = start.find_last_of("\r\n");
    if (start.size() < size) return std::string(start);
    if (end != start.npos && (end > size / 2 || size > max_line_bytes))
      return std::string(start.substr(0, end + 1));
    if (size > max_line_bytes) lines.next();  // which refuses it
  }
}

/// As "about 12" and "-12 kg" have, and "x1" has not.
bool has_number_as_a_word(std::string_view cell) {
  return std::ranges::any_of(split(cell, ' '), [](std::string_view word) {
    const std::size_t first = word.find_first_not_of("+-.~<>");
    return first != word.npos && is_digit(word[first]);
  });
}

/// Without R's quotes, a header that is one name short may be a title, or the rows may have a comma within a
/// number. So it counts only where the user asks for a name, and where the rows' own names all differ, as R's
/// must.
bool has_unquoted_row_names(const TableSample& sample, const ReadOptions& options) {
  if (options.column.empty() || to_unsigned(options.column) || !sample.is_one_name_short()) return false;
  if (sample.delimiter == ',' && !options.delimiter) return false;
  std::set<std::string_view> names;
  return std::ranges::all_of(std::span(sample.rows).subspan(1), [&](const SampleRow& row) {
    return row.is_comment || names.insert(row.cell(0)).second;
  });
}

class Finder {
 public:
  Finder(TableSample sample, const ReadOptions& options)
      : sample_(std::move(sample)), rows_(sample_.rows), options_(options) {}

  Layout find() {
    if (sample_.numeric.empty()) refuse_without_numbers();
    const auto number = to_unsigned(options_.column);
    const bool by_number =
        number && *number >= 1 && *number <= std::max(sample_.width, sample_.numeric.back() + 1);
    std::vector<std::size_t> chosen =
        options_.column.empty() ? sample_.numeric
                                : std::vector<std::size_t>(1, by_number ? *number - 1 : named_column());

    const std::size_t first = first_row(chosen);
    for (std::size_t k = first; !header_ && k-- > 0;) {
      if (sample_.is_header(rows_[k]) || has_row_names(rows_[k])) header_ = k;
    }
    Layout layout{
        .delimiter = sample_.delimiter,
        .width = std::max({sample_.width, header_ ? rows_[*header_].cells.size() : 0, least_width(first)}),
        .first_line = rows_[first].line,
        .is_one_array =
            options_.wrapped || (options_.column.empty() && !header_ && first + 1 == rows_.size()),
        .may_wrap =
            !options_.wrapped && !header_ && sample_.width > 1 && sample_.numeric.size() == sample_.width,
        .doubts = doubts_about(sample_, first, header_, options_)};
    if (chosen.size() > 1 && !options_.all_columns && !layout.is_one_array)
      chosen = choose_among_several(layout);
    const DecimalEvidence of_all = evidence(first, sample_.numeric);
    for (const std::size_t position : chosen) {
      const DecimalEvidence own = evidence(first, {position});
      const auto decimal = options_.decimal
                               ? options_.decimal
                               : (of_all.is_firm() && !own.is_firm() ? of_all : own).mark(sample_.delimiter);
      layout.columns.push_back(
          {position, options_.wrapped ? "" : label(position), decimal, sample_.notation(position)});
      if (layout.is_one_array) break;
    }
    return layout;
  }

 private:
  /// The one column of plain numbers, unless others are named after roles; or else those that are.
  std::vector<std::size_t> choose_among_several(Layout& layout) const {
    std::vector<std::size_t> of_roles;
    std::vector<std::size_t> plain;
    std::set<std::string> roles;
    for (const std::size_t position : sample_.numeric) {
      if (sample_.notation(position) == Notation::plain) plain.push_back(position);
      if (const std::string role = options_.role_named(label(position)); !role.empty()) {
        of_roles.push_back(position);
        roles.insert(role);
      }
    }
    if (plain.size() == 1 && (of_roles.empty() || of_roles == plain)) return plain;
    layout.is_chosen_by_role = true;
    if (!roles.empty() && roles.size() == of_roles.size()) return of_roles;
    throw UsageError(fmt::format("it has several columns of numbers; choose with --column: {}{}",
                                 listed(sample_.numeric),
                                 layout.may_wrap ? fmt::format("; or {}", wrapping_hint) : ""));
  }

  [[noreturn]] void refuse_without_numbers() const {
    if (rows_.empty()) throw UsageError("it holds no values");
    const SampleRow& row = rows_[std::min<std::size_t>(1, rows_.size() - 1)];
    const std::string line = fmt::format("{}", fmt::join(row.cells, " "));
    if (const std::size_t sign = line.find('%'); sign != line.npos && line.find_first_of("0123456789") < sign)
      throw UsageError(fmt::format("line {}: '{}' {}", row.line, excerpt(line), percent_fault));
    throw UsageError(fmt::format("it has no column of numbers; line {} is '{}'", row.line, excerpt(line)));
  }

  /// R names every column but the first, which holds the rows' names.
  bool has_row_names(const SampleRow& row) const {
    if (has_unquoted_row_names_ && &row == rows_.data()) return true;
    return row.has_quotes && rows_.back().has_quotes && row.cells.size() + 1 == sample_.width &&
           std::ranges::count(row.contents, Content::number) == 0;
  }

  std::string label(std::size_t position) const {
    if (!header_) return "";
    const SampleRow& row = rows_[*header_];
    return std::string(has_row_names(row) ? (position == 0 ? "" : row.cell(position - 1))
                                          : row.cell(position));
  }

  std::string listed(const std::vector<std::size_t>& positions) const {
    std::vector<std::string> items;
    for (const std::size_t position : std::span(positions).first(std::min(most_listed, positions.size()))) {
      const std::string name = label(position);
      items.push_back(name.empty() ? std::to_string(position + 1)
                                   : fmt::format("{} ({})", excerpt(name), position + 1));
    }
    return fmt::format("{}{}", fmt::join(items, ", "), positions.size() > most_listed ? ", ..." : "");
  }

  /// The columns with that name if this row is the header. Letter case counts only where it tells two apart.
  std::vector<std::size_t> matches_in(std::size_t row) {
    header_ = row;
    const std::string wanted(trim(options_.column));
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t k = 0; k <= rows_[row].cells.size(); ++k) {
      const std::string name = label(k);
      if (name == wanted) exact.push_back(k);
      if (lower_case(name) == lower_case(wanted)) loose.push_back(k);
    }
    return exact.empty() ? loose : exact;
  }

  std::size_t named_column() {
    const std::size_t data = first_row_from(sample_.first_header().value_or(0));
    for (std::size_t step = 0; step < data + most_listed; ++step) {
      // Upwards from the values first, since a word of the title may be the name too.
      const std::size_t k = step < data ? data - 1 - step : step;
      if (k >= rows_.size()) break;
      // Past the first numbers, only a row that is all names is a header; and a title is narrower than one.
      const std::size_t cells = rows_[k].cells.size();
      const bool fits = sample_.delimiter == ' ' ? cells == sample_.width : cells >= sample_.width;
      const bool may_name = k <= data
                                ? (fits || has_row_names(rows_[k])) && (k == 0 || !sample_.is_data(rows_[k]))
                                : !sample_.first_header() && sample_.is_header(rows_[k]);
      const std::vector<std::size_t> found = may_name ? matches_in(k) : std::vector<std::size_t>{};
      if (found.size() > 1)
        throw UsageError(
            fmt::format("line {}: several columns have that name; choose with --column by number: {}",
                        rows_[k].line, listed(found)));
      if (!found.empty()) return found.front();
    }
    refuse_column();
  }

  [[noreturn]] void refuse_column() {
    header_ = has_row_names(rows_.front()) ? 0 : sample_.first_header();
    std::string message = fmt::format("--column: it has no column '{}'; valid: {}", excerpt(options_.column),
                                      listed(sample_.numeric));
    if (!header_ && sample_.is_one_name_short()) {
      message += fmt::format("; line {} has one name fewer than the rows have cells, so choose by number",
                             rows_.front().line);
      if (sample_.delimiter == ',' && !options_.delimiter)
        message += ", or give --delimiter comma if column 1 holds R's row names";
    }
    throw UsageError(message);
  }

  std::size_t first_row_from(std::size_t row) const {
    while (row < rows_.size() &&
           (rows_[row].line <= options_.skip_lines.value_or(0) || !sample_.is_data(rows_[row])))
      ++row;
    return row;
  }

  /// A first row with a missing or a mistyped value must not pass for a header, or it would be lost unseen.
  bool is_faulty_data(std::size_t k, const std::vector<std::size_t>& chosen,
                      std::optional<std::size_t> header) const {
    const SampleRow& row = rows_[k];
    if (row.only_names || header_ == k) return false;
    const bool below_header = header && *header < k;
    if (sample_.count(row, Content::number) > 0 && (below_header || row.cells.size() == sample_.width))
      return true;
    return std::ranges::any_of(chosen, [&](std::size_t position) {
      const std::string_view cell = row.cell(position);
      if (row.content(position) == Content::missing)
        return below_header || ((!cell.empty() || sample_.width == 1) && row.cells.size() == sample_.width);
      return is_mostly_a_number(cell) || (below_header && has_number_as_a_word(cell));
    });
  }

  std::size_t first_row(const std::vector<std::size_t>& chosen) const {
    const auto past_skipped = [&](const SampleRow& row) { return row.line > *options_.skip_lines; };
    if (options_.skip_lines) return std::ranges::find_if(rows_, past_skipped) - rows_.begin();
    const std::optional<std::size_t> header = header_ ? header_ : sample_.first_header();
    const std::size_t top = header ? *header + 1 : 0;
    std::size_t first = first_row_from(top);
    if (first == rows_.size()) {
      first = top < rows_.size() ? top : std::min(first_row_from(0), rows_.size() - 1);
      if (header_ == first) throw UsageError("it holds no values");
      return first;
    }
    while (first > 0 && is_faulty_data(first - 1, chosen, header)) --first;
    return first;
  }

  /// With the empty cells that every row has at its end.
  std::size_t least_width(std::size_t first) const {
    std::size_t least = rows_[first].width;
    for (const SampleRow& row : std::span(rows_).subspan(first))
      least = row.is_comment ? least : std::min(least, row.width);
    return first + 1 == rows_.size() ? 0 : least;
  }

  DecimalEvidence evidence(std::size_t first, const std::vector<std::size_t>& positions) const {
    DecimalEvidence seen;
    for (const SampleRow& row : std::span(rows_).subspan(first)) {
      for (const std::size_t position : positions) seen.add(row.is_comment ? "" : row.cell(position));
    }
    return seen;
  }

  const TableSample sample_;
  const std::vector<SampleRow>& rows_;
  const ReadOptions& options_;
  const bool has_unquoted_row_names_ = has_unquoted_row_names(sample_, options_);
  std::optional<std::size_t> header_;
};

}  // namespace

Layout find_layout(Lines& lines, const ReadOptions& options) {
  return Finder(cut_at_delimiter(start_of(lines), options), options).find();
}

}  // namespace lanewarp
