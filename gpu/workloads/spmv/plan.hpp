// How the tuned product shares the merge path among warps. Plain host code, tested without a GPU.
#pragma once

#include <algorithm>

#include "common/ops.hpp"
#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {

inline constexpr unsigned product_threads = 256;
inline constexpr unsigned product_warps = product_threads / warp_size;

/// A warp multiplies so many entries at a time, starting at a sector's boundary.
inline constexpr int product_loads = 6;
inline constexpr unsigned product_chunk = product_loads * warp_size;
inline constexpr unsigned product_alignment = 8;

/// The blocks that an SM has the registers for, without spills.
LANEWARP_PORTABLE constexpr unsigned product_blocks_per_sm(std::size_t value_bytes) {
  return value_bytes == 4 ? 6 : 5;
}

struct ProductPlan {
  unsigned blocks;  ///< one wave, or a warp for each part
  unsigned parts;   ///< of the merge path
  unsigned steps;   ///< in each part but the last
  unsigned bands;   ///< of columns, if those turn out to be scattered
};

/// A band's part of x should stay in L2, which may hold it twice. Each band reads the whole matrix, so there
/// must be few, and several entries for each value of x.
inline unsigned bands_for(std::size_t entries, std::size_t columns, std::size_t value_bytes,
                          const Device& device) {
  constexpr std::size_t most = 8;
  const std::size_t bands = ceil_div(columns * value_bytes, 3 * device.l2_bytes / 8);
  const bool misses = 2 * columns * value_bytes > device.l2_bytes;
  return misses && bands <= most && entries >= 2 * columns ? static_cast<unsigned>(bands) : 1;
}

/// Each part begins with a search. But in short parts the warps work on neighbouring rows, which share their
/// columns in L2; and the shorter the rows, the more of the traffic is x.
inline std::size_t most_product_steps(std::size_t rows, std::size_t entries) {
  return entries <= 8 * rows ? 1536 : 16'384;
}

inline constexpr std::size_t least_product_waves = 8;

/// Every warp gets equally many parts. Persistent blocks drift apart, and then share less of x in L2. So
/// where there are enough waves to hide the last, the hardware starts the blocks in order. Bands need one
/// wave.
inline ProductPlan plan_product(std::size_t rows, std::size_t entries, std::size_t columns,
                                std::size_t value_bytes, const Device& device) {
  const std::size_t path_length = rows + entries;
  const unsigned wave = std::min(resident_blocks(product_threads, device),
                                 product_blocks_per_sm(value_bytes) * device.sm_count);
  const std::size_t warps = std::size_t{wave} * product_warps;
  const std::size_t each = ceil_div(path_length, warps * most_product_steps(rows, entries));
  const std::size_t steps =
      std::max<std::size_t>(ceil_div(path_length, warps * each), product_chunk - product_alignment);
  const auto parts = static_cast<unsigned>(ceil_div(path_length, steps));
  const auto blocks = static_cast<unsigned>(ceil_div(parts, product_warps));
  const unsigned bands = bands_for(entries, columns, value_bytes, device);
  return {.blocks = bands == 1 && each >= least_product_waves ? blocks : std::min(wave, blocks),
          .parts = parts,
          .steps = static_cast<unsigned>(steps),
          .bands = bands};
}

}  // namespace lanewarp::gpu
