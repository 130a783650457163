// s = x[0] + ... + x[n-1] on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include "common/workloads/reduce.hpp"
#include "gpu/primitives/map_reduce.cuh"
#include "gpu/primitives/vendor_sum.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
void clear_sum(const Launch& on, T* sum) {
  if (on.range.begin == 0) check(cudaMemsetAsync(sum, 0, sizeof(T), on.stream), "clearing the sum");
}

template <class T>
__global__ void add_each(Range range, Reduce<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) atomic_add(a.sum, a.x[i]);
}

template <class T>
void naive(const Reduce<T>& a, const Launch& on) {
  clear_sum(on, a.sum);
  launch(add_each<T>, thread_per_element(on), on.range, a);
}

template <class T>
__global__ void add_each_block(Range range, Reduce<T> a) {
  const std::size_t i = range.begin + thread_index();
  const SumOf<T> sum = block_tree_sum(i < range.end ? SumOf<T>{a.x[i]} : 0);
  if (threadIdx.x == 0) atomic_add(a.sum, sum);
}

template <class T>
void shared(const Reduce<T>& a, const Launch& on) {
  clear_sum(on, a.sum);
  launch(add_each_block<T>, thread_per_element(on, sizeof(*a.sum)), on.range, a);
}

template <class T>
struct StridedScratch {
  /// There is no atomic addition of a `FloatPair`, and one f64 addition for each block costs little.
  using Sum = std::conditional_t<std::is_floating_point_v<T>, double, Wrapping<T>>;

  Sum sum;  ///< of this range, to which all blocks add
  unsigned arrived;
  RangeCarry<std::conditional_t<std::is_floating_point_v<T>, double, T>> ranges;
};

template <class T, class In>
__global__ void sum_strided(Range range, StridedScratch<T>* scratch, Reduce<In> a) {
  Carry<T> carry;
  for (std::size_t i = range.begin + thread_index(); i < range.end; i += thread_count()) carry.add(T{a.x[i]});
  const Total<T> sum = block_tree_sum(carry.total());
  if (threadIdx.x == 0) atomic_add(&scratch->sum, static_cast<StridedScratch<T>::Sum>(sum));
  if (is_last_block(&scratch->arrived) && threadIdx.x == 0) {
    *a.sum = static_cast<T>(
        scratch->ranges.add(range, *static_cast<volatile StridedScratch<T>::Sum*>(&scratch->sum)));
    scratch->sum = 0;
  }
}

template <class T>
std::size_t strided_scratch(const Arguments& /*args*/, const Device& /*device*/) {
  return sizeof(StridedScratch<SumOf<T>>);
}

template <class T>
void strided(const Reduce<T>& a, const Launch& on) {
  using Sum = SumOf<T>;
  Configuration config = grid_stride(on);
  config.shared_bytes = config.geometry.block * sizeof(Total<Sum>);
  launch(sum_strided<Sum, T>, config, on.range, static_cast<StridedScratch<Sum>*>(on.scratch), a);
}

template <class T>
void tuned(const Reduce<T>& a, const Launch& on) {
  map_reduce<Plus>(on, Identity{}, a.sum, a.x);
}

template <class T>
cudaError_t cub_sum(void* scratch, std::size_t& bytes, const T* x, SumOf<T>* sum, std::size_t n,
                    cudaStream_t stream) {
  return with_narrowest<T>(n, [&](auto count) {
    return cub::DeviceReduce::Sum(scratch, bytes, reinterpret_cast<const Wrapping<T>*>(x),
                                  reinterpret_cast<Wrapping<SumOf<T>>*>(sum), count, stream);
  });
}

template <class T>
void vendor(const Reduce<T>& a, const Launch& on) {
  continue_sum(on, a.sum, [&](void* scratch, std::size_t bytes, SumOf<T>* sum) {
    return cub_sum(scratch, bytes, a.x + on.range.begin, sum, on.range.size(), on.stream);
  });
}

template <class T>
std::size_t vendor_scratch(const Reduce<T>& a, const Device& /*device*/) {
  return continued_sum_bytes(
      [&](std::size_t& bytes) { return cub_sum<T>(nullptr, bytes, nullptr, nullptr, a.n, nullptr); });
}

#if CUB_VERSION >= 300200
template <class T>
void vendor_with_atomics(const Reduce<T>& a, const Launch& on) {
  cub_atomic_sum(on, reinterpret_cast<const Wrapping<T>*>(a.x) + on.range.begin, a.sum);
}
#endif

}  // namespace

void offer_reduce(Catalog& catalog) {
  catalog.offer({"reduce", "naive", LANEWARP_EACH_OF(WithI64AndF16, naive), Takes::any_block});
  catalog.offer({"reduce", "shared", LANEWARP_EACH_OF(WithI64AndF16, shared), Takes::whole_warps});
  catalog.offer({.workload = "reduce",
                 .variant = "strided",
                 .run = LANEWARP_EACH_OF(WithI64AndF16, strided),
                 .takes = Takes::any_block_and_grid,
                 .scratch = LANEWARP_EACH_OF(WithI64AndF16, strided_scratch),
                 .stores_result = true});
  catalog.offer({.workload = "reduce",
                 .variant = "tuned",
                 .run = LANEWARP_EACH_OF(WithI64AndF16, tuned),
                 .scratch = LANEWARP_EACH_OF(WithI64AndF16, map_reduce_scratch),
                 .stores_result = true});
  catalog.offer({.workload = "reduce",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64AndF16, vendor),
                 .scratch = LANEWARP_EACH_OF(WithI64AndF16, vendor_scratch),
                 .implementation = "cub::DeviceReduce",
                 .stores_result = true});
#if CUB_VERSION >= 300200
  catalog.offer({"reduce", "vendor", LANEWARP_EACH_OF(WithI64AndF16, vendor_with_atomics), Takes::nothing,
                 LANEWARP_EACH_OF(WithI64AndF16, vendor_scratch), "cub::DeviceReduce, not deterministic"});
#endif
}

}  // namespace lanewarp::gpu
