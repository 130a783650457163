#include "common/input/table/delimiter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/input/table/cells.hpp"
#include "common/input/table/rows.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

bool has_columns(const TableSample& sample) { return sample.width > 1 && !sample.numeric.empty(); }

/// A spreadsheet may put a delimiter after the one column.
bool only_ends_rows(const TableSample& sample, const TableSample& whole) {
  const auto ends_so = [&](const SampleRow& row) { return row.cell(0).ends_with(sample.delimiter); };
  return sample.width == 1 && (whole.numeric.empty() || std::ranges::any_of(whole.rows, ends_so));
}

const SampleRow& first_data(const TableSample& sample) {
  const auto found =
      std::ranges::find_if(sample.rows, [&](const SampleRow& row) { return sample.is_data(row); });
  return found == sample.rows.end() ? sample.rows.back() : *found;
}

/// A header or a comment stands right above the data, with a name for each column.
bool is_headed(const TableSample& sample) {
  const SampleRow* const first = &first_data(sample);
  return first != sample.rows.data() && sample.is_header(first[-1]) && first[-1].cells.size() == sample.width;
}

/// `1,5` may be two numbers or one.
bool has_commas_in_numbers(const TableSample& by_comma, const TableSample& whole,
                           const ReadOptions& options) {
  if (whole.numeric.empty() || is_headed(by_comma)) return false;
  const SampleRow& first = first_data(whole);
  bool some_have_none = false;
  for (const SampleRow& row : whole.rows) {
    if (row.line < std::min(first.line, first_data(by_comma).line) || row.is_comment) continue;
    if (row.content(0) == Content::text && row.cell(0).find(',') != std::string_view::npos) return false;
    some_have_none = some_have_none || row.cell(0).find(',') == std::string_view::npos;
  }
  const auto number = to_unsigned(options.column);
  if (options.decimal == ',') return true;
  if (options.wrapped) {
    throw UsageError(fmt::format(
        "line {}: '{}' may be one number or several; say which with --delimiter comma or --delimiter none",
        first.line, excerpt(first.cell(0))));
  }
  if (number > 1) return false;
  if (some_have_none || (!options.column.empty() && !number)) return true;
  // One name above them speaks for one column, but it may be a title; a comment or --column 1 speaks for
  // neither.
  const bool is_named = is_headed(whole) && !(&first)[-1].is_comment;
  if (is_named && !number && read_number(first.cell(0), ',')) return true;
  if (number && !is_named) return false;
  throw UsageError(fmt::format(
      "line {}: '{}' may be one number or several; say which with {}, or with --delimiter comma and --column",
      first.line, excerpt(first.cell(0)),
      read_number(first.cell(0), '.') ? "--delimiter none" : "--decimal comma"));
}

/// Both commas and blanks cut it into columns of numbers.
TableSample likelier_of(TableSample by_comma, TableSample by_space, const ReadOptions& options) {
  if (by_comma.usual_rows > by_space.usual_rows) return by_comma;
  if (is_headed(by_comma) && !is_headed(by_space)) return by_comma;
  if (by_comma.numeric.size() == by_comma.width) return by_comma;
  if (is_headed(by_space) && !is_headed(by_comma)) return by_space;
  if (by_space.numeric.size() == by_space.width || options.decimal == ',') return by_space;
  // A comma with a blank after it is never a decimal mark.
  const auto ends_with_comma = [](const std::string& cell) { return cell.ends_with(','); };
  if (is_headed(by_comma) || std::ranges::any_of(by_space.rows.back().cells, ends_with_comma))
    return by_comma;
  throw UsageError(fmt::format(
      "line {}: commas or spaces may part the columns; say which with --delimiter comma or --delimiter space",
      first_data(by_comma).line));
}

}  // namespace

TableSample cut_at_delimiter(const std::string& text, const ReadOptions& options) {
  const auto cut = [&](char delimiter) {
    return TableSample(text, delimiter, options.skip_lines.value_or(0));
  };
  if (options.delimiter) return cut(*options.delimiter);
  if (text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n'))
    return cut(text[4]);  // Excel's hint
  TableSample whole = cut(no_delimiter);
  TableSample by_comma = cut(',');
  // These are never part of a number, but a few cells of text may have one.
  for (const char delimiter : {';', '\t', '|'}) {
    if (text.find(delimiter) == text.npos) continue;
    TableSample sample = cut(delimiter);
    const std::size_t parted =
        std::ranges::count_if(sample.rows, [](const SampleRow& row) { return row.width > 1; });
    if (has_columns(by_comma) && 2 * parted < by_comma.usual_rows) continue;
    if (has_columns(sample) || only_ends_rows(sample, whole)) return sample;
  }
  TableSample by_space = cut(' ');
  if (has_columns(by_comma)) {
    if (has_commas_in_numbers(by_comma, whole, options)) return whole;
    return has_columns(by_space) ? likelier_of(std::move(by_comma), std::move(by_space), options) : by_comma;
  }
  if (has_columns(by_space) && whole.notation(0) != Notation::currency) return by_space;
  if (only_ends_rows(by_comma, whole)) return by_comma;
  return options.wrapped ? by_space : whole;
}

}  // namespace lanewarp
