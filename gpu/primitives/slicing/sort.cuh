// The pass that sorts each tile of indices by slice, and what all passes share. runs.cuh says how they fit
// together.
#pragma once

#include <cstdint>
#include <type_traits>

#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/slicing/plan.hpp"

namespace lanewarp::gpu {

using Rank = std::uint16_t;  ///< a position in a sorted tile, or in a slice that fits shared memory

/// The rank of an element that is left out of the sort, and goes to the table directly.
inline constexpr unsigned unsorted = 0xFFFF;

template <SlicedShape Shape>
struct SlicedTuning {
  static constexpr SlicedShape shape = Shape;
  static constexpr bool in_shared = Shape.where == SliceIn::shared;
  static constexpr unsigned threads = Shape.threads;
  static constexpr int items = Shape.items;
  static constexpr unsigned tile = Shape.tile();
  static constexpr unsigned blocks = Shape.blocks;
  static constexpr int loads = Shape.loads;

  static_assert(tile < unsorted);

  /// What is sorted: an index's 16-bit offset in its slice, or else the index itself.
  using Entry = std::conditional_t<in_shared, Rank, Index>;

  /// Where vector v of this thread starts in its tile.
  template <int Width>
  __device__ static unsigned vector_offset(int v) {
    return ((v * threads) + threadIdx.x) * Width;
  }
};

struct SlicedState {
  unsigned work_counter;    ///< of the lookups
  unsigned direct_counter;  ///< of the direct kernel
  unsigned scattered;       ///< what the sample of the indices showed; the passes do nothing without it
};

/// Whole tiles only, from element `begin`.
struct SlicedJob {
  std::size_t begin;
  unsigned tiles;
  std::size_t table_size;
  Slicing slicing;
  unsigned longest_run;
  SlicedState* state;
  Rank* ranks;    ///< for each element, where the sort put it
  void* entries;  ///< the sorted tiles
  Rank* starts;

  template <class Tuning>
  __device__ typename Tuning::Entry* sorted_tile(unsigned tile) const {
    return static_cast<typename Tuning::Entry*>(entries) + (std::size_t{tile} * Tuning::tile);
  }

  /// Starts are written by tile and read by slice. Keeping a sector's worth of one tile's together suits
  /// both.
  static constexpr unsigned starts_together = 16;

  /// Where a slice's run starts in a sorted tile. One slice past the last marks the end.
  __device__ Rank& start(unsigned slice, unsigned tile) const {
    return starts[(((std::size_t{slice / starts_together} * tiles) + tile) * starts_together) +
                  (slice % starts_together)];
  }
};

/// An exclusive scan that turns each slice's count into the start of its run, and records that. A run that is
/// too long takes no room, and its cursor starts past every rank.
template <class Tuning>
__device__ void scan_counts(const SlicedJob& job, unsigned tile, unsigned* cursors) {
  const unsigned row = counters_per_thread(job.slicing, Tuning::threads);
  // Not a static array, beside which a tile of terms would not fit a Turing card's 64 KiB.
  unsigned* warp_counts = cursors + (row * Tuning::threads);
  const unsigned first = threadIdx.x * row;
  unsigned count = 0;
  for (unsigned s = first; s < first + row; ++s) count += cursors[s] <= job.longest_run ? cursors[s] : 0;

  unsigned start = warp_scan(count);
  if (lane_index() == warp_size - 1) warp_counts[warp_index()] = start;
  __syncthreads();
  start += warp_reduce(lane_index() < warp_index() ? warp_counts[lane_index()] : 0) - count;

  for (unsigned s = first; s < first + row; ++s) {
    const unsigned run = cursors[s];
    cursors[s] = run <= job.longest_run ? start : start + unsorted + 1;
    if (run <= job.longest_run) start += run;
  }
  __syncthreads();
  for (unsigned s = threadIdx.x; s <= job.slicing.slices(); s += Tuning::threads)
    job.start(s, tile) = static_cast<Rank>(cursors[s]);
}

/// A counting sort of one tile, in shared memory.
template <class Tuning>
__device__ void sort_tile(const SlicedJob& job, unsigned tile, const Index* all_indices) {
  constexpr int width = per_vector<Index>;
  auto* sorted = dynamic_shared<typename Tuning::Entry>();
  auto* cursors = reinterpret_cast<unsigned*>(sorted + Tuning::tile);
  const Slicing slicing = job.slicing;
  const std::size_t first = std::size_t{tile} * Tuning::tile;
  const Index* indices = all_indices + job.begin + first;
  for (unsigned k = 0; k < counters_per_thread(slicing, Tuning::threads); ++k)
    cursors[(k * Tuning::threads) + threadIdx.x] = 0;
  __syncthreads();

#pragma unroll
  for (int v = 0; v < Tuning::items / width; ++v) {
    for (const Index index : load_vector<width>(indices + Tuning::template vector_offset<width>(v)).at)
      atomicAdd(cursors + slicing.slice_of(index), 1);
  }
  __syncthreads();
  scan_counts<Tuning>(job, tile, cursors);
  __syncthreads();

#pragma unroll
  for (int v = 0; v < Tuning::items / width; ++v) {
    const unsigned at = Tuning::template vector_offset<width>(v);
    const Vector<Index> vector = load_evict_first(indices + at);
    Vector<Rank, width> ranks;
    for (int k = 0; k < width; ++k) {
      const unsigned slice = slicing.slice_of(vector.at[k]);
      const unsigned rank = min(atomicAdd(cursors + slice, 1), unsorted);
      if (rank != unsorted) sorted[rank] = vector.at[k] - (Tuning::in_shared ? slice * slicing.size() : 0);
      ranks.at[k] = rank;
    }
    store_vector(job.ranks + first + at, ranks);
  }
  __syncthreads();

  constexpr int entries = per_vector<typename Tuning::Entry>;
  for (unsigned i = threadIdx.x * entries; i < Tuning::tile; i += Tuning::threads * entries)
    store_vector(job.sorted_tile<Tuning>(tile) + i, load_vector<entries>(sorted + i));
}

}  // namespace lanewarp::gpu
