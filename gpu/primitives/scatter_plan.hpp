// When the blocks of a histogram or a scatter-add keep the table in shared memory. Plain host code, tested
// without a GPU.
#pragma once

#include <algorithm>
#include <optional>

#include "common/ops.hpp"
#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {

inline constexpr unsigned private_table_threads = 1024;

struct PrivateTables {
  unsigned blocks;
  unsigned copies;  ///< in each block; a power of two, at most one for each lane
  std::size_t shared_bytes;
};

/// Empty if the table does not fit, or if too few of the `count` terms meet in an entry to repay clearing it
/// and adding it to the global one.
inline std::optional<PrivateTables> plan_private_tables(std::size_t count, std::size_t size,
                                                        std::size_t entry_bytes, const Device& device) {
  constexpr std::size_t least_terms_per_entry = 16;
  constexpr std::size_t least_terms_per_block = 4 * private_table_threads;
  const auto per_sm = [&](std::size_t copies) {
    return blocks_per_sm(private_table_threads, copies * size * entry_bytes, device);
  };
  if (per_sm(1) == 0 || count < least_terms_per_entry * size) return std::nullopt;

  const std::size_t blocks =
      std::clamp<std::size_t>(count / std::max(size, least_terms_per_block), 1, per_sm(1) * device.sm_count);
  // More copies must cost neither occupancy nor more than a small part of a block's time.
  std::size_t copies = warp_size;
  while (copies > 1 && (per_sm(copies) < per_sm(1) || 4 * copies * size > count / blocks)) copies /= 2;
  return PrivateTables{static_cast<unsigned>(blocks), static_cast<unsigned>(copies),
                       copies * size * entry_bytes};
}

}  // namespace lanewarp::gpu
