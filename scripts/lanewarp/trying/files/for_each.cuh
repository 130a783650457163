#include <cuda_runtime.h>

// The host code may no longer use a variable that only the loops did.
#pragma nv_diag_suppress declared_but_not_referenced

namespace lanewarp {

// A block takes tiles of `Each` iterations for every thread. Those of one thread lie a block apart, so that a
// warp's accesses coalesce, and they are unrolled, so that their loads are in flight together.
template <int Each>
constexpr unsigned threads = Each == 1 ? 128 : 256;

template <int Each, class Loop>
unsigned blocks(const Loop& loop, std::uint64_t most_blocks = 0x7FFFFFFF) {
  const std::uint64_t tiles = (loop.count + (Each * threads<Each>) - 1) / (Each * threads<Each>);
  return static_cast<unsigned>(tiles < 1 ? 1 : (tiles < most_blocks ? tiles : most_blocks));
}

// Calls `body` with the counters of the iteration `k + offset`.
template <class T, class Step, class Body, class... Inner>
__device__ __forceinline__ void visit(const Range<T, Step>& loop, std::uint64_t k, int offset, bool /*is_short*/,
                                      Body& body, Inner... inner) {
  body(static_cast<T>(loop[k] + (offset * loop.step)), inner...);
}

template <class Outer, class Inner, class Body, class... Rest>
__device__ __forceinline__ void visit(const Nest<Outer, Inner>& loop, std::uint64_t k, int offset, bool is_short,
                                      Body& body, Rest... rest) {
  k += offset;
  // Below 2^32 a multiplication gives the quotient exactly.
  const std::uint64_t row =
      is_short && loop.inner.count > 1 ? __umul64hi(k, loop.inner.reciprocal) : k / loop.inner.count;
  visit(loop.outer, row, 0, is_short, body, loop.inner[k - (row * loop.inner.count)], rest...);
}

template <int Each, class Loop, class Body>
__device__ __forceinline__ void for_each(const Loop& loop, Body body) {
  constexpr std::uint64_t tile = Each * threads<Each>;
  const bool is_short = loop.count <= 0xFFFFFFFF;
  for (std::uint64_t begin = blockIdx.x * tile; begin < loop.count; begin += gridDim.x * tile) {
    const std::uint64_t k = begin + threadIdx.x;
    if (Each > 1 && is_short && begin + tile <= loop.count) {
#pragma unroll
      for (int u = 0; u < Each; ++u) visit(loop, k, u * threads<Each>, true, body);
    } else {
#pragma unroll 1
      for (std::uint64_t own = k; own < begin + tile && own < loop.count; own += threads<Each>)
        visit(loop, own, 0, is_short, body);
    }
  }
}

}  // namespace lanewarp
