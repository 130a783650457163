// What the 32 lanes of a warp do together, through registers alone.
#pragma once

#include "common/ops.hpp"
#include "gpu/device.hpp"

namespace lanewarp::gpu {

inline constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline unsigned lane_index() { return threadIdx.x % warp_size; }
__device__ inline unsigned warp_index() { return threadIdx.x / warp_size; }

/// Every lane gets the sum, always added in the same order.
template <class T>
__device__ T warp_sum(T value) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    value = add(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
}

/// Lane k gets the sum of lanes 0 to k.
template <class T>
__device__ T warp_scan(T value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = __shfl_up_sync(all_lanes, value, distance);
    if (lane_index() >= distance) value = add(earlier, value);
  }
  return value;
}

/// From `warp_scan`'s result, the sum of the lanes before this one.
template <class T>
__device__ T from_lane_before(T scanned) {
  const T earlier = __shfl_up_sync(all_lanes, scanned, 1);
  return lane_index() == 0 ? T{0} : earlier;
}

}  // namespace lanewarp::gpu
