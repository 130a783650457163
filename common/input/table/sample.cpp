#include "common/input/table/sample.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "common/error.hpp"
#include "common/input/table/cells.hpp"
#include "common/input/table/rows.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t most_rows = 2000;

/// pandas and R leave the cell above the rows' names empty. The one numbers unnamed columns from 0, and the
/// other quotes every name.
bool is_above_an_index(const SampleRow& row) {
  if (row.line != 1 || row.cells.size() < 2 || !row.cells.front().empty()) return false;
  for (std::size_t k = 1; k < row.cells.size(); ++k) {
    if (!row.has_quotes && row.cells[k] != std::to_string(k - 1)) return false;
  }
  return true;
}

SampleRow copy_of(const Rows& rows, char delimiter) {
  SampleRow row{.line = rows.line(),
                .cells = {rows.cells().begin(), rows.cells().end()},
                .width = rows.cells().size(),
                .has_quotes = rows.has_quotes(),
                .follows_a_gap = rows.follows_a_gap()};
  while (row.cells.size() > 1 && row.cells.back().empty()) row.cells.pop_back();
  std::string& first = row.cells.front();
  row.is_comment = rows.is_comment();
  if (row.is_comment)
    first = trim(std::string_view(first).substr(std::min(first.size(), first.find_first_not_of("#%"))));
  if (row.is_comment && first.empty() && delimiter == ' ') row.cells.erase(row.cells.begin());
  row.only_names = row.is_comment || is_above_an_index(row);
  for (const std::string& cell : row.cells) {
    const Content content =
        is_number(cell) ? Content::number : (is_missing(cell) ? Content::missing : Content::text);
    row.contents.push_back(row.only_names && !cell.empty() ? Content::text : content);
  }
  return row;
}

}  // namespace

TableSample::TableSample(const std::string& text, char delimiter, std::size_t skipped)
    : delimiter(delimiter) {
  Lines lines{Bytes(text)};
  try {
    for (Rows cut(lines, delimiter); rows.size() < skipped + most_rows && cut.next();)
      rows.push_back(copy_of(cut, delimiter));
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
    // The sample may end within quotes. If the file does too, reading it says so.
  }
  find_notations(skipped);
  find_columns(skipped);
  find_numbered_header();
}

/// A column has a notation if most of its cells are in that, and none is a plain number.
void TableSample::find_notations(std::size_t skipped) {
  for (const SampleRow& row : rows) notations.resize(std::max(notations.size(), row.cells.size()));
  const auto counts = [&](const SampleRow& row) { return row.line > skipped && !row.only_names; };
  for (const Notation notation : {Notation::truth, Notation::currency}) {
    std::vector<std::ptrdiff_t> lead(notations.size());
    std::vector<std::size_t> found(notations.size());
    std::vector<bool> has_plain(notations.size());
    for (const SampleRow& row : rows | std::views::filter(counts)) {
      for (std::size_t k = 0; k < row.cells.size(); ++k) {
        has_plain[k] = has_plain[k] || row.contents[k] == Content::number;
        if (row.contents[k] != Content::text) continue;
        const bool is_so = in_plain_notation(row.cells[k], notation).has_value();
        found[k] += is_so ? 1 : 0;
        if (found[k] > 0) lead[k] += is_so ? 1 : -1;
      }
    }
    for (SampleRow& row : rows | std::views::filter(counts)) {
      for (std::size_t k = 0; k < row.cells.size(); ++k) {
        if (has_plain[k] || lead[k] <= 0) continue;
        notations[k] = notation;
        if (auto plain = in_plain_notation(row.cells[k], notation))
          std::tie(row.cells[k], row.contents[k]) = std::pair(std::move(*plain), Content::number);
      }
    }
  }
}

void TableSample::find_columns(std::size_t skipped) {
  std::map<std::size_t, std::size_t> widths;
  std::vector<std::ptrdiff_t> lead;  // of numbers over text, from the first row with a number on
  std::vector<bool> has_number;
  for (const SampleRow& row : rows) {
    if (row.line <= skipped || row.is_comment) continue;
    if (std::ranges::count(row.contents, Content::number) > 0) ++widths[row.cells.size()];
    lead.resize(std::max(lead.size(), row.cells.size()));
    has_number.resize(lead.size());
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (row.contents[k] == Content::number) has_number[k] = true;
      if (!widths.empty() && row.contents[k] != Content::missing)
        lead[k] += row.contents[k] == Content::number ? 1 : -1;
    }
  }

  for (const auto& [cells, count] : widths) {
    if (count >= usual_rows) std::tie(width, usual_rows) = std::pair(cells, count);
  }
  for (std::size_t k = 0; k < width; ++k) {
    if (has_number[k] && lead[k] >= 0) numeric.push_back(k);
  }
  // Most rows may lack the values of the last columns, which the header names all the same.
  const std::optional<std::size_t> header = first_header();
  for (std::size_t k = width; header && k < std::min(lead.size(), rows[*header].cells.size()); ++k) {
    if (has_number[k] && lead[k] >= 0 && rows[*header].contents[k] == Content::text) numeric.push_back(k);
  }
}

/// pandas numbers the columns that have no name. Values may count up too, but hardly above fractions.
void TableSample::find_numbered_header() {
  constexpr std::size_t least_names = 3;
  const auto top = std::ranges::find_if(
      rows, [&](const SampleRow& row) { return !row.is_comment && row.cells.size() >= width; });
  if (top == rows.end() || top->only_names) return;
  std::size_t names = 0;
  for (const std::string& cell : top->cells) {
    if (is_number(cell) && cell != std::to_string(names++)) return;
  }
  const auto has_fraction = [&](const SampleRow& row) {
    return !row.is_comment && std::ranges::any_of(numeric, [&](std::size_t k) {
      return top->content(k) == Content::number && row.cell(k).find_first_of(".,") != std::string_view::npos;
    });
  };
  if (names < least_names || std::none_of(top, rows.end(), has_fraction)) return;
  if (top != rows.begin() && is_header(top[-1]) && !top->follows_a_gap) return;
  numbered_header = top - rows.begin();
  top->only_names = true;
  std::ranges::replace(top->contents, Content::number, Content::text);
}

std::size_t TableSample::count(const SampleRow& row, Content content) const {
  return std::ranges::count(numeric, content, [&](std::size_t column) { return row.content(column); });
}

bool TableSample::is_data(const SampleRow& row) const {
  return count(row, Content::number) > 0 && count(row, Content::text) == 0;
}

bool TableSample::is_header(const SampleRow& row) const {
  // Only blanks cannot mark an empty cell, so only with them must the widths be equal.
  const bool fits = delimiter == ' ' ? row.cells.size() == width : row.cells.size() >= width;
  const auto is_named = [&](std::size_t k) {
    return row.content(k) == Content::text || (k == 0 && width > 1 && row.cell(0).empty());
  };
  return fits && std::ranges::all_of(numeric, is_named) && !is_commented_row(row);
}

bool TableSample::is_commented_row(const SampleRow& row) const {
  const auto holds_number = [&](std::size_t k) {
    return is_number(row.cell(k)) || (k > 0 && is_missing(row.cell(k)));
  };
  return row.is_comment && width > 1 && row.cells.size() == width && !numeric.empty() &&
         std::ranges::all_of(numeric, holds_number);
}

std::optional<std::size_t> TableSample::first_header() const {
  bool among_data = false;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    // Lines such as "year,2024" may stand above a table, if a gap parts them from it.
    if (rows[k].follows_a_gap && width > 1 && k < 50) among_data = false;
    if (!among_data && !rows[k].is_comment && is_header(rows[k])) return k;
    among_data = among_data || (rows[k].cells.size() == width && is_data(rows[k]));
  }
  return std::nullopt;
}

bool TableSample::is_one_name_short() const {
  if (rows.size() < 2) return false;
  const SampleRow& top = rows.front();
  const bool has_names =
      !top.is_comment && !top.has_quotes && std::ranges::count(top.contents, Content::number) == 0;
  return has_names && top.width + 1 == width && is_data(rows[1]) && !rows[1].follows_a_gap;
}

}  // namespace lanewarp
