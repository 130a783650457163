#include <thrust/gather.h>

#include "common/workloads/gather.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/vendor.cuh"
#include "gpu/workloads/gather/direct.cuh"
#include "gpu/workloads/gather/sliced.cuh"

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
void naive(const Arguments& args, const Launch& on) {
  launch(gather_each<T>, thread_per_element(on), on.range, Gather<T>(args));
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
void shared(const Arguments& args, const Launch& on) {
  const Gather<T> a(args);
  const std::size_t table_bytes = args.whole * sizeof(T);
  if (table_bytes > on.device.max_shared_bytes) {
    return launch(gather_staged<T>, thread_per_element(on, sizeof(Index)), on.range, a);
  }
  // The largest blocks, so that the fewest copies of the table are made.
  const Geometry wanted{.block = on.wanted.block != 0 ? on.wanted.block : on.device.max_block};
  launch(gather_from_shared<T>, {fill_device(on.range.size(), on.device, wanted), on.stream, table_bytes},
         on.range, a, static_cast<unsigned>(args.whole));
}

template <class T>
void strided(const Arguments& args, const Launch& on) {
  const Gather<T> a(args);
  map_at_any_geometry(on, LookUp<T>{a.table}, a.out, a.indices);
}

// On an H200 six loads a thread were best over all patterns, once there is work for every SM.
using Spread = DirectTuning<1, false>;
using Cached = DirectTuning<6, false>;
using Streamed = DirectTuning<6, true>;

template <class T>
void directly(const Launch& on, Range range, Gather<T> a) {
  if (range.size() == 0) return;
  switch (direct_gather_for(range.size(), sizeof(T), on.device)) {
    case DirectGather::spread:
      return gather_directly<Spread>(on, range, a);
    case DirectGather::cached:
      return gather_directly<Cached>(on, range, a);
    case DirectGather::streamed:
      return gather_directly<Streamed>(on, range, a);
  }
}

template <class T>
__global__ void __launch_bounds__(Streamed::threads)
    gather_unless_scattered(const SlicedState* state, Range range, Gather<T> a) {
  if (state->scattered != 0) return;
  for (std::size_t tile = blockIdx.x; tile * Streamed::tile < range.size(); tile += gridDim.x)
    gather_tile<Streamed>(range, tile, a);
}

// Of some forty settings on an H200. Slices in shared memory want the largest tile that can be unsorted
// there, for the longest runs.
template <class T>
using FromShared = SlicedTuning<Served::from_shared, 1024, 224 / sizeof(T), 1, 5>;
using FromL2 = SlicedTuning<Served::from_l2, 512, 16, 2, 3>;

/// Calls `use(tuning, plan)` if `count` of the indices are to be sorted, and says whether they are. All
/// ranges of a call take the first way that suits the whole, for which the scratch is sized.
template <class T, class Use>
bool with_slices(std::size_t count, const Arguments& args, const Device& device, Use use) {
  const auto tries = [&]<class Tuning>(Tuning tuning) {
    const std::optional<SlicedPlan> plan = plan_slices<Tuning, T>(count, args.whole, device);
    if (plan) use(tuning, *plan);
    return plan.has_value();
  };
  return plan_slices<FromShared<T>, T>(args.n, args.whole, device) ? tries(FromShared<T>{}) : tries(FromL2{});
}

/// The host must not wait to see the indices. So where the sizes allow either strategy, both are queued
/// behind a small kernel that judges a sample, and the one that is not chosen returns at once.
template <class T>
void tuned(const Arguments& args, const Launch& on) {
  const Gather<T> a(args);
  const auto queue_both = [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
    const SlicedJob job = sliced_job<Tuning>(on, args.whole, plan);
    const Range tiled{job.begin, job.begin + (std::size_t{job.tiles} * Tuning::tile)};
    launch(judge_indices<T>, {{1, sample_threads}, on.stream}, job, tiled.size(),
           region_shift(sizeof(T), on.device), a);
    launch(
        gather_unless_scattered<T>,
        {fill_device(tiled.size(), on.device, {.block = Streamed::threads}, Streamed::loads, 16), on.stream},
        job.state, tiled, a);
    launch_sliced_passes<Tuning>(on, job, a);
    directly(on, {on.range.begin, tiled.begin}, a);
    directly(on, {tiled.end, on.range.end}, a);
  };
  if (!with_slices<T>(on.range.size(), args, on.device, queue_both)) directly(on, on.range, a);
}

template <class T>
std::size_t tuned_scratch(const Arguments& args, const Device& device) {
  std::size_t bytes = 0;
  with_slices<T>(args.n, args, device, [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
    bytes = sliced_scratch_bytes<Tuning>(args.n, plan);
  });
  return bytes;
}

template <class T>
void with_thrust(const Arguments& args, const Launch& on) {
  const Gather<T> a(args);
  const auto [begin, end] = on.range;
  thrust::gather(thrust_on(on), a.indices + begin, a.indices + end, a.table, a.out + begin);
}

template <class T>
void with_cub(const Arguments& args, const Launch& on) {
  const Gather<T> a(args);
  cub_transform(on, LookUp<T>{a.table}, a.out, a.indices);
}

}  // namespace

void offer_gather(Catalog& catalog) {
  catalog.offer({"gather", "naive", LANEWARP_EACH_TYPE(naive), Takes::any_block});
  catalog.offer({"gather", "shared", LANEWARP_EACH_TYPE(shared), Takes::whole_warps});
  catalog.offer({"gather", "strided", LANEWARP_EACH_TYPE(strided), Takes::any_block_and_grid});
  catalog.offer(
      {"gather", "tuned", LANEWARP_EACH_TYPE(tuned), Takes::nothing, LANEWARP_EACH_TYPE(tuned_scratch)});
  catalog.offer({.workload = "gather",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_thrust),
                 .way = "thrust::gather"});
  catalog.offer({.workload = "gather",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_cub),
                 .way = "cub::DeviceTransform"});
}

}  // namespace lanewarp::gpu
