// The tuned reduction of op(in[0]...) to op(in[n-1]...), in one launch, by `Plus`, `Min` or `Max`. The
// comments speak of sums.
#pragma once

#include <algorithm>

#include "gpu/primitives/collectives.cuh"

namespace lanewarp::gpu {

/// This thread's share of one tile: a few vectorised loads, all in flight together, added in T.
template <class Shape, class T, class Combine, class TilesOfT, class Op, class... In>
__device__ Total<T, Combine> tile_share(TilesOfT tiles, std::size_t tile, const Op& op, const In*... in) {
  using Wide = Total<T, Combine>;
  constexpr int width = per_vector<T>;
  constexpr T identity = Combine::template identity<T>;
  const std::size_t mine = tiles.begin(tile) + (threadIdx.x * width);
  const auto reduce_vectors = [&](auto is_wanted) {
    Vector<T> vectors[Shape::vectors];  // NOLINT(*-avoid-c-arrays)
    for (int v = 0; v < Shape::vectors; ++v) {
      const std::size_t i = mine + (v * Shape::threads * width);
      for (T& value : vectors[v].at) value = identity;
      if (is_wanted(i)) vectors[v] = map_vector<T, width>(op, load_vector<width>(in + i)...);
    }
    T sum = identity;
    for (const Vector<T>& vector : vectors) sum = Combine{}(sum, reduce_vector<Combine>(vector));
    return static_cast<Wide>(sum);
  };
  if (tiles.is_whole(tile)) return reduce_vectors([](std::size_t) { return true; });

  const VectorRange<width> part{tiles.clipped(tile)};
  Wide sum = reduce_vectors([&](std::size_t i) { return part.holds_vector(i); });
  part.for_edges([&](std::size_t i) { sum = Combine{}(sum, static_cast<Wide>(op(in[i]...))); });
  return sum;
}

/// A grid-stride loop over tiles. Each block publishes its sum, and the block that started last adds those in
/// a fixed order. So there is no second launch, and the bits are the same on every run. Finding the block
/// that finishes last would put two fences and an atomic after the data's loads; the ticket's atomic overlaps
/// them.
template <class Shape, class Combine, class Op, class T, class... In>
__global__ void __launch_bounds__(Shape::threads)
    reduce_tiles(Range range, LookBackState<T, Combine>* state, Op op, T* result, const In*... in) {
  const bool has_several_blocks = gridDim.x > 1;
  unsigned ticket = 0;
  unsigned earlier_launches = 0;
  // One thread for each block, as all contend for one line. Nothing uses these before the data's loads are
  // issued, or the warp would stall on them first.
  if (has_several_blocks && threadIdx.x == 0) {
    ticket = state->take_ticket(gridDim.x);
    earlier_launches = state->earlier_launches();
    state->prefetch(blockIdx.x);
  }

  const typename Shape::template TilesOf<T> tiles{range};
  Carry<T, Combine> carry;
  for (std::size_t tile = blockIdx.x; tile < tiles.count(); tile += gridDim.x) {
    carry.add(tile_share<Shape, T, Combine>(tiles, tile, op, in...));
  }
  Total<T, Combine> total = block_reduce<Combine>(carry.total());

  if (has_several_blocks) {
    __shared__ unsigned launches_for_all;
    if (threadIdx.x == 0) launches_for_all = earlier_launches;
    const bool started_last = __syncthreads_or(static_cast<int>(ticket == gridDim.x - 1)) != 0;
    const unsigned launch_number = launches_for_all + 1;
    LookBack<T, Combine> sums(state->sums(), launch_number);
    if (threadIdx.x == 0) sums.publish(blockIdx.x, total);
    if (!started_last) return;
    sums.issue_load(gridDim.x);
    total = block_reduce<Combine>(sums.share_before(gridDim.x));
    if (threadIdx.x == 0) state->launches = launch_number;
  }
  if (threadIdx.x == 0) *result = static_cast<T>(state->ranges.add(range, total));
}

// The best of twelve shapes on an H100.
using LargeSum = TileShape<1024, 4>;
using SmallSum = TileShape<256, 4>;

/// One wave of blocks at most. Needs `map_reduce_scratch`.
template <class Combine, class Op, class T, class... In>
void map_reduce(const Launch& on, Op op, T* result, const In*... in) {
  const auto launch_in = [&]<class Shape>(Shape, std::size_t tiles) {
    const Geometry geometry = fill_device(tiles * Shape::threads, on.device, {.block = Shape::threads});
    launch(reduce_tiles<Shape, Combine, Op, T, In...>, {geometry, on.stream}, on.range,
           static_cast<LookBackState<T, Combine>*>(on.scratch), op, result, in...);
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
  return LookBackState<T, Plus>::bytes_for(
      std::max(resident_blocks(LargeSum::threads, device), resident_blocks(SmallSum::threads, device)));
}

}  // namespace lanewarp::gpu
