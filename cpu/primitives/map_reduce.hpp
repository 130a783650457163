// The tuned reduction of op(in[0]...) to op(in[n-1]...), by `Plus`, `Min` or `Max`. The comments speak of
// sums.
#pragma once

#include <algorithm>
#include <array>

#include "common/carry.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// An addition has a latency of up to 4 cycles and a core issues 2 a cycle, so 8 independent ones keep it
/// busy. A row has so many vectors.
inline constexpr std::size_t row_vectors = 8;

/// The rows that are added up before their sum moves to the carry. An f32 element then passes through at most
/// 3 + 10 rounded additions and one last rounding, which bounds the error by 9e-7 for any data and any
/// length. For f64 the bound is 6e-15. What is not rounded needs no blocks.
template <class T, class Combine>
inline constexpr std::size_t block_rows = !is_rounded<T, Combine>    ? std::size_t{1} << 40U
                                          : std::is_same_v<T, float> ? 11
                                                                     : 39;

/// The two halves of `block` as doubles, added.
template <class Arch>
Batch<double> fold_to_doubles(xsimd::batch<float, Arch> block) {
#if XSIMD_WITH_SSE2
  // On SSE4, xsimd 14.2's widen returns the third lane twice and loses the fourth.
  if constexpr (sizeof(block) == 16)
    return Batch<double>(_mm_cvtps_pd(block)) + Batch<double>(_mm_cvtps_pd(_mm_movehl_ps(block, block)));
#endif
  const auto [low, high] = xsimd::widen(block);
  return low + high;
}

/// A `Carry` for each lane.
template <class T, class Combine>
class LaneCarry {
  using Wide = Total<T, Combine>;

 public:
  void add(Batch<T> block) {
    if constexpr (!is_rounded<T, Combine>) {
      sum_ = Combine{}(sum_, xsimd::bitwise_cast<Wide>(block));
    } else if constexpr (std::is_same_v<T, float>) {
      sum_ += fold_to_doubles(block);
    } else {
      add_compensated(sum_, lost_, block);
    }
  }

  Wide total() const {
    if constexpr (!is_rounded<T, Combine>) {
      return xsimd::reduce(Combine{}, sum_);
    } else if constexpr (std::is_same_v<T, double>) {
      return xsimd::reduce_add(xsimd::select(xsimd::isnan(lost_), sum_, sum_ + lost_));
    } else {
      return xsimd::reduce_add(sum_);
    }
  }

 private:
  Batch<Wide> sum_{Wide{Combine::template identity<T>}};
  Batch<Wide> lost_{Wide{0}};
};

/// The sum of the vectors `term(First)` to `term(First + Count - 1)`, in pairs.
template <class Combine, std::size_t Count, std::size_t First = 0, class Term>
[[gnu::always_inline]] inline auto reduce_in_pairs(Term term) {
  if constexpr (Count == 1) {
    return term(First);
  } else {
    const auto first_half = reduce_in_pairs<Combine, Count / 2, First>(term);
    return Combine{}(first_half, reduce_in_pairs<Combine, Count / 2, First + (Count / 2)>(term));
  }
}

/// The sum of the rows in `block`. `term(k)` is the vector that starts at element k. A row's vectors are
/// shared out among `Streams` parts of the array, which lie `apart`. Each load must keep one short stride for
/// the prefetcher: unrolled further, the loop lost a third of L2's bandwidth on Zen 5.
template <class T, class Combine, std::size_t Streams, class Term>
[[gnu::always_inline]] inline Batch<T> reduce_block(Term term, Range block, std::size_t apart) {
  constexpr std::size_t each = row_vectors / Streams;
  // Rounded terms are added in pairs, which keeps their error low. The others get an accumulator each, since
  // the compiler would reorder their pairs, and the loads with them.
  constexpr std::size_t accumulators = is_rounded<T, Combine> ? 1 : row_vectors;
  std::array<Batch<T>, accumulators> sums;
#pragma GCC unroll 8
  for (Batch<T>& sum : sums) sum = Combine::template identity<T>;
#pragma GCC unroll 1
  for (std::size_t i = block.begin; i < block.end; i += each * lanes<T>) {
    const auto vector = [&](std::size_t k) { return term(i + (k / each * apart) + (k % each * lanes<T>)); };
#pragma GCC unroll 8
    for (std::size_t a = 0; a < accumulators; ++a)
      sums[a] =
          Combine{}(sums[a], accumulators == 1 ? reduce_in_pairs<Combine, row_vectors>(vector) : vector(a));
  }
  return reduce_in_pairs<Combine, accumulators>([&](std::size_t a) { return sums[a]; });
}

template <class T, class Combine, std::size_t Streams, class Op, class... In>
Total<T, Combine> reduce_in_streams(Op op, Range slice, const In*... in) {
  using Wide = Total<T, Combine>;
  constexpr std::size_t row = row_vectors / Streams * lanes<T>;  // of one stream
  const auto term = [=](std::size_t k) { return op(load(in + k)...); };
  Wide edges = Combine::template identity<T>;  // the peeled head, and the tail
  LaneCarry<T, Combine> carry;

  std::size_t i = slice.begin;
  const auto reduce_scalars = [&](std::size_t end) {
    for (; i < end; ++i) edges = Combine{}(edges, static_cast<Wide>(op(in[i]...)));
  };
  if (const std::size_t head = until_line(first_of(in...) + i); head > 0) [[unlikely]]
    reduce_scalars(std::min(slice.end, i + head));

  if constexpr (Interleaved<Op>) {
    for (; i + (interleaved_vectors * lanes<T>) <= slice.end; i += interleaved_vectors * lanes<T>) {
      for (const Batch<T>& terms : op.template on_several<T>(load_several(in + i)...)) carry.add(terms);
    }
  } else {
    const std::size_t apart = (slice.end - i) / (Streams * row) * row;
    constexpr std::size_t block = block_rows<T, Combine> * row;
    for (std::size_t at = i; at < i + apart; at += block)
      carry.add(reduce_block<T, Combine, Streams>(term, {at, std::min(i + apart, at + block)}, apart));
    i += Streams * apart;
  }

  if (i < slice.end) [[unlikely]] {
    for (; i + lanes<T> <= slice.end; i += lanes<T>) carry.add(term(i));
    reduce_scalars(slice.end);
  }
  return Combine{}(carry.total(), edges);
}

/// One stream does not keep a core's prefetchers busy: from DRAM, four were about 1.2 times as fast on an
/// EPYC and on one Xeon of two.
template <class T, class Combine, class Op, class... In>
Total<T, Combine> reduce_slice(Op op, Range slice, bool from_dram, const In*... in) {
  return from_dram ? reduce_in_streams<T, Combine, Interleaved<Op> ? 1 : 4>(op, slice, in...)
                   : reduce_in_streams<T, Combine, 1>(op, slice, in...);
}

template <class Combine, class Op, class T, class... In>
void map_reduce(const Context& context, std::size_t n, Op op, T* result, const In*... in) {
  const bool from_dram = outgrows_cache(context, n * (sizeof(In) + ...));
  const auto reduce = [=](Range slice) { return reduce_slice<T, Combine>(op, slice, from_dram, in...); };
  reduce_slices<Total<T, Combine>>(context, n, result, reduce, Combine{});
}

/// What GCC's -fvariable-expansion-in-unroller makes of a plain sum. For floats that flag needs
/// -fassociative-math, which would also reorder the operations within a user's term. No `omp simd reduction`
/// may take the tail, since without that flag it adds up its lanes one by one.
template <class T, class Op, class... In>
T expanded_sum(Op op, Range slice, const In*... in) {
  const auto terms_at = [=](std::size_t first) __attribute__((always_inline)) {
    std::array<T, lanes<T>> terms;
#pragma omp simd
    for (std::size_t k = 0; k < lanes<T>; ++k) terms[k] = op(in[first + k]...);
    return load(terms.data());
  };
  const Batch<T> zero(0);
  std::array sums{zero, zero, zero, zero, zero, zero, zero, zero};  // `fill` would keep them in memory
  std::size_t i = slice.begin;
  for (; i + (sums.size() * lanes<T>) <= slice.end; i += sums.size() * lanes<T>) {
#pragma GCC unroll 8
    for (std::size_t a = 0; a < sums.size(); ++a) sums[a] += terms_at(i + (a * lanes<T>));
  }
  for (; i + lanes<T> <= slice.end; i += lanes<T>) sums[0] += terms_at(i);
  T sum = xsimd::reduce_add(reduce_in_pairs<Plus, sums.size()>([&](std::size_t a) { return sums[a]; }));
  for (; i < slice.end; ++i) sum += op(in[i]...);
  return sum;
}

/// The same sum as a user writes it, for `scalar` and `auto`.
template <class T, class Op, class... In>
Wrapping<T> plain_sum(Op op, Range slice, const In*... in) {
#ifdef LANEWARP_EXPAND_SUMS
  if constexpr (std::is_floating_point_v<T>) return expanded_sum<T>(op, slice, in...);
#endif
  Wrapping<T> sum = 0;
  if constexpr (vectorised) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += op(in[i]...);
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += op(in[i]...);
  }
  return sum;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
