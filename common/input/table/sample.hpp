// The start of a table, cut into cells, from which its layout is worked out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/table/notation.hpp"

namespace lanewarp {

enum class Content : std::uint8_t { number, missing, text };

struct SampleRow {
  std::size_t line = 0;
  std::vector<std::string> cells{};  ///< without empty ones at the end
  std::vector<Content> contents{};
  std::size_t width = 0;    ///< with those
  bool is_comment = false;  ///< the cells are without its mark: NumPy writes a header so
  bool only_names = false;  ///< its cells count as text, whatever they look like
  bool has_quotes = false;
  bool follows_a_gap = false;

  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
  Content content(std::size_t column) const {
    return column < cells.size() ? contents[column] : Content::missing;
  }
};

struct TableSample {
  /// Rows up to line `skipped` may be the header, but say nothing of the columns.
  TableSample(const std::string& text, char delimiter, std::size_t skipped);

  char delimiter;
  std::vector<SampleRow> rows;
  std::size_t width = 0;                       ///< the usual number of cells in a row with numbers
  std::size_t usual_rows = 0;                  ///< how many rows with numbers have that
  std::vector<std::size_t> numeric;            ///< the columns that mostly hold numbers
  std::vector<Notation> notations;             ///< of each column; the rows have its cells as plain numbers
  std::optional<std::size_t> numbered_header;  ///< the row that is taken for pandas' 0,1,2

  Notation notation(std::size_t column) const {
    return column < notations.size() ? notations[column] : Notation::plain;
  }

  /// How many of the numeric columns hold that in this row.
  std::size_t count(const SampleRow& row, Content content) const;

  /// Numbers, and nothing but missing values beside them in the numeric columns.
  bool is_data(const SampleRow& row) const;

  /// As wide as the table, with a name for each numeric column but perhaps the first.
  bool is_header(const SampleRow& row) const;

  /// A comment that would be a row of values without its mark.
  bool is_commented_row(const SampleRow& row) const;

  /// The first row that can be the header, if it is not among the data.
  std::optional<std::size_t> first_header() const;

  /// Whether the first row, unquoted and right above the data, has a name for each column but one.
  bool is_one_name_short() const;

 private:
  void find_notations(std::size_t skipped);
  void find_columns(std::size_t skipped);
  void find_numbered_header();
};

}  // namespace lanewarp
