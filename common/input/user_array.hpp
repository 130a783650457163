// A user's array, whatever the file's format.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/host/team.hpp"
#include "common/types.hpp"

namespace lanewarp {

/// The most entries that an `Index` can reach.
inline constexpr std::size_t max_table_size = std::size_t{1} << 31U;

/// What one pass over an array finds.
struct Summary {
  double min = std::numeric_limits<double>::infinity();  ///< like `max`, of what is not NaN
  double max = -std::numeric_limits<double>::infinity();
  long double sum = 0;
  std::size_t nans = 0;
  std::size_t infinities = 0;
  ByType<std::size_t> denormals{};  ///< once converted to that type
  ByType<std::size_t> changed{};    ///< by converting to f32 or i32
  std::uint64_t hash = 0;           ///< of the values, so that the way they were saved renames no case
};

struct UserArray {
  std::string file{};    ///< as it was typed
  std::string entry{};   ///< which array of the file, where it has several
  std::string format{};  ///< how it was read, in words
  std::size_t count = 0;
  Type type = Type::i32;
  bool is_decimal = false;     ///< it was text, which has no exact binary value to keep
  std::size_t table_size = 0;  ///< if not 0, the file holds indices into so many entries and nothing else
  std::size_t held_bytes = 0;
  std::uint32_t hash = 0;
  std::optional<Summary> summary{};  ///< absent where the values are computed on demand

  /// The values are exact in a double, unless there is an `exact`. Any thread may call it.
  std::function<void(Range, double*)> read{};

  /// Where the user finds a value; if absent, "element N".
  std::function<std::string(std::size_t)> locate{};

  std::vector<std::size_t> shape{};   ///< of a real matrix, or of a NumPy array that is read whole
  std::optional<Type> stored_type{};  ///< in a binary file
  /// Under `--type i64`, the values themselves, which past 2^53 `read` has rounded.
  std::shared_ptr<const std::vector<std::int64_t>> exact{};

  bool is_sparse_matrix() const { return table_size != 0 && shape.size() == 2; }

  /// The file's base name, and the entry.
  std::string name() const;

  /// Throws UsageError, with the file, the place and the value before `cause`, for the first that `is_bad`.
  void refuse_first(const std::function<bool(double)>& is_bad, std::string_view cause) const;
};

/// What `body(block, values)` returns for each block of the array.
template <class Body>
auto map_values(const UserArray& array, Body body) {
  return team::map_blocks(array.count, [&](Range block) {
    thread_local std::vector<double> values;
    values.resize(block.size());
    array.read(block, values.data());
    return body(block, std::span<const double>(values));
  });
}

Summary summarise(const UserArray& array);

/// Whether `type` takes the value as it is. A decimal may be rounded, but must stay finite.
[[gnu::flatten]] inline bool keeps_value(Type type, double value, bool is_decimal) {
  return AllTypes::with(type, [=]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::is_integer) {
      const double past_max = 2 * static_cast<double>(std::uint64_t{1} << (Limits::digits - 1));
      // Past 2^53 a double has already rounded the text.
      if (is_decimal && std::abs(value) >= 0x1p53) return false;
      return value >= static_cast<double>(Limits::min()) && value < past_max &&
             static_cast<double>(static_cast<T>(value)) == value;
    } else {
      const auto narrow = static_cast<T>(value);
      return narrow == value || std::isnan(value) || (is_decimal && std::isfinite(narrow));
    }
  });
}

/// `type` must keep every value.
void write_as(Type type, const UserArray& array, void* out);

/// The values less `base`, which must all be indices. Throws UsageError.
UserArray as_indices(UserArray array, int base);

/// Of an array of indices: the entries that its table needs.
std::size_t least_table_size(const UserArray& indices);

/// Throws UsageError for the first index that is past the table, or key that is past the bins.
void require_within(const UserArray& indices, std::size_t table_size, bool are_keys = false);

}  // namespace lanewarp
