// How local an array of indices is, which is what a gather's time depends on.
#pragma once

#include <cstddef>
#include <optional>

#include "common/input/user_array.hpp"

namespace lanewarp {

inline constexpr std::size_t line_values = 16;  ///< of 4 bytes, in a line of 64

/// For a table of 4-byte values.
struct Locality {
  double near_share = 0;  ///< of the accesses whose 64-byte line a direct-mapped cache of 32 KiB still holds
  double sectors_per_warp =
      0;  ///< the 32-byte sectors that 32 accesses in a row reach: 4 in sequence, at most 32
  std::size_t touched_bytes = 0;  ///< of the table, in 64-byte lines
};

/// The lines of the table that the indices reach are counted, unless they are given.
Locality locality_of(const UserArray& indices, std::optional<std::size_t> touched_lines = {});

}  // namespace lanewarp
