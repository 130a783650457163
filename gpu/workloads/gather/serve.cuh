// The middle pass of the sliced gather, in two ways: each sorted index gets its value, a slice at a time.
#pragma once

#include "gpu/workloads/gather/job.cuh"

namespace lanewarp::gpu {

inline constexpr unsigned serve_threads = 1024;

/// Serves 32 runs, of which each lane names one by its first element and its length. They are short and
/// ragged, so the warp lays them end to end and deals their elements out.
template <int Loads, class T>
__device__ void serve_runs(unsigned first, unsigned length, const Place* entries, const T* slice, T* out) {
  const unsigned end = warp_scan(length);
  const unsigned total = __shfl_sync(all_lanes, end, warp_size - 1);
  const unsigned to_element = first - (end - length);

  for (unsigned dealt = 0; dealt < total; dealt += Loads * warp_size) {
    unsigned element[Loads];  // NOLINT(*-avoid-c-arrays)
    unsigned entry[Loads];    // NOLINT(*-avoid-c-arrays)
    const auto mine = [&](int k) { return dealt + (k * warp_size) + lane_index(); };
#pragma unroll
    for (int k = 0; k < Loads; ++k) {
      unsigned run = 0;  // by bisection
      for (unsigned step = warp_size / 2; step > 0; step /= 2)
        run += __shfl_sync(all_lanes, end, static_cast<int>(run + step - 1)) <= mine(k) ? step : 0;
      element[k] = __shfl_sync(all_lanes, to_element, static_cast<int>(run)) + mine(k);
      if (mine(k) < total) entry[k] = __ldcg(entries + element[k]);
    }
#pragma unroll
    for (int k = 0; k < Loads; ++k) {
      if (mine(k) < total) out[element[k]] = slice[entry[k]];
    }
  }
}

/// A block copies a slice into its shared memory and goes through every tile's run into it. Blocks that run
/// together have neighbouring slices, so their runs share lines, which meet in L2.
template <class Tuning, class T>
__global__ void __launch_bounds__(serve_threads) serve_from_shared(SlicedJob job, Gather<T> a) {
  if (job.state->scattered == 0) return;
  __shared__ unsigned taken;
  T* values = dynamic_shared<T>();
  // Each round has a tile for each thread. The warps take turns at them, a line of starts at a time, so that
  // all have work in a last round that is not full.
  constexpr unsigned per_line = 128 / (SlicedJob::starts_together * sizeof(Place));
  const unsigned my_tile =
      (((lane_index() / per_line * (serve_threads / warp_size)) + warp_index()) * per_line) +
      (lane_index() % per_line);

  while (true) {
    if (threadIdx.x == 0) taken = atomicAdd(&job.state->next_batch, 1);
    __syncthreads();
    const unsigned slice = taken;
    if (slice >= job.slicing.slices()) return;

    const std::size_t begin = std::size_t{slice} * job.slicing.size();
    const auto size = static_cast<unsigned>(min(std::size_t{job.slicing.size()}, job.table_size - begin));
    const unsigned packed = size / per_pack<T> * per_pack<T>;
    for (unsigned i = threadIdx.x * per_pack<T>; i < packed; i += serve_threads * per_pack<T>)
      start_copy(values + i, a.table + begin + i);
    if (packed + threadIdx.x < size) values[packed + threadIdx.x] = a.table[begin + packed + threadIdx.x];

    const auto run_in = [&](unsigned tile) {
      return tile < job.tiles ? make_uint2(job.start(slice, tile), job.start(slice + 1, tile)) : uint2{};
    };
    uint2 next = run_in(my_tile);
    await_copies();
    __syncthreads();

    for (unsigned round = 0; round < job.tiles; round += serve_threads) {
      const uint2 run = next;
      next = run_in(round + serve_threads + my_tile);
      const std::size_t first = std::size_t{round} * Tuning::tile;
      serve_runs<Tuning::loads>((my_tile * Tuning::tile) + run.x, run.y - run.x, job.entries + first, values,
                                a.out + job.begin + first);
    }
  }
}

/// Blocks take batches from one counter, in the order of the slices, so that all work on the same slice or
/// two. A batch is one slice's runs in neighbouring tiles, one for each warp.
template <class Tuning, class T>
__global__ void __launch_bounds__(serve_threads) serve_from_l2(SlicedJob job, Gather<T> a) {
  if (job.state->scattered == 0) return;
  constexpr unsigned warps = serve_threads / warp_size;
  const auto batches = static_cast<unsigned>(ceil_div(job.tiles, warps));
  const auto* table = reinterpret_cast<const Slot<T>*>(a.table);
  __shared__ unsigned taken[2];  // NOLINT(*-avoid-c-arrays): this batch and the next
  if (threadIdx.x == 0) taken[0] = atomicAdd(&job.state->next_batch, 1);

  for (unsigned turn = 0;; turn ^= 1U) {
    __syncthreads();
    const unsigned slice = taken[turn] / batches;
    const unsigned tile = (taken[turn] % batches * warps) + warp_index();
    if (slice >= job.slicing.slices()) return;
    unsigned next = 0;
    if (threadIdx.x == 0) next = atomicAdd(&job.state->next_batch, 1);

    if (tile < job.tiles) {
      const unsigned end = job.start(slice + 1, tile);
      auto* slots = reinterpret_cast<Slot<T>*>(a.out) + job.begin + (std::size_t{tile} * Tuning::tile);
      for (unsigned i = job.start(slice, tile) + lane_index(); i < end; i += Tuning::loads * warp_size) {
        Slot<T> held[Tuning::loads];  // NOLINT(*-avoid-c-arrays)
        const auto each = [&](auto step) {
          for (int k = 0; k < Tuning::loads; ++k) {
            if (i + (k * warp_size) < end) step(held[k], slots + i + (k * warp_size));
          }
        };
        each([&](Slot<T>& index, Slot<T>* slot) { index = __ldcg(slot); });
        each([&](Slot<T>& index, Slot<T>* /*slot*/) { index = __ldg(table + index); });
        each([&](Slot<T>& value, Slot<T>* slot) { __stcs(slot, value); });
      }
    }
    if (threadIdx.x == 0) taken[turn ^ 1U] = next;
  }
}

}  // namespace lanewarp::gpu
