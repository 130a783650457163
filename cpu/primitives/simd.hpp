// The instruction set that this file is being compiled for. The build compiles every kernel file once for
// each, with LANEWARP_ISA as its namespace, so that no two builds of a function share a symbol.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <xsimd/xsimd.hpp>

#include "cpu/kernel.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

inline constexpr std::string_view isa_name = LANEWARP_ISA_NAME;

/// The `scalar` build has the vectoriser off and offers only the plain loops.
inline constexpr bool vectorised = isa_name != "scalar";

template <class T>
using Batch = xsimd::batch<T>;

inline constexpr std::size_t line_bytes = 64;

template <class T>
inline constexpr std::size_t lanes = Batch<T>::size;

template <class T>
inline constexpr std::size_t per_line = line_bytes / sizeof(T);

template <class T>
Batch<T> load(const T* from) {
  return Batch<T>::load_unaligned(from);
}

/// An operation takes up to 4 cycles and a core starts 2 a cycle. A core looks too few instructions ahead to
/// find the next vector's chain behind a long one, so such an operation takes 8 vectors at once, in
/// `on_several`.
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

/// An ordinary store first reads its line into the cache. That is wasted on an output that will not stay
/// there, and a streaming store skips it; but on an output that would stay, streaming is several times
/// slower.
enum class Stores : std::uint8_t { cached, streaming };

inline bool outgrows_cache(const Context& context, std::size_t bytes) { return bytes > context.cache_bytes; }

/// `to` is aligned to a vector.
template <Stores Kind, class T>
void store(T* to, Batch<T> values) {
  if constexpr (Kind == Stores::streaming) {
    xsimd::store(to, values, xsimd::stream_mode{});
  } else {
    values.store_aligned(to);
  }
}

/// Streaming stores are weakly ordered: they must be fenced before another thread may rely on them.
template <Stores Kind>
void finish_stores() {
#ifdef __x86_64__
  if constexpr (Kind == Stores::streaming) _mm_sfence();
#endif
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
