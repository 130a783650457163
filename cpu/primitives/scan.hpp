// The tuned inclusive scan, by `Plus`, `Min` or `Max`. The comments speak of sums.
//
// The usual in-register scan shifts in zeros and must then broadcast its last lane. This shifts in the
// previous vector's lanes, which gives each lane the sum of the vector's worth of elements that ends there:
// its window. So each lane's result follows from the same lane of the previous result, with one addition.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "cpu/primitives/map_reduce.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// `Pattern::get(lane, count)` names each lane's source, counting through `a` and then `b`.
template <class Pattern, class T>
Batch<T> shuffled(Batch<T> a, Batch<T> b) {
  return xsimd::shuffle(a, b, xsimd::make_batch_constant<xsimd::as_unsigned_integer_t<T>, Pattern>());
}

/// Of a vector and the next, the lane that comes `Shift` before each of the next's.
template <std::size_t Shift>
struct Earlier {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) { return count + lane - Shift; }
};

/// Widens windows of `First` terms to a whole vector's, by doubling.
template <class T, class Combine, std::size_t First>
class Windows {
 public:
  Windows() { previous_.fill(Batch<T>(Combine::template identity<T>)); }

  template <std::size_t Width = First, std::size_t Level = 0>
  [[gnu::always_inline]] Batch<T> widen(Batch<T> sums) {
    if constexpr (Width < lanes<T>) {
      const Batch<T> earlier = shuffled<Earlier<Width>>(std::exchange(previous_[Level], sums), sums);
      return widen<2 * Width, Level + 1>(Combine{}(sums, earlier));
    } else {
      return sums;
    }
  }

 private:
  std::array<Batch<T>, 4> previous_;  ///< the last vector's sums before each doubling
};

/// Windows that are added up apart before they join the running total, so that the error does not grow with
/// n.
inline constexpr std::size_t group_windows = 8;

/// Each lane's total so far is `base + recent`; what rounding keeps out of `base` stays in `recent` (Kahan).
template <class T, class Combine>
class LaneTotals {
 public:
  explicit LaneTotals(Total<T, Combine> start)
      : base_(static_cast<T>(start)), recent_(Combine::template identity<T>) {
    if constexpr (is_rounded<T, Combine>)
      recent_ = while_finite(Batch<T>(static_cast<T>(start - static_cast<T>(start))));
  }

  Batch<T> add(Batch<T> windows) { return Combine{}(base_, recent_ = Combine{}(recent_, windows)); }
  Batch<T> totals() const { return Combine{}(base_, recent_); }

  void end_group() {
    if constexpr (is_rounded<T, Combine>) {
      const Batch<T> old = std::exchange(base_, totals());
      recent_ = while_finite(recent_ - (base_ - old));
    }
  }

 private:
  /// An infinite total has nothing to make up.
  Batch<T> while_finite(Batch<T> lost) const {
    return xsimd::select(xsimd::isfinite(base_), lost, Batch<T>(T{0}));
  }

  Batch<T> base_;
  Batch<T> recent_;
};

/// From DRAM, what will be read later is fetched while this step is stored. Otherwise a team reads and writes
/// by turns, and on an EPYC each direction has a limit of its own.
template <Stores Kind, std::size_t Step, class T>
void prefetch_step(const T* later) {
  for (std::size_t k = 0; Kind == Stores::non_temporal && k < Step; k += per_line<T>)
    prefetch_to_l2(later + k);
}

/// Scans a vector at a time. The first doublings come from unaligned loads, which leave the shuffle unit
/// free.
template <Stores Kind, class T, class Combine>
struct ScanByVectors {
  static constexpr Combine plus{};
  static constexpr std::size_t step = lanes<T>;

  /// `n` is a multiple of `step`, and not 0. It prefetches so many elements `ahead`. Returns the total.
  static T scan(const T* x, T* out, std::size_t n, Total<T, Combine> before, std::size_t ahead) {
    constexpr std::size_t loaded = std::min<std::size_t>(lanes<T>, 4);
    LaneTotals<T, Combine> totals(before);
    Windows<T, Combine, loaded> windows;
    std::size_t i = 0;
    const auto scan_vector = [&](const T* at) {
      Batch<T> sums = plus(load(at), load(at - 1));
      if constexpr (loaded == 4) sums = plus(sums, plus(load(at - 3), load(at - 2)));
      store<Kind>(out + i, totals.add(windows.widen(sums)));
      i += step;
    };

    std::array<T, 2 * step> first;
    first.fill(Combine::template identity<T>);  // for what lies before, which the totals already hold
    load(x).store_unaligned(&first[step]);
    scan_vector(&first[step]);
    while (i + (group_windows * step) <= n) {
      totals.end_group();
#pragma GCC unroll 8
      for (std::size_t k = 0; k < group_windows; ++k) {
        if (k % line_vectors == 0) prefetch_step<Kind, step>(x + i + ahead);
        scan_vector(x + i);
      }
    }
    totals.end_group();
    while (i < n) scan_vector(x + i);
    return totals.totals().get(lanes<T> - 1);
  }
};

/// The even or the odd lanes of two vectors.
template <std::size_t Parity>
struct Deinterleaved {
  static constexpr std::size_t get(std::size_t lane, std::size_t /*count*/) { return (2 * lane) + Parity; }
};

/// For the elements of one of four vectors, the last total that is known: at a quad's edge, from the first
/// source, or at its middle, from the second. The first vector's edges are the quads' starts; the others' are
/// their ends.
template <std::size_t Vector>
struct LastKnown {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) {
    const std::size_t pairs = ((Vector * count) + lane + 1) / 2;
    return pairs % 2 == 1 ? count + (pairs / 2) : (pairs / 2) - (Vector == 0 ? 0 : 1);
  }
};

/// The even lanes of one vector and the odd lanes of another.
struct Blended {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) { return lane + (lane % 2 * count); }
};

/// Widens only a quarter as many windows, with shuffles of two vectors. It scans the sums of four neighbours,
/// a quad. That gives the total at each quad's start and end; the one at its middle is an addition away, and
/// the other two elements each add themselves to the total before them. With 16 lanes that takes 29
/// operations for four vectors in place of 40.
template <Stores Kind, class T, class Combine>
class ScanByQuads {
 public:
  static constexpr Combine plus{};
  static constexpr std::size_t step = 4 * lanes<T>;

  /// `n` is a multiple of `step`, and not 0. It prefetches so many elements `ahead`. Returns the total.
  ///
  /// A step is one long dependency chain, and the out-of-order window does not reach the next behind it,
  /// above all beside a busy SMT sibling. So the loop is software-pipelined: each iteration adds up one step,
  /// widens the one before and finishes a third.
  static T scan(const T* x, T* out, std::size_t n, Total<T, Combine> before, std::size_t ahead) {
    LaneTotals<T, Combine> totals(before);
    Windows<T, Combine, 1> windows;
    Batch<T> ends(static_cast<T>(before));
    Quads added = add_up(x);
    const auto widen_and_add_up = [&](std::size_t next) __attribute__((always_inline)) {
      const Quads widened{added.first_pairs, windows.widen(added.sums)};
      if (next < n) added = add_up(x + next);
      return widened;
    };

    Quads widened = widen_and_add_up(step);
    for (std::size_t i = 0; i < n; i += step) {
      const Quads oldest = std::exchange(widened, widen_and_add_up(i + (2 * step)));
      const Batch<T> last_ends = std::exchange(ends, totals.add(oldest.sums));
      const Batch<T> starts = shuffled<Earlier<1>>(last_ends, ends);
      const Batch<T> middles = plus(starts, oldest.first_pairs);
      prefetch_step<Kind, step>(x + i + ahead);
      finish<0>(x + i, out + i, starts, middles);
      finish<1>(x + i, out + i, ends, middles);
      finish<2>(x + i, out + i, ends, middles);
      finish<3>(x + i, out + i, ends, middles);
      if ((i + step) % (group_windows * step) == 0) totals.end_group();
    }
    return ends.get(lanes<T> - 1);
  }

 private:
  struct Quads {
    Batch<T> first_pairs;
    Batch<T> sums;
  };

  static Batch<T> pair_sums(Batch<T> a, Batch<T> b) {
    return plus(shuffled<Deinterleaved<0>>(a, b), shuffled<Deinterleaved<1>>(a, b));
  }

  static Quads add_up(const T* x) {
    const Batch<T> low = pair_sums(load(x), load(x + lanes<T>));
    const Batch<T> high = pair_sums(load(x + (2 * lanes<T>)), load(x + (3 * lanes<T>)));
    return {shuffled<Deinterleaved<0>>(low, high), pair_sums(low, high)};
  }

  template <std::size_t Vector>
  static void finish(const T* x, T* out, Batch<T> edges, Batch<T> middles) {
    const Batch<T> known = shuffled<LastKnown<Vector>>(edges, middles);
    constexpr std::size_t i = Vector * lanes<T>;
    store<Kind>(out + i, shuffled<Blended>(plus(known, load(x + i)), known));
  }
};

template <Stores Kind, class Combine, class T>
void scan_slice(const T* x, T* out, Range slice, Total<T, Combine> before, std::size_t ahead) {
  using Wide = Total<T, Combine>;
  Carry<T, Combine> carry{before};
  std::size_t i = slice.begin;
  const auto scan_until = [&](std::size_t end) {
    for (; i < end; ++i) {
      carry.add(static_cast<Wide>(x[i]));
      out[i] = static_cast<T>(carry.total());
    }
  };
  const auto scan_whole_steps = [&]<class Strategy>(Strategy) {
    const std::size_t n = (slice.end - i) / Strategy::step * Strategy::step;
    if (n > 0) carry = {static_cast<Wide>(Strategy::scan(x + i, out + i, n, carry.total(), ahead))};
    i += n;
  };

  scan_until(std::min(slice.end, i + until_line(out + i)));
  constexpr bool has_two_source_shuffles = XSIMD_WITH_AVX512F != 0 || lanes<T> == 2;
  if constexpr (has_two_source_shuffles) scan_whole_steps(ScanByQuads<Kind, T, Combine>{});
  scan_whole_steps(ScanByVectors<Kind, T, Combine>{});
  scan_until(slice.end);
  finish_stores<Kind>();
}

template <Stores Kind, class Combine, class T>
void scan_in_slices(const Context& context, std::size_t n, const T* x, T* out) {
  constexpr bool from_dram = Kind == Stores::non_temporal;
  const std::size_t ahead = context.threads == 1 ? page_bytes / sizeof(T) : scan_round<T>(context);
  scan_slices<T, Combine>(
      context, n, [=](Range slice) { return reduce_slice<T, Combine>(Identity{}, slice, from_dram, x); },
      [=](Range slice, Total<T, Combine> before) {
        scan_slice<Kind, Combine>(x, out, slice, before, ahead);
      });
}

template <class Combine, class T>
void inclusive_scan(const Context& context, std::size_t n, const T* x, T* out) {
  outgrows_cache(context, 2 * n * sizeof(T))
      ? scan_in_slices<Stores::non_temporal, Combine>(context, n, x, out)
      : scan_in_slices<Stores::cached, Combine>(context, n, x, out);
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
