// The element-wise kernels: out[i] = op(in[i]...). `out` may be one of the inputs.
#pragma once

#include "common/ops.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {

/// A block maps one tile, in which each thread has `Packs` accesses of `Bytes` to each array.
template <unsigned Threads, int Packs, std::size_t Bytes = pack_bytes>
struct MapTuning {
  static constexpr unsigned threads = Threads;
  static constexpr int packs = Packs;
  static constexpr std::size_t bytes = Bytes;

  template <class T>
  using TilesOf = Tiles<std::size_t{Threads} * Packs * per_pack<T, Bytes>>;
};

template <class Op, class First>
__device__ bool changes(const Op& op, First x) {
  if constexpr (Guarded<Op, First>) return op.active(x);
  return true;
}

template <class Op, class T, class... In>
__device__ void map_element(const Op& op, std::size_t i, T* out, const In*... in) {
  if (changes(op, first_of(in...)[i])) out[i] = op(in[i]...);
}

template <class T, int N, class Op, class... In>
__device__ Pack<T, N> map_pack(const Op& op, Pack<In, N>... in) {
  Pack<T, N> result;
  for (int k = 0; k < N; ++k) result.at[k] = op(in.at[k]...);
  return result;
}

/// Each phase is done for all of a thread's packs before the next begins, so that their loads are in flight
/// together. Where a guarded operation changes nothing in a pack, the other arrays are not touched.
template <class Tuning, class Op, class T, class First, class... Rest>
__global__ void __launch_bounds__(Tuning::threads)
    map_tiles(Range range, Op op, T* out, const First* first, const Rest*... rest) {
  constexpr int width = per_pack<T, Tuning::bytes>;
  const typename Tuning::template TilesOf<T> tiles{range};
  const Packed<width> packed{range};
  const std::size_t mine = tiles.begin(blockIdx.x) + (threadIdx.x * width);
  const auto place = [&](int p) { return mine + (p * Tuning::threads * width); };

  Pack<First, width> firsts[Tuning::packs];  // NOLINT(*-avoid-c-arrays)
  Pack<T, width> results[Tuning::packs];     // NOLINT(*-avoid-c-arrays)
  bool changed[Tuning::packs] = {};          // NOLINT(*-avoid-c-arrays)
  for (int p = 0; p < Tuning::packs; ++p) {
    if (packed.holds_pack(place(p))) firsts[p] = load_pack<width>(first + place(p));
  }
  for (int p = 0; p < Tuning::packs; ++p) {
    if (!packed.holds_pack(place(p))) continue;
    for (int k = 0; k < width; ++k) changed[p] |= changes(op, firsts[p].at[k]);
    if (changed[p]) results[p] = map_pack<T, width>(op, firsts[p], load_pack<width>(rest + place(p))...);
  }
  for (int p = 0; p < Tuning::packs; ++p) {
    if (changed[p]) store_pack(out + place(p), results[p]);
  }
  if (blockIdx.x == gridDim.x - 1)
    packed.for_loose([&](std::size_t i) { map_element(op, i, out, first, rest...); });
}

template <class Tuning, class Op, class T, class... In>
void map(const Launch& on, Op op, T* out, const In*... in) {
  const std::size_t tiles = typename Tuning::template TilesOf<T>{on.range}.count();
  const Geometry geometry = cover(tiles * Tuning::threads, on.device, {.block = Tuning::threads});
  launch(map_tiles<Tuning, Op, T, In...>, {geometry, on.stream}, on.range, op, out, in...);
}

template <class Op, class T, class... In>
__global__ void map_strided(Range range, Op op, T* out, const In*... in) {
  for (std::size_t i = range.begin + thread_index(); i < range.end; i += thread_count())
    map_element(op, i, out, in...);
}

/// The `strided` variant: right at any geometry from <<<1, 1>>> up.
template <class Op, class T, class... In>
void map_at_any_geometry(const Launch& on, Op op, T* out, const In*... in) {
  launch(map_strided<Op, T, In...>, grid_stride(on), on.range, op, out, in...);
}

}  // namespace lanewarp::gpu
