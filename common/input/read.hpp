// Users' files, in any format that docs/own-data.md describes.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/input/source.hpp"

namespace lanewarp {

/// The delimiter of a table with one column.
inline constexpr char no_delimiter = '\n';

inline constexpr std::array<std::pair<std::string_view, char>, 7> delimiters{{{"comma", ','},
                                                                              {"semicolon", ';'},
                                                                              {"tab", '\t'},
                                                                              {"space", ' '},
                                                                              {"colon", ':'},
                                                                              {"bar", '|'},
                                                                              {"none", no_delimiter}}};

/// What settles the things that a file leaves open.
struct ReadOptions {
  std::string column{};      ///< of a table: a name, or a number from 1
  bool all_columns = false;  ///< with no `column`, read each that holds numbers rather than insist on one
  std::optional<char> delimiter{};  ///< a space stands for any run of blanks
  std::optional<char> decimal{};
  std::optional<std::size_t> skip_lines{};  ///< the values start after so many
  bool wrapped = false;                     ///< the cells of all lines, however many each has, are one array
  std::string raw_type{};                   ///< of a file without a header: f32, i64, ...
  std::optional<Type> type{};               ///< the same, where `raw_type` is empty
  std::size_t most_bytes = std::numeric_limits<std::size_t>::max();  ///< of memory
};

struct InputFile {
  std::vector<UserArray> arrays{};
  std::vector<Omission> omitted{};
  std::vector<std::string> notes{};  ///< on what was assumed or passed over
  bool has_columns = false;
};

/// Throws UsageError, which names the file, the place and the cause.
InputFile read_input(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace lanewarp
