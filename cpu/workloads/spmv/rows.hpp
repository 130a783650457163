// The tuned product of some rows with x, on one thread.
//
// An entry takes three loads, for its value, its column and x, and the load ports are the bound. So values
// are loaded as vectors and columns in pairs. Rows are mostly short, so the vectors are too: building one of
// 256 bits from single loads costs more than it saves.
#pragma once

#include <utility>

#include "common/workloads/spmv.hpp"
#include "cpu/workloads/gather/loads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

#if XSIMD_WITH_SSE2
using ShortArch = std::conditional_t<XSIMD_WITH_SSE4_1 != 0, xsimd::sse4_1, xsimd::sse2>;
#else
using ShortArch = xsimd::default_arch;
#endif

/// 128 bits.
template <class T>
using ShortBatch = xsimd::batch<T, ShortArch>;

template <class T>
T row_by_scalars(const Spmv<T>& a, std::size_t k, std::size_t end) {
  T sum = 0;
  for (; k < end; ++k) sum += a.values[k] * a.x[a.indices[k]];
  return sum;
}

/// Of the four entries from k on.
template <class T>
[[gnu::always_inline]] inline ShortBatch<T> four_products(const Spmv<T>& a, std::size_t k) {
  const auto products = [&](std::size_t at) __attribute__((always_inline)) {
    return ShortBatch<T>::load_unaligned(a.values + at) * gather_by_loads<T, ShortArch>(a.x, a.indices + at);
  };
  if constexpr (ShortBatch<T>::size == 4) {
    return products(k);
  } else {
    return products(k) + products(k + 2);
  }
}

template <class T>
[[gnu::always_inline]] inline T product_at(const Spmv<T>& a, std::size_t k) {
  return a.values[k] * a.x[a.indices[k]];
}

/// The lines of x are prefetched so many entries `Ahead`, if any. Then a mispredicted end of a row does not
/// leave the memory idle.
template <std::size_t Ahead, class T>
[[gnu::always_inline]] inline T short_row(const Spmv<T>& a, std::size_t k, std::size_t end) {
  const auto prefetch = [&](std::size_t at) __attribute__((always_inline)) {
    if constexpr (Ahead > 0) __builtin_prefetch(a.x + a.indices[at + Ahead]);
  };
  T sum = 0;
  if (k + 4 <= end) {
    ShortBatch<T> sums(T{0});
#pragma GCC unroll 1
    do {
      for (std::size_t at = k; at < k + 4; ++at) prefetch(at);
      sums += four_products(a, k);
      k += 4;
    } while (k + 4 <= end);
    sum = xsimd::reduce_add(sums);
  }
#pragma GCC unroll 3
  for (int left = 3; left > 0 && k < end; --left, ++k) {
    prefetch(k);
    sum += product_at(a, k);
  }
  return sum;
}

inline constexpr std::size_t least_long_row = 128;

/// In full vectors, and in blocks whose sums meet in a double. How x is loaded changes no bit of it.
template <Loads How, class T>
T long_row_by(const Spmv<T>& a, std::size_t k, std::size_t end) {
  constexpr std::size_t block = 1024;
  constexpr std::size_t step = 2 * lanes<T>;
  const auto products = [&](std::size_t at) {
    return load(a.values + at) * gather_with<How>(a.x, a.indices + at);
  };
  double total = 0;
  while (k + step <= end) {
    Batch<T> sums(T{0});
    for (const std::size_t stop = std::min(end, k + block); k + step <= stop; k += step)
      sums += products(k) + products(k + lanes<T>);
    total += xsimd::reduce_add(sums);
  }
  return static_cast<T>(total + short_row<0>(a, k, end));
}

template <class T>
[[gnu::noinline]] T long_row(const Spmv<T>& a, std::size_t k, std::size_t end) {
  return faster_from_l2<T>() == Loads::plain ? long_row_by<Loads::plain>(a, k, end)
                                             : long_row_by<Loads::gather_instructions>(a, k, end);
}

/// Rows of one length are common, and come in runs. So many at a time are tested for it.
inline constexpr Index rows_together = 8;

/// Returns the first row that it left. The loop over a row is unrolled whole.
template <Index Length, class T>
[[gnu::noinline]] Index multiply_even_rows(const Spmv<T>& matrix, Index row, Index end) {
  const Spmv<T> a = matrix;
  for (std::size_t k = a.indptr[row]; end - row >= rows_together; row += rows_together) {
    const Index* ends = a.indptr + row + 1;
    unsigned uneven = 0;
#pragma omp simd reduction(| : uneven)
    for (Index r = 0; r < rows_together; ++r)
      uneven |= (ends[r] - static_cast<Index>(k)) ^ ((r + 1) * Length);
    if (uneven != 0) break;
#pragma GCC unroll 2
    for (Index r = 0; r < rows_together; ++r, k += Length) {
      T sum = product_at(a, k);
#pragma GCC unroll 16
      for (Index at = 1; at < Length; ++at) sum += product_at(a, k + at);
      a.y[row + r] = sum;
    }
  }
  return row;
}

/// Each row prefetches the matrix so many entries `Ahead`, if any.
template <std::size_t Ahead, class T, class ShortRow>
[[gnu::noinline]] void multiply_any_rows(const Spmv<T>& matrix, Index row, Index end, ShortRow product) {
  const Spmv<T> a = matrix;
  for (std::size_t k = a.indptr[row]; row < end; ++row) {
    if constexpr (Ahead > 0) {
      __builtin_prefetch(a.values + k + Ahead);
      __builtin_prefetch(a.indices + k + Ahead);
    }
    const std::size_t next = a.indptr[row + 1];
    a.y[row] = next - k < least_long_row ? product(a, k, next) : long_row(matrix, k, next);
    k = next;
  }
}

/// Prefetch distances, in entries.
inline constexpr std::size_t x_ahead = 48;
inline constexpr std::size_t matrix_ahead = 256;

/// Where x comes from L2 or beyond, each misprediction costs that cache's latency. On uneven rows the plain
/// loop, with its one branch for a row, beat both the vectors and prefetching x. Once x outgrows L2, the
/// hardware prefetchers no longer keep up with the matrix, so that is prefetched too.
template <class T>
void multiply_rows(const Spmv<T>& a, const Context& context, Index row, Index end) {
  constexpr Index longest_unrolled = 9;
  constexpr Index rows_between_tests = 64;
  const std::size_t x_bytes = a.columns * sizeof(T);
  const bool x_misses =
      x_bytes > context.core_cache_bytes / 4 &&
      misses_l1<T>(context, a.indices,
                   {static_cast<std::size_t>(a.indptr[row]), static_cast<std::size_t>(a.indptr[end])});
  while (row < end) {
    const Index length = a.indptr[row + 1] - a.indptr[row];
    [&]<Index... Less>(std::integer_sequence<Index, Less...>) {
      ((length == Less + 1 ? void(row = multiply_even_rows<Less + 1>(a, row, end)) : void()), ...);
    }(std::make_integer_sequence<Index, longest_unrolled>{});
    const Index stop = row + std::min(end - row, rows_between_tests);
    const bool are_even = a.indptr[stop] - a.indptr[row] == std::int64_t{length} * (stop - row);
    const bool prefetches = x_misses && x_bytes > context.core_cache_bytes &&
                            std::cmp_greater_equal(a.entries - a.indptr[stop], matrix_ahead);
    const auto multiply = [&](auto product) {
      if (prefetches) return multiply_any_rows<matrix_ahead>(a, row, stop, product);
      multiply_any_rows<0>(a, row, stop, product);
    };
    if (prefetches && x_bytes > context.last_cache_bytes / 2) {
      multiply([](const auto&... args) { return short_row<x_ahead>(args...); });
    } else if (x_misses && !are_even) {
      multiply([](const auto&... args) { return row_by_scalars(args...); });
    } else {
      multiply([](const auto&... args) { return short_row<0>(args...); });
    }
    row = stop;
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
