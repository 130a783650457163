// The first and the last pass of the sliced gather: sorting each tile's indices by slice, and undoing that.
#pragma once

#include "gpu/workloads/gather/job.cuh"

namespace lanewarp::gpu {

/// The slices' counters, shared out to the threads in rows. An odd length keeps the rows in different banks.
LANEWARP_PORTABLE inline unsigned counters_per_thread(Slicing slicing, unsigned threads) {
  return ((slicing.slices() / threads) + 1) | 1U;
}

template <class Tuning>
std::size_t sort_shared_bytes(Slicing slicing) {
  return (Tuning::tile * sizeof(typename Tuning::Entry)) +
         (counters_per_thread(slicing, Tuning::threads) * Tuning::threads * sizeof(unsigned));
}

/// Turns each slice's count into the start of its run, and records that. A run that is too long takes no
/// room, and its cursor starts past every place.
template <class Tuning>
__device__ void lay_out_runs(const SlicedJob& job, unsigned tile, unsigned* cursors) {
  __shared__ unsigned warp_counts[warp_size];  // NOLINT(*-avoid-c-arrays)
  const unsigned row = counters_per_thread(job.slicing, Tuning::threads);
  const unsigned first = threadIdx.x * row;
  unsigned count = 0;
  for (unsigned s = first; s < first + row; ++s) count += cursors[s] <= job.longest_run ? cursors[s] : 0;

  unsigned start = warp_scan(count);
  if (lane_index() == warp_size - 1) warp_counts[warp_index()] = start;
  __syncthreads();
  start += warp_sum(lane_index() < warp_index() ? warp_counts[lane_index()] : 0) - count;

  for (unsigned s = first; s < first + row; ++s) {
    const unsigned run = cursors[s];
    cursors[s] = run <= job.longest_run ? start : start + unsorted + 1;
    if (run <= job.longest_run) start += run;
  }
  __syncthreads();
  for (unsigned s = threadIdx.x; s <= job.slicing.slices(); s += Tuning::threads)
    job.start(s, tile) = static_cast<Place>(cursors[s]);
}

template <class Tuning, class Out>
__device__ void store_sorted(Out* to, const typename Tuning::Entry* sorted) {
  constexpr int width = per_pack<Out>;
  for (unsigned i = threadIdx.x * width; i < Tuning::tile; i += Tuning::threads * width) {
    const auto entries = load_pack<width>(sorted + i);
    Pack<Out> widened;
    for (int k = 0; k < width; ++k) widened.at[k] = entries.at[k];
    store_pack(to + i, widened);
  }
}

/// A counting sort of each tile, in shared memory.
template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks) sort_tiles(SlicedJob job, Gather<T> a) {
  if (job.state->scattered == 0) return;
  constexpr int width = per_pack<Index>;
  auto* sorted = dynamic_shared<typename Tuning::Entry>();
  auto* cursors = reinterpret_cast<unsigned*>(sorted + Tuning::tile);
  const Slicing slicing = job.slicing;

  for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    const std::size_t first = std::size_t{tile} * Tuning::tile;
    const Index* indices = a.indices + job.begin + first;
    for (unsigned k = 0; k < counters_per_thread(slicing, Tuning::threads); ++k)
      cursors[(k * Tuning::threads) + threadIdx.x] = 0;
    __syncthreads();

#pragma unroll
    for (int p = 0; p < Tuning::items / width; ++p) {
      for (const Index index : load_pack<width>(indices + Tuning::template pack_place<width>(p)).at)
        atomicAdd(cursors + slicing.slice_of(index), 1);
    }
    __syncthreads();
    lay_out_runs<Tuning>(job, tile, cursors);
    __syncthreads();

#pragma unroll
    for (int p = 0; p < Tuning::items / width; ++p) {
      const unsigned at = Tuning::template pack_place<width>(p);
      const Pack<Index> pack = load_pack_once(indices + at);
      Pack<Place, width> places;
      for (int k = 0; k < width; ++k) {
        const unsigned slice = slicing.slice_of(pack.at[k]);
        const unsigned place = min(atomicAdd(cursors + slice, 1), unsorted);
        if (place != unsorted)
          sorted[place] = pack.at[k] - (Tuning::from_shared ? slice * slicing.size() : 0);
        places.at[k] = place;
      }
      store_pack(job.places + first + at, places);
    }
    __syncthreads();

    if constexpr (Tuning::from_shared) {
      store_sorted<Tuning>(job.entries + first, sorted);
    } else {
      store_sorted<Tuning>(reinterpret_cast<Slot<T>*>(a.out) + job.begin + first, sorted);
    }
  }
}

template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks) unsort_tiles(SlicedJob job, Gather<T> a) {
  if (job.state->scattered == 0) return;
  constexpr int width = per_pack<T>;
  constexpr int packs = Tuning::items / width;
  T* sorted = dynamic_shared<T>();

  for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    const std::size_t first = std::size_t{tile} * Tuning::tile;
    T* out = a.out + job.begin + first;
    const Index* indices = a.indices + job.begin + first;
    Pack<Place, width> places[packs];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      const unsigned at = Tuning::template pack_place<width>(p);
      start_copy(sorted + at, out + at);
      places[p] = load_pack<width>(job.places + first + at);
    }
    await_copies();
    __syncthreads();
#pragma unroll
    for (int p = 0; p < packs; ++p) {
      const unsigned at = Tuning::template pack_place<width>(p);
      Pack<T> values;
      for (int k = 0; k < width; ++k) {
        const unsigned place = places[p].at[k];
        values.at[k] = place != unsorted ? sorted[place] : __ldg(a.table + __ldg(indices + at + k));
      }
      store_pack_once(out + at, values);
    }
    __syncthreads();
  }
}

}  // namespace lanewarp::gpu
