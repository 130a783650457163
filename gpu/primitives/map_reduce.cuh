// The tuned sum, in one launch: op(in[0]...) + ... + op(in[n-1]...).
#pragma once

#include <algorithm>

#include "common/carry.hpp"
#include "gpu/primitives/block.cuh"
#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/map.cuh"

namespace lanewarp::gpu {

template <class Tuning, class T>
std::size_t sum_scratch_bytes(const Device& device) {
  return SumBoard<T>::bytes_for(resident_blocks(Tuning::threads, device));
}

/// This thread's share of one tile: a few packs, added in T.
template <class Tuning, class T, class TilesOfT, class Op, class... In>
__device__ Total<T> tile_share(TilesOfT tiles, std::size_t tile, const Op& op, const In*... in) {
  constexpr int width = per_pack<T>;
  const std::size_t mine = tiles.begin(tile) + (threadIdx.x * width);
  const auto sum_packs = [&](auto is_wanted) {
    Pack<T> packs[Tuning::packs] = {};  // NOLINT(*-avoid-c-arrays)
    for (int p = 0; p < Tuning::packs; ++p) {
      const std::size_t i = mine + (p * Tuning::threads * width);
      if (is_wanted(i)) packs[p] = map_pack<T, width>(op, load_pack<width>(in + i)...);
    }
    T sum = 0;
    for (const Pack<T>& pack : packs) sum = add(sum, pack_sum(pack));
    return static_cast<Total<T>>(sum);
  };
  if (tiles.is_whole(tile)) return sum_packs([](std::size_t) { return true; });

  const Packed<width> part{tiles.clipped(tile)};
  Total<T> sum = sum_packs([&](std::size_t i) { return part.holds_pack(i); });
  part.for_loose([&](std::size_t i) { sum += op(in[i]...); });
  return sum;
}

/// Each block publishes its sum, and the block that started last adds those in a fixed order. So there is no
/// second launch, and the bits are the same on every run. To find the block that finishes last instead would
/// put two fences and an atomic after the data's loads; a ticket is taken beside them.
template <class Tuning, class Op, class T, class... In>
__global__ void __launch_bounds__(Tuning::threads)
    sum_tiles(Range range, SumBoard<T>* board, Op op, T* sum, const In*... in) {
  const bool hands_over = gridDim.x > 1;
  unsigned ticket = 0;
  unsigned earlier_launches = 0;
  // One thread asks, since all ask of one line; and nothing uses an answer before the data is sent for.
  if (hands_over && threadIdx.x == 0) {
    ticket = board->take_ticket(gridDim.x);
    earlier_launches = board->earlier_launches();
    board->warm(blockIdx.x);
  }

  const typename Tuning::template TilesOf<T> tiles{range};
  Carry<T> carry;
  for (std::size_t tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    carry.add(tile_share<Tuning, T>(tiles, tile, op, in...));
  }
  Total<T> total = block_sum(carry.total());

  if (hands_over) {
    __shared__ unsigned launches_for_all;
    if (threadIdx.x == 0) launches_for_all = earlier_launches;
    const bool started_last = __syncthreads_or(static_cast<int>(ticket == gridDim.x - 1)) != 0;
    const unsigned launch_number = launches_for_all + 1;
    TileSums<T> sums(board->sums(), launch_number);
    if (threadIdx.x == 0) sums.publish(blockIdx.x, total);
    if (!started_last) return;
    sums.send_for(gridDim.x);
    total = block_sum(sums.share_before(gridDim.x));
    if (threadIdx.x == 0) board->launches = launch_number;
  }
  if (threadIdx.x == 0) *sum = static_cast<T>(board->ranges.add(range, total));
}

/// Needs `sum_scratch_bytes<Tuning, T>` of scratch.
template <class Tuning, class Op, class T, class... In>
void map_reduce(const Launch& on, Op op, T* sum, const In*... in) {
  const std::size_t tiles = typename Tuning::template TilesOf<T>{on.range}.count();
  const Geometry geometry = fill_device(tiles * Tuning::threads, on.device, {.block = Tuning::threads});
  launch(sum_tiles<Tuning, Op, T, In...>, {geometry, on.stream}, on.range,
         static_cast<SumBoard<T>*>(on.scratch), op, sum, in...);
}

// Of twelve shapes on an H100.
using LargeSum = MapTuning<1024, 4>;
using SmallSum = MapTuning<256, 4>;

template <class Op, class T, class... In>
void tuned_sum(const Launch& on, Op op, T* sum, const In*... in) {
  const std::size_t small_tiles = SmallSum::TilesOf<T>{on.range}.count();
  const std::size_t large_tiles = LargeSum::TilesOf<T>{on.range}.count();
  if (suits_large_sum(large_tiles, small_tiles, SmallSum::threads, on.device))
    return map_reduce<LargeSum>(on, op, sum, in...);
  map_reduce<SmallSum>(on, op, sum, in...);
}

template <class T>
std::size_t tuned_sum_scratch(const Arguments& /*args*/, const Device& device) {
  return std::max(sum_scratch_bytes<LargeSum, T>(device), sum_scratch_bytes<SmallSum, T>(device));
}

}  // namespace lanewarp::gpu
