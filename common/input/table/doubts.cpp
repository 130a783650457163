#include "common/input/table/doubts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "common/input/lines.hpp"
#include "common/input/table/cells.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

bool has_fraction(const TableSample& sample, const SampleRow& row) {
  return std::ranges::any_of(sample.numeric, [&](std::size_t k) {
    return row.cell(k).find_first_of(".,") != std::string_view::npos;
  });
}

/// Three or more numbers from 0 on, however they are spelled: a pivot table's header may be 0.0,1.0,2.0.
bool counts_from_zero(const SampleRow& row) {
  double next = 0;
  for (const std::string& cell : row.cells) {
    if (!is_number(cell)) continue;
    if (read_number(cell, '.') != next && read_number(cell, ',') != next) return false;
    ++next;
  }
  return next >= 3;
}

/// Whole numbers that count up, as unnamed columns or years do, and that are unlike the rows below.
bool looks_like_names(const TableSample& sample, std::size_t first) {
  const SampleRow& row = sample.rows[first];
  const auto below = std::span(sample.rows).subspan(first + 1);
  if (std::ranges::all_of(below, &SampleRow::is_comment)) return false;
  if (counts_from_zero(row)) return true;
  std::vector<std::uint64_t> names;
  for (const std::string& cell : row.cells) {
    if (const auto name = to_unsigned(cell)) names.push_back(*name);
  }
  if (names.empty() || has_fraction(sample, row) ||
      std::ranges::adjacent_find(names, [](auto a, auto b) { return a + 1 != b; }) != names.end())
    return false;
  const auto is_whole = [&](const SampleRow& other) {
    return !other.is_comment && !has_fraction(sample, other);
  };
  const bool differs = std::ranges::none_of(below, is_whole) || sample.count(row, Content::text) > 0;
  if (names.size() == 1) return names.front() == 0 && differs;
  // pandas numbers from 0; but "0 1" is also how a list of edges starts.
  return differs || names.front() > 1000 || (names.front() == 0 && sample.delimiter != ' ');
}

/// Whether a line stands right above the values that is more than their one header.
bool touches_the_heading(const TableSample& sample, std::size_t first, std::optional<std::size_t> header) {
  const auto touches_next = [&](std::size_t k) {
    return !sample.rows[k].is_comment && !sample.rows[k + 1].follows_a_gap;
  };
  if (first == 0 || !touches_next(first - 1)) return false;
  return header != first - 1 ||
         (first > 1 && touches_next(first - 2) && sample.is_header(sample.rows[first - 2]));
}

/// `1,5`, `2,7`, `3,12`: R writes a vector so, with its rows' numbers.
bool counts_before_the_comma(std::span<const SampleRow> rows) {
  std::size_t number = 0;
  const auto is_next = [&](const SampleRow& row) {
    return row.cell(0).starts_with(fmt::format("{},", ++number));
  };
  return rows.size() > 2 && std::ranges::all_of(rows, is_next);
}

}  // namespace

std::vector<std::string> doubts_about(const TableSample& sample, std::size_t first,
                                      std::optional<std::size_t> header, const ReadOptions& options) {
  std::vector<std::string> doubts;
  const SampleRow& row = sample.rows[first];
  const bool is_told = options.delimiter || options.decimal;
  if (sample.delimiter == no_delimiter && !is_told &&
      counts_before_the_comma(std::span(sample.rows).subspan(first))) {
    doubts.push_back(
        fmt::format("line {}: '{}' is read as one number; if the rows are numbered, as R's are, give "
                    "--delimiter comma --column 2",
                    row.line, excerpt(row.cell(0))));
  }
  const bool is_one_name_short = first == 1 && sample.is_one_name_short();
  if (is_one_name_short && header) {
    doubts.push_back(fmt::format(
        "line {} has one name fewer than the rows have cells, so column 1 is taken for R's row names",
        sample.rows.front().line));
  }
  if (options.skip_lines) return doubts;
  if (sample.numbered_header) {
    const std::size_t line = sample.rows[*sample.numbered_header].line;
    doubts.push_back(fmt::format(
        "line {} is taken for a header that numbers the columns; if it holds values, give --skip-lines {}",
        line, line - 1));
  }
  for (std::size_t k = header.value_or(first) + 1; k < first; ++k) {
    if (!sample.is_commented_row(sample.rows[k])) continue;
    doubts.push_back(fmt::format("line {} is taken for a comment, though it is like a row of values",
                                 sample.rows[k].line));
    break;
  }
  if (!header && (row.width < sample.width || looks_like_names(sample, first)))
    doubts.push_back(
        fmt::format("line {0} is read as values; if it is a header, give --skip-lines {0}", row.line));
  if (touches_the_heading(sample, first, header)) {
    const SampleRow& above = sample.rows[first - 1];
    doubts.push_back(
        fmt::format("line {} ('{}') is taken for part of the heading, not for a value{}", above.line,
                    excerpt(fmt::format("{}", fmt::join(above.cells, " "))),
                    is_one_name_short ? "; if it is R's header, column 1 holds the rows' names" : ""));
  }
  return doubts;
}

}  // namespace lanewarp
