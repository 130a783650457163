#include "common/input/scipy_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/input/npy.hpp"
#include "common/input/sparse_matrix.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

const Archive::Member* find_array(const Archive& archive, std::string_view name) {
  const auto found =
      std::ranges::find(archive.members(), fmt::format("{}.npy", name), &Archive::Member::path);
  return found == archive.members().end() ? nullptr : &*found;
}

class ScipyReader {
 public:
  ScipyReader(const Archive& archive, const ReadOptions& options)
      : archive_(archive), options_(options), part_(wanted_part(options)), most_bytes_(options.most_bytes) {
    archive.require_room_for(archive.members());
    const UserArray shape = load("shape");
    if (shape.count != 2)
      throw UsageError(fmt::format("it is a sparse array of {} dimension(s), not a matrix", shape.count));
    rows_ = index_at(shape, 0, max_table_size + 1);
    columns_ = index_at(shape, 1, max_table_size + 1);
    stored_ = with_array("data", npy_shape);
    if (std::ranges::count(stored_, 0) > 0) throw UsageError("the matrix has no entries");
  }

  FileArray read() {
    const std::string format = with_array("format", npy_word);
    if (format != "csr" && format != "csc" && format != "bsr" && format != "coo" && format != "dia")
      throw UsageError(
          fmt::format("its format '{}' is not known; valid: csr, csc, bsr, coo, dia", excerpt(format)));
    require(stored_.size() == (format == "bsr" ? 3 : (format == "dia" ? 2 : 1)), "data");
    const std::size_t count = npy_count(stored_);
    SparseMatrix matrix(rows_, columns_, count, part_, most_bytes_);
    UserArray values = has_values(part_) || format == "dia" ? load("data") : UserArray{};
    if (format == "coo") {
      add_coordinates(matrix, count);
    } else if (format == "dia") {
      values = add_diagonals(matrix, values);
    } else {
      add_compressed(matrix, format == "csc");
    }
    FileArray array = std::move(matrix).part(values);
    array.entry = options_.member;
    array.format = fmt::format("SciPy {}, {} x {}, {} entries stored", format, rows_, columns_, count);
    return array;
  }

 private:
  template <class Read>
  std::invoke_result_t<Read, Bytes&> with_array(std::string_view name, Read read) const {
    const Archive::Member* member = find_array(archive_, name);
    if (member == nullptr) throw UsageError(fmt::format("the sparse matrix lacks its '{}'", name));
    try {
      Bytes bytes = archive_.open(*member);
      return read(bytes);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  }

  UserArray load(std::string_view name) {
    const ReadOptions options{
        .most_bytes = most_bytes_,
        .takes_complex = name == "data" && (options_.takes_complex || !has_values(part_))};
    UserArray array = with_array(name, [&](Bytes& bytes) { return read_npy(bytes, options).arrays.front(); });
    array.entry = name;
    most_bytes_ -= std::min(most_bytes_, array.held_bytes);
    return array;
  }

  static void require(bool fits, std::string_view name) {
    if (!fits) throw UsageError(fmt::format("{}: it does not fit the matrix's other arrays", name));
  }

  static std::size_t index_at(const UserArray& array, std::size_t i, std::size_t end) {
    const double value = value_at(array, i);
    if (value >= 0 && value < static_cast<double>(end) && value == std::floor(value))
      return static_cast<std::size_t>(value);
    throw UsageError(fmt::format("{}: element {}: {} is not a whole number from 0 to under {}", array.entry,
                                 i, value, end));
  }

  void add_coordinates(SparseMatrix& matrix, std::size_t count) {
    const bool are_joined = find_array(archive_, "coords") != nullptr;
    const UserArray rows = load(are_joined ? "coords" : "row");
    const UserArray columns = are_joined ? rows : load("col");
    const std::size_t first_column = are_joined ? count : 0;
    for (const UserArray* array : {&rows, &columns})
      require(array->count == first_column + count, array->entry);
    for (std::size_t k = 0; k < count; ++k)
      matrix.add(index_at(rows, k, rows_), index_at(columns, first_column + k, columns_));
  }

  /// CSR is BSR with blocks of one entry, and CSC is CSR of the transpose.
  void add_compressed(SparseMatrix& matrix, bool is_by_column) {
    const std::size_t height = stored_.size() == 3 ? stored_[1] : 1;
    const std::size_t width = stored_.size() == 3 ? stored_[2] : 1;
    const std::size_t outer = is_by_column ? columns_ : rows_ / height;
    const std::size_t inner = is_by_column ? rows_ : columns_ / width;
    const UserArray starts = load("indptr");
    const UserArray indices = load("indices");
    require(indices.count == stored_.front(), "indices");
    require(starts.count == outer + 1 && value_at(starts, 0) == 0, "indptr");
    std::size_t k = 0;
    for (std::size_t line = 0; line < outer; ++line) {
      const std::size_t end = index_at(starts, line + 1, indices.count + 1);
      require(end >= k, "indptr");
      for (; k < end; ++k) {
        const std::size_t index = index_at(indices, k, inner);
        const auto [row, column] = is_by_column ? std::pair(index, line) : std::pair(line, index);
        for (std::size_t at = 0; at < height * width; ++at)
          matrix.add((row * height) + (at / width), (column * width) + (at % width));
      }
    }
    require(k == indices.count, "indptr");
  }

  /// As in SciPy, a zero is no entry, since it only pads its diagonal. Returns the entries' values.
  UserArray add_diagonals(SparseMatrix& matrix, const UserArray& values) {
    const UserArray offsets = load("offsets");
    require(offsets.count == stored_[0] && offsets.summary->changed.i32 == 0, "offsets");
    const std::size_t each = values.count / npy_count(stored_);
    std::vector<std::size_t> kept;
    for (std::size_t k = 0; k < stored_[0] * stored_[1]; ++k) {
      const std::size_t column = k % stored_[1];
      const auto row = static_cast<std::ptrdiff_t>(column) -
                       static_cast<std::ptrdiff_t>(value_at(offsets, k / stored_[1]));
      const bool is_zero = value_at(values, k * each) == 0 && value_at(values, ((k + 1) * each) - 1) == 0;
      if (is_zero || column >= columns_ || row < 0 || std::cmp_greater_equal(row, rows_)) continue;
      matrix.add(row, column);
      kept.push_back(k);
    }
    const auto value = [&](std::size_t i) { return value_at(values, (kept[i / each] * each) + (i % each)); };
    return array_like(values, kept.size() * each, value, most_bytes_);
  }

  const Archive& archive_;
  const ReadOptions& options_;
  MatrixPart part_;
  std::size_t most_bytes_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<std::size_t> stored_;  ///< the shape of `data`
};

}  // namespace

bool is_scipy_matrix(const Archive& archive) {
  const auto has = [&](std::string_view name) { return find_array(archive, name) != nullptr; };
  return has("format") && has("shape") && has("data");
}

InputFile read_scipy_matrix(const Archive& archive, const ReadOptions& options) {
  return {.arrays = {ScipyReader(archive, options).read()}};
}

}  // namespace lanewarp
