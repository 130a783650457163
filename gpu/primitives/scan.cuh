// The tuned scan: one launch, in which each element is read once and written once.
//
// A block that waits for the sums of the tiles before its own keeps no loads in flight meanwhile. So blocks
// stay, and move their tiles through a ring in shared memory. In each turn a block
//   fetches   a new tile, without waiting for it;
//   scans     the one that it fetched a turn ago, from zero, and publishes its sum;
//   finishes  its oldest, whose predecessors' sums are by now published: it adds them and stores the tile.
#pragma once

#include <algorithm>

#include "common/workloads/scan.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/scan_stretch.cuh"

namespace lanewarp::gpu {

/// The ring holds `Stages` tiles, and an SM is given `Blocks` blocks.
template <unsigned Threads, int Packs, unsigned Stages, unsigned Blocks>
struct ScanTuning : MapTuning<Threads, Packs> {
  static constexpr unsigned stages = Stages;
  static constexpr unsigned blocks = Blocks;
  static constexpr std::size_t tile_bytes = std::size_t{Threads} * Packs * pack_bytes;
};

template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads, Tuning::blocks)
    scan_tiles(Range range, SumBoard<T>* board, Scan<T> a) {
  using Mine = Stretch<Tuning, T>;
  constexpr unsigned stages = Tuning::stages;
  constexpr unsigned warps = Tuning::threads / warp_size;
  __shared__ unsigned ticket;
  __shared__ Total<T> earlier_ranges;
  __shared__ Total<T> earlier_tiles[warps];         // NOLINT(*-avoid-c-arrays)
  __shared__ Total<T> stretch_sums[stages][warps];  // NOLINT(*-avoid-c-arrays)

  const typename Mine::TilesOfT tiles{range};
  const auto count = static_cast<unsigned>(tiles.count());
  const unsigned lane = lane_index();
  // A ticket is a tile. With a block for each tile, each asks once; otherwise until it gets none.
  const unsigned tickets = count + (gridDim.x < count ? gridDim.x : 0);
  const unsigned launch_number = board->earlier_launches() + 1;
  TileSums<T> sums(board->sums(), launch_number);
  if (threadIdx.x == 0) {
    ticket = board->take_ticket(tickets);
    earlier_ranges = board->ranges.total_before(range);
  }
  __syncthreads();

  unsigned held[stages + 1] = {};  // NOLINT(*-avoid-c-arrays): the tile of so many turns ago
  for (unsigned turn = 0;; ++turn) {
    for (unsigned ago = stages; ago > 0; --ago) held[ago] = held[ago - 1];
    held[0] = ticket;
    if (held[stages] >= count) return;
    const bool fetches = held[0] < count;
    const bool scans = turn >= 1 && held[1] < count;
    const bool finishes = turn >= stages;
    const unsigned oldest = turn % stages;
    const unsigned newest = (turn + stages - 1) % stages;

    // The oldest tile moves to registers, and the new one takes its place.
    unsigned next_ticket = count;
    if (fetches && gridDim.x < count && threadIdx.x == 0) next_ticket = board->take_ticket(tickets);
    typename Mine::Packs scanned;
    if (finishes) scanned = Mine(oldest).take();
    const Total<T> earlier_stretch = finishes && lane < warp_index() ? stretch_sums[oldest][lane] : 0;
    if (fetches) Mine(oldest).fetch(a.x, tiles, held[0]);

    await_copies</*ButNewest=*/true>();
    if (finishes) sums.send_for(held[stages]);
    if (scans) {
      __syncwarp();
      const T sum = Mine(newest).scan();
      if (lane == warp_size - 1) stretch_sums[newest][warp_index()] = sum;
    }
    __syncthreads();

    // The sum goes out before this block waits for others', or a delay would pass from block to block.
    if (scans && warp_index() == warps - 1) {
      const Total<T> sum = warp_sum(lane < warps ? stretch_sums[newest][lane] : 0);
      if (lane == 0) sums.publish(held[1], sum);
    }
    if (finishes) {
      const Total<T> share = warp_sum(sums.share_before(held[stages]));
      if (lane == 0) earlier_tiles[warp_index()] = share;
    }
    if (threadIdx.x == 0) ticket = next_ticket;
    __syncthreads();

    if (!finishes) continue;
    const Total<T> before = warp_sum(earlier_stretch + (lane < warps ? earlier_tiles[lane] : 0));
    Mine::store(a.out, tiles, held[stages], static_cast<T>(earlier_ranges + before), scanned);
    if (held[stages] == count - 1 && threadIdx.x == Tuning::threads - 1) {
      board->ranges.add(range, before + stretch_sums[oldest][warps - 1]);
      board->launches = launch_number;
    }
  }
}

template <class Tuning, class T>
std::size_t scan_scratch_bytes(std::size_t n) {
  return SumBoard<T>::bytes_for(typename Tuning::template TilesOf<T>{{0, n}}.count());
}

template <class Tuning, class T>
void scan_in_one_pass(const Launch& on, Scan<T> a) {
  if (on.range.size() == 0) return;
  const std::size_t tiles = typename Tuning::template TilesOf<T>{on.range}.count();
  const auto grid = static_cast<unsigned>(std::min<std::size_t>(tiles, Tuning::blocks * on.device.sm_count));
  const std::size_t ring_bytes = (grid < tiles ? Tuning::stages : 1) * Tuning::tile_bytes;
  launch(scan_tiles<Tuning, T>, {{grid, Tuning::threads}, on.stream, ring_bytes}, on.range,
         static_cast<SumBoard<T>*>(on.scratch), a);
}

}  // namespace lanewarp::gpu
