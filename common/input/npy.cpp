#include "common/input/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "common/error.hpp"
#include "common/input/binary.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t max_header_bytes = std::size_t{1} << 20U;

using Shape = std::vector<std::size_t>;

std::string take(Bytes& bytes, std::size_t count) {
  std::string text(count, '\0');
  if (bytes.read(text) < count) throw UsageError("the file is truncated: it ends within its header");
  return text;
}

/// The header is a Python dictionary, as text.
std::string read_header(Bytes& bytes) {
  if (!npy_signature.starts_with(bytes.peek(npy_signature.size())))
    throw UsageError("not a NumPy file: it does not start as one; numpy.save writes that format");
  const int version = static_cast<unsigned char>(take(bytes, npy_signature.size() + 2)[npy_signature.size()]);
  if (version < 1 || version > 3)
    throw UsageError(fmt::format("NumPy format {} is not known; valid: 1 to 3", version));
  const std::string field = take(bytes, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  if (length > max_header_bytes)
    throw UsageError(fmt::format("its header of {} bytes is past the limit of {}", length, max_header_bytes));
  std::string header = take(bytes, length);
  std::ranges::replace(header, '"', '\'');
  return header;
}

[[noreturn]] void refuse_header(std::string_view key) {
  throw UsageError(fmt::format("the header is damaged: its '{}' cannot be read", key));
}

/// From the key's value to the end of the header.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(fmt::format("'{}'", key));
  if (at == header.npos) refuse_header(key);
  const std::string_view rest = trim(header.substr(at + key.size() + 2));
  if (!rest.starts_with(':')) refuse_header(key);
  return trim(rest.substr(1));
}

std::string_view enclosed(std::string_view header, std::string_view key, char open, char close) {
  const std::string_view value = after_key(header, key);
  const std::size_t end = value.find(close, 1);
  if (!value.starts_with(open) || end == value.npos) refuse_header(key);
  return value.substr(1, end - 1);
}

std::string_view code_of(std::string_view description) {
  return description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
}

/// For complex numbers, that of their parts.
Encoding encoding_of(std::string_view description) {
  const std::string_view code = code_of(description);
  if (code == "b1") return {'u', 1};
  if (code.starts_with('O'))
    throw UsageError(
        "it is an object array, a pickle that is never loaded; save it as .astype(float) or .astype(int)");
  const auto bytes = code.find_first_of("fiuc") == 0 ? to_unsigned(code.substr(1)) : std::nullopt;
  if (!bytes)
    throw UsageError(fmt::format("its type '{}' is neither an integer nor a float", excerpt(description)));
  if (code.front() == 'c') return {'f', *bytes / 2, description.starts_with('>')};
  return {code.front(), *bytes, description.starts_with('>')};
}

Shape shape_of(std::string_view header) {
  std::vector<std::string> items = split(enclosed(header, "shape", '(', ')'), ',');
  if (items.back().empty()) items.pop_back();
  Shape shape;
  for (std::string& item : items) {
    if (item.ends_with('L')) item.pop_back();  // Python 2's long
    const auto extent = to_unsigned(item);
    if (!extent) refuse_header("shape");
    shape.push_back(*extent);
  }
  return shape;
}

/// Where element `i` of C order lies in Fortran order.
std::size_t fortran_position(const Shape& shape, std::size_t i) {
  std::size_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0; i /= shape[axis])
    position = (position * shape[axis]) + (i % shape[axis]);
  return position;
}

/// The values stay as they were stored, first axis fastest, and are read with the last axis fastest.
void read_in_c_order(UserArray& array, Shape shape) {
  std::erase(shape, 1);
  if (shape.size() < 2) return;
  if (array.exact) {
    std::vector<std::int64_t> reordered(array.count);
    team::generate(reordered.data(), array.count,
                   [&](std::size_t i) { return (*array.exact)[fortran_position(shape, i)]; });
    array.exact = std::make_shared<const std::vector<std::int64_t>>(std::move(reordered));
  }
  array.read = [shape, count = array.count, stored = std::move(array.read)](Range block, double* out) {
    const std::size_t row = shape.back();
    for (std::size_t i = block.begin; i < block.end;) {
      std::size_t position = fortran_position(shape, i);
      for (const std::size_t end = std::min(block.end, (i / row + 1) * row); i < end;
           ++i, position += count / row)
        stored({position, position + 1}, out++);
    }
  };
  array.summary = summarise(array);
  array.hash = static_cast<std::uint32_t>(array.summary->hash);
}

Slice slice_of_column(std::string_view name, const Shape& shape, bool is_fortran) {
  if (shape.size() != 2) {
    throw UsageError(
        fmt::format("it has no column '{}': its shape is ({})", excerpt(name), fmt::join(shape, ", ")));
  }
  const auto number = to_unsigned(name);
  if (!number || *number < 1 || *number > shape[1]) {
    throw UsageError(
        fmt::format("it has no column '{}'; its columns count from 1 to {}", excerpt(name), shape[1]));
  }
  return is_fortran ? Slice{(*number - 1) * shape[0], 1, shape[0]} : Slice{*number - 1, shape[1], shape[0]};
}

}  // namespace

std::size_t npy_count(const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) throw UsageError("it holds no values");
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    if (extent > max_count / count)
      throw UsageError("its header promises more than 2^56 values, which no memory holds");
    count *= extent;
  }
  return count;
}

Shape npy_shape(Bytes& bytes) { return shape_of(read_header(bytes)); }

std::string npy_word(Bytes& bytes) {
  read_header(bytes);
  std::string word(bytes.peek(64));
  std::erase(word, '\0');
  return word;
}

InputFile read_npy(Bytes& bytes, const ReadOptions& options) {
  const std::string header = read_header(bytes);
  if (after_key(header, "descr").starts_with('['))
    throw UsageError("it is a structured array; save the one field that you want");
  const std::string_view description = enclosed(header, "descr", '\'', '\'');
  const Encoding encoding = encoding_of(description);
  const std::string_view order = after_key(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_header("fortran_order");
  const bool is_fortran = order.starts_with("True");
  const Shape shape = shape_of(header);
  const std::size_t count = npy_count(shape);

  const bool takes_column = options.member.empty() && !options.column.empty() && shape.size() == 2;
  const std::string& column = takes_column ? options.column : options.member;
  const bool is_complex = code_of(description).starts_with('c');
  if (is_complex && (!options.takes_complex || !column.empty()))
    throw UsageError("it holds complex numbers; save their .real, .imag or abs()");
  const auto slice =
      column.empty() ? std::nullopt : std::optional(slice_of_column(column, shape, is_fortran));

  UserArray array = read_binary(bytes, encoding, is_complex ? 2 * count : count, options, slice);
  if (is_fortran && is_complex) {
    const auto part = [&](std::size_t i) {
      return value_at(array, (2 * fortran_position(shape, i / 2)) + (i % 2));
    };
    array = array_like(array, array.count, part, options.most_bytes);
  } else if (is_fortran && !slice) {
    read_in_c_order(array, shape);
  }
  array.format = fmt::format("NumPy {}, shape ({})", description, fmt::join(shape, ", "));
  if (!slice && !is_complex) array.shape = shape;
  if (slice) {
    array.entry = std::to_string(*to_unsigned(column));
    array.format += ", column " + array.entry;
  } else if (is_fortran) {
    array.format += ", Fortran order read in C order";
  }
  return {.arrays = {std::move(array)}, .has_columns = takes_column};
}

}  // namespace lanewarp
