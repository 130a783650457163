// The indices of a Spatter entry. There may be billions, so they are computed when they are needed.
#pragma once

#include <cstdint>
#include <vector>

#include "common/input/read.hpp"

namespace lanewarp {

/// Gathers `table[offsets[j] + delta * i]` for each i below `count`, with j running fastest.
struct SpatterEntry {
  std::vector<std::uint64_t> offsets;
  std::uint64_t delta = 0;
  std::uint64_t count = 0;

  /// The largest; if that would overflow, the largest value instead.
  std::uint64_t last_index() const;
};

/// The last index must be below `max_table_size`.
FileArray indices_of_entry(SpatterEntry entry);

}  // namespace lanewarp
