#pragma once

#include <cstdint>

#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// One vector of table[indices[k]]: one instruction from AVX2 on, and a load for each lane before that.
template <class T>
Batch<T> gather_vector(const T* table, const Index* indices) {
  // xsimd wants indices as wide as the values; the hardware takes 32-bit indices for doubles too.
  if constexpr (sizeof(T) == sizeof(Index) && XSIMD_WITH_AVX2 != 0) {
    return Batch<T>::gather(table, load(indices));
  } else if constexpr (XSIMD_WITH_AVX2 != 0) {
#if XSIMD_WITH_AVX512F
    const __m256i half = xsimd::batch<Index, xsimd::avx2>::load_unaligned(indices);
    return _mm512_i32gather_pd(half, table, sizeof(T));
#elif XSIMD_WITH_AVX2
    const __m128i half = xsimd::batch<Index, xsimd::sse2>::load_unaligned(indices);
    return _mm256_i32gather_pd(table, half, sizeof(T));
#endif
  } else {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      return Batch<T>(table[indices[Lane]]...);
    }(std::make_index_sequence<lanes<T>>{});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
