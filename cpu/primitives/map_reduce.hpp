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
/// busy.
inline constexpr std::size_t accumulators = 8;

/// Each accumulator takes so many vectors in a block, and so many blocks are added up before their sum moves
/// to the carry. An f32 element then passes through at most 7 + 3 + 3 rounded additions and one last
/// rounding, which bounds the error by 9e-7 for any data and any length. For f64 the bound is 6e-15.
inline constexpr std::size_t block_depth = 8;

template <class T>
inline constexpr std::size_t group_blocks = std::is_same_v<T, float> ? 4 : 32;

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

template <class Combine, class V>
[[gnu::always_inline]] inline V combine_all(const std::array<V, accumulators>& sums) {
  constexpr Combine plus;
  return plus(plus(plus(sums[0], sums[1]), plus(sums[2], sums[3])),
              plus(plus(sums[4], sums[5]), plus(sums[6], sums[7])));
}

/// The sum of `depth` rows of one vector for each accumulator. `term(k)` is the vector that starts at element
/// k. The accumulators are shared out among `Streams` parts of the array, which lie `apart`.
template <class T, class Combine, std::size_t Streams, class Term>
[[gnu::always_inline]] inline Batch<T> reduce_block(Term term, std::size_t begin, std::size_t apart,
                                                    std::size_t depth) {
  constexpr Combine plus;
  constexpr std::size_t each = accumulators / Streams;
  const auto at = [&](std::size_t row, std::size_t a) {
    return term(begin + (a / each * apart) + (((row * each) + (a % each)) * lanes<T>));
  };
  std::array<Batch<T>, accumulators> sums;
  for (std::size_t a = 0; a < accumulators; ++a) sums[a] = at(0, a);
  for (std::size_t row = 1; row < depth; ++row) {
    for (std::size_t a = 0; a < accumulators; ++a) sums[a] = plus(sums[a], at(row, a));
  }
  return combine_all<Combine>(sums);
}

template <class T, class Combine, std::size_t Streams, class Op, class... In>
Total<T, Combine> reduce_in_streams(Op op, Range slice, const In*... in) {
  using Wide = Total<T, Combine>;
  constexpr std::size_t row = accumulators / Streams * lanes<T>;  // of one stream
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
    const std::size_t rows = (slice.end - i) / (Streams * row);
    const std::size_t apart = rows * row;
    const std::size_t blocks_end = i + (rows / block_depth * block_depth * row);
    for (std::size_t at = i; at < blocks_end;) {
      Batch<T> group(Combine::template identity<T>);
#pragma GCC unroll 1
      for (const std::size_t end = std::min(blocks_end, at + (group_blocks<T> * block_depth * row)); at < end;
           at += block_depth * row)
        group = Combine{}(group, reduce_block<T, Combine, Streams>(term, at, apart, block_depth));
      carry.add(group);
    }
    if (rows % block_depth > 0)
      carry.add(reduce_block<T, Combine, Streams>(term, blocks_end, apart, rows % block_depth));
    i += Streams * apart;
  }

  if (i < slice.end) [[unlikely]] {
    for (; i + lanes<T> <= slice.end; i += lanes<T>) carry.add(term(i));
    reduce_scalars(slice.end);
  }
  return Combine{}(carry.total(), edges);
}

/// One stream does not keep a core's prefetchers busy: from memory, four were about 1.2 times as fast on an
/// EPYC and on one Xeon of two. A slice that may be in L1 needs none, and one stream takes fewer
/// instructions.
template <class T, class Combine, class Op, class... In>
Total<T, Combine> reduce_slice(Op op, Range slice, const In*... in) {
  constexpr std::size_t l1_bytes = std::size_t{48} << 10U;
  return slice.size() * (sizeof(In) + ...) <= l1_bytes
             ? reduce_in_streams<T, Combine, 1>(op, slice, in...)
             : reduce_in_streams<T, Combine, Interleaved<Op> ? 1 : 4>(op, slice, in...);
}

template <class Combine, class Op, class T, class... In>
void map_reduce(const Context& context, std::size_t n, Op op, T* result, const In*... in) {
  const auto reduce = [=](Range slice) { return reduce_slice<T, Combine>(op, slice, in...); };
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
  for (; i + (accumulators * lanes<T>) <= slice.end; i += accumulators * lanes<T>) {
#pragma GCC unroll 8
    for (std::size_t a = 0; a < accumulators; ++a) sums[a] += terms_at(i + (a * lanes<T>));
  }
  for (; i + lanes<T> <= slice.end; i += lanes<T>) sums[0] += terms_at(i);
  T sum = xsimd::reduce_add(combine_all<Plus>(sums));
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
