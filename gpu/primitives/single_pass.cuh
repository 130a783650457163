// The kernel of the scan and of the compaction: one launch, in which each element is read once, and each tile
// learns the sum of all before it.
//
// A block that waits in the look-back keeps no loads in flight meanwhile. So blocks are persistent, and
// pipeline their tiles through a circular buffer in shared memory. In each iteration a block
//   fetches   a new tile, with asynchronous copies or into registers;
//   scans     the one that it fetched an iteration ago, from zero, and publishes its sum;
//   finishes  its oldest, whose predecessors' sums are by now published: it adds them and stores the tile.
//
// A `Pass` says what a warp does with its part of a tile. It has the types `Element`, `Sum` and `Combine`,
// the input `x`, and
//   padding()  what stands for the elements outside the range;
//   scan()     works in shared memory, and gives the last lane the part's sum;
//   unload()   moves what is to be stored into registers;
//   store()    stores that, given the sum of all before it;
//   finish()   gets the total so far, in one thread.
#pragma once

#include <algorithm>
#include <utility>

#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/scan_plan.hpp"

namespace lanewarp::gpu {

template <ScanShape Shape>
struct ScanTile : TileShape<Shape.threads, Shape.vectors> {
  static constexpr unsigned stages = Shape.stages;
  static constexpr unsigned buffers = Shape.buffers();
  static constexpr unsigned blocks = Shape.blocks;
  static constexpr bool through_registers = Shape.through_registers;
};

/// A warp's part of a tile, in shared memory. Lanes load and store it striped, so that global accesses
/// coalesce.
template <class Shape, class T>
class WarpTile {
 public:
  static constexpr int width = per_vector<T>;
  static constexpr int vectors = Shape::vectors;
  using TilesOfT = typename Shape::template TilesOf<T>;

  struct Registers {
    Vector<T> at[Shape::vectors];  // NOLINT(*-avoid-c-arrays)
  };

  __device__ explicit WarpTile(unsigned buffer)
      : vectors_(dynamic_shared<Vector<T>>() +
                 (((buffer * Shape::threads) + (warp_index() * warp_size)) * Shape::vectors)) {}

  /// Starts the loads, into shared memory or into `ahead`.
  __device__ void fetch(const T* x, T padding, TilesOfT tiles, std::size_t tile, Registers& ahead) const {
    const bool whole = tiles.is_whole(tile);
    for (int v = 0; v < Shape::vectors; ++v) {
      const std::size_t i = global_index(tiles.begin(tile), v);
      Vector<T>& to = Shape::through_registers ? ahead.at[v] : striped(v);
      if (!whole && !VectorRange<width>{tiles.range}.holds_vector(i)) {
        Vector<T> edge;
        for (int k = 0; k < width; ++k) edge.at[k] = tiles.holds(i + k) ? x[i + k] : padding;
        to = edge;
      } else if constexpr (Shape::through_registers) {
        to = load_vector<width>(x + i);
      } else {
        start_copy(to.at, x + i);
      }
    }
  }

  __device__ Registers load_striped() const {
    Registers mine;
    for (int v = 0; v < Shape::vectors; ++v) mine.at[v] = striped(v);
    return mine;
  }

  __device__ void store_striped(const Registers& mine) const {
    for (int v = 0; v < Shape::vectors; ++v) striped(v) = mine.at[v];
  }

  __device__ static std::size_t global_index(std::size_t tile_begin, int v) {
    return tile_begin + ((((warp_index() * Shape::vectors) + v) * warp_size + lane_index()) * width);
  }

  __device__ Vector<T>& striped(int v) const { return swizzled((v * warp_size) + lane_index()); }
  __device__ Vector<T>& blocked(int v) const { return swizzled((lane_index() * Shape::vectors) + v); }

  /// The same memory in plain order.
  __device__ T* unswizzled() const { return vectors_->at; }

 private:
  /// XOR swizzle: no bank conflict in either order. Eight 16-byte vectors span the 32 banks.
  __device__ Vector<T>& swizzled(unsigned q) const { return vectors_[q ^ (q / 8 % Shape::vectors)]; }

  Vector<T>* vectors_;
};

template <class Pass>
using StateOf = LookBackState<typename Pass::Sum, typename Pass::Combine>;

template <class Shape, class Pass>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    pass_over_tiles(Range range, StateOf<Pass>* state, Pass pass) {
  using Mine = WarpTile<Shape, typename Pass::Element>;
  using T = Pass::Sum;
  using Combine = Pass::Combine;
  using Wide = Total<T, Combine>;
  constexpr Combine plus;
  constexpr Wide zero = Combine::template identity<T>;
  constexpr unsigned stages = Shape::stages;
  constexpr unsigned warps = Shape::threads / warp_size;
  __shared__ unsigned ticket;
  __shared__ Wide earlier_ranges;
  __shared__ Wide earlier_tiles[warps];      // NOLINT(*-avoid-c-arrays)
  __shared__ Wide warp_sums[stages][warps];  // NOLINT(*-avoid-c-arrays)

  const typename Mine::TilesOfT tiles{range};
  const auto count = static_cast<unsigned>(tiles.count());
  const unsigned lane = lane_index();
  // A ticket is a tile's index. With a block for each tile, each takes one; otherwise until none is left.
  const unsigned tickets = count + (gridDim.x < count ? gridDim.x : 0);
  await_previous_kernel();
  const unsigned launch_number = state->earlier_launches() + 1;
  LookBack<T, Combine> sums(state->sums(), launch_number);
  if (threadIdx.x == 0) {
    ticket = state->take_ticket(tickets);
    earlier_ranges = state->ranges.total_before(range);
  }
  __syncthreads();

  unsigned held[stages + 1] = {};  // NOLINT(*-avoid-c-arrays): the tile of so many iterations ago
  typename Mine::Registers ahead;
  for (unsigned iteration = 0;; ++iteration) {
    for (unsigned ago = stages; ago > 0; --ago) held[ago] = held[ago - 1];
    held[0] = ticket;
    if (held[stages] >= count) return;
    const bool fetches = held[0] < count;
    const bool scans = iteration >= 1 && held[1] < count;
    const bool finishes = iteration >= stages;
    const unsigned oldest = iteration % stages;
    const unsigned newest = (iteration + stages - 1) % stages;
    const Mine freed(iteration % Shape::buffers);

    if (!fetches) trigger_next_kernel();

    // The oldest tile moves to registers. Its buffer goes to the new tile, or to the one that is `ahead`.
    unsigned next_ticket = count;
    if (fetches && gridDim.x < count && threadIdx.x == 0) next_ticket = state->take_ticket(tickets);
    const Wide own_sum = finishes ? warp_sums[oldest][warp_index()] : zero;
    typename Mine::Registers scanned;
    if (finishes) scanned = pass.unload(freed, own_sum);
    const Wide earlier_warp = finishes && lane < warp_index() ? warp_sums[oldest][lane] : zero;
    if (Shape::through_registers && scans) freed.store_striped(ahead);
    if (fetches) freed.fetch(pass.x, pass.padding(), tiles, held[0], ahead);

    if (!Shape::through_registers) await_copies</*ButNewest=*/true>();
    if (finishes) sums.issue_load(held[stages]);
    if (scans) {
      __syncwarp();
      const T sum = pass.scan(Shape::through_registers ? freed : Mine(newest));
      if (lane == warp_size - 1) warp_sums[newest][warp_index()] = sum;
    }
    __syncthreads();

    // The sum is published before this block looks back, or a delay would pass from block to block.
    if (scans && warp_index() == warps - 1) {
      const Wide sum = warp_reduce<Combine>(lane < warps ? warp_sums[newest][lane] : zero);
      if (lane == 0) sums.publish(held[1], sum);
    }
    if (finishes) {
      const Wide share = warp_reduce<Combine>(sums.share_before(held[stages]));
      if (lane == 0) earlier_tiles[warp_index()] = share;
    }
    if (threadIdx.x == 0) ticket = next_ticket;
    __syncthreads();

    if (!finishes) continue;
    const Wide prefix = warp_reduce<Combine>(plus(earlier_warp, lane < warps ? earlier_tiles[lane] : zero));
    pass.template store<Mine>(tiles, held[stages], plus(earlier_ranges, prefix), own_sum, scanned);
    if (held[stages] == count - 1 && threadIdx.x == Shape::threads - 1) {
      pass.finish(state->ranges.add(range, plus(prefix, warp_sums[oldest][warps - 1])));
      state->launches = launch_number;
    }
  }
}

template <ScanShape Shape, class Pass>
void single_pass_in(const Launch& on, Pass pass) {
  const std::size_t tiles =
      typename ScanTile<Shape>::template TilesOf<typename Pass::Element>{on.range}.count();
  const auto grid =
      static_cast<unsigned>(std::min<std::size_t>(tiles, Shape.blocks_on(on.device) * on.device.sm_count));
  const unsigned buffers = grid < tiles || Shape.through_registers ? Shape.buffers() : 1;
  launch_dependent<pass_over_tiles<ScanTile<Shape>, Pass>>(
      {{grid, Shape.threads}, on.stream, buffers * Shape.tile_bytes()}, on.range,
      static_cast<StateOf<Pass>*>(on.scratch), pass);
}

/// Needs `single_pass_scratch`. It does nothing for an empty range.
template <class Pass>
void single_pass(const Launch& on, Pass pass) {
  if (on.range.size() == 0) return;
  const std::size_t chosen = scan_shape_for(on.range.size() * sizeof(typename Pass::Element), on.device);
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    ((K == chosen ? single_pass_in<scan_shapes[K]>(on, pass) : void()), ...);
  }(std::make_index_sequence<scan_shapes.size()>{});
}

/// For the shape with the most tiles.
template <class Pass>
std::size_t single_pass_scratch(std::size_t n) {
  return StateOf<Pass>::bytes_for(
      ceil_div(n * sizeof(typename Pass::Element), scan_shapes.back().tile_bytes()));
}

}  // namespace lanewarp::gpu
