// A gather or a scatter-add for indices that are scattered over a table far larger than the L2 cache.
//
// Done directly, each element costs a sector from a new DRAM page. Instead the table is cache-blocked, in
// three passes:
//   sort     each tile's indices by the slice of the table that they fall in, remembering each one's rank;
//   look up  slice by slice, giving every tile's indices into that slice their values, in the output array;
//   unsort   each tile.
// A scatter-add puts its terms in the sorted order, and then adds them to the table slice by slice.
// A slice in shared memory answers fastest. But it is small, and on a table of too many such slices a tile
// has only an index or two in each. Then the slices are larger and stay in L2.
#pragma once

#include <algorithm>
#include <tuple>

#include "gpu/primitives/slicing/sort.cuh"

namespace lanewarp::gpu {

inline constexpr unsigned sample_threads = 1024;

/// Looks at four runs of neighbouring indices. They are scattered unless the caches would serve the direct
/// gather: because they share lines, or because they crowd into a small part of the table.
template <class T>
__global__ void __launch_bounds__(sample_threads)
    sample_indices(SlicedJob job, std::size_t count, unsigned region_shift, const Index* indices) {
  constexpr unsigned run = sample_threads / 4;
  constexpr unsigned buckets = 4 * sample_threads;
  // One run has so many in most of its regions while it spans less than about the L2 cache.
  constexpr unsigned crowd = 3;
  __shared__ Index recent[buckets];   // NOLINT(*-avoid-c-arrays)
  __shared__ unsigned hits[buckets];  // NOLINT(*-avoid-c-arrays)
  for (unsigned k = threadIdx.x; k < buckets; k += sample_threads) {
    recent[k] = -1;
    hits[k] = 0;
  }
  await_previous_kernel();
  const Index index = indices[job.begin + (threadIdx.x / run * (count / 4)) + (threadIdx.x % run)];
  const Index line = index / static_cast<Index>(128 / sizeof(T));
  unsigned* region = hits + (threadIdx.x / run * (buckets / 4)) + ((index >> region_shift) % (buckets / 4));
  __syncthreads();

  atomicAdd(region, 1);
  const int repeats = __syncthreads_count(atomicExch(recent + (line % buckets), line) == line);
  const int crowded = __syncthreads_count(*region >= crowd);
  if (threadIdx.x == 0)
    *job.state = {0, 0, repeats < sample_threads / 16 && crowded < 2 * sample_threads / 5};
}

inline constexpr unsigned lookup_threads = 1024;

/// A table, and a value for each sorted entry of the job. With `Adds` the values are added to the table, and
/// otherwise they are read from it.
template <class T, bool Adds>
struct Runs {
  std::conditional_t<Adds, T, const T>* table;
  std::conditional_t<Adds, const T, T>* values;
};

/// Looks up 32 runs, of which each lane names one by its first element and its length. They are short and
/// uneven, so the warp balances the load: it scans the lengths, and each lane finds its element's run by
/// binary search.
template <int Loads, bool Adds, class T>
__device__ void look_up_runs(unsigned first, unsigned length, const Rank* entries, T* slice,
                             decltype(Runs<T, Adds>::values) values) {
  const unsigned end = warp_scan(length);
  const unsigned total = __shfl_sync(all_lanes, end, warp_size - 1);
  const unsigned to_element = first - (end - length);

  for (unsigned done = 0; done < total; done += Loads * warp_size) {
    unsigned element[Loads];         // NOLINT(*-avoid-c-arrays)
    unsigned entry[Loads];           // NOLINT(*-avoid-c-arrays)
    [[maybe_unused]] T term[Loads];  // NOLINT(*-avoid-c-arrays)
    const auto mine = [&](int k) { return done + (k * warp_size) + lane_index(); };
#pragma unroll
    for (int k = 0; k < Loads; ++k) {
      unsigned run = 0;
      for (unsigned step = warp_size / 2; step > 0; step /= 2)
        run += __shfl_sync(all_lanes, end, static_cast<int>(run + step - 1)) <= mine(k) ? step : 0;
      element[k] = __shfl_sync(all_lanes, to_element, static_cast<int>(run)) + mine(k);
      if (mine(k) < total) entry[k] = __ldcg(entries + element[k]);
      if (Adds && mine(k) < total) term[k] = __ldcg(values + element[k]);
    }
#pragma unroll
    for (int k = 0; k < Loads; ++k) {
      if (mine(k) >= total) continue;
      if constexpr (Adds) {
        add_to_shared(slice + entry[k], term[k]);
      } else {
        values[element[k]] = slice[entry[k]];
      }
    }
  }
}

/// A block copies a slice into its shared memory and goes through every tile's run into it. Blocks that run
/// together have neighbouring slices, so their runs share lines, which meet in L2.
template <class Tuning, class T, bool Adds>
__global__ void __launch_bounds__(lookup_threads) look_up_in_shared(SlicedJob job, Runs<T, Adds> a) {
  await_previous_kernel();
  if (job.state->scattered == 0) return;
  __shared__ unsigned taken;
  T* values = dynamic_shared<T>();
  // Each round has a tile for each thread. They go round-robin to the warps, a cache line of starts at a
  // time, so that all warps have work in a last round that is not full.
  constexpr unsigned per_line = 128 / (SlicedJob::starts_together * sizeof(Rank));
  const unsigned my_tile =
      (((lane_index() / per_line * (lookup_threads / warp_size)) + warp_index()) * per_line) +
      (lane_index() % per_line);

  while (true) {
    if (threadIdx.x == 0) taken = atomicAdd(&job.state->work_counter, 1);
    __syncthreads();
    const unsigned slice = taken;
    if (slice >= job.slicing.slices()) return;

    const std::size_t begin = std::size_t{slice} * job.slicing.size();
    const auto size = static_cast<unsigned>(min(std::size_t{job.slicing.size()}, job.table_size - begin));
    const unsigned aligned = size / per_vector<T> * per_vector<T>;
    for (unsigned i = threadIdx.x * per_vector<T>; i < aligned; i += lookup_threads * per_vector<T>)
      start_copy(values + i, a.table + begin + i);
    if (aligned + threadIdx.x < size) values[aligned + threadIdx.x] = a.table[begin + aligned + threadIdx.x];

    const auto run_in = [&](unsigned tile) {
      return tile < job.tiles ? make_uint2(job.start(slice, tile), job.start(slice + 1, tile)) : uint2{};
    };
    uint2 next = run_in(my_tile);
    await_copies();
    __syncthreads();

    for (unsigned round = 0; round < job.tiles; round += lookup_threads) {
      const uint2 run = next;
      next = run_in(round + lookup_threads + my_tile);
      look_up_runs<Tuning::loads, Adds>((my_tile * Tuning::tile) + run.x, run.y - run.x,
                                        job.sorted_tile<Tuning>(round), values,
                                        a.values + (std::size_t{round} * Tuning::tile));
    }
    if constexpr (Adds) {
      __syncthreads();
      for (unsigned i = threadIdx.x; i < size; i += lookup_threads) a.table[begin + i] = values[i];
    }
  }
}

/// Persistent blocks take the numbers below `count` from an atomic counter, in order, and call `work` for
/// each. The next number is asked for before the work, which hides the atomic's latency.
template <class Work>
__device__ void for_each_taken(unsigned* counter, unsigned count, Work work) {
  __shared__ unsigned taken[2];  // NOLINT(*-avoid-c-arrays): this number and the next
  unsigned next = blockIdx.x;
  for (unsigned parity = 0; next < count; parity ^= 1U) {
    const unsigned number = next;
    if (threadIdx.x == 0) next = atomicInc(counter, ~0U);
    work(number);
    if (threadIdx.x == 0) taken[parity] = gridDim.x + next;
    __syncthreads();
    next = taken[parity];
  }
}

/// One wave of persistent blocks does directly what is not sorted: the range's ends, or else all of it.
/// `direct(range, tile)` is a block's work on `Direct::tile` elements. Blocks take tiles from a counter if
/// `Direct::takes_tiles`, and otherwise in a grid-stride loop.
template <class Direct>
__global__ void __launch_bounds__(Direct::threads)
    do_the_unsorted(SlicedState* state, Range range, Range tiled, Direct direct) {
  await_previous_kernel();
  const bool sorts = state->scattered != 0;
  const Range head{range.begin, sorts ? tiled.begin : range.begin};
  const Range rest{sorts ? tiled.end : range.begin, range.end};
  const auto in_head = static_cast<unsigned>(ceil_div(head.size(), Direct::tile));
  const auto tiles = in_head + static_cast<unsigned>(ceil_div(rest.size(), Direct::tile));
  const auto work = [&](unsigned tile) {
    direct(tile < in_head ? head : rest, tile < in_head ? tile : tile - in_head);
  };
  if constexpr (Direct::takes_tiles) {
    for_each_taken(&state->direct_counter, tiles, work);
  } else {
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) work(tile);
  }
  trigger_next_kernel();
}

/// Blocks take batches in the order of the slices, so that all work on the same slice or two. A batch is one
/// slice's runs in neighbouring tiles, one for each warp.
template <class Tuning, class T, bool Adds>
__global__ void __launch_bounds__(lookup_threads) look_up_in_l2(SlicedJob job, Runs<T, Adds> a) {
  await_previous_kernel();
  if (job.state->scattered == 0) return;
  constexpr unsigned warps = lookup_threads / warp_size;
  const auto batches = static_cast<unsigned>(ceil_div(job.tiles, warps));
  for_each_taken(&job.state->work_counter, batches * job.slicing.slices(), [&](unsigned batch) {
    const unsigned slice = batch / batches;
    const unsigned tile = (batch % batches * warps) + warp_index();
    if (tile >= job.tiles) return;
    const unsigned end = job.start(slice + 1, tile);
    const Index* entries = job.sorted_tile<Tuning>(tile);
    auto* of_tile = a.values + (std::size_t{tile} * Tuning::tile);
    for (unsigned i = job.start(slice, tile) + lane_index(); i < end; i += Tuning::loads * warp_size) {
      Index indices[Tuning::loads];  // NOLINT(*-avoid-c-arrays)
      T values[Tuning::loads];       // NOLINT(*-avoid-c-arrays)
      const auto each = [&](auto step) {
        for (int k = 0; k < Tuning::loads; ++k) {
          if (i + (k * warp_size) < end) step(k, i + (k * warp_size));
        }
      };
      each([&](int k, unsigned at) { indices[k] = __ldcg(entries + at); });
      if constexpr (Adds) {
        each([&](int k, unsigned at) { values[k] = __ldcs(of_tile + at); });
        each([&](int k, unsigned /*at*/) { atomicAdd(a.table + indices[k], values[k]); });
      } else {
        each([&](int k, unsigned /*at*/) { values[k] = __ldg(a.table + indices[k]); });
        each([&](int k, unsigned at) { __stcs(of_tile + at, values[k]); });
      }
    }
  });
}

inline constexpr std::size_t sliced_state_bytes = 256;

template <class Tuning>
std::size_t sliced_scratch_bytes(std::size_t count, const SlicedPlan& plan) {
  const std::size_t starts = plan.slicing.slices() + SlicedJob::starts_together;
  const std::size_t per_tile =
      (Tuning::tile * sizeof(typename Tuning::Entry)) + ((Tuning::tile + starts) * sizeof(Rank));
  return sliced_state_bytes + (count / Tuning::tile * per_tile);
}

/// The job for the whole tiles of the range.
template <class Tuning>
SlicedJob sliced_job(const Launch& on, std::size_t table_size, const SlicedPlan& plan) {
  const std::size_t begin = round_up(on.range.begin, Tuning::tile);
  const std::size_t tiles = (on.range.end - begin) / Tuning::tile;
  auto* ranks = reinterpret_cast<Rank*>(static_cast<std::byte*>(on.scratch) + sliced_state_bytes);
  auto* entries = reinterpret_cast<typename Tuning::Entry*>(ranks + (tiles * Tuning::tile));
  return {.begin = begin,
          .tiles = static_cast<unsigned>(tiles),
          .table_size = table_size,
          .slicing = plan.slicing,
          .longest_run = plan.longest_run,
          .state = static_cast<SlicedState*>(on.scratch),
          .ranks = ranks,
          .entries = entries,
          .starts = reinterpret_cast<Rank*>(entries + (tiles * Tuning::tile))};
}

/// The host must not wait to see the indices. So a small kernel samples them, and both strategies are queued
/// behind it: here the direct one, and then by the caller the passes, which return at once if not wanted.
template <class Tuning, class T, class Direct>
void launch_sample_and_direct(const Launch& on, const SlicedJob& job, const Index* indices, Direct direct) {
  const Range tiled{job.begin, job.begin + (std::size_t{job.tiles} * Tuning::tile)};
  launch_dependent<sample_indices<T>>({{1, sample_threads}, on.stream}, job, tiled.size(),
                                      region_shift(sizeof(T), on.device), indices);
  const Geometry wave = one_wave<do_the_unsorted<Direct>>(
      cover(on.range.size(), on.device, {.block = Direct::threads}, Direct::tile / Direct::threads),
      on.device);
  launch_dependent<do_the_unsorted<Direct>>({wave, on.stream}, job.state, on.range, tiled, direct);
}

/// No grid is much more than fills the device, so that passes which are not wanted return soon.
template <class Tuning>
Configuration block_per_tile(const Launch& on, const SlicedJob& job, std::size_t shared_bytes) {
  return {
      {std::min(job.tiles, Tuning::blocks * on.device.sm_count), Tuning::threads}, on.stream, shared_bytes};
}

template <class Tuning, class T, bool Adds>
void launch_runs(const Launch& on, const SlicedJob& job, Runs<T, Adds> runs) {
  if constexpr (Tuning::in_shared) {
    launch_dependent<look_up_in_shared<Tuning, T, Adds>>(
        {{on.device.sm_count, lookup_threads}, on.stream, job.slicing.size() * sizeof(T)}, job, runs);
  } else {
    launch_dependent<look_up_in_l2<Tuning, T, Adds>>(
        {{resident_blocks(lookup_threads, on.device), lookup_threads}, on.stream}, job, runs);
  }
}

template <class T, std::size_t K>
using Strategy = SlicedTuning<sliced_shapes(sizeof(T))[K]>;

template <class T>
auto strategies() {
  if constexpr (sizeof(T) < sizeof(Index)) {
    return std::tuple<>{};  // a tile's ranks would cost as much as its values
  } else {
    return std::tuple<Strategy<T, 0>, Strategy<T, 1>, Strategy<T, 2>>{};
  }
}

/// Calls `use(tuning, plan)` if `count` of the indices are to be sorted, and says whether they are. All
/// ranges of a call take the first strategy that suits the whole, for which the scratch is sized.
template <class T, class Use>
bool with_slices(std::size_t count, GatherSizes all, const Device& device, Use use) {
  std::optional<SlicedPlan> plan;
  const auto suits = [&]<class Tuning>(Tuning tuning) {
    if (!plan_slices(all, Tuning::shape, device)) return false;
    plan = plan_slices({count, all.table_size, sizeof(T)}, Tuning::shape, device);
    if (plan) use(tuning, *plan);
    return true;
  };
  std::apply([&](auto... tunings) { return (suits(tunings) || ...); }, strategies<T>());
  return plan.has_value();
}

}  // namespace lanewarp::gpu
