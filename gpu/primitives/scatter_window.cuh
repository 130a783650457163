// A scatter-add to a table that does not fit shared memory. If a tile's keys lie close together, as those of
// a mesh do, that window of the table is privatised. L2 then gets one atomic for each sector, not for each
// term.
#pragma once

#include "common/scatter.hpp"
#include "gpu/primitives/collectives.cuh"

namespace lanewarp::gpu {

/// A block's work on one tile.
template <class T, class Key, class Terms>
struct WindowedTile {
  static constexpr unsigned threads = 1024;
  static constexpr int loads = 2;
  static constexpr unsigned tile = threads * loads;
  static constexpr bool takes_tiles = false;  // a counter's atomics would queue behind the table's
  static constexpr int window = 4096;

  Scatter<T, Key, Terms> s;

  /// The inputs are marked evict-first, which keeps more of the table in L2.
  __device__ void operator()(Range range, std::size_t number) const {
    const std::size_t first = range.begin + (number * tile);
    const auto count = static_cast<unsigned>(min(range.end - first, std::size_t{tile}));
    const Index middle = s.keys[first + (count / 2)];
    const Index earlier = s.keys[first + (count / 4)];
    Vector<Index, loads> keys;
    Vector<T, loads> terms;
    for (int v = 0; v < loads; ++v) {
      const unsigned k = (v * threads) + threadIdx.x;
      keys.at[v] = k < count ? __ldcs(s.keys + first + k) : middle;
      terms.at[v] = k < count ? term(first + k) : 0;
    }
    // Keys in sequence need no window, since a warp's atomics coalesce.
    const bool in_sequence = middle - earlier == static_cast<Index>((count / 2) - (count / 4));
    if (abs(middle - earlier) < window / 2 && !in_sequence) return add_in_window(keys, terms, middle);
    for (int v = 0; v < loads; ++v) {
      if ((v * threads) + threadIdx.x < count) atomicAdd(s.table + keys.at[v], terms.at[v]);
    }
  }

 private:
  __device__ T term(std::size_t i) const {
    if constexpr (std::is_pointer_v<Terms>) {
      return __ldcs(s.terms + i);
    } else {
      return s.terms[i];
    }
  }

  /// Keys that span less than the window leave room for copies, which spare the warps their conflicts. Keys
  /// outside it go to the table directly.
  __device__ void add_in_window(Vector<Index, loads> keys, Vector<T, loads> terms, Index middle) const {
    // A gap after every 128 bytes spares strided keys their bank conflicts.
    constexpr unsigned per_row = 128 / sizeof(T);
    __shared__ T sums[window + (window / per_row)];  // NOLINT(*-avoid-c-arrays)
    __shared__ Index lows[warp_size];                // NOLINT(*-avoid-c-arrays)
    __shared__ Index highs[warp_size];               // NOLINT(*-avoid-c-arrays)
    const auto sum_at = [&](unsigned k) { return sums + k + (k / per_row); };

    const Index warps_low = warp_reduce<Min>(reduce_vector<Min>(keys));
    const Index warps_high = warp_reduce<Max>(reduce_vector<Max>(keys));
    if (lane_index() == 0) {
      lows[warp_index()] = warps_low;
      highs[warp_index()] = warps_high;
    }
    for (unsigned k = threadIdx.x; k < window; k += threads) *sum_at(k) = 0;
    __syncthreads();

    const Index start = max(warp_reduce<Min>(lows[lane_index()]), middle - (window / 2));
    const Index last = min(warp_reduce<Max>(highs[lane_index()]) - start, window - 1);
    const unsigned width = 1U << (32 - __clz(last | ((window / warp_size) - 1)));  // the next power of two
    const unsigned my_copy = warp_index() * width % window;
    for (int v = 0; v < loads; ++v) {
      if (const unsigned place = keys.at[v] - start; place < width) {
        add_to_shared(sum_at(my_copy + place), terms.at[v]);
      } else {
        atomicAdd(s.table + keys.at[v], terms.at[v]);
      }
    }
    __syncthreads();

    for (unsigned place = threadIdx.x; place < width; place += threads) {
      T sum = 0;
      for (unsigned k = place; k < window; k += width) sum = add(sum, *sum_at(k));
      if (sum != 0) atomicAdd(s.table + start + place, sum);
    }
    __syncthreads();
  }
};

}  // namespace lanewarp::gpu
