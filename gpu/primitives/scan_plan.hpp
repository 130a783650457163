// Which shape the tuned scan takes on which card. Plain host code, tested without a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {

struct ScanShape {
  unsigned threads;
  int vectors;      ///< of 16 bytes, that a thread has of a tile
  unsigned stages;  ///< the iterations from a tile's fetch to its store
  unsigned blocks;  ///< that an SM is given, at most
  /// A tile spends its first stage in registers, which needs less shared memory and no `cp.async`.
  bool through_registers;

  constexpr std::size_t tile_bytes() const { return std::size_t{threads} * vectors * 16; }
  constexpr unsigned buffers() const { return through_registers ? stages - 1 : stages; }

  unsigned blocks_on(const Device& device) const {
    return std::min(blocks, blocks_per_sm(threads, buffers() * tile_bytes(), device));
  }
};

/// Those that need the most shared memory come first.
inline constexpr std::array<ScanShape, 4> scan_shapes{{
    // The best of some forty on an H200. Three stages of 32 KiB keep up with a plain copy; with half that
    // size, or two stages, blocks wait in the look-back.
    {.threads = 256, .vectors = 8, .stages = 3, .blocks = 2, .through_registers = false},
    // The best of fourteen on an H200 that was held to a GeForce's 100 KiB, and to a Turing's 64.
    {.threads = 256, .vectors = 8, .stages = 2, .blocks = 2, .through_registers = true},
    {.threads = 256, .vectors = 4, .stages = 2, .blocks = 4, .through_registers = true},
    // Small tiles spread a short array over more SMs.
    {.threads = 256, .vectors = 2, .stages = 2, .blocks = 4, .through_registers = false},
}};

/// A place in `scan_shapes`. An SM should hold two blocks, so that one works while the other waits at a
/// barrier, and at least every other SM should get a tile.
inline std::size_t scan_shape_for(std::size_t bytes, const Device& device) {
  constexpr std::size_t small = scan_shapes.size() - 1;
  for (std::size_t place = 0; place < small; ++place) {
    const ScanShape& shape = scan_shapes[place];
    const bool can_fetch = shape.through_registers || device.ptx_version >= 80;  // which has cp.async
    if (can_fetch && shape.blocks_on(device) >= 2)
      return 2 * bytes > shape.tile_bytes() * device.sm_count ? place : small;
  }
  return small;
}

/// A compaction does more for each element in shared memory, and stores less. On a long array a third block
/// on each SM then gains more than a third stage.
inline constexpr ScanShape long_compaction_shape{
    .threads = 256, .vectors = 8, .stages = 2, .blocks = 3, .through_registers = false};

inline bool suits_long_compaction(std::size_t bytes, const Device& device) {
  constexpr ScanShape shape = long_compaction_shape;
  return device.ptx_version >= 80 && shape.blocks_on(device) == shape.blocks &&
         bytes >= 4 * shape.tile_bytes() * shape.blocks * device.sm_count;
}

}  // namespace lanewarp::gpu
