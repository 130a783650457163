// Pattern files of the Spatter benchmark, as indices. docs/own-data.md has the format.
#pragma once

#include <cstddef>
#include <string_view>

#include "common/input/read.hpp"

namespace lanewarp {

inline constexpr std::size_t max_spatter_bytes = std::size_t{64} << 20U;

/// One array for each gather or scatter that the options take, computed on demand; the other entries are
/// named with a reason. With a `member`, only the entry of that number, from 0. Throws UsageError.
InputFile parse_spatter(std::string_view json, const ReadOptions& options = {});

}  // namespace lanewarp
