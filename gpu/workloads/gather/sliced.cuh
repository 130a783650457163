// A gather for indices that are scattered over a table far larger than the L2 cache.
//
// Gathered directly, each element costs a trip to a new row of device memory. Instead, in three passes:
//   sort    each tile's indices by the slice of the table that they fall in, remembering where each went;
//   serve   slice by slice, giving every tile's indices into that slice their values, in the output array;
//   unsort  each tile.
// A slice in shared memory answers fastest. But it is small, and on a table of too many such slices a tile
// has only an index or two in each. Then the slices are larger and stay in L2.
#pragma once

#include <algorithm>

#include "gpu/workloads/gather/serve.cuh"
#include "gpu/workloads/gather/sort.cuh"

namespace lanewarp::gpu {

inline constexpr unsigned sample_threads = 1024;

/// Looks at four runs of neighbouring indices. They are scattered unless the caches would serve the direct
/// gather: because they share lines, or because they crowd into a small part of the table.
template <class T>
__global__ void __launch_bounds__(sample_threads)
    judge_indices(SlicedJob job, std::size_t count, unsigned region_shift, Gather<T> a) {
  constexpr unsigned run = sample_threads / 4;
  constexpr unsigned buckets = 4 * sample_threads;
  // One run has so many in most of its regions while it spans less than about the L2 cache.
  constexpr unsigned crowd = 3;
  __shared__ Index recent[buckets];       // NOLINT(*-avoid-c-arrays)
  __shared__ unsigned visitors[buckets];  // NOLINT(*-avoid-c-arrays)
  for (unsigned k = threadIdx.x; k < buckets; k += sample_threads) {
    recent[k] = -1;
    visitors[k] = 0;
  }
  const Index index = a.indices[job.begin + (threadIdx.x / run * (count / 4)) + (threadIdx.x % run)];
  const Index line = index / static_cast<Index>(128 / sizeof(T));
  unsigned* region =
      visitors + (threadIdx.x / run * (buckets / 4)) + ((index >> region_shift) % (buckets / 4));
  __syncthreads();

  atomicAdd(region, 1);
  const int repeats = __syncthreads_count(atomicExch(recent + (line % buckets), line) == line);
  const int crowded = __syncthreads_count(*region >= crowd);
  if (threadIdx.x == 0) *job.state = {0, repeats < sample_threads / 16 && crowded < 2 * sample_threads / 5};
}

template <class Tuning, class T>
std::optional<SlicedPlan> plan_slices(std::size_t count, std::size_t table_size, const Device& device) {
  const auto plan = Tuning::from_shared ? plan_shared_slices : plan_l2_slices;
  return plan({count, table_size, sizeof(T)}, Tuning::tile, device);
}

inline constexpr std::size_t sliced_state_bytes = 256;

template <class Tuning>
std::size_t sliced_scratch_bytes(std::size_t count, const SlicedPlan& plan) {
  const std::size_t per_tile =
      ((Tuning::from_shared ? 2 : 1) * Tuning::tile) + plan.slicing.slices() + SlicedJob::starts_together;
  return sliced_state_bytes + (count / Tuning::tile * per_tile * sizeof(Place));
}

/// The job for the whole tiles of the range; the caller gathers the rest directly.
template <class Tuning>
SlicedJob sliced_job(const Launch& on, std::size_t table_size, const SlicedPlan& plan) {
  const std::size_t begin = round_up(on.range.begin, Tuning::tile);
  const std::size_t tiles = (on.range.end - begin) / Tuning::tile;
  auto* places = reinterpret_cast<Place*>(static_cast<std::byte*>(on.scratch) + sliced_state_bytes);
  Place* entries = places + (tiles * Tuning::tile);
  return {.begin = begin,
          .tiles = static_cast<unsigned>(tiles),
          .table_size = table_size,
          .slicing = plan.slicing,
          .longest_run = plan.longest_run,
          .state = static_cast<SlicedState*>(on.scratch),
          .places = places,
          .entries = entries,
          .starts = entries + (Tuning::from_shared ? tiles * Tuning::tile : 0)};
}

/// No grid is much more than fills the device, so that passes which are not wanted return soon.
template <class Tuning, class T>
void launch_sliced_passes(const Launch& on, const SlicedJob& job, Gather<T> a) {
  const Geometry tiles{std::min(job.tiles, Tuning::blocks * on.device.sm_count), Tuning::threads};
  launch(sort_tiles<Tuning, T>, {tiles, on.stream, sort_shared_bytes<Tuning>(job.slicing)}, job, a);
  if constexpr (Tuning::from_shared) {
    launch(serve_from_shared<Tuning, T>,
           {{on.device.sm_count, serve_threads}, on.stream, job.slicing.size() * sizeof(T)}, job, a);
  } else {
    launch(serve_from_l2<Tuning, T>, {{resident_blocks(serve_threads, on.device), serve_threads}, on.stream},
           job, a);
  }
  launch(unsort_tiles<Tuning, T>, {tiles, on.stream, Tuning::tile * sizeof(T)}, job, a);
}

}  // namespace lanewarp::gpu
