// The tuned reduction of op(in[0]...) to op(in[n-1]...), by `Plus`, `Min` or `Max`. The comments speak of
// sums.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "common/carry.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// An addition has a latency of up to 4 cycles and a core issues 2 a cycle, so 8 independent ones keep it
/// busy. A row has so many vectors.
inline constexpr std::size_t row_vectors = 8;

/// The rows that are added up before their sum moves to the carry. An f32 element then passes through at most
/// 3 + 10 rounded additions and one last rounding, which bounds the error by 9e-7 for any data and any
/// length. For f64 the bound is 8e-15.
template <class T>
inline constexpr std::size_t block_rows = std::is_same_v<T, float> ? 11 : 64;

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
  explicit LaneCarry(Batch<T> first) : sum_(widened(first)) {}

  void add(Batch<T> block) {
    if constexpr (is_rounded<T, Combine> && std::is_same_v<T, double>) {
      add_compensated(sum_, lost_, block);
    } else {
      sum_ = Combine{}(sum_, widened(block));
    }
  }

  Wide total() const {
    if constexpr (std::is_integral_v<T>) {  // the compiler's shuffles are cheaper than xsimd's
      std::array<Wide, lanes<T>> each;
      sum_.store_unaligned(each.data());
      return std::accumulate(each.begin(), each.end(), Wide{Combine::template identity<T>}, Combine{});
    } else if constexpr (!is_rounded<T, Combine>) {
      return xsimd::reduce(Combine{}, sum_);
    } else if constexpr (std::is_same_v<T, double>) {
      return xsimd::reduce_add(xsimd::select(xsimd::isnan(lost_), sum_, sum_ + lost_));
    } else {
      return xsimd::reduce_add(sum_);
    }
  }

 private:
  static Batch<Wide> widened(Batch<T> block) {
    if constexpr (sizeof(Wide) > sizeof(T)) {
      return fold_to_doubles(block);
    } else {
      return xsimd::bitwise_cast<Wide>(block);
    }
  }

  Batch<Wide> sum_;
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

/// Where the terms come from.
enum class Level : std::uint8_t { l1, cache, dram };

/// One stream does not keep a core's prefetchers busy: from DRAM, four were about 1.2 times as fast on an
/// EPYC and on one Xeon of two.
template <Level From>
inline constexpr std::size_t streams = From == Level::dram ? 4 : 1;

/// The sum of the rows in `block`. `term(k)` is the vector that starts at element k. A row's vectors are
/// shared out among the streams, which lie `apart`.
///
/// In L1 the adders are the bound: each vector of a row has an accumulator, and the first row is only loaded.
/// Beyond L1 each load must keep its order and one short stride, or Zen 5 loses a quarter of L2's bandwidth.
/// GCC keeps both if floats are added in pairs, and if the loop is neither peeled nor unrolled.
template <class T, class Combine, Level From, class Term>
[[gnu::always_inline]] inline Batch<T> reduce_block(Term term, Range block, std::size_t apart) {
  constexpr std::size_t each = row_vectors / streams<From>;
  constexpr bool peels = From == Level::l1;
  constexpr std::size_t accumulators = is_rounded<T, Combine> && !peels ? 1 : row_vectors;
  std::array<Batch<T>, accumulators> sums;
#pragma GCC unroll 8
  for (std::size_t a = 0; a < accumulators; ++a)
    sums[a] = peels ? term(block.begin + (a * lanes<T>)) : Batch<T>(Combine::template identity<T>);
#pragma GCC unroll 1
  for (std::size_t i = block.begin + (peels ? each * lanes<T> : 0); i < block.end; i += each * lanes<T>) {
    const auto vector = [&](std::size_t k) { return term(i + (k / each * apart) + (k % each * lanes<T>)); };
#pragma GCC unroll 8
    for (std::size_t a = 0; a < accumulators; ++a)
      sums[a] =
          Combine{}(sums[a], accumulators == 1 ? reduce_in_pairs<Combine, row_vectors>(vector) : vector(a));
  }
  return reduce_in_pairs<Combine, accumulators>([&](std::size_t a) { return sums[a]; });
}

/// The sum of `steps`, which is a whole number of rows and not empty. What is not rounded is one block.
template <class T, class Combine, Level From, class Op, class... In>
[[gnu::always_inline]] inline Total<T, Combine> reduce_rows(Op op, Range steps, const In*... in) {
  constexpr bool has_blocks = is_rounded<T, Combine>;
  constexpr std::size_t block = block_rows<T> * row_vectors * lanes<T> / streams<From>;
  const std::size_t apart = steps.size() / streams<From>;
  const std::size_t end = steps.begin + apart;
  const auto block_at = [&](std::size_t i) __attribute__((always_inline)) {
    return reduce_block<T, Combine, From>([=](std::size_t k) { return op(load(in + k)...); },
                                          {i, has_blocks ? std::min(end, i + block) : end}, apart);
  };
  LaneCarry<T, Combine> carry(block_at(steps.begin));
  for (std::size_t i = steps.begin + block; has_blocks && i < end; i += block) carry.add(block_at(i));
  return carry.total();
}

/// For what is left at a slice's ends.
template <class T, class Combine, class Op, class... In>
[[gnu::noinline]] Total<T, Combine> reduce_edge(Op op, Range edge, const In*... in) {
  LaneCarry<T, Combine> vectors(Combine::template identity<T>);
  std::size_t i = edge.begin;
  for (; i + lanes<T> <= edge.end; i += lanes<T>) vectors.add(op(load(in + i)...));
  Total<T, Combine> sum = vectors.total();
  for (; i < edge.end; ++i) sum = Combine{}(sum, static_cast<Total<T, Combine>>(op(in[i]...)));
  return sum;
}

template <class T, class Combine, class Op, class... In>
[[gnu::noinline]] Total<T, Combine> reduce_slice(Op op, Range slice, bool from_dram, const In*... in) {
  constexpr std::size_t step = (Interleaved<Op> ? interleaved_vectors : row_vectors) * lanes<T>;
  const Range steps = from_dram && !Interleaved<Op>
                          ? whole_steps<step, streams<Level::dram>>(slice, first_of(in...))
                          : whole_steps<step>(slice, first_of(in...));
  Total<T, Combine> sum = Combine::template identity<T>;
  if constexpr (Interleaved<Op>) {
    LaneCarry<T, Combine> carry(Combine::template identity<T>);
    for (std::size_t i = steps.begin; i < steps.end; i += step) {
      for (const Batch<T>& terms : op.template on_several<T>(load_several(in + i)...)) carry.add(terms);
    }
    sum = carry.total();
  } else if (steps.size() > 0) {
    sum = from_dram ? reduce_rows<T, Combine, Level::dram>(op, steps, in...)
                    : reduce_rows<T, Combine, Level::cache>(op, steps, in...);
  }
  for (const Range edge : {Range{slice.begin, steps.begin}, Range{steps.end, slice.end}}) {
    if (edge.size() > 0) sum = Combine{}(sum, reduce_edge<T, Combine>(op, edge, in...));
  }
  return sum;
}

template <class T, class Combine, class Op, class Out, class... In>
[[gnu::noinline]] void store_with_edge(Total<T, Combine> sum, Op op, Range edge, Out* result,
                                       const In*... in) {
  *result = static_cast<Out>(Combine{}(sum, reduce_edge<T, Combine>(op, edge, in...)));
}

/// For what `is_short`.
template <class T, class Combine, class Op, class Out, class... In>
[[gnu::noinline]] void reduce_short(Op op, std::size_t n, Out* result, const In*... in) {
  const std::size_t whole = n / (row_vectors * lanes<T>)*(row_vectors * lanes<T>);
  Total<T, Combine> sum = Combine::template identity<T>;
  if (whole > 0) [[likely]]
    sum = reduce_rows<T, Combine, Level::l1>(op, {0, whole}, in...);
  if (whole < n) return store_with_edge<T, Combine>(sum, op, {whole, n}, result, in...);
  *result = static_cast<Out>(sum);
}

template <class Combine, class Op, class T, class... In>
[[gnu::noinline]] void reduce_short_slices(const Context& context, std::size_t n, Op op, T* result,
                                           const In*... in) {
  const auto reduce = [=](Range slice) {
    Total<T, Combine> sum;
    reduce_short<T, Combine>(op, slice.size(), &sum, (in + slice.begin)...);
    return sum;
  };
  reduce_slices<Total<T, Combine>>(context, n, result, reduce, Combine{});
}

template <class Combine, class Op, class T, class... In>
[[gnu::noinline]] void reduce_long(const Context& context, std::size_t n, Op op, T* result, const In*... in) {
  const bool from_dram = outgrows_cache(context, n * (sizeof(In) + ...));
  const auto reduce = [=](Range slice) { return reduce_slice<T, Combine>(op, slice, from_dram, in...); };
  reduce_slices<Total<T, Combine>>(context, n, result, reduce, Combine{});
}

template <class Combine, class Op, class T, class... In>
void map_reduce(const Context& context, std::size_t n, Op op, T* result, const In*... in) {
  if constexpr (!Interleaved<Op>) {
    if (is_short(context, n * (sizeof(In) + ...), first_of(in...))) {
      return context.threads == 1 ? reduce_short<T, Combine>(op, n, result, in...)
                                  : reduce_short_slices<Combine>(context, n, op, result, in...);
    }
  }
  reduce_long<Combine>(context, n, op, result, in...);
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
