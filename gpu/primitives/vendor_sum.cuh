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

}  // namespace lanewarp::gpu
