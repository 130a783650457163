#include "common/input/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/error.hpp"
#include "common/input/table/cells.hpp"
#include "common/input/table/layout.hpp"
#include "common/input/table/rows.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// The line of each row. Only the rows after a gap take memory.
class LineIndex {
 public:
  void add(std::size_t line) {
    if (jumps_.empty() || line != last_ + 1) jumps_.emplace_back(rows_, line);
    last_ = line;
    ++rows_;
  }

  std::size_t line_of(std::size_t row) const {
    const auto [from, line] = std::ranges::upper_bound(jumps_, row, {}, &Jump::first)[-1];
    return line + (row - from);
  }

 private:
  using Jump = std::pair<std::size_t, std::size_t>;
  std::vector<Jump> jumps_;
  std::size_t rows_ = 0;
  std::size_t last_ = 0;
};

bool names_a_total(std::string_view cell) {
  constexpr std::array<std::string_view, 7> words{"total", "totals", "grand total", "sum",
                                                  "summe", "gesamt", "totale"};
  if (cell.size() < 3 || cell.size() > 12 || cell.front() < 'A') return false;
  return std::ranges::find(words, lower_case(cell.substr(0, cell.find(':')))) != words.end();
}

/// Whether the last value is the sum of the others, within what rounding them for print could change.
bool ends_in_its_sum(const UserArray& array) {
  double last = 0;
  array.read({array.count - 1, array.count}, &last);
  const double largest = std::max(std::abs(array.summary->min), std::abs(array.summary->max));
  return array.count > 2 && std::abs(array.summary->sum - (2 * last)) <= 1e-3 * largest;
}

UserArray without_last(const UserArray& array, std::size_t most_bytes) {
  Numbers rest(most_bytes);
  for (std::size_t i = 0; i + 1 < array.count; ++i) {
    double value = 0;
    array.read({i, i + 1}, &value);
    rest.push(value, array.type != Type::i32);
  }
  return std::move(rest).finish(true);
}

std::string parted_by(char delimiter) {
  const auto* named = std::ranges::find(delimiters, delimiter, &std::pair<std::string_view, char>::second);
  return named == delimiters.end() ? "" : fmt::format(" parted by {}s", named->first);
}

class Reader {
 public:
  Reader(Lines& lines, const ReadOptions& options)
      : lines_(lines),
        options_(options),
        layout_(find_layout(lines, options)),
        rows_(lines, layout_.delimiter),
        values_(layout_.columns.size(), Numbers(options.most_bytes / layout_.columns.size())) {}

  InputFile read() {
    while (lines_.number() + 1 < layout_.first_line) lines_.next();
    bool ends_in_total = false;
    bool ends_short = false;
    bool after_comment = false;
    std::size_t gaps = 0;
    std::size_t first_after_gap = 0;
    while (rows_.next()) {
      after_comment = after_comment || rows_.is_comment();
      if (rows_.is_comment()) continue;
      if ((std::exchange(after_comment, false) || rows_.follows_empty_cells()) && gaps++ == 0)
        first_after_gap = rows_.line();
      take_row();
      index_->add(rows_.line());
      ends_short = rows_.cells().size() < layout_.width;
      ends_in_total = names_a_total(rows_.cells().front());
    }
    InputFile file{.notes = layout_.doubts, .has_columns = true};
    if (ends_short && layout_.may_wrap)
      file.notes.push_back(fmt::format("the last row is short; {}", wrapping_hint));
    if (gaps > 0) {
      file.notes.push_back(fmt::format(
          "comments or empty rows among the values are passed over in {} place(s), first above line {}", gaps,
          first_after_gap));
    }
    for (std::size_t k = 0; k < values_.size(); ++k)
      file.arrays.push_back(finish(k, ends_in_total, file.notes));
    return file;
  }

 private:
  void take_row() {
    if (options_.wrapped) {
      const std::size_t count = rows_.cells().size();
      const bool ends_in_delimiter = count > 1 && rows_.cells().back().empty();
      for (std::size_t k = 0; k < count - (ends_in_delimiter ? 1 : 0); ++k) take(0, k);
      return;
    }
    check_width();
    if (layout_.is_one_array) {
      for (std::size_t k = 0; k < layout_.width; ++k) take(0, k);
    } else {
      for (std::size_t k = 0; k < values_.size(); ++k) take(k, layout_.columns[k].position);
    }
  }

  /// To end a message about the row.
  std::string hint_if_short() const {
    return layout_.may_wrap && rows_.cells().size() < layout_.width ? fmt::format("; {}", wrapping_hint) : "";
  }

  /// A cell too many or too few may have moved the others out of their columns.
  void check_width() const {
    const auto cells = rows_.cells();
    if (cells.size() == layout_.width) return;
    const bool is_short = cells.size() < layout_.width;
    if (is_short ? layout_.delimiter != ' ' && lines_.was_ended()
                 : std::ranges::all_of(cells.subspan(layout_.width), &std::string_view::empty))
      return;
    const char* cause = "a delimiter within a cell needs quotes";
    if (is_short)
      cause = lines_.was_ended() ? "a value is missing" : "the file is truncated, or a value is missing";
    throw UsageError(fmt::format("line {} has {} cell{}, not {}: {}{}", rows_.line(), cells.size(),
                                 cells.size() == 1 ? "" : "s", layout_.width, cause, hint_if_short()));
  }

  std::string column_in_words(const Column& column) const {
    if (layout_.width == 1 || layout_.is_one_array) return "";
    return fmt::format(", column {}{}", column.position + 1,
                       column.label.empty() ? "" : fmt::format(" ({})", excerpt(column.label)));
  }

  /// Into the array of the `k`th column that is read.
  void take(std::size_t k, std::size_t position) {
    Column& column = layout_.columns[k];
    const std::string_view cell = position < rows_.cells().size() ? rows_.cells()[position] : "";
    if (const auto whole = read_digits(cell)) return values_[k].push(*whole);
    try {
      if (!column.decimal &&
          std::ranges::any_of(cell, [](char letter) { return letter == '.' || letter == ','; })) {
        DecimalEvidence evidence;
        evidence.add(cell);
        column.decimal = evidence.mark(layout_.delimiter);
      }
      if (const auto value = read_number(cell, column.decimal.value_or('.'))) {
        const auto marks_a_real = [&](char letter) {
          return letter == column.decimal || (letter > '9' && letter <= 'z');
        };
        return values_[k].push(*value, values_[k].is_real() || std::ranges::any_of(cell, marks_a_real));
      }
      throw UsageError(fault_of(cell, column));
    } catch (const UsageError& error) {
      const std::size_t read = values_.front().size();
      const bool may_be_header = !options_.skip_lines && !is_number(cell) && !layout_.is_one_array &&
                                 (read == 0 || (read < 4 && !is_missing(cell) && !is_mostly_a_number(cell)));
      throw UsageError(fmt::format(
          "line {}{}: {}{}{}", rows_.line(), column_in_words(column), error.what(), hint_if_short(),
          may_be_header
              ? fmt::format("; if the heading goes down to here, give --skip-lines {}", rows_.line())
              : ""));
    }
  }

  static std::string fault_of(std::string_view cell, const Column& column) {
    if (cell.empty()) return "a value is missing";
    if (is_missing(cell)) return fmt::format("a value is missing ('{}')", cell);
    if (is_out_of_range(cell)) return fmt::format("'{}' is outside the range of f64", excerpt(cell));
    if (!is_number(cell)) return fmt::format("'{}' is not a number", excerpt(cell));
    return fmt::format("'{}' has no decimal {}, as the rest of the column has", excerpt(cell),
                       column.decimal == ',' ? "comma" : "point");
  }

  UserArray finish(std::size_t k, bool ends_in_total, std::vector<std::string>& notes) {
    const Column& column = layout_.columns[k];
    const std::string where = column_in_words(column);
    UserArray array = std::move(values_[k]).finish(true);
    if (ends_in_total) {
      const bool is_sum = ends_in_its_sum(array);
      notes.push_back(
          fmt::format("line {}{} {}", index_->line_of(array.count - 1), where,
                      is_sum ? "is the total of the rows above, and is left out"
                             : "is named as a total, but is not the sum of the rows above; it is kept"));
      if (is_sum) array = without_last(array, options_.most_bytes);
    }
    if (!where.empty())
      array.entry = column.label.empty() ? std::to_string(column.position + 1) : excerpt(column.label);
    std::ranges::replace(array.entry, '/', '_');  // which parts a case's name
    array.format = fmt::format(
        "text{}{}, from line {}{}", layout_.width == 1 ? "" : parted_by(layout_.delimiter),
        where.empty() && !column.label.empty() ? fmt::format(" under '{}'", excerpt(column.label)) : where,
        layout_.first_line, column.decimal == ',' ? ", decimal commas" : "");
    if (!layout_.is_one_array) {
      array.locate = [index = index_, where](std::size_t row) {
        return fmt::format("line {}{}", index->line_of(row), where);
      };
    }
    return array;
  }

  Lines& lines_;
  const ReadOptions& options_;
  Layout layout_;
  Rows rows_;
  std::vector<Numbers> values_;
  std::shared_ptr<LineIndex> index_ = std::make_shared<LineIndex>();
};

}  // namespace

InputFile read_table(Lines& lines, const ReadOptions& options) { return Reader(lines, options).read(); }

}  // namespace lanewarp
