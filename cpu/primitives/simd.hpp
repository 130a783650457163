// The instruction set that this file is being compiled for. The build compiles every kernel file once for
// each, with LANEWARP_ISA as its namespace, so that no two builds of a function share a symbol.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <xsimd/xsimd.hpp>

#include "common/ops.hpp"
#include "cpu/kernel.hpp"

// The build gives the name without quotes, which a shell or pkg-config would lose.
#define LANEWARP_QUOTE(text) #text
#define LANEWARP_QUOTE_EXPANDED(text) LANEWARP_QUOTE(text)
#define LANEWARP_ISA_NAME LANEWARP_QUOTE_EXPANDED(LANEWARP_ISA_SPELLING)

namespace lanewarp::cpu::LANEWARP_ISA {

inline constexpr std::string_view isa_name = LANEWARP_ISA_NAME;

/// The `scalar` build has the vectoriser off and offers only the plain loops.
inline constexpr bool vectorised = isa_name != "scalar";

/// The plain loops are also built unrolled and by Clang, and the fastest build is timed as `auto`. Those
/// builds offer nothing else.
#ifdef LANEWARP_PLAIN_LOOPS_ONLY
inline constexpr bool has_xsimd_kernels = false;
#else
inline constexpr bool has_xsimd_kernels = vectorised;
#endif

inline constexpr std::string_view plain_name = vectorised ? "auto" : "scalar";

template <class T>
using Batch = xsimd::batch<T>;

inline constexpr std::size_t line_bytes = 64;
inline constexpr std::size_t page_bytes = 4096;

template <class T>
inline constexpr std::size_t lanes = Batch<SumOf<T>>::size;

template <class T>
inline constexpr std::size_t per_line = line_bytes / sizeof(T);

inline constexpr std::size_t line_vectors = line_bytes / sizeof(Batch<float>);

inline void prefetch_to_l2(const void* line) { __builtin_prefetch(line, 0, 2); }

template <class T>
Batch<T> load(const T* from) {
  return Batch<T>::load_unaligned(from);
}

template <class T>
void store_unaligned(T* to, Batch<T> values) {
  values.store_unaligned(to);
}

// Halves are widened to floats as they are loaded, and rounded as they are stored. Before AVX2 that takes a
// library call for each, so there f16 has no xsimd kernels.
#if XSIMD_WITH_AVX512F
inline Batch<float> load(const Half* from) {
  return _mm512_maskz_cvtph_ps(0xFFFF, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
}
inline xsimd::batch<std::uint16_t, xsimd::avx2> to_halves(Batch<float> values) {
  return _mm512_maskz_cvtps_ph(0xFFFF, values, _MM_FROUND_TO_NEAREST_INT);
}
#elif XSIMD_WITH_AVX2
inline Batch<float> load(const Half* from) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline xsimd::batch<std::uint16_t, xsimd::sse2> to_halves(Batch<float> values) {
  return _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
}
#endif

#if XSIMD_WITH_AVX2
using SimdTypes = WithI64AndF16;

inline void store_unaligned(Half* to, Batch<float> values) { to_halves(values).store_unaligned(&to->bits); }
#else
using SimdTypes = WithI64;
#endif

/// indices[k]. The load ports bound a gather by plain loads, so two neighbours share one load.
inline std::uint32_t paired_index(const Index* indices, std::size_t k) {
  std::uint64_t pair = 0;
  std::memcpy(&pair, indices + (k / 2 * 2), sizeof(pair));
  return static_cast<std::uint32_t>(pair >> (32 * (k % 2)));
}

/// One vector of table[indices[k]], by a load for each lane.
template <class T, class Arch = xsimd::default_arch>
xsimd::batch<T, Arch> gather_by_loads(const T* table, const Index* indices) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return xsimd::batch<T, Arch>(table[paired_index(indices, Lane)]...);
  }(std::make_index_sequence<xsimd::batch<T, Arch>::size>{});
}

/// The same in one instruction, from AVX2 on.
template <class T>
Batch<T> gather_vector(const T* table, const Index* indices) {
  // xsimd wants indices as wide as the values; the hardware takes 32-bit indices for doubles too.
  if constexpr (sizeof(T) == sizeof(Index) && XSIMD_WITH_AVX2 != 0) {
    return Batch<T>::gather(table, load(indices));
  } else if constexpr (sizeof(T) == sizeof(double) && XSIMD_WITH_AVX2 != 0) {
#if XSIMD_WITH_AVX512F
    const __m256i half = xsimd::batch<Index, xsimd::avx2>::load_unaligned(indices);
    return _mm512_i32gather_pd(half, table, sizeof(T));
#elif XSIMD_WITH_AVX2
    const __m128i half = xsimd::batch<Index, xsimd::sse2>::load_unaligned(indices);
    return _mm256_i32gather_pd(table, half, sizeof(T));
#endif
  } else {
    return gather_by_loads(table, indices);
  }
}

/// `xsimd::reduce_add`, in which an integer sum wraps.
template <class T>
T add_lanes(Batch<T> values) {
  return static_cast<T>(xsimd::reduce_add(xsimd::bitwise_cast<Wrapping<T>>(values)));
}

/// Lane k gets the value of lane k - `Shift`, and the first lanes zero.
template <std::size_t Shift, class T>
Batch<T> shift_lanes_up(Batch<T> values) {
  using Bits = xsimd::as_unsigned_integer_t<T>;
  return xsimd::bitwise_cast<T>(xsimd::slide_left<Shift * sizeof(T)>(xsimd::bitwise_cast<Bits>(values)));
}

/// An operation has a latency of up to 4 cycles and a core issues 2 a cycle. The out-of-order window is too
/// short to reach the next vector's dependency chain behind a long one, so such an operation takes 8 vectors
/// at once, in `on_several`.
inline constexpr std::size_t interleaved_vectors = 8;

template <class T>
using Several = std::array<Batch<T>, interleaved_vectors>;

template <class Op>
concept Interleaved = Op::is_interleaved;

template <class T>
Several<T> load_several(const T* from) {
  Several<T> vectors;
  for (std::size_t k = 0; k < interleaved_vectors; ++k) vectors[k] = load(from + (k * lanes<T>));
  return vectors;
}

/// How many elements lie between `at` and the next cache line.
template <class T>
std::size_t until_line(const T* at) {
  return (-reinterpret_cast<std::uintptr_t>(at) % line_bytes) / sizeof(T);
}

/// How many of `n` elements make whole steps, each of which is shared out among `Streams` equal parts.
///
/// Streams that lie a large power of two apart cost up to a quarter of the bandwidth on Zen 3, probably since
/// they meet in the same sets of the TLB. So a long one ends 31 KiB past a multiple of 64 KiB.
template <std::size_t Step, std::size_t Streams, class T>
std::size_t in_whole_steps(std::size_t n) {
  constexpr std::size_t kib = 1024 / sizeof(T);
  if constexpr (Streams > 1) {
    static_assert(Streams * kib % Step == 0);
    if (const std::size_t each = n / Streams; each >= 1024 * kib)
      return Streams * (each - ((each - (31 * kib)) % (64 * kib)));
  }
  return n / Step * Step;
}

/// The part of a slice that starts at a cache line of `array` and is a multiple of `Step` long.
template <std::size_t Step, std::size_t Streams = 1, class T>
Range whole_steps(Range slice, const T* array) {
  const std::size_t begin = std::min(slice.end, slice.begin + until_line(array + slice.begin));
  return {begin, begin + in_whole_steps<Step, Streams, T>(slice.end - begin)};
}

/// Whether each thread's slice of the data lies within its L1, and needs no peeling. Such a call takes tens
/// of nanoseconds, of which a stack frame would be a tenth, so it has a leaf function of its own.
template <class T>
bool is_short(const Context& context, std::size_t bytes, const T* array) {
  return bytes <= context.l1_bytes * context.threads && until_line(array) == 0;
}

/// An ordinary store first reads its line into the cache (a read for ownership). That is wasted on an output
/// that will not stay there, and a non-temporal store skips it; but on an output that would stay, it is
/// several times slower.
enum class Stores : std::uint8_t { cached, non_temporal, streaming = non_temporal };

inline bool outgrows_cache(const Context& context, std::size_t bytes) { return bytes > context.cache_bytes; }

/// `to` is aligned to a vector.
template <Stores Kind, class T>
void store(T* to, Batch<T> values) {
  if constexpr (Kind == Stores::non_temporal) {
    xsimd::store(to, values, xsimd::stream_mode{});
  } else {
    values.store_aligned(to);
  }
}

#if XSIMD_WITH_AVX2
template <Stores Kind>
void store(Half* to, Batch<float> values) {
  if constexpr (Kind == Stores::non_temporal) {
    xsimd::store(&to->bits, to_halves(values), xsimd::stream_mode{});
  } else {
    store_unaligned(to, values);
  }
}
#endif

/// Non-temporal stores are weakly ordered: they must be fenced before another thread may rely on them.
template <Stores Kind>
void finish_stores() {
#ifdef __x86_64__
  if constexpr (Kind == Stores::non_temporal) _mm_sfence();
#endif
}

template <class T>
void copy_non_temporal(const T* from, std::size_t n, T* to) {
  const Range lines = whole_steps<per_line<T>>({0, n}, to);
  std::copy_n(from, lines.begin, to);
  for (std::size_t i = lines.begin; i < lines.end; i += lanes<T>)
    store<Stores::non_temporal>(to + i, load(from + i));
  std::copy(from + lines.end, from + n, to + lines.end);
  finish_stores<Stores::non_temporal>();
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
