// Wide accesses, and tiles of them.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "common/arguments.hpp"

namespace lanewarp::gpu {

/// The widest access that one thread can make.
inline constexpr std::size_t pack_bytes = 16;

template <class T, std::size_t Bytes = pack_bytes>
inline constexpr int per_pack = Bytes / sizeof(T);

template <class T, int N = per_pack<T>>
struct alignas(N * sizeof(T)) Pack {
  T at[N];  // NOLINT(*-avoid-c-arrays): std::array's members are not device functions
};

/// Arrays are aligned, so any index that is a multiple of N will do.
template <int N, class T>
__device__ Pack<T, N> load_pack(const T* from) {
  return *reinterpret_cast<const Pack<T, N>*>(from);
}

/// To global memory. Through an intrinsic, since nvcc often splits a plain assignment into one store an
/// element.
template <int N, class T>
__device__ void store_pack(T* to, Pack<T, N> pack) {
  using Words =
      std::conditional_t<sizeof(pack) == 16, uint4, std::conditional_t<sizeof(pack) == 8, uint2, unsigned>>;
  static_assert(sizeof(Words) == sizeof(pack));
  Words words;
  memcpy(&words, &pack, sizeof(pack));
  __stwb(reinterpret_cast<Words*>(to), words);
}

/// The same, for data that will not be used again: its line is the first to leave the cache.
template <class T>
__device__ Pack<T> load_pack_once(const T* from) {
  const uint4 words = __ldcs(reinterpret_cast<const uint4*>(from));
  Pack<T> pack;
  memcpy(&pack, &words, pack_bytes);
  return pack;
}

template <class T>
__device__ void store_pack_once(T* to, Pack<T> pack) {
  uint4 words;
  memcpy(&words, &pack, pack_bytes);
  __stcs(reinterpret_cast<uint4*>(to), words);
}

/// As a tree, which rounds fewer times than a row.
template <class T, int N>
__device__ T pack_sum(Pack<T, N> pack) {
  for (int half = N / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) pack.at[k] = add(pack.at[k], pack.at[k + half]);
  }
  return pack.at[0];
}

/// Copies a pack from global to shared memory: from sm_80 on in the background, and past the registers.
template <class T>
__device__ void start_copy(T* to, const T* from) {
  __pipeline_memcpy_async(to, from, pack_bytes);
}

/// Waits for this thread's copies; with `ButNewest`, not for those that it started since the last wait.
template <bool ButNewest = false>
__device__ void await_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(ButNewest ? 1 : 0);
}

/// The whole packs of a range, and the few loose elements at its ends.
template <int Width>
struct Packed {
  Range range;

  __device__ bool holds_pack(std::size_t i) const { return i >= range.begin && i + Width <= range.end; }

  /// Calls `visit(i)` in one of the block's first threads for each element that no whole pack holds.
  template <class Visit>
  __device__ void for_loose(Visit visit) const {
    if (threadIdx.x >= 2 * Width) return;
    const std::size_t head = range.begin / Width * Width;
    const std::size_t tail = range.end / Width * Width;
    const std::size_t pack = threadIdx.x < Width ? head : tail;
    const std::size_t i = pack + (threadIdx.x % Width);
    const bool repeated = threadIdx.x >= Width && tail == head;
    if (!repeated && !holds_pack(pack) && i >= range.begin && i < range.end) visit(i);
  }
};

/// A range cut into tiles of `Size` elements. Tiles lie at multiples of their size whatever the range, so
/// their packs are aligned; the first and the last may stick out of it.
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

}  // namespace lanewarp::gpu
