// Where in a text file the values are, and how they are written.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/lines.hpp"
#include "common/input/read.hpp"
#include "common/input/table/notation.hpp"

namespace lanewarp {

inline constexpr std::string_view wrapping_hint =
    "if the values are one array that wraps over lines, give --wrapped";

struct Column {
  std::size_t position = 0;       ///< from 0
  std::string label{};            ///< empty without a header
  std::optional<char> decimal{};  ///< absent while no number has shown it
  Notation notation = Notation::plain;
};

struct Layout {
  char delimiter = ',';
  std::size_t width = 0;           ///< cells in a row
  std::size_t first_line = 0;      ///< of the values
  std::vector<Column> columns{};   ///< those to read
  bool is_one_array = false;       ///< of every cell: the file is one row of numbers, or is said to wrap
  bool may_wrap = false;           ///< it is read as a table, but has neither a header nor a column of text
  bool is_chosen_by_role = false;  ///< the columns are those that are named after roles
  std::vector<std::string> doubts{};  ///< for warnings
};

/// From the start of the text, which stays unread. Throws UsageError where it is in doubt.
Layout find_layout(Lines& lines, const ReadOptions& options);

}  // namespace lanewarp
