#include "common/input/binary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/error.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Stays in a core's cache between the read and the conversion.
constexpr std::size_t piece_bytes = std::size_t{1} << 18U;

class BinaryReader {
 public:
  BinaryReader(Bytes& bytes, Encoding encoding, std::optional<std::size_t> count, std::size_t most_bytes,
               std::optional<Slice> slice)
      : bytes_(bytes), encoding_(encoding), count_(count), most_bytes_(most_bytes), slice_(slice) {}

  /// For a type whose every value `Kept` keeps.
  template <class Stored, class Kept>
  UserArray widened() {
    std::vector<Kept> values;
    make_room(values, expected(), most_bytes_);
    for_pieces<Stored>([&](std::span<const Stored> piece) {
      make_room(values, values.size() + piece.size(), most_bytes_);
      values.insert(values.end(), piece.begin(), piece.end());
      return values.size() * sizeof(Kept);
    });
    return array_of(std::move(values));
  }

  UserArray as_i64() {
    const auto values = std::make_shared<std::vector<std::int64_t>>();
    make_room(*values, expected(), most_bytes_);
    for_pieces<std::int64_t>([&](std::span<const std::int64_t> piece) {
      make_room(*values, values->size() + piece.size(), most_bytes_);
      values->insert(values->end(), piece.begin(), piece.end());
      return values->size() * sizeof(std::int64_t);
    });
    return array_of_i64(values);
  }

  /// For a type that has values which none of ours keeps.
  template <class Stored>
  UserArray narrowed() {
    Numbers whole(most_bytes_);
    std::vector<double> real;
    if constexpr (std::is_integral_v<Stored>) {
      whole.reserve(expected());
    } else {
      make_room(real, expected(), most_bytes_);
    }
    for_pieces<Stored>([&](std::span<const Stored> piece) {
      for (const Stored stored : piece) {
        const auto value = static_cast<double>(stored);
        const bool is_plain = std::is_integral_v<Stored> && std::abs(value) < 0x1p53;
        if (!is_plain && static_cast<long double>(stored) != value && !std::isnan(value)) {
          throw UsageError(fmt::format(
              "element {}: no type keeps {}; {}round the array to float64 first", whole.size() + real.size(),
              stored, std::is_same_v<Stored, std::int64_t> ? "give --type i64 alone, or " : ""));
        }
        std::is_integral_v<Stored> ? whole.push(value) : real.push_back(value);
      }
      return whole.bytes() + (real.size() * sizeof(double));
    });
    return std::is_integral_v<Stored> ? std::move(whole).finish(false) : array_of(std::move(real));
  }

 private:
  /// The number of values, as far as it is known.
  std::size_t expected() const {
    const auto left = bytes_.left();
    if (left && count_ && *count_ > *left / encoding_.bytes) refuse_short(*left / encoding_.bytes);
    if (slice_) return slice_->count;
    return count_.value_or(left.value_or(0) / encoding_.bytes);
  }

  [[noreturn]] void refuse_short(std::size_t held) const {
    throw UsageError(
        fmt::format("the file is truncated: its header promises {} values, and it holds {}", *count_, held));
  }

  /// Moves the slice's values to the front of a piece that starts at `start`.
  template <class Stored>
  std::span<const Stored> sliced(std::span<Stored> piece, std::size_t start) {
    if (!slice_) return piece;
    std::size_t kept = 0;
    for (; slice_->count > 0 && slice_->first < start + piece.size();
         slice_->first += slice_->step, --slice_->count)
      piece[kept++] = piece[slice_->first - start];
    return piece.first(kept);
  }

  /// `take` returns the bytes that it holds.
  template <class Stored, class Take>
  void for_pieces(Take take) {
    std::vector<Stored> piece(piece_bytes / sizeof(Stored));
    const std::span raw(reinterpret_cast<char*>(piece.data()), piece_bytes);
    std::size_t done = 0;
    while (true) {
      const std::size_t wanted =
          std::min(piece.size(), count_ ? *count_ - done : piece.size()) * sizeof(Stored);
      const std::size_t got = bytes_.read(raw.first(wanted));
      for (std::size_t at = 0; encoding_.big_endian && at < got; at += sizeof(Stored))
        std::ranges::reverse(raw.subspan(at, sizeof(Stored)));
      const std::size_t held = take(sliced(std::span(piece).first(got / sizeof(Stored)), done));
      if (!count_) require_room_for_rest(held, bytes_.share_read(), most_bytes_);
      done += got / sizeof(Stored);
      if (count_ && got < wanted) refuse_short(done);
      if (got % sizeof(Stored) != 0) {
        throw UsageError(fmt::format(
            "the file is truncated, or of another type: {} bytes are left over after {} values of {} bytes",
            got % sizeof(Stored), done, sizeof(Stored)));
      }
      if (got == 0) break;
    }
    if (!bytes_.peek(1).empty())
      throw UsageError(
          fmt::format("it goes on after the {} values of its header; save one array in a file", done));
  }

  Bytes& bytes_;
  Encoding encoding_;
  std::optional<std::size_t> count_;
  std::size_t most_bytes_;
  std::optional<Slice> slice_;  ///< what is left of it
};

bool looks_twice_as_wide(const UserArray& array) {
  std::vector<double> start(std::min<std::size_t>(array.count, 4096));
  array.read({0, start.size()}, start.data());
  bool some_are_set = false;
  for (std::size_t i = 0; i + 1 < start.size(); i += 2) {
    if (start[i + 1] != 0) return false;
    some_are_set = some_are_set || start[i] != 0;
  }
  return some_are_set && array.count >= 6 && array.count % 2 == 0;
}

UserArray read_encoded(BinaryReader reader, Encoding encoding, const ReadOptions& options) {
  const auto is = [&](char kind, std::size_t size) {
    return encoding.kind == kind && encoding.bytes == size;
  };
  if (is('f', 2)) return reader.widened<Half, float>();
  if (is('f', 4)) return reader.widened<float, float>();
  if (is('f', 8)) return reader.widened<double, double>();
  if (is('f', sizeof(long double))) return reader.narrowed<long double>();
  if (is('i', 1)) return reader.widened<std::int8_t, std::int32_t>();
  if (is('i', 2)) return reader.widened<std::int16_t, std::int32_t>();
  if (is('i', 4)) return reader.widened<std::int32_t, std::int32_t>();
  if (is('i', 8)) return options.type == Type::i64 ? reader.as_i64() : reader.narrowed<std::int64_t>();
  if (is('u', 1)) return reader.widened<std::uint8_t, std::int32_t>();
  if (is('u', 2)) return reader.widened<std::uint16_t, std::int32_t>();
  if (is('u', 4)) return reader.narrowed<std::uint32_t>();
  if (is('u', 8)) return reader.narrowed<std::uint64_t>();
  throw UsageError(
      fmt::format("no {} has {} bytes", encoding.kind == 'f' ? "float" : "integer", encoding.bytes));
}

}  // namespace

UserArray read_binary(Bytes& bytes, Encoding encoding, std::optional<std::size_t> count,
                      const ReadOptions& options, std::optional<Slice> slice) {
  UserArray array = read_encoded({bytes, encoding, count, options.most_bytes, slice}, encoding, options);
  const std::string name = fmt::format("{}{}", encoding.kind, 8 * encoding.bytes);
  if (std::ranges::count(raw_types, name) > 0) array.stored_type = named<Type>(name);
  return array;
}

InputFile read_raw(Bytes& bytes, const ReadOptions& options) {
  if (!options.member.empty())
    throw UsageError(fmt::format("raw binary has no member '{}'", excerpt(options.member)));
  if (options.raw_type.empty() && !options.type) {
    throw UsageError(
        fmt::format("raw binary does not say what it holds; give one --type, or --raw-type with one of {}",
                    fmt::join(raw_types, ", ")));
  }
  std::uint32_t first_word = 0;
  bytes.peek(sizeof(first_word)).copy(reinterpret_cast<char*>(&first_word), sizeof(first_word));
  if (options.raw_type.empty() && first_word >= 8 && bytes.left() == std::size_t{first_word} + 8)
    throw UsageError(
        "it starts with its own length, as a Fortran record does; write it with access='stream', or insist "
        "with --raw-type");
  const std::string type(options.raw_type.empty() ? name_of(*options.type) : options.raw_type);
  UserArray array =
      read_binary(bytes, {type.front(), *to_unsigned(type.substr(1)) / 8}, std::nullopt, options);
  if (options.raw_type.empty() && options.type == Type::i32 && looks_twice_as_wide(array))
    throw UsageError(
        "every other value is 0, as in 64-bit integers; say which they are with --raw-type i64 or --raw-type "
        "i32");
  array.format = "raw binary, little-endian " + type;
  return {.arrays = {std::move(array)}};
}

}  // namespace lanewarp
