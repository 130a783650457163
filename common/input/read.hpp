// Users' files, in any format that docs/own-data.md describes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/input/locality.hpp"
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

/// What becomes of a table's cell that has no value.
enum class Missing : std::uint8_t { refuse, skip, nan };

constexpr std::array<std::string_view, 3> names(Missing) { return {"refuse", "skip", "nan"}; }

/// What settles the things that a file leaves open.
struct ReadOptions {
  std::string column{};      ///< of a table or a 2-D array: a name, or a number from 1
  bool all_columns = false;  ///< with no `column`, read each that holds numbers rather than insist on one
  std::optional<char> delimiter{};  ///< a space stands for any run of blanks
  std::optional<char> decimal{};
  std::optional<std::size_t> skip_lines{};  ///< the values start after so many
  bool wrapped = false;                     ///< the cells of all lines, however many each has, are one array
  std::string raw_type{};                   ///< of a file without a header: f32, i64, ...
  std::optional<Type> type{};               ///< the same, where `raw_type` is empty
  std::size_t most_bytes = std::numeric_limits<std::size_t>::max();  ///< of memory
  std::string member{};  ///< as in FILE:MEMBER: of an archive, an array of a matrix, a column or an entry
  std::vector<std::string> roles{};  ///< where nothing else chooses, the columns or members of these names
  Missing missing = Missing::refuse;
  bool wants_values = false;    ///< its role is known, and is not that of indices
  bool takes_complex = false;   ///< as the real and the imaginary part of each in turn
  bool wants_matrix = false;    ///< of a sparse matrix, all three arrays of its CSR form
  bool takes_gathers = true;    ///< of a Spatter file's entries
  bool takes_scatters = false;  ///< likewise

  /// The one of `roles` that a column or member of this name is for; empty if there is none.
  std::string role_named(std::string_view name) const;
};

using Survey = std::pair<Summary, Locality>;

/// The rest of a sparse matrix, beside its `indices`.
struct MatrixParts {
  UserArray indptr;
  UserArray data;
};

/// An array, with what else its file says of it.
struct FileArray : UserArray {
  FileArray(UserArray array) : UserArray(std::move(array)) {}

  std::string role;                   ///< after which the file names it, if any
  std::vector<std::size_t> gaps;      ///< the rows, from 0, that were skipped for a missing value
  std::function<Survey()> survey;     ///< of indices that are computed on demand, without computing them all
  std::optional<MatrixParts> matrix;  ///< if it was wanted
  std::optional<bool> scatters;       ///< what a Spatter entry does with its indices
};

struct InputFile {
  std::vector<FileArray> arrays{};
  std::vector<Omission> omitted{};
  std::vector<std::string> notes{};  ///< on what was assumed or passed over
  bool has_columns = false;          ///< so that the options' `column` was for this file
  bool is_chosen_by_role = false;    ///< it has several arrays, and their names chose among them
};

/// Throws UsageError, which names the file, the place and the cause.
InputFile read_input(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace lanewarp
