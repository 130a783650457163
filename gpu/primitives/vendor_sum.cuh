// CUB's sum over the ranges of one call.
#pragma once

#include <cub/device/device_reduce.cuh>

#include "gpu/primitives/vendor.cuh"

namespace lanewarp::gpu {

/// CUB cannot continue a sum, so a later range's sum goes to the start of scratch and is added from there.
inline constexpr std::size_t range_sum_bytes = 256;

template <class T>
__global__ void add_to(T* sum, const T* term) {
  *sum = add(*sum, *term);
}

/// `sum_range(scratch, bytes, to)` calls CUB.
template <class T, class SumRange>
void continue_sum(const Launch& on, T* sum, SumRange sum_range) {
  T* range_sum = on.range.begin == 0 ? sum : static_cast<T*>(on.scratch);
  check(sum_range(static_cast<std::byte*>(on.scratch) + range_sum_bytes, on.scratch_bytes - range_sum_bytes,
                  range_sum),
        "calling cub::DeviceReduce");
  if (range_sum != sum) launch(add_to<T>, {{1, 1}, on.stream}, sum, range_sum);
}

/// The scratch that `continue_sum` needs. `sum_all(bytes)` calls CUB without any, which then only sizes it.
template <class SumAll>
std::size_t continued_sum_bytes(SumAll sum_all) {
  std::size_t bytes = 0;
  check(sum_all(bytes), "sizing cub::DeviceReduce");
  return range_sum_bytes + bytes;
}

#if CUB_VERSION >= 300200
/// A memory resource that hands out the variant's scratch, so that no allocation is timed.
struct ScratchResource {
  void* scratch;

  void* allocate(::cuda::stream_ref /*stream*/, std::size_t /*bytes*/, std::size_t /*alignment*/ = 0) const {
    return scratch;
  }
  void* allocate_sync(std::size_t /*bytes*/, std::size_t /*alignment*/) const { return scratch; }
  void deallocate(::cuda::stream_ref /*stream*/, void* /*memory*/, std::size_t /*bytes*/,
                  std::size_t /*alignment*/ = 0) const {}
  void deallocate_sync(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) const {}
  bool operator==(const ScratchResource&) const = default;
};

/// CUB's sum in a memset and one launch, whose blocks add atomically. Its bits may change from run to run.
/// `terms` is an iterator to the range's first.
template <class T, class Terms>
void cub_atomic_sum(const Launch& on, Terms terms, T* sum) {
  namespace execution = ::cuda::std::execution;
  using W = Wrapping<T>;
  continue_sum(on, sum, [&](void* scratch, std::size_t /*bytes*/, T* to) {
    const execution::env settings{execution::prop{::cuda::get_stream, ::cuda::stream_ref{on.stream}},
                                  execution::prop{::cuda::mr::get_memory_resource, ScratchResource{scratch}},
                                  ::cuda::execution::require(::cuda::execution::determinism::not_guaranteed)};
    return with_narrowest<T>(on.range.size(), [&](auto count) {
      return cub::DeviceReduce::Reduce(terms, reinterpret_cast<W*>(to), count, ::cuda::std::plus<>{}, W{0},
                                       settings);
    });
  });
}
#endif

}  // namespace lanewarp::gpu
