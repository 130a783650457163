// A warp's part in the single-pass scan: its stretch of a tile, from global memory through shared memory and
// back.
#pragma once

#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"
#include "gpu/primitives/warp.cuh"

namespace lanewarp::gpu {

/// Lanes move packs side by side, which global memory wants, but scan
/// packs in a row, which takes one exchange between lanes instead of one for each pack.
template <class Tuning, class T>
class Stretch {
 public:
  static constexpr int width = per_pack<T>;
  using TilesOfT = typename Tuning::template TilesOf<T>;

  struct Packs {
    Pack<T> at[Tuning::packs];  // NOLINT(*-avoid-c-arrays)
  };

  __device__ explicit Stretch(unsigned stage)
      : packs_(dynamic_shared<Pack<T>>() +
               (((stage * Tuning::threads) + (warp_index() * warp_size)) * Tuning::packs)) {}

  __device__ void fetch(const T* x, TilesOfT tiles, std::size_t tile) const {
    const bool whole = tiles.is_whole(tile);
    for (int p = 0; p < Tuning::packs; ++p) {
      const std::size_t i = place(tiles.begin(tile), p);
      if (whole || Packed<width>{tiles.range}.holds_pack(i)) {
        start_copy(side_by_side(p).at, x + i);
        continue;
      }
      Pack<T> pack;
      for (int k = 0; k < width; ++k) pack.at[k] = tiles.holds(i + k) ? x[i + k] : T{0};
      side_by_side(p) = pack;
    }
  }

  /// Scans the stretch from zero, in place. The last lane gets its sum.
  __device__ T scan() const {
    Packs mine;
    Pack<T, Tuning::packs> sums;
    for (int p = 0; p < Tuning::packs; ++p) {
      Pack<T>& pack = mine.at[p] = in_a_row(p);
      for (int k = 1; k < width; ++k) pack.at[k] = add(pack.at[k - 1], pack.at[k]);
      sums.at[p] = pack.at[width - 1];
      if (p > 0) pack = plus(mine.at[p - 1].at[width - 1], pack);
    }
    const T through_lane = warp_scan(pack_sum(sums));
    const T before = from_lane_before(through_lane);
    for (int p = 0; p < Tuning::packs; ++p) in_a_row(p) = plus(before, mine.at[p]);
    return through_lane;
  }

  __device__ Packs take() const {
    Packs mine;
    for (int p = 0; p < Tuning::packs; ++p) mine.at[p] = side_by_side(p);
    return mine;
  }

  __device__ static void store(T* out, TilesOfT tiles, std::size_t tile, T before, const Packs& taken) {
    const bool whole = tiles.is_whole(tile);
    for (int p = 0; p < Tuning::packs; ++p) {
      const Pack<T> pack = plus(before, taken.at[p]);
      const std::size_t i = place(tiles.begin(tile), p);
      if (whole || Packed<width>{tiles.range}.holds_pack(i)) {
        store_pack(out + i, pack);
        continue;
      }
      for (int k = 0; k < width; ++k) {
        if (tiles.holds(i + k)) out[i + k] = pack.at[k];
      }
    }
  }

 private:
  __device__ static Pack<T> plus(T before, Pack<T> pack) {
    for (T& value : pack.at) value = add(before, value);
    return pack;
  }

  __device__ static std::size_t place(std::size_t tile_begin, int p) {
    return tile_begin + ((((warp_index() * Tuning::packs) + p) * warp_size + lane_index()) * width);
  }

  /// The banks serve eight packs at once. Mixing in the number of the eight spares both orders a conflict.
  __device__ Pack<T>& pack(unsigned q) const { return packs_[q ^ (q / 8 % Tuning::packs)]; }
  __device__ Pack<T>& side_by_side(int p) const { return pack((p * warp_size) + lane_index()); }
  __device__ Pack<T>& in_a_row(int p) const { return pack((lane_index() * Tuning::packs) + p); }

  Pack<T>* packs_;
};

}  // namespace lanewarp::gpu
