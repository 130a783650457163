// Vectorised loads and stores, and the tiles that a block covers with them.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "common/ops.hpp"

namespace lanewarp::gpu {

/// The widest access that one thread can make.
inline constexpr std::size_t vector_bytes = 16;

template <class T, std::size_t Bytes = vector_bytes>
inline constexpr int per_vector = Bytes / sizeof(T);

template <class T, int N = per_vector<T>>
struct alignas(N * sizeof(T)) Vector {
  T at[N];  // NOLINT(*-avoid-c-arrays): std::array's members are not device functions
};

/// Arrays are aligned, so any index that is a multiple of N will do.
template <int N, class T>
__device__ Vector<T, N> load_vector(const T* from) {
  return *reinterpret_cast<const Vector<T, N>*>(from);
}

/// To global memory. Through an intrinsic, since nvcc often splits a plain assignment into one store an
/// element.
template <int N, class T>
__device__ void store_vector(T* to, Vector<T, N> vector) {
  using Words = std::conditional_t<sizeof(vector) == 16, uint4,
                                   std::conditional_t<sizeof(vector) == 8, uint2, unsigned>>;
  static_assert(sizeof(Words) == sizeof(vector));
  Words words;
  memcpy(&words, &vector, sizeof(vector));
  __stwb(reinterpret_cast<Words*>(to), words);
}

/// The same with the evict-first cache hint, for data that will not be used again.
template <class T>
__device__ Vector<T> load_evict_first(const T* from) {
  const uint4 words = __ldcs(reinterpret_cast<const uint4*>(from));
  Vector<T> vector;
  memcpy(&vector, &words, vector_bytes);
  return vector;
}

template <class T>
__device__ void store_evict_first(T* to, Vector<T> vector) {
  uint4 words;
  memcpy(&words, &vector, vector_bytes);
  __stcs(reinterpret_cast<uint4*>(to), words);
}

template <class T, int N, class Op, class... In>
__device__ Vector<T, N> map_vector(const Op& op, Vector<In, N>... in) {
  Vector<T, N> result;
  for (int k = 0; k < N; ++k) result.at[k] = op(in.at[k]...);
  return result;
}

/// Pairwise, which rounds fewer times than a serial sum.
template <class Combine, class T, int N>
__device__ T reduce_vector(Vector<T, N> vector) {
  for (int half = N / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) vector.at[k] = Combine{}(vector.at[k], vector.at[k + half]);
  }
  return vector.at[0];
}

__device__ inline void prefetch_to_l2(const volatile void* sector) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(const_cast<const void*>(sector)));
}

/// Copies a vector from global to shared memory: from sm_80 on with `cp.async`, which bypasses the registers.
template <class T>
__device__ void start_copy(T* to, const T* from) {
  __pipeline_memcpy_async(to, from, vector_bytes);
}

/// Waits for this thread's copies; with `ButNewest`, not for those that it started since the last wait.
template <bool ButNewest = false>
__device__ void await_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(ButNewest ? 1 : 0);
}

/// The aligned vectors in a range, and the few elements at its edges.
template <int Width>
struct VectorRange {
  Range range;

  __device__ bool holds_vector(std::size_t i) const { return i >= range.begin && i + Width <= range.end; }

  /// Calls `visit(i)` in one of the block's first threads for each element that no whole vector holds.
  template <class Visit>
  __device__ void for_edges(Visit visit) const {
    if (threadIdx.x >= 2 * Width) return;
    const std::size_t head = range.begin / Width * Width;
    const std::size_t tail = range.end / Width * Width;
    const std::size_t vector = threadIdx.x < Width ? head : tail;
    const std::size_t i = vector + (threadIdx.x % Width);
    const bool repeated = threadIdx.x >= Width && tail == head;
    if (!repeated && !holds_vector(vector) && i >= range.begin && i < range.end) visit(i);
  }
};

/// A range cut into tiles of `Size` elements. Tiles lie at multiples of their size whatever the range, so
/// their vectors are aligned; the first and the last may stick out of it.
template <std::size_t Size>
struct Tiles {
  Range range;

  LANEWARP_PORTABLE std::size_t count() const { return ceil_div(range.end, Size) - (range.begin / Size); }
  LANEWARP_PORTABLE std::size_t begin(std::size_t tile) const { return ((range.begin / Size) + tile) * Size; }
  LANEWARP_PORTABLE bool holds(std::size_t i) const { return i >= range.begin && i < range.end; }
  LANEWARP_PORTABLE bool is_whole(std::size_t tile) const {
    return begin(tile) >= range.begin && begin(tile) + Size <= range.end;
  }

  /// The part of the tile that is in the range.
  LANEWARP_PORTABLE Range clipped(std::size_t tile) const {
    const std::size_t first = begin(tile);
    return {first < range.begin ? range.begin : first, first + Size < range.end ? first + Size : range.end};
  }
};

/// A block covers one tile, in which each thread has `Vectors` accesses of `Bytes` to each array, striped so
/// that a warp's accesses coalesce.
template <unsigned Threads, int Vectors, std::size_t Bytes = vector_bytes>
struct TileShape {
  static constexpr unsigned threads = Threads;
  static constexpr int vectors = Vectors;
  static constexpr std::size_t bytes = Bytes;

  template <class T>
  using TilesOf = Tiles<std::size_t{Threads} * Vectors * per_vector<T, Bytes>>;
};

}  // namespace lanewarp::gpu
