#include "common/input/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/error.hpp"
#include "common/input/table/column.hpp"
#include "common/input/table/rows.hpp"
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

  std::size_t bytes() const { return jumps_.size() * sizeof(Jump); }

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
  const double last = value_at(array, array.count - 1);
  const double largest = std::max(std::abs(array.summary->min), std::abs(array.summary->max));
  return array.count > 2 && std::abs(array.summary->sum - (2 * last)) <= 1e-3 * largest;
}

UserArray with_nans(const UserArray& array, const std::vector<std::size_t>& gaps, std::size_t most_bytes) {
  const auto value = [&](std::size_t i) {
    return std::ranges::binary_search(gaps, i) ? NAN : value_at(array, i);
  };
  UserArray filled = array_like(array, array.count, value, most_bytes);
  filled.locate = array.locate;
  return filled;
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
        faults_(layout_.columns.size()) {
    for (const Column& column : layout_.columns)
      columns_.emplace_back(column, layout_.delimiter, options.most_bytes / layout_.columns.size());
  }

  InputFile read() {
    while (lines_.number() + 1 < layout_.first_line) lines_.next();
    InputFile file{.notes = layout_.doubts, .is_chosen_by_role = layout_.is_chosen_by_role};
    const bool ends_in_total = take_rows(file.notes);
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      if (faults_[k].is_of_text) {
        file.omitted.push_back({entry_of(columns_[k].column()), faults_[k].message});
      } else if (faults_[k].message.empty()) {
        file.arrays.push_back(finish(columns_[k], ends_in_total, file.notes));
      } else {
        throw UsageError(faults_[k].message);
      }
    }
    return file;
  }

 private:
  /// Where every column is read, one that turns out to hold text is left out. So a missing value is refused
  /// only at the end.
  struct Fault {
    std::string message;
    bool is_of_text = false;
  };

  /// Returns whether the last is named as a total.
  bool take_rows(std::vector<std::string>& notes) {
    bool ends_in_total = false;
    bool ends_short = false;
    bool after_comment = false;
    std::size_t commented_row = 0;  // the line of the first since the last value
    std::size_t places = 0;
    std::size_t first_place = 0;
    for (std::size_t count = 1; rows_.next(); ++count) {
      if (rows_.is_comment()) {
        after_comment = true;
        if (commented_row == 0 && is_like_a_row()) commented_row = rows_.line();
        continue;
      }
      const bool after_empty_rows = take_empty_rows();
      if ((std::exchange(after_comment, false) || after_empty_rows) && places++ == 0)
        first_place = rows_.line();
      commented_row = 0;
      take_row();
      index_->add(rows_.line());
      ends_short = rows_.cells().size() < layout_.width;
      ends_in_total = names_a_total(rows_.cells().front());
      if (count % 4096 == 0 || layout_.is_one_array) require_room();
    }
    if (ends_short && layout_.may_wrap)
      notes.push_back(fmt::format("the last row is short; {}", wrapping_hint));
    if (places > 0) {
      notes.push_back(fmt::format(
          "comments or empty rows among the values are passed over in {} place(s), first above line {}",
          places, first_place));
    }
    if (commented_row > 0)
      notes.push_back(
          fmt::format("line {} is taken for a comment, though it is like a row of values", commented_row));
    return ends_in_total;
  }

  bool is_like_a_row() const {
    const auto cells = rows_.cells();
    const auto is_there = [&](const Column& column) {
      return column.position > 0 && is_number(cells[column.position]);
    };
    return cells.size() == layout_.width && !layout_.is_one_array &&
           std::ranges::any_of(layout_.columns, is_there);
  }

  /// Once the user has said what a missing value is, the empty rows between values are rows of them; with one
  /// column those are blank lines. Returns whether rows of bare delimiters are passed over instead.
  bool take_empty_rows() {
    if (options_.missing == Missing::refuse || layout_.is_one_array) return rows_.empty_rows() > 0;
    for (std::size_t left = rows_.empty_rows() + (layout_.width == 1 ? rows_.blank_lines() : 0); left > 0;
         --left) {
      for (ColumnValues& column : columns_) column.add_gap(rows_.line() - left);
      index_->add(rows_.line() - left);
    }
    return false;
  }

  void require_room() const {
    std::size_t held = index_->bytes();
    for (const ColumnValues& column : columns_) held += column.bytes();
    require_room_for_rest(held, lines_.share_read(), options_.most_bytes);
  }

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
      for (std::size_t k = 0; k < columns_.size(); ++k) take(k, layout_.columns[k].position);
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

  std::string entry_of(const Column& column) const {
    if (column_in_words(column).empty()) return "";
    std::string entry = column.label.empty() ? std::to_string(column.position + 1) : excerpt(column.label);
    std::ranges::replace(entry, '/', '_');  // which parts a case's name
    return entry;
  }

  /// Into the array of the `k`th column that is read.
  void take(std::size_t k, std::size_t position) {
    if (faults_[k].is_of_text) return;
    const std::string_view cell = position < rows_.cells().size() ? rows_.cells()[position] : "";
    try {
      if (columns_[k].add(cell)) return;
    } catch (const UsageError& error) {
      throw UsageError(placed(k, error.what()));
    }
    take_faulty(k, cell);
  }

  std::string placed(std::size_t k, std::string_view cause) const {
    return fmt::format("line {}{}: {}{}", rows_.line(), column_in_words(layout_.columns[k]), cause,
                       hint_if_short());
  }

  void take_faulty(std::size_t k, std::string_view cell) {
    ColumnValues& column = columns_[k];
    const bool is_gap = is_missing(cell);
    if (is_gap && (options_.missing != Missing::refuse || !faults_[k].message.empty()))
      return column.add_gap(rows_.line());
    std::string message = placed(k, column.fault_of(cell));
    if (is_gap) message += "; --missing skip leaves such rows out, and --missing nan reads NaN";
    const bool may_be_header =
        !options_.skip_lines && !is_number(cell) && !layout_.is_one_array &&
        !in_plain_notation(cell, Notation::truth) &&
        (column.size() == 0 || (column.size() < 4 && !is_gap && !is_mostly_a_number(cell)));
    const std::string hint =
        fmt::format("; if the heading goes down to here, give --skip-lines {}", rows_.line());
    const bool is_last = std::ranges::count(faults_, false, &Fault::is_of_text) == 1;
    if (!options_.all_columns || is_last) throw UsageError(message + (may_be_header ? hint : ""));
    faults_[k] = {message, !is_gap};
  }

  FileArray finish(ColumnValues& values, bool ends_in_total, std::vector<std::string>& notes) const {
    const Column& column = values.column();
    const std::string where = column_in_words(column);
    UserArray array = values.finish();
    array.entry = entry_of(column);
    array.format = fmt::format(
        "text{}{}, from line {}{}", layout_.width == 1 ? "" : parted_by(layout_.delimiter),
        where.empty() && !column.label.empty() ? fmt::format(" under '{}'", excerpt(column.label)) : where,
        layout_.first_line, column.decimal == ',' ? ", decimal commas" : "");
    if (column.notation != Notation::plain)
      array.format +=
          column.notation == Notation::truth ? ", true as 1 and false as 0" : ", without its currency sign";
    if (!layout_.is_one_array) {
      array.locate = [index = index_, where](std::size_t row) {
        return fmt::format("line {}{}", index->line_of(row), where);
      };
    }
    std::vector<std::size_t> gaps = values.gaps();
    if (ends_in_total) {
      const std::size_t last = array.count - 1;
      const bool is_empty = !gaps.empty() && gaps.back() == last;
      const bool is_sum = is_empty || ends_in_its_sum(array);
      notes.push_back(
          fmt::format("line {}{} {}", index_->line_of(last), where,
                      is_sum ? "is the total of the rows above, and is left out"
                             : "is named as a total, but is not the sum of the rows above; it is kept"));
      if (is_empty) gaps.pop_back();
      if (is_sum) array = without_values(array, {last}, options_.most_bytes);
    }
    const bool skips = options_.missing == Missing::skip;
    if (!gaps.empty()) {
      notes.push_back(fmt::format("{} missing value(s) are {}, the first on line {}{}", gaps.size(),
                                  skips ? "skipped" : "read as NaN", values.first_gap_line(), where));
      array = skips ? without_values(array, gaps, options_.most_bytes)
                    : with_nans(array, gaps, options_.most_bytes);
    }
    FileArray found(std::move(array));
    found.role = options_.role_named(column.label);
    if (skips) found.gaps = std::move(gaps);
    return found;
  }

  Lines& lines_;
  const ReadOptions& options_;
  Layout layout_;
  Rows rows_;
  std::vector<ColumnValues> columns_;
  std::vector<Fault> faults_;
  std::shared_ptr<LineIndex> index_ = std::make_shared<LineIndex>();
};

}  // namespace

InputFile read_table(Lines& lines, ReadOptions options) {
  if (!options.member.empty()) options.column = options.member;
  InputFile file = Reader(lines, options).read();
  file.has_columns = options.member.empty();
  return file;
}

}  // namespace lanewarp
