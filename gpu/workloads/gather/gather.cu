// out[i] = table[indices[i]] on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include <thrust/gather.h>

#include "common/workloads/gather.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/slicing/runs.cuh"
#include "gpu/primitives/vendor.cuh"
#include "gpu/workloads/gather/plan.hpp"

namespace lanewarp::gpu {
namespace {

template <class T>
struct LookUp {
  const T* table;
  __device__ T operator()(Index index) const { return __ldg(table + index); }
};

template <class T>
__global__ void gather_each(Range range, Gather<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) a.out[i] = a.table[a.indices[i]];
}

template <class T>
void naive(const Gather<T>& a, const Launch& on) {
  launch(gather_each<T>, thread_per_element(on), on.range, a);
}

/// Each block copies the whole table into shared memory once, and then strides over the indices.
template <class T>
__global__ void gather_from_shared(Range range, Gather<T> a, unsigned table_size) {
  T* table = dynamic_shared<T>();
  for (unsigned k = threadIdx.x; k < table_size; k += blockDim.x) table[k] = a.table[k];
  __syncthreads();
#pragma unroll 4
  for (std::size_t i = range.begin + thread_index(); i < range.end; i += thread_count()) {
    a.out[i] = table[__ldg(a.indices + i)];
  }
}

/// A table that does not fit leaves only the tile of indices to stage.
template <class T>
__global__ void gather_staged(Range range, Gather<T> a) {
  auto* indices = dynamic_shared<Index>();
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) indices[threadIdx.x] = a.indices[i];
  __syncthreads();
  if (i < range.end) a.out[i] = a.table[indices[threadIdx.x]];
}

template <class T>
void shared(const Gather<T>& a, const Launch& on) {
  const std::size_t table_bytes = a.table_size * sizeof(T);
  if (table_bytes > on.device.max_shared_bytes) {
    return launch(gather_staged<T>, thread_per_element(on, sizeof(Index)), on.range, a);
  }
  // The largest blocks, so that the fewest copies of the table are made.
  const Geometry wanted{.block = on.wanted.block != 0 ? on.wanted.block : on.device.max_block};
  launch(gather_from_shared<T>, {fill_device(on.range.size(), on.device, wanted), on.stream, table_bytes},
         on.range, a, static_cast<unsigned>(a.table_size));
}

template <class T>
void strided(const Gather<T>& a, const Launch& on) {
  map_at_any_geometry(on, LookUp<T>{a.table}, a.out, a.indices);
}

/// With `EvictFirst`, the indices and the output get that cache hint, which keeps more of the table in L2.
template <int Loads, bool EvictFirst>
struct DirectTuning {
  static constexpr unsigned threads = 256;
  static constexpr int loads = Loads;
  static constexpr unsigned tile = threads * Loads;
  static constexpr bool evict_first = EvictFirst;
};

/// Each thread has several loads in flight, and each access of a warp takes 32 neighbouring indices. With
/// vectorised loads a lane would hold several neighbours itself, and a stride of 16 would take twice the
/// requests.
template <class Tuning, class T>
__device__ void gather_tile(Range range, std::size_t tile, Gather<T> a) {
  Index indices[Tuning::loads];  // NOLINT(*-avoid-c-arrays)
  T values[Tuning::loads];       // NOLINT(*-avoid-c-arrays)
  const auto each = [&](auto step) {
    for (int k = 0; k < Tuning::loads; ++k) {
      const std::size_t i =
          range.begin + (tile * Tuning::tile) + threadIdx.x + (std::size_t{Tuning::threads} * k);
      if (i < range.end) step(k, i);
    }
  };
  each(
      [&](int k, std::size_t i) { indices[k] = Tuning::evict_first ? __ldcs(a.indices + i) : a.indices[i]; });
  each([&](int k, std::size_t /*i*/) { values[k] = __ldg(a.table + indices[k]); });
  each([&](int k, std::size_t i) {
    Tuning::evict_first ? __stcs(a.out + i, values[k]) : __stwb(a.out + i, values[k]);
  });
}

template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads) gather_tiles(Range range, Gather<T> a) {
  await_previous_kernel();
  gather_tile<Tuning>(range, blockIdx.x, a);
  trigger_next_kernel();
}

// On an H200 six loads a thread were best over all patterns, once there are several waves of blocks.
using Spread = DirectTuning<2, false>;
using Cached = DirectTuning<6, false>;
using Streamed = DirectTuning<6, true>;

template <class T>
void directly(const Launch& on, Gather<T> a) {
  const Range range = on.range;
  const auto launch_in = [&]<class Tuning>(Tuning) {
    launch_dependent<gather_tiles<Tuning, T>>(
        {cover(range.size(), on.device, {.block = Tuning::threads}, Tuning::loads), on.stream}, range, a);
  };
  switch (direct_gather_for(range.size(), sizeof(T), on.device)) {
    case DirectGather::spread:
      return launch_in(Spread{});
    case DirectGather::cached:
      return launch_in(Cached{});
    case DirectGather::streamed:
      return launch_in(Streamed{});
  }
}

#pragma nv_diag_suppress declared_but_not_referenced  // for 16-bit values, which are never sorted
/// For persistent blocks. With two tiles at a time, and so twice the span of indices in flight, a strided
/// walk finds more of the table in L2.
template <class T>
struct TwoTiles {
  static constexpr unsigned threads = Streamed::threads;
  static constexpr unsigned tile = 2 * Streamed::tile;
  static constexpr bool takes_tiles = true;

  Gather<T> a;

  __device__ void operator()(Range range, std::size_t pair) const {
#pragma unroll 1
    for (std::size_t one = 2 * pair; one < 2 * (pair + 1); ++one) gather_tile<Streamed>(range, one, a);
  }
};
#pragma nv_diag_default declared_but_not_referenced

template <class Tuning>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks)
    sort_tiles(SlicedJob job, const Index* indices) {
  await_previous_kernel();
  if (job.state->scattered == 0) return;
  for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) sort_tile<Tuning>(job, tile, indices);
}

/// Puts the values that were looked up back in the order of the indices.
template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks) unsort_tiles(SlicedJob job, Gather<T> a) {
  await_previous_kernel();
  if (job.state->scattered == 0) return;
  constexpr int width = per_vector<T>;
  constexpr int vectors = Tuning::items / width;
  T* sorted = dynamic_shared<T>();

  for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    const std::size_t first = std::size_t{tile} * Tuning::tile;
    T* out = a.out + job.begin + first;
    const Index* indices = a.indices + job.begin + first;
    Vector<Rank, width> ranks[vectors];  // NOLINT(*-avoid-c-arrays)
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
      const unsigned at = Tuning::template vector_offset<width>(v);
      start_copy(sorted + at, out + at);
      ranks[v] = load_vector<width>(job.ranks + first + at);
    }
    await_copies();
    __syncthreads();
#pragma unroll
    for (int v = 0; v < vectors; ++v) {
      const unsigned at = Tuning::template vector_offset<width>(v);
      Vector<T> values;
      for (int k = 0; k < width; ++k) {
        const unsigned rank = ranks[v].at[k];
        values.at[k] = rank != unsorted ? sorted[rank] : __ldg(a.table + __ldg(indices + at + k));
      }
      store_evict_first(out + at, values);
    }
    __syncthreads();
  }
}

/// Where the sizes allow sorting, a sample of the indices decides.
template <class T>
void tuned(const Gather<T>& a, const Launch& on) {
  const auto queue_both = [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
    const SlicedJob job = sliced_job<Tuning>(on, a.table_size, plan);
    launch_sample_and_direct<Tuning, T>(on, job, a.indices, TwoTiles<T>{a});
    launch_dependent<sort_tiles<Tuning>>(
        block_per_tile<Tuning>(on, job, Tuning::shape.sort_shared_bytes(job.slicing)), job, a.indices);
    launch_runs<Tuning>(on, job, Runs<T, false>{a.table, a.out + job.begin});
    launch_dependent<unsort_tiles<Tuning, T>>(block_per_tile<Tuning>(on, job, Tuning::tile * sizeof(T)), job,
                                              a);
  };
  if (!with_slices<T>(on.range.size(), {a.n, a.table_size, sizeof(T)}, on.device, queue_both))
    directly(on, a);
}

template <class T>
std::size_t tuned_scratch(const Gather<T>& a, const Device& device) {
  std::size_t bytes = 0;
  with_slices<T>(a.n, {a.n, a.table_size, sizeof(T)}, device,
                 [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
                   bytes = sliced_scratch_bytes<Tuning>(a.n, plan);
                 });
  return bytes;
}

template <class T>
void with_thrust(const Gather<T>& a, const Launch& on) {
  const auto [begin, end] = on.range;
  thrust::gather(thrust_on(on), a.indices + begin, a.indices + end, a.table, a.out + begin);
}

template <class T>
void with_cub(const Gather<T>& a, const Launch& on) {
  cub_transform(on, LookUp<T>{a.table}, a.out, a.indices);
}

}  // namespace

void offer_gather(Catalog& catalog) {
  catalog.offer({"gather", "naive", LANEWARP_EACH_WIDTH(naive), Takes::any_block});
  catalog.offer({"gather", "shared", LANEWARP_EACH_WIDTH(shared), Takes::whole_warps});
  catalog.offer({"gather", "strided", LANEWARP_EACH_WIDTH(strided), Takes::any_block_and_grid});
  catalog.offer(
      {"gather", "tuned", LANEWARP_EACH_WIDTH(tuned), Takes::nothing, LANEWARP_EACH_WIDTH(tuned_scratch)});
  catalog.offer({.workload = "gather",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_WIDTH(with_thrust),
                 .implementation = "thrust::gather"});
  catalog.offer({.workload = "gather",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_WIDTH(with_cub),
                 .implementation = "cub::DeviceTransform"});
}

}  // namespace lanewarp::gpu
