// The tuned reduction of op(in[0]...) to op(in[n-1]...), in one launch, by `Plus`, `Min` or `Max`. The
// comments speak of sums.
#pragma once

#include <algorithm>

#include "gpu/primitives/collectives.cuh"

namespace lanewarp::gpu {

/// A thread's share of one tile: a few vectorised loads from element `first` on, all in flight together,
/// added in pairs. The first lies before `end`.
template <class Shape, class T, class Combine, class Op, class... In>
__device__ T tile_share(std::size_t first, std::size_t end, const Op& op, const In*... in) {
  constexpr int width = per_vector<T>;
  Vector<T> vectors[Shape::vectors];  // NOLINT(*-avoid-c-arrays)
  for (int v = 0; v < Shape::vectors; ++v) {
    const unsigned offset = v * Shape::threads * width;
    for (T& value : vectors[v].at) value = Combine::template identity<T>;
    if (v == 0 || offset < end - first)
      vectors[v] = map_vector<T, width>(op, load_vector<width>(in + first + offset)...);
  }
  Vector<T, Shape::vectors> sums;
  for (int v = 0; v < Shape::vectors; ++v) sums.at[v] = reduce_vector<Combine>(vectors[v]);
  return reduce_vector<Combine>(sums);
}

/// A thread's share of the elements that no aligned vector holds. A short sum spends much of its time in
/// fetching instructions, so this rare case is out of line.
template <class T, class Combine, class Op, class... In>
__device__ __noinline__ T edge_share(Range range, Op op, const In*... in) {
  T share = Combine::template identity<T>;
  VectorRange<per_vector<T>>{range}.for_edges([&](std::size_t i) { share = op(in[i]...); });
  return share;
}

/// The scratch of `reduce_tiles`. Each block's sum follows the struct; their tags are 0 between launches.
template <class T, class Combine>
struct alignas(128) ReductionState {
  using Sum = Tagged<T>;

  RangeCarry<T, Combine> ranges;

  __device__ volatile Sum& sum_of(unsigned block) { return reinterpret_cast<Sum*>(this + 1)[block]; }

  /// This thread's share of the blocks' sums, polled for in a fixed order.
  __device__ Total<T, Combine> collect() {
    const Timeout timeout(polling_cycles);
    Carry<T, Combine> share;
#pragma unroll 1
    for (unsigned block = threadIdx.x; block < gridDim.x;) {
      if (const Sum sum = sum_of(block).load(); sum.has(1)) {
        share.add(sum.value());
        sum_of(block).store(0, 0);
        block += blockDim.x;
      } else if (timeout.has_passed()) {
        __trap();
      }
    }
    return share.total();
  }
};

/// A grid-stride loop over tiles. Each block publishes its sum, and the first adds those up as they arrive.
/// So there is no second launch, fence or atomic, and the bits are the same on every run. Only that one block
/// waits, so the others run in whatever order they are scheduled.
///
/// An f32 element passes through at most 16 roundings, which bounds the error by 9.6e-7.
template <class Shape, class Combine, class Op, class T, class... In>
__global__ void __launch_bounds__(Shape::threads)
    reduce_tiles(Range range, ReductionState<T, Combine>* state, Op op, T* result, const In*... in) {
  constexpr std::size_t width = per_vector<T>;
  constexpr std::size_t tile = Shape::threads * Shape::vectors * width;
  const std::size_t end = range.end / width * width;
  std::size_t first = round_up(range.begin, width) + (blockIdx.x * tile) + (threadIdx.x * width);
  await_previous_kernel();
  // Otherwise the first poll for this block's sum goes to DRAM.
  if (threadIdx.x == 0) prefetch_to_l2(&state->sum_of(blockIdx.x));

  Carry<T, Combine> carry;
#pragma unroll 1
  for (; first < end; first += gridDim.x * tile)
    carry.add(tile_share<Shape, T, Combine>(first, end, op, in...));
  if (blockIdx.x == 0 && (range.begin | range.end) % width != 0)
    carry.add(edge_share<T, Combine>(range, op, in...));
  const T sum = block_reduce<Combine>(static_cast<T>(carry.total()));

  Total<T, Combine> total = sum;
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) state->sum_of(blockIdx.x).store(sum, 1);
    if (blockIdx.x != 0) return;
    __syncthreads();
    total = block_reduce<Combine>(state->collect());
  }
  if (threadIdx.x == 0) *result = static_cast<T>(state->ranges.add(range, total));
}

// The best of twelve shapes on an H100.
using LargeSum = TileShape<1024, 4>;
using SmallSum = TileShape<256, 4>;

/// SMs do not all get the same bandwidth, so with one wave of blocks the fast ones idle at the end.
inline constexpr unsigned sum_waves = 64;

/// Needs `map_reduce_scratch`.
template <class Combine, class Op, class T, class... In>
void map_reduce(const Launch& on, Op op, T* result, const In*... in) {
  const auto launch_in = [&]<class Shape>(Shape, std::size_t tiles) {
    const Geometry geometry =
        fill_device(tiles * Shape::threads, on.device, {.block = Shape::threads}, 1, sum_waves);
    launch_dependent<reduce_tiles<Shape, Combine, Op, T, In...>>(
        {geometry, on.stream}, on.range, static_cast<ReductionState<T, Combine>*>(on.scratch), op, result,
        in...);
  };
  const std::size_t small_tiles = SmallSum::TilesOf<T>{on.range}.count();
  const std::size_t large_tiles = LargeSum::TilesOf<T>{on.range}.count();
  suits_large_sum(large_tiles, small_tiles, SmallSum::threads, on.device)
      ? launch_in(LargeSum{}, large_tiles)
      : launch_in(SmallSum{}, small_tiles);
}

/// A sum's is the largest, so this serves any `Combine`.
template <class T>
std::size_t map_reduce_scratch(const Arguments& /*args*/, const Device& device) {
  return sizeof(ReductionState<SumOf<T>, Plus>) +
         (std::max(sum_waves * resident_blocks(LargeSum::threads, device), SmallSum::threads) *
          sizeof(Tagged<SumOf<T>>));
}

}  // namespace lanewarp::gpu
