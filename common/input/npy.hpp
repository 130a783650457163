// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/input/bytes.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// One array, flattened in C order; or the column of a matrix that the options name.
InputFile read_npy(Bytes& bytes, const ReadOptions& options);

/// From the header alone.
std::vector<std::size_t> npy_shape(Bytes& bytes);

/// The number of values in that shape. Throws UsageError for none, and for too many.
std::size_t npy_count(const std::vector<std::size_t>& shape);

/// Of a file that holds one short word in ASCII, as bytes or as a string.
std::string npy_word(Bytes& bytes);

}  // namespace lanewarp
