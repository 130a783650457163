// A kernel that only reads, for the read probe and for the experiment on loads in flight.
#pragma once

#include "common/probes/probes.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {

struct ParityScratch {
  Word parity;
  unsigned arrived;
};

inline std::size_t parity_scratch(const Arguments& /*args*/, const Device& /*device*/) {
  return sizeof(ParityScratch);
}

/// Each thread issues `Loads` loads of `Width` words before it uses the first. Blocks are whole warps.
template <int Loads, int Width>
__global__ void read_words(std::size_t n, const Word* x, ParityScratch* scratch, Word* result) {
  const std::size_t tile = std::size_t{blockDim.x} * Loads * Width;
  const std::size_t whole = n / tile * tile;
  Word parity = 0;
  await_previous_kernel();
#pragma unroll 1
  for (std::size_t i = (blockIdx.x * tile) + (threadIdx.x * Width); i < whole; i += gridDim.x * tile) {
    Vector<Word, Width> vectors[Loads];  // NOLINT(*-avoid-c-arrays)
    for (int p = 0; p < Loads; ++p) vectors[p] = load_vector<Width>(x + i + (p * blockDim.x * Width));
    for (const auto& vector : vectors) {
      for (const Word word : vector.at) parity ^= word;
    }
  }
  for (std::size_t i = whole + thread_index(); i < n; i += thread_count()) parity ^= x[i];

  __shared__ Word block_parity;
  if (threadIdx.x == 0) block_parity = 0;
  __syncthreads();
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2)
    parity ^= __shfl_xor_sync(all_lanes, parity, distance);
  if (lane_index() == 0) atomicXor(&block_parity, parity);
  __syncthreads();
  if (gridDim.x == 1) {
    if (threadIdx.x == 0) *result = block_parity;
    return;
  }
  if (threadIdx.x == 0) atomicXor(&scratch->parity, block_parity);
  if (is_last_block(&scratch->arrived) && threadIdx.x == 0) *result = atomicExch(&scratch->parity, 0);
}

template <int Loads, int Width>
void launch_read(const Probed<>& a, const Launch& on, Geometry geometry) {
  launch_dependent<read_words<Loads, Width>>({geometry, on.stream}, a.n, a.x,
                                             static_cast<ParityScratch*>(on.scratch), a.out);
}

}  // namespace lanewarp::gpu
