#include "common/input/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "common/error.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

struct Entry {
  std::uint32_t row;
  Index column;

  auto operator<=>(const Entry&) const = default;
};

/// Takes the next word off `line`; empty if there is none.
std::string_view take_word(std::string_view& line) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto* const start = std::ranges::find_if_not(line, is_blank);
  const auto* const end = std::find_if(start, line.end(), is_blank);
  line = {end, line.end()};
  return {start, end};
}

class MatrixReader {
 public:
  MatrixReader(Lines& lines, std::size_t most_bytes) : lines_(lines), most_bytes_(most_bytes) {
    read_banner();
    read_size();
  }

  UserArray read() {
    UserArray array = array_of(is_dense_ ? dense_columns() : sorted_columns(read_entries()));
    if (next_line())
      refuse(fmt::format("there are more entries than the {} that the size line promises", stored_));
    array.table_size = columns_;
    array.format = fmt::format("Matrix Market, {} x {}, {} {}, {} entries stored", rows_, columns_, field_,
                               symmetry_, stored_);
    return array;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw UsageError(fmt::format("line {}: {}", lines_.number(), cause));
  }

  std::string one_of(std::string_view word, std::initializer_list<std::string_view> valid) const {
    std::string lower = lower_case(word);
    if (std::ranges::find(valid, lower) == valid.end())
      refuse(fmt::format("'{}' is not known in the banner; valid: {}", excerpt(word),
                         fmt::join(valid.begin(), valid.end(), ", ")));
    return lower;
  }

  void read_banner() {
    std::optional<std::string_view> line;
    while ((line = lines_.next()) && trim(*line).empty()) {
    }
    std::string_view banner = line.value_or("");
    if (!lower_case(take_word(banner)).ends_with("%matrixmarket"))
      refuse("not a Matrix Market file: it does not start with %%MatrixMarket");
    one_of(take_word(banner), {"matrix"});
    is_dense_ = one_of(take_word(banner), {"coordinate", "array"}) == "array";
    field_ =
        one_of(take_word(banner), {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    symmetry_ = one_of(take_word(banner), {"general", "symmetric", "skew-symmetric", "hermitian"});
    if (is_dense_ && field_ == "pattern") refuse("an array cannot have the field pattern");
    values_each_ = field_ == "pattern" ? 0 : (field_ == "complex" ? 2 : 1);
    is_mirrored_ = symmetry_ != "general";
  }

  /// The next that is neither blank nor a comment.
  std::optional<std::string_view> next_line() {
    while (const auto line = lines_.next()) {
      std::string_view rest = *line;
      if (const std::string_view word = take_word(rest); !word.empty() && word.front() != '%') return line;
    }
    return std::nullopt;
  }

  std::size_t take_count(std::string_view& line, std::string_view what, std::size_t most) const {
    const std::string_view word = take_word(line);
    if (word.empty()) refuse(fmt::format("the {} is missing", what));
    const auto count = to_unsigned(word);
    if (!count || *count < 1 || *count > most)
      refuse(fmt::format("the {} '{}' is not a whole number from 1 to {}", what, excerpt(word), most));
    return *count;
  }

  void read_size() {
    auto line = next_line();
    if (!line) refuse("the file is truncated: it has no size line");
    rows_ = take_count(*line, "number of rows", max_table_size);
    columns_ = take_count(*line, "number of columns", max_table_size);
    if (is_mirrored_ && rows_ != columns_) refuse(fmt::format("a {} matrix must be square", symmetry_));
    if (!is_dense_) {
      if (trim(*line) == "0") refuse("the matrix has no entries");
      stored_ = take_count(*line, "number of entries", max_count);
    } else {
      stored_ = is_mirrored_ ? (rows_ * (rows_ - 1) / 2) + (has_diagonal() ? rows_ : 0) : rows_ * columns_;
    }
    if (!take_word(*line).empty()) refuse("the size line has too many numbers");
    // A word and the blank after it are two bytes at the least.
    const std::size_t least_bytes = 2 * (values_each_ + (is_dense_ ? 0 : 2));
    if (const auto left = lines_.most_left(); left && stored_ > (*left + 1) / least_bytes)
      refuse(fmt::format("the file is truncated: this promises {} entries, and {} bytes follow", stored_,
                         *left));
    require_memory(stored_ * (is_mirrored_ ? 2 : 1),
                   sizeof(Index) + (is_dense_ ? 0 : sizeof(Entry) + sizeof(std::size_t)), most_bytes_);
  }

  bool has_diagonal() const { return symmetry_ != "skew-symmetric"; }

  std::string_view entry_line(std::size_t done) {
    if (const auto line = next_line()) return *line;
    refuse(fmt::format("the file is truncated: it ends after {} of its {} entries", done, stored_));
  }

  /// The values do not move an access, so it is enough that they are there.
  void pass_values(std::string_view line) const {
    for (std::size_t k = 0; k < values_each_; ++k) {
      const std::string_view word = take_word(line);
      if (word.empty()) refuse("a value is missing");
      if (word.find_first_of("0123456789+-.nNiI") != 0)
        refuse(fmt::format("'{}' is not a number", excerpt(word)));
    }
    if (const std::string_view more = take_word(line); !more.empty() && more.front() != '%')
      refuse(fmt::format("'{}' is one number too many for an entry of a {} matrix", excerpt(more), field_));
  }

  std::vector<Entry> read_entries() {
    std::vector<Entry> entries;
    make_room(entries, stored_ * (is_mirrored_ ? 2 : 1), most_bytes_);
    for (std::size_t done = 0; done < stored_; ++done) {
      std::string_view line = entry_line(done);
      const std::size_t row = take_count(line, "row", rows_) - 1;
      const std::size_t column = take_count(line, "column", columns_) - 1;
      pass_values(line);
      entries.push_back({static_cast<std::uint32_t>(row), static_cast<Index>(column)});
      if (is_mirrored_ && row != column)
        entries.push_back({static_cast<std::uint32_t>(column), static_cast<Index>(row)});
    }
    return entries;
  }

  std::vector<Index> sorted_columns(std::vector<Entry> entries) const {
    std::vector<Index> columns;
    make_room(columns, entries.size(), most_bytes_);
    columns.resize(entries.size());
    // Counting by row is several times faster, but its memory grows with the rows, however few are used.
    if (rows_ > entries.size()) {
      std::ranges::sort(entries);
      std::ranges::transform(entries, columns.begin(), &Entry::column);
      return columns;
    }
    std::vector<std::size_t> ends(rows_);
    for (const Entry& entry : entries) ++ends[entry.row];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    for (const Entry& entry : entries) columns[ends[entry.row]++] = entry.column;
    team::for_blocks(rows_, [&](Range block) {
      for (std::size_t row = block.begin; row < block.end; ++row)
        std::sort(columns.data() + (row == 0 ? 0 : ends[row - 1]), columns.data() + ends[row]);
    });
    return columns;
  }

  std::vector<Index> dense_columns() {
    for (std::size_t done = 0; done < stored_; ++done) pass_values(entry_line(done));
    std::vector<Index> columns;
    columns.reserve(rows_ * columns_);
    const bool with_diagonal = has_diagonal();
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column) {
        if (with_diagonal || row != column) columns.push_back(static_cast<Index>(column));
      }
    }
    return columns;
  }

  Lines& lines_;
  std::size_t most_bytes_;
  std::string field_;
  std::string symmetry_;
  bool is_dense_ = false;
  bool is_mirrored_ = false;
  std::size_t values_each_ = 0;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stored_ = 0;
};

}  // namespace

InputFile read_matrix_market(Lines& lines, const ReadOptions& options) {
  return {.arrays = {MatrixReader(lines, options.most_bytes).read()}};
}

}  // namespace lanewarp
