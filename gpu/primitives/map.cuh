// The element-wise kernels: out[i] = op(in[i]...). `out` may be one of the inputs.
#pragma once

#include "common/ops.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {

template <class Op, class First>
__device__ bool changes(const Op& op, First x) {
  if constexpr (Guarded<Op, First>) return op.active(x);
  return true;
}

template <class Op, class T, class... In>
__device__ void map_element(const Op& op, std::size_t i, T* out, const In*... in) {
  if (changes(op, first_of(in...)[i])) out[i] = op(in[i]...);
}

/// Each phase is done for all of a thread's vectors before the next begins, so that their loads are in flight
/// together. Where a guarded operation changes nothing in a vector, the other arrays are not touched.
template <class Shape, class Op, class T, class First, class... Rest>
__global__ void __launch_bounds__(Shape::threads)
    map_tiles(Range range, Op op, T* out, const First* first, const Rest*... rest) {
  constexpr int width = per_vector<T, Shape::bytes>;
  const typename Shape::template TilesOf<T> tiles{range};
  const VectorRange<width> aligned{range};
  const std::size_t mine = tiles.begin(blockIdx.x) + (threadIdx.x * width);
  const auto index = [&](int v) { return mine + (v * Shape::threads * width); };

  await_previous_kernel();
  Vector<First, width> firsts[Shape::vectors];  // NOLINT(*-avoid-c-arrays)
  Vector<T, width> results[Shape::vectors];     // NOLINT(*-avoid-c-arrays)
  bool changed[Shape::vectors] = {};            // NOLINT(*-avoid-c-arrays)
  for (int v = 0; v < Shape::vectors; ++v) {
    if (aligned.holds_vector(index(v))) firsts[v] = load_vector<width>(first + index(v));
  }
  for (int v = 0; v < Shape::vectors; ++v) {
    if (!aligned.holds_vector(index(v))) continue;
    for (int k = 0; k < width; ++k) changed[v] |= changes(op, firsts[v].at[k]);
    if (changed[v]) results[v] = map_vector<T, width>(op, firsts[v], load_vector<width>(rest + index(v))...);
  }
  for (int v = 0; v < Shape::vectors; ++v) {
    if (changed[v]) store_vector(out + index(v), results[v]);
  }
  if (blockIdx.x == gridDim.x - 1)
    aligned.for_edges([&](std::size_t i) { map_element(op, i, out, first, rest...); });
  trigger_next_kernel();
}

/// A guarded operation without its guard: all arrays are loaded at once, and every vector is stored.
template <class Op>
struct Unguarded {
  Op op;
  __device__ auto operator()(auto... in) const { return op(in...); }
};

template <class Shape, class Op, class T, class... In>
void map(const Launch& on, Op op, T* out, const In*... in) {
  const std::size_t tiles = typename Shape::template TilesOf<T>{on.range}.count();
  const Configuration config{cover(tiles * Shape::threads, on.device, {.block = Shape::threads}), on.stream};
  if constexpr (Guarded<Op, T>) {
    if (is_latency_bound(tiles, on.device))
      return launch_dependent<map_tiles<Shape, Unguarded<Op>, T, In...>>(config, on.range, Unguarded<Op>{op},
                                                                         out, in...);
  }
  launch_dependent<map_tiles<Shape, Op, T, In...>>(config, on.range, op, out, in...);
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
