// table[indices[i]] += x[i] on the GPU: the textbook kernels, the tuned one for tables of any size, and then
// the vendor's.
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "common/workloads/scatter_add.hpp"
#include "gpu/primitives/scatter.cuh"
#include "gpu/primitives/slicing/runs.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
void naive(const ScatterAdd<T>& a, const Launch& on) {
  scatter_by_atomics(on, a.as_scatter());
}

template <class T>
void shared(const ScatterAdd<T>& a, const Launch& on) {
  scatter_through_shared(on, a.as_scatter());
}

/// Sorts each tile's indices, and puts its terms in the same order. Those that were left out of the sort are
/// added at once.
template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks)
    sort_with_terms(SlicedJob job, ScatterAdd<T> a, T* sorted_terms) {
  await_previous_kernel();
  if (job.state->scattered == 0) return;
  constexpr int width = per_vector<T>;
  T* sorted = dynamic_shared<T>();

  for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
    sort_tile<Tuning>(job, tile, a.indices);
    __syncthreads();
    const std::size_t first = std::size_t{tile} * Tuning::tile;
#pragma unroll
    for (int v = 0; v < Tuning::items / width; ++v) {
      const std::size_t at = first + Tuning::template vector_offset<width>(v);
      const Vector<Rank, width> ranks = load_vector<width>(job.ranks + at);
      const Vector<T> terms = load_evict_first(a.x + job.begin + at);
      for (int k = 0; k < width; ++k) {
        if (ranks.at[k] != unsorted) {
          sorted[ranks.at[k]] = terms.at[k];
        } else {
          atomicAdd(a.table + a.indices[job.begin + at + k], terms.at[k]);
        }
      }
    }
    __syncthreads();
    for (unsigned i = threadIdx.x * width; i < Tuning::tile; i += Tuning::threads * width)
      store_vector(sorted_terms + first + i, load_vector<width>(sorted + i));
    __syncthreads();
  }
}

/// The sorted terms follow the gather's scratch.
template <class Tuning>
std::size_t terms_offset(std::size_t count, const SlicedPlan& plan) {
  return round_up(sliced_scratch_bytes<Tuning>(count, plan), 256);
}

/// As in the gather, a sample of the indices chooses between the direct kernel and the passes that sort.
template <class T>
void tuned(const ScatterAdd<T>& a, const Launch& on) {
  const auto queue_both = [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
    const SlicedJob job = sliced_job<Tuning>(on, a.table_size, plan);
    auto* terms = reinterpret_cast<T*>(static_cast<std::byte*>(on.scratch) +
                                       terms_offset<Tuning>(on.range.size(), plan));
    const std::size_t shared_bytes =
        std::max(Tuning::shape.sort_shared_bytes(job.slicing), Tuning::tile * sizeof(T));
    launch_sample_and_direct<Tuning, T>(on, job, a.indices, WindowedTile<T, Index, const T*>{a.as_scatter()});
    launch_dependent<sort_with_terms<Tuning, T>>(block_per_tile<Tuning>(on, job, shared_bytes), job, a,
                                                 terms);
    launch_runs<Tuning>(on, job, Runs<T, true>{a.table, terms});
  };
  if (!with_slices<T>(on.range.size(), {a.n, a.table_size, sizeof(T)}, on.device, queue_both))
    scatter(on, a.as_scatter());
}

template <class T>
std::size_t tuned_scratch(const ScatterAdd<T>& a, const Device& device) {
  std::size_t bytes = 0;
  with_slices<T>(a.n, {a.n, a.table_size, sizeof(T)}, device,
                 [&]<class Tuning>(Tuning /*tuning*/, const SlicedPlan& plan) {
                   bytes = terms_offset<Tuning>(a.n, plan) + (a.n * sizeof(T));
                 });
  return bytes;
}

template <class T>
__global__ void add_runs(const unsigned* runs, const unsigned* indices, const Wrapping<T>* sums, T* table) {
  for (std::size_t k = thread_index(); k < *runs; k += thread_count())
    table[indices[k]] = add(table[indices[k]], static_cast<T>(sums[k]));
}

/// A radix sort on as many bits as the table needs, a sum for each run of equal indices, and those into the
/// table.
template <class T>
class CubSortAndReduce {
  using W = Wrapping<T>;

 public:
  CubSortAndReduce(const ScatterAdd<T>& a, void* scratch) : a_(a), start_(static_cast<std::byte*>(scratch)) {}

  std::size_t scratch_bytes() const {
    std::size_t to_sort = 0;
    std::size_t to_reduce = 0;
    check(sort(nullptr, to_sort, nullptr), "sizing cub::DeviceRadixSort");
    check(reduce(nullptr, to_reduce, nullptr), "sizing cub::DeviceReduce");
    return taken_ + std::max(to_sort, to_reduce);
  }

  void run(const Launch& on) const {
    void* rest = static_cast<std::byte*>(on.scratch) + taken_;
    std::size_t bytes = on.scratch_bytes - taken_;
    check(sort(rest, bytes, on.stream), "calling cub::DeviceRadixSort");
    check(reduce(rest, bytes, on.stream), "calling cub::DeviceReduce");
    launch(add_runs<T>, {strided_geometry(most_runs_, on.device, {}), on.stream}, runs_, run_indices_,
           run_sums_, a_.table);
  }

 private:
  template <class U>
  U* take(std::size_t count) {
    const std::size_t offset = std::exchange(taken_, taken_ + round_up(count * sizeof(U), 256));
    return start_ == nullptr ? nullptr : reinterpret_cast<U*>(start_ + offset);
  }

  cudaError_t sort(void* scratch, std::size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, reinterpret_cast<const unsigned*>(a_.indices),
                                           sorted_indices_, reinterpret_cast<const W*>(a_.x), sorted_terms_,
                                           static_cast<int>(a_.n), 0,
                                           std::max<int>(1, std::bit_width(a_.table_size - 1)), stream);
  }

  cudaError_t reduce(void* scratch, std::size_t& bytes, cudaStream_t stream) const {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted_indices_, run_indices_, sorted_terms_,
                                          run_sums_, runs_, ::cuda::std::plus<>{}, static_cast<int>(a_.n),
                                          stream);
  }

  const ScatterAdd<T>& a_;
  std::byte* start_;  ///< null while it is only sized
  std::size_t taken_ = 0;
  std::size_t most_runs_ = std::min(a_.n, a_.table_size);
  unsigned* runs_ = take<unsigned>(1);
  unsigned* sorted_indices_ = take<unsigned>(a_.n);
  W* sorted_terms_ = take<W>(a_.n);
  unsigned* run_indices_ = take<unsigned>(most_runs_);
  W* run_sums_ = take<W>(most_runs_);
};

template <class T>
void with_cub(const ScatterAdd<T>& a, const Launch& on) {
  if (a.n > 0) CubSortAndReduce<T>(a, on.scratch).run(on);
}

template <class T>
std::size_t cub_scratch(const ScatterAdd<T>& a, const Device& /*device*/) {
  return CubSortAndReduce<T>(a, nullptr).scratch_bytes();
}

}  // namespace

void offer_scatter_add(Catalog& catalog) {
  catalog.offer({"scatter_add", "naive", LANEWARP_EACH_TYPE(naive), Takes::any_block});
  catalog.offer({"scatter_add", "shared", LANEWARP_EACH_TYPE(shared), Takes::whole_warps});
  catalog.offer(
      {"scatter_add", "tuned", LANEWARP_EACH_TYPE(tuned), Takes::nothing, LANEWARP_EACH_TYPE(tuned_scratch)});
  catalog.offer({.workload = "scatter_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(naive),
                 .implementation = "atomics"});
  catalog.offer({.workload = "scatter_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_cub),
                 .scratch = LANEWARP_EACH_TYPE(cub_scratch),
                 .implementation = "cub::DeviceRadixSort and ReduceByKey",
                 .takes_ranges = false,
                 .suits = [](const Arguments& args) { return args.n < std::size_t{1} << 31U; }});
}

}  // namespace lanewarp::gpu
