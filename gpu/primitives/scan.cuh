// The tuned inclusive scan, by `Plus`, `Min` or `Max`; the comments speak of sums.
#pragma once

#include "gpu/primitives/single_pass.cuh"

namespace lanewarp::gpu {

template <class T, class Operation>
struct ScanPass {
  using Element = T;
  using Sum = T;
  using Combine = Operation;
  using Wide = Total<T, Combine>;

  const T* x;
  T* out;

  __device__ static T padding() { return Combine::template identity<T>; }

  /// From zero, in place. Each lane takes its consecutive vectors, which needs one warp scan instead of one
  /// for each vector.
  template <class Tile>
  __device__ static T scan(const Tile& tile) {
    typename Tile::Registers mine;
    Vector<T, Tile::vectors> sums;
    for (int v = 0; v < Tile::vectors; ++v) {
      Vector<T>& vector = mine.at[v] = tile.blocked(v);
      for (int k = 1; k < Tile::width; ++k) vector.at[k] = Combine{}(vector.at[k - 1], vector.at[k]);
      sums.at[v] = vector.at[Tile::width - 1];
      if (v > 0) vector = with_prefix(mine.at[v - 1].at[Tile::width - 1], vector);
    }
    const T inclusive = warp_scan<Combine>(reduce_vector<Combine>(sums));
    const T prefix = warp_exclusive<Combine>(inclusive);
    for (int v = 0; v < Tile::vectors; ++v) tile.blocked(v) = with_prefix(prefix, mine.at[v]);
    return inclusive;
  }

  template <class Tile>
  __device__ static Tile::Registers unload(const Tile& tile, Wide /*own_sum*/) {
    return tile.load_striped();
  }

  template <class Tile>
  __device__ void store(Tile::TilesOfT tiles, std::size_t tile, Wide before, Wide /*own_sum*/,
                        const Tile::Registers& mine) const {
    const auto prefix = static_cast<T>(before);
    const bool whole = tiles.is_whole(tile);
    for (int v = 0; v < Tile::vectors; ++v) {
      const Vector<T> vector = with_prefix(prefix, mine.at[v]);
      const std::size_t i = Tile::global_index(tiles.begin(tile), v);
      if (whole || VectorRange<Tile::width>{tiles.range}.holds_vector(i)) {
        store_vector(out + i, vector);
        continue;
      }
      for (int k = 0; k < Tile::width; ++k) {
        if (tiles.holds(i + k)) out[i + k] = vector.at[k];
      }
    }
  }

  __device__ static void finish(Wide /*total*/) {}

  __device__ static Vector<T> with_prefix(T prefix, Vector<T> vector) {
    for (T& value : vector.at) value = Combine{}(prefix, value);
    return vector;
  }
};

/// Needs `inclusive_scan_scratch`.
template <class Combine, class T>
void inclusive_scan(const Launch& on, const T* x, T* out) {
  single_pass(on, ScanPass<T, Combine>{x, out});
}

/// For any `Combine`.
template <class T>
std::size_t inclusive_scan_scratch(const Arguments& args, const Device& /*device*/) {
  return single_pass_scratch<ScanPass<T, Plus>>(args.n);
}

}  // namespace lanewarp::gpu
