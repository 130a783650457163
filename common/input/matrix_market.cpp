#include "common/input/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/error.hpp"
#include "common/input/sparse_matrix.hpp"
#include "common/input/table/cells.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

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
  MatrixReader(Lines& lines, const ReadOptions& options)
      : lines_(lines), options_(options), values_(options.most_bytes) {
    read_banner();
    read_size();
    const bool is_vector = rows_ == 1 || columns_ == 1;
    gives_values_ =
        options.member.empty() && (options.wants_values ? is_dense_ || is_vector : is_dense_ && is_vector);
    part_ = gives_values_ ? MatrixPart::data : wanted_part(options);
    if (has_values(part_) && field_ == "complex" && !options.takes_complex)
      throw UsageError("it holds complex numbers; save their real or imaginary parts");
  }

  FileArray read() {
    FileArray array = gives_values_ ? FileArray(read_values()) : read_part();
    if (field_ == "complex") array.shape = {};
    if (next_line())
      refuse(fmt::format("there are more entries than the {} that the size line promises", stored_));
    array.entry = options_.member;
    array.format = fmt::format("Matrix Market, {} x {}, {} {}, {} entries stored{}", rows_, columns_, field_,
                               symmetry_, stored_, gives_values_ ? ", as values" : "");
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
  }

  bool has_diagonal() const { return symmetry_ != "skew-symmetric"; }

  std::string_view entry_line(std::size_t done) {
    if (const auto line = next_line()) return *line;
    refuse(fmt::format("the file is truncated: it ends after {} of its {} entries", done, stored_));
  }

  using Value = std::array<double, 2>;  ///< the real and the imaginary part

  /// The values do not move an access, so unless they are wanted it is enough that they are there.
  Value take_value(std::string_view line) const {
    Value value{1, 0};
    for (std::size_t k = 0; k < values_each_; ++k) {
      const std::string_view word = take_word(line);
      if (word.empty()) refuse("a value is missing");
      const std::optional<double> number = has_values(part_) ? read_ungrouped(word) : 0;
      if (!number || word.find_first_of("0123456789+-.nNiI") != 0)
        refuse(fmt::format("'{}' is not a number", excerpt(word)));
      value[k] = *number;
    }
    if (const std::string_view more = take_word(line); !more.empty() && more.front() != '%')
      refuse(fmt::format("'{}' is one number too many for an entry of a {} matrix", excerpt(more), field_));
    return value;
  }

  static std::optional<double> read_ungrouped(std::string_view word) {
    return word.find(',') == word.npos ? read_number(word, '.') : std::nullopt;
  }

  /// Calls `take(row, column, value)`, from 0, for each entry and for its mirror image.
  template <class Take>
  void for_entries(Take take) {
    // An array is stored by columns, and if it is symmetric then from the diagonal down.
    const auto first_row = [&](std::size_t column) {
      return is_mirrored_ ? column + (has_diagonal() ? 0 : 1) : 0;
    };
    const Value mirror{symmetry_ == "skew-symmetric" ? -1.0 : 1.0, symmetry_ == "symmetric" ? 1.0 : -1.0};
    std::size_t row = first_row(0);
    std::size_t column = 0;
    for (std::size_t done = 0; done < stored_; ++done) {
      std::string_view line = entry_line(done);
      if (!is_dense_) {
        row = take_count(line, "row", rows_) - 1;
        column = take_count(line, "column", columns_) - 1;
      }
      const Value value = take_value(line);
      take(row, column, value);
      if (is_mirrored_ && row != column) take(column, row, Value{mirror[0] * value[0], mirror[1] * value[1]});
      if (is_dense_ && ++row == rows_) row = first_row(++column);
    }
  }

  void keep(double value) { values_.push(value, !field_.ends_with("integer")); }

  FileArray read_part() {
    SparseMatrix matrix(rows_, columns_, stored_ * (is_mirrored_ ? 2 : 1), part_, options_.most_bytes);
    const std::size_t kept = has_values(part_) ? std::max<std::size_t>(1, values_each_) : 0;
    for_entries([&](std::size_t row, std::size_t column, const Value& value) {
      matrix.add(row, column);
      for (std::size_t k = 0; k < kept; ++k) keep(value[k]);
    });
    UserArray values;
    if (values_.size() > 0) values = std::move(values_).finish(true);
    return std::move(matrix).part(values);
  }

  /// Row by row, with the zeros that are not stored.
  UserArray read_values() {
    require_memory(rows_ * columns_, 2 * sizeof(double), options_.most_bytes);
    std::vector<double> cells(rows_ * columns_);
    for_entries([&](std::size_t row, std::size_t column, const Value& value) {
      double& cell = cells[(row * columns_) + column];
      cell = cell == 0 ? value[0] : cell + value[0];
    });
    for (const double cell : cells) keep(cell);
    UserArray array = std::move(values_).finish(true);
    array.shape = {rows_, columns_};
    return array;
  }

  Lines& lines_;
  const ReadOptions& options_;
  Numbers values_;
  MatrixPart part_ = MatrixPart::indices;
  bool gives_values_ = false;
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
  return {.arrays = {MatrixReader(lines, options).read()}};
}

}  // namespace lanewarp
