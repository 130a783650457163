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

/// Vectors that one accumulator takes before the block's sum moves to the carry. An element then passes
/// through at most 7 + 3 rounded additions, which bounds the error of an f32 sum by 7e-7 for any data and any
/// length.
inline constexpr std::size_t block_depth = 8;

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
    if constexpr (!std::is_same_v<Combine, Plus>) {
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

/// The slice is read as this many parts side by side, each with its share of the accumulators. One stream
/// does not keep a core's prefetchers busy: from memory, four were about 1.2 times as fast on an EPYC and on
/// one Xeon of two.
inline constexpr std::size_t streams = 4;

/// The sum of `depth` rows. `term(k)` is the vector that starts at element k, and the streams are `apart`.
template <class T, class Combine, class Term>
[[gnu::always_inline]] inline Batch<T> reduce_block(Term term, std::size_t begin, std::size_t apart,
                                                    std::size_t depth) {
  constexpr Combine plus;
  constexpr std::size_t each = accumulators / streams;
  const auto at = [&](std::size_t row, std::size_t a) {
    return term(begin + (a / each * apart) + (((row * each) + (a % each)) * lanes<T>));
  };
  std::array<Batch<T>, accumulators> sums;
  for (std::size_t a = 0; a < accumulators; ++a) sums[a] = at(0, a);
  for (std::size_t row = 1; row < depth; ++row) {
    for (std::size_t a = 0; a < accumulators; ++a) sums[a] = plus(sums[a], at(row, a));
  }
  return plus(plus(plus(sums[0], sums[1]), plus(sums[2], sums[3])),
              plus(plus(sums[4], sums[5]), plus(sums[6], sums[7])));
}

template <class T, class Combine, class Op, class... In>
Total<T, Combine> reduce_slice(Op op, Range slice, const In*... in) {
  using Wide = Total<T, Combine>;
  constexpr std::size_t row = accumulators / streams * lanes<T>;  // of one stream
  const auto term = [=](std::size_t k) { return op(load(in + k)...); };
  Wide edges = Combine::template identity<T>;  // the peeled head, and the tail
  LaneCarry<T, Combine> carry;

  std::size_t i = slice.begin;
  std::size_t aligned = std::min(slice.end, i + until_line(first_of(in...) + i));
  for (; i < aligned; ++i) edges = Combine{}(edges, static_cast<Wide>(op(in[i]...)));

  if constexpr (Interleaved<Op>) {
    for (; i + (interleaved_vectors * lanes<T>) <= slice.end; aligned = i += interleaved_vectors * lanes<T>) {
      for (const Batch<T>& terms : op.template on_several<T>(load_several(in + i)...)) carry.add(terms);
    }
  }

  const std::size_t part = (slice.end - i) / (streams * row) * row;
  const std::size_t part_end = i + part;
  for (; i + (block_depth * row) <= part_end; i += block_depth * row)
    carry.add(reduce_block<T, Combine>(term, i, part, block_depth));
  if (i < part_end) carry.add(reduce_block<T, Combine>(term, i, part, (part_end - i) / row));
  for (i = aligned + (streams * part); i + lanes<T> <= slice.end; i += lanes<T>) carry.add(term(i));

  for (; i < slice.end; ++i) edges = Combine{}(edges, static_cast<Wide>(op(in[i]...)));
  return Combine{}(carry.total(), edges);
}

template <class Combine, class Op, class T, class... In>
void map_reduce(const Context& context, std::size_t n, Op op, T* result, const In*... in) {
  const auto reduce = [=](Range slice) { return reduce_slice<T, Combine>(op, slice, in...); };
  reduce_slices<Total<T, Combine>>(context, n, result, reduce, Combine{});
}

/// The same sum as a user writes it, for `scalar` and `auto`.
template <class T, class Op, class... In>
Wrapping<T> plain_sum(Op op, Range slice, const In*... in) {
  Wrapping<T> sum = 0;
#ifdef LANEWARP_EXPAND_SUMS
  // What GCC's -fvariable-expansion-in-unroller makes of the loop below. That flag needs -fassociative-math,
  // which would also reorder the operations within a user's term.
  std::array<Wrapping<T>, accumulators * lanes<T>> sums{};
  for (; slice.size() >= sums.size(); slice.begin += sums.size()) {
#pragma omp simd
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += op(in[slice.begin + k]...);
  }
#pragma omp simd reduction(+ : sum)
  for (std::size_t k = 0; k < sums.size(); ++k) sum += sums[k];
#endif
  if constexpr (vectorised) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += op(in[i]...);
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += op(in[i]...);
  }
  return sum;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
