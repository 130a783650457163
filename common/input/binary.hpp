// Values as a processor stores them: the body of a NumPy file, or a raw file.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "common/input/bytes.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

inline constexpr std::array<std::string_view, 11> raw_types{"f16", "f32", "f64", "i8",  "i16", "i32",
                                                            "i64", "u8",  "u16", "u32", "u64"};

struct Encoding {
  char kind = 'f';  ///< f, i or u
  std::size_t bytes = 4;
  bool big_endian = false;
};

/// `count` values, `step` apart: a column of a matrix.
struct Slice {
  std::size_t first = 0;
  std::size_t step = 1;
  std::size_t count = 0;
};

/// All that is left of the file, which must be `count` values if that is given; or only a slice of them. They
/// get the narrowest type that keeps them: f32 or f64 for floats, i32 or else f64 for integers. Under `--type
/// i64`, 64-bit integers stay as they are.
UserArray read_binary(Bytes& bytes, Encoding encoding, std::optional<std::size_t> count,
                      const ReadOptions& options, std::optional<Slice> slice = {});

InputFile read_raw(Bytes& bytes, const ReadOptions& options);

}  // namespace lanewarp
