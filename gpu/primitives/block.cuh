// What the threads of a block do together, through shared memory. Every thread of the block must take part.
#pragma once

#include "gpu/launch.cuh"
#include "gpu/primitives/warp.cuh"

namespace lanewarp::gpu {

/// The textbook tree, for a block of any size: half of the threads add the other half's values, again and
/// again. It uses one T of dynamic shared memory for each thread. Thread 0 gets the sum.
template <class T>
__device__ T block_tree_sum(T value) {
  T* values = dynamic_shared<T>();
  values[threadIdx.x] = value;
  for (unsigned left = blockDim.x; left > 1;) {
    const unsigned half = (left + 1) / 2;
    __syncthreads();
    if (threadIdx.x + half < left) values[threadIdx.x] = add(values[threadIdx.x], values[threadIdx.x + half]);
    left = half;
  }
  return threadIdx.x == 0 ? values[0] : T{0};
}

/// The same with shuffles, for whole warps: one barrier instead of one for each level. Warp 0 gets the sum.
/// Two calls need a barrier between them.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[warp_size];  // NOLINT(*-avoid-c-arrays)
  value = warp_sum(value);
  if (lane_index() == 0) warp_sums[warp_index()] = value;
  __syncthreads();
  if (warp_index() != 0) return T{0};
  return warp_sum(lane_index() < blockDim.x / warp_size ? warp_sums[lane_index()] : T{0});
}

/// True in the one block that gets here last, which then sees all that thread 0 of every block has written.
/// No block waits for another. `arrived` is zero before and after.
__device__ inline bool is_last_block(unsigned* arrived) {
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(arrived, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(static_cast<int>(last)) != 0;
}

}  // namespace lanewarp::gpu
