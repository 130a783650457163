// What the passes of the sliced gather share. gather_sliced.cuh says how they fit together.
#pragma once

#include <cstdint>
#include <type_traits>

#include "common/workloads/gather.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"
#include "gpu/primitives/warp.cuh"
#include "gpu/workloads/gather/plan.hpp"

namespace lanewarp::gpu {

using Place = std::uint16_t;  ///< in a tile, or in a slice that fits shared memory

/// In place of a place: this element is gathered directly.
inline constexpr unsigned unsorted = 0xFFFF;

/// An element of the output while it still holds an index, or a value's bits.
template <class T>
using Slot = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

enum class Served : std::uint8_t { from_shared, from_l2 };

/// A tile is `Threads` times `Items`, and an SM holds `Blocks` of them. A serving lane keeps `Loads` in
/// flight.
template <Served From, unsigned Threads, int Items, unsigned Blocks, int Loads>
struct SlicedTuning {
  static constexpr bool from_shared = From == Served::from_shared;
  static constexpr unsigned threads = Threads;
  static constexpr int items = Items;
  static constexpr unsigned tile = Threads * Items;
  static constexpr unsigned blocks = Blocks;
  static constexpr int loads = Loads;

  static_assert(tile < unsorted);

  /// What is sorted: an index's place in its slice, where that is short.
  using Entry = std::conditional_t<from_shared, Place, Index>;

  /// Where pack p of this thread starts in its tile.
  template <int Width>
  __device__ static unsigned pack_place(int p) {
    return ((p * threads) + threadIdx.x) * Width;
  }
};

struct SlicedState {
  unsigned next_batch;
  unsigned scattered;  ///< the verdict on the indices; the three passes do nothing without it
};

/// Whole tiles only, from element `begin`.
struct SlicedJob {
  std::size_t begin;
  unsigned tiles;
  std::size_t table_size;
  Slicing slicing;
  unsigned longest_run;
  SlicedState* state;
  Place* places;   ///< for each element, where the sort put it
  Place* entries;  ///< the sorted tiles, if they are not in the output
  Place* starts;

  /// Starts are written by tile and read by slice. Keeping a sector's worth of one tile's together suits
  /// both.
  static constexpr unsigned starts_together = 16;

  /// Where a slice's run starts in a sorted tile. One slice past the last marks the end.
  __device__ Place& start(unsigned slice, unsigned tile) const {
    return starts[(((std::size_t{slice / starts_together} * tiles) + tile) * starts_together) +
                  (slice % starts_together)];
  }
};

}  // namespace lanewarp::gpu
