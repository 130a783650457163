// The tuned inclusive scan, by `Plus`, `Min` or `Max`; the comments speak of sums. It is a single pass: one
// launch, in which each element is read once and written once.
//
// A block that waits in the look-back keeps no loads in flight meanwhile. So blocks are persistent, and
// pipeline their tiles through a circular buffer in shared memory. In each iteration a block
//   fetches   a new tile, with asynchronous copies or into registers;
//   scans     the one that it fetched an iteration ago, from zero, and publishes its sum;
//   finishes  its oldest, whose predecessors' sums are by now published: it adds them and stores the tile.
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
/// coalesce. They scan it blocked, each lane its consecutive vectors, which takes one warp scan instead of
/// one for each vector.
template <class Shape, class T, class Combine>
class WarpTile {
 public:
  static constexpr int width = per_vector<T>;
  using TilesOfT = typename Shape::template TilesOf<T>;

  struct Registers {
    Vector<T> at[Shape::vectors];  // NOLINT(*-avoid-c-arrays)
  };

  __device__ explicit WarpTile(unsigned buffer)
      : vectors_(dynamic_shared<Vector<T>>() +
                 (((buffer * Shape::threads) + (warp_index() * warp_size)) * Shape::vectors)) {}

  /// Starts the loads, into shared memory or into `ahead`.
  __device__ void fetch(const T* x, TilesOfT tiles, std::size_t tile, Registers& ahead) const {
    const bool whole = tiles.is_whole(tile);
    for (int v = 0; v < Shape::vectors; ++v) {
      const std::size_t i = global_index(tiles.begin(tile), v);
      Vector<T>& to = Shape::through_registers ? ahead.at[v] : striped(v);
      if (!whole && !VectorRange<width>{tiles.range}.holds_vector(i)) {
        Vector<T> edge;
        for (int k = 0; k < width; ++k)
          edge.at[k] = tiles.holds(i + k) ? x[i + k] : Combine::template identity<T>;
        to = edge;
      } else if constexpr (Shape::through_registers) {
        to = load_vector<width>(x + i);
      } else {
        start_copy(to.at, x + i);
      }
    }
  }

  /// Scans it from zero, in place. The last lane gets its sum.
  __device__ T scan() const {
    Registers mine;
    Vector<T, Shape::vectors> sums;
    for (int v = 0; v < Shape::vectors; ++v) {
      Vector<T>& vector = mine.at[v] = blocked(v);
      for (int k = 1; k < width; ++k) vector.at[k] = Combine{}(vector.at[k - 1], vector.at[k]);
      sums.at[v] = vector.at[width - 1];
      if (v > 0) vector = with_prefix(mine.at[v - 1].at[width - 1], vector);
    }
    const T inclusive = warp_scan<Combine>(reduce_vector<Combine>(sums));
    const T prefix = warp_exclusive<Combine>(inclusive);
    for (int v = 0; v < Shape::vectors; ++v) blocked(v) = with_prefix(prefix, mine.at[v]);
    return inclusive;
  }

  __device__ Registers load_striped() const {
    Registers mine;
    for (int v = 0; v < Shape::vectors; ++v) mine.at[v] = striped(v);
    return mine;
  }

  __device__ void store_striped(const Registers& mine) const {
    for (int v = 0; v < Shape::vectors; ++v) striped(v) = mine.at[v];
  }

  __device__ static void store(T* out, TilesOfT tiles, std::size_t tile, T prefix, const Registers& mine) {
    const bool whole = tiles.is_whole(tile);
    for (int v = 0; v < Shape::vectors; ++v) {
      const Vector<T> vector = with_prefix(prefix, mine.at[v]);
      const std::size_t i = global_index(tiles.begin(tile), v);
      if (whole || VectorRange<width>{tiles.range}.holds_vector(i)) {
        store_vector(out + i, vector);
        continue;
      }
      for (int k = 0; k < width; ++k) {
        if (tiles.holds(i + k)) out[i + k] = vector.at[k];
      }
    }
  }

 private:
  __device__ static Vector<T> with_prefix(T prefix, Vector<T> vector) {
    for (T& value : vector.at) value = Combine{}(prefix, value);
    return vector;
  }

  __device__ static std::size_t global_index(std::size_t tile_begin, int v) {
    return tile_begin + ((((warp_index() * Shape::vectors) + v) * warp_size + lane_index()) * width);
  }

  /// XOR swizzle: no bank conflict in either order. Eight 16-byte vectors span the 32 banks.
  __device__ Vector<T>& swizzled(unsigned q) const { return vectors_[q ^ (q / 8 % Shape::vectors)]; }
  __device__ Vector<T>& striped(int v) const { return swizzled((v * warp_size) + lane_index()); }
  __device__ Vector<T>& blocked(int v) const { return swizzled((lane_index() * Shape::vectors) + v); }

  Vector<T>* vectors_;
};

template <class Shape, class Combine, class T>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks)
    scan_tiles(Range range, LookBackState<T, Combine>* state, const T* x, T* out) {
  using Mine = WarpTile<Shape, T, Combine>;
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

    // The oldest tile moves to registers. Its buffer goes to the new tile, or to the one that is `ahead`.
    unsigned next_ticket = count;
    if (fetches && gridDim.x < count && threadIdx.x == 0) next_ticket = state->take_ticket(tickets);
    typename Mine::Registers scanned;
    if (finishes) scanned = freed.load_striped();
    const Wide earlier_warp = finishes && lane < warp_index() ? warp_sums[oldest][lane] : zero;
    if (Shape::through_registers && scans) freed.store_striped(ahead);
    if (fetches) freed.fetch(x, tiles, held[0], ahead);

    if (!Shape::through_registers) await_copies</*ButNewest=*/true>();
    if (finishes) sums.issue_load(held[stages]);
    if (scans) {
      __syncwarp();
      const T sum = (Shape::through_registers ? freed : Mine(newest)).scan();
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
    Mine::store(out, tiles, held[stages], static_cast<T>(plus(earlier_ranges, prefix)), scanned);
    if (held[stages] == count - 1 && threadIdx.x == Shape::threads - 1) {
      state->ranges.add(range, plus(prefix, warp_sums[oldest][warps - 1]));
      state->launches = launch_number;
    }
  }
}

template <ScanShape Shape, class Combine, class T>
void scan_in(const Launch& on, const T* x, T* out) {
  const std::size_t tiles = typename ScanTile<Shape>::template TilesOf<T>{on.range}.count();
  const auto grid =
      static_cast<unsigned>(std::min<std::size_t>(tiles, Shape.blocks_on(on.device) * on.device.sm_count));
  const unsigned buffers = grid < tiles || Shape.through_registers ? Shape.buffers() : 1;
  launch_dependent<scan_tiles<ScanTile<Shape>, Combine, T>>(
      {{grid, Shape.threads}, on.stream, buffers * Shape.tile_bytes()}, on.range,
      static_cast<LookBackState<T, Combine>*>(on.scratch), x, out);
}

/// Needs `inclusive_scan_scratch`.
template <class Combine, class T>
void inclusive_scan(const Launch& on, const T* x, T* out) {
  if (on.range.size() == 0) return;
  const std::size_t chosen = scan_shape_for(on.range.size() * sizeof(T), on.device);
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    ((K == chosen ? scan_in<scan_shapes[K], Combine>(on, x, out) : void()), ...);
  }(std::make_index_sequence<scan_shapes.size()>{});
}

/// For the shape with more tiles, and for any `Combine`.
template <class T>
std::size_t inclusive_scan_scratch(const Arguments& args, const Device& /*device*/) {
  return LookBackState<T, Plus>::bytes_for(ceil_div(args.n * sizeof(T), scan_shapes.back().tile_bytes()));
}

}  // namespace lanewarp::gpu
