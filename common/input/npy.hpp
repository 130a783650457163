// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string_view>

#include "common/input/bytes.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// One array, flattened in C order.
InputFile read_npy(Bytes& bytes, const ReadOptions& options);

}  // namespace lanewarp
