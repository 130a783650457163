// The tuned sum: op(in[0]...) + ... + op(in[n-1]...).
#pragma once

#include <algorithm>
#include <array>

#include "common/carry.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// An addition takes up to 4 cycles and a core starts 2 a cycle, so 8 independent ones keep it busy.
inline constexpr std::size_t accumulators = 8;

/// Vectors that one accumulator takes before the block's sum moves to the carry. An element then passes
/// through at most 7 + 3 rounded additions, which bounds the error of an f32 sum by 7e-7 for any data and any
/// length.
inline constexpr std::size_t block_depth = 8;

/// The two halves of `block` as doubles, added.
inline Batch<double> fold_to_doubles(Batch<float> block) {
#if XSIMD_WITH_SSE2 && !XSIMD_WITH_AVX
  // On SSE4, xsimd 14.2's widen returns the third lane twice and loses the fourth.
  return Batch<double>(_mm_cvtps_pd(block)) + Batch<double>(_mm_cvtps_pd(_mm_movehl_ps(block, block)));
#else
  const auto [low, high] = xsimd::widen(block);
  return low + high;
#endif
}

/// A `Carry` for each lane.
template <class T>
class LaneCarry {
 public:
  void add(Batch<T> block) {
    if constexpr (std::is_same_v<T, float>) {
      sum_ += fold_to_doubles(block);
    } else if constexpr (std::is_same_v<T, double>) {
      add_compensated(sum_, lost_, block);
    } else {
      sum_ += xsimd::bitwise_cast<Total<T>>(block);
    }
  }

  Total<T> total() const {
    if constexpr (std::is_same_v<T, double>) {
      return xsimd::reduce_add(xsimd::select(xsimd::isnan(lost_), sum_, sum_ + lost_));
    } else {
      return xsimd::reduce_add(sum_);
    }
  }

 private:
  Batch<Total<T>> sum_{Total<T>{0}};
  Batch<Total<T>> lost_{Total<T>{0}};
};

/// The slice is read as this many parts side by side, each with its share of the accumulators. One stream
/// does not keep a core's prefetchers busy: from memory, four were about 1.2 times as fast on an EPYC and on
/// one Xeon of two.
inline constexpr std::size_t streams = 4;

/// The sum of `depth` rows. `term(k)` is the vector that starts at element k, and the streams are `apart`.
template <class T, class Term>
[[gnu::always_inline]] inline Batch<T> sum_block(Term term, std::size_t begin, std::size_t apart,
                                                 std::size_t depth) {
  constexpr std::size_t each = accumulators / streams;
  const auto at = [&](std::size_t row, std::size_t a) {
    return term(begin + (a / each * apart) + (((row * each) + (a % each)) * lanes<T>));
  };
  std::array<Batch<T>, accumulators> sums;
  for (std::size_t a = 0; a < accumulators; ++a) sums[a] = at(0, a);
  for (std::size_t row = 1; row < depth; ++row) {
    for (std::size_t a = 0; a < accumulators; ++a) sums[a] += at(row, a);
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

template <class T, class Op, class... In>
Total<T> sum_slice(Op op, Range slice, const In*... in) {
  constexpr std::size_t row = accumulators / streams * lanes<T>;  // of one stream
  const auto term = [=](std::size_t k) { return op(load(in + k)...); };
  Total<T> edges = 0;
  LaneCarry<T> carry;

  std::size_t i = slice.begin;
  std::size_t aligned = std::min(slice.end, i + until_line(first_of(in...) + i));
  for (; i < aligned; ++i) edges += static_cast<Total<T>>(op(in[i]...));

  if constexpr (Interleaved<Op>) {
    for (; i + (interleaved_vectors * lanes<T>) <= slice.end; aligned = i += interleaved_vectors * lanes<T>) {
      for (const Batch<T>& terms : op.template on_several<T>(load_several(in + i)...)) carry.add(terms);
    }
  }

  const std::size_t part = (slice.end - i) / (streams * row) * row;
  const std::size_t part_end = i + part;
  for (; i + (block_depth * row) <= part_end; i += block_depth * row)
    carry.add(sum_block<T>(term, i, part, block_depth));
  if (i < part_end) carry.add(sum_block<T>(term, i, part, (part_end - i) / row));
  for (i = aligned + (streams * part); i + lanes<T> <= slice.end; i += lanes<T>) carry.add(term(i));

  for (; i < slice.end; ++i) edges += static_cast<Total<T>>(op(in[i]...));
  return carry.total() + edges;
}

template <class T, class Op, class... In>
T map_reduce(const Context& context, std::size_t n, Op op, const In*... in) {
  return static_cast<T>(
      combine_slices<Total<T>>(context, n, [=](Range slice) { return sum_slice<T>(op, slice, in...); }));
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
