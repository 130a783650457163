// The tuned sum, in one launch: op(in[0]...) + ... + op(in[n-1]...).
#pragma once

#include <algorithm>

#include "common/carry.hpp"
#include "gpu/block.cuh"
#include "gpu/map.cuh"
#include "gpu/range_carry.cuh"

namespace lanewarp::gpu {

/// `Waves` times the blocks that run at once stride over the tiles.
template <unsigned Threads, int Packs, unsigned Waves>
struct SumTuning : MapTuning<Threads, Packs> {
  static constexpr unsigned waves = Waves;
};

template <class T>
struct SumScratch {
  RangeCarry<T> ranges;
  unsigned arrived;

  /// One for each block; they follow the struct.
  __device__ Total<T>* partials() { return reinterpret_cast<Total<T>*>(this + 1); }

  /// Ends a range, in one thread.
  __device__ void finish(Range range, Total<T> range_sum, T* sum) {
    *sum = static_cast<T>(ranges.add(range, range_sum));
  }
};

template <class Tuning, class T>
std::size_t sum_scratch_bytes(const Device& device) {
  return sizeof(SumScratch<T>) +
         (sizeof(Total<T>) * Tuning::waves * resident_blocks(Tuning::threads, device));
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

/// Each block leaves its sum in scratch, and the block that finishes last adds those in a fixed order. So
/// there is no second launch, no block waits, and the bits are the same on every run.
template <class Tuning, class Op, class T, class... In>
__global__ void __launch_bounds__(Tuning::threads)
    sum_tiles(Range range, SumScratch<T>* scratch, Op op, T* sum, const In*... in) {
  const typename Tuning::template TilesOf<T> tiles{range};
  Carry<T> carry;
  for (std::size_t tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    carry.add(tile_share<Tuning, T>(tiles, tile, op, in...));
  }
  Total<T> total = block_sum(carry.total());

  if (gridDim.x > 1) {
    if (threadIdx.x == 0) scratch->partials()[blockIdx.x] = total;
    if (!is_last_block(&scratch->arrived)) return;
    total = 0;
    for (unsigned k = threadIdx.x; k < gridDim.x; k += Tuning::threads)
      total += __ldcg(scratch->partials() + k);
    total = block_sum(total);
  }
  if (threadIdx.x == 0) scratch->finish(range, total, sum);
}

/// Needs `sum_scratch_bytes<Tuning, T>` of scratch.
template <class Tuning, class Op, class T, class... In>
void map_reduce(const Launch& on, Op op, T* sum, const In*... in) {
  const std::size_t tiles = typename Tuning::template TilesOf<T>{on.range}.count();
  const Geometry geometry =
      fill_device(tiles * Tuning::threads, on.device, {.block = Tuning::threads}, 1, Tuning::waves);
  launch(sum_tiles<Tuning, Op, T, In...>, {geometry, on.stream}, on.range,
         static_cast<SumScratch<T>*>(on.scratch), op, sum, in...);
}

// Of twelve shapes on an H100. Large blocks stream best and leave the fewest partial sums, and one of them
// sums a whole tile with no hand-over between blocks. Small ones spread a short array over more SMs.
using LargeSum = SumTuning<1024, 4, 1>;
using SmallSum = SumTuning<256, 4, 1>;

template <class Op, class T, class... In>
void tuned_sum(const Launch& on, Op op, T* sum, const In*... in) {
  const std::size_t large_tiles = LargeSum::TilesOf<T>{on.range}.count();
  const bool saves_hand_over = large_tiles == 1 && SmallSum::TilesOf<T>{on.range}.count() > 1;
  if (saves_hand_over || large_tiles >= on.device.sm_count) return map_reduce<LargeSum>(on, op, sum, in...);
  map_reduce<SmallSum>(on, op, sum, in...);
}

template <class T>
std::size_t tuned_sum_scratch(const Arguments& /*args*/, const Device& device) {
  return std::max(sum_scratch_bytes<LargeSum, T>(device), sum_scratch_bytes<SmallSum, T>(device));
}

}  // namespace lanewarp::gpu
