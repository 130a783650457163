// A vector scan that widens only a quarter as many windows. It needs cheap shuffles of two vectors.
//
// It scans the sums of four neighbours, a quad. That gives the total at each quad's start and end; the one at
// its middle is an addition away, and the other two elements each add themselves to the total before them.
// With 16 lanes that takes 29 operations for four vectors in place of 40.
#pragma once

#include "cpu/primitives/scan.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// The even or the odd lanes of two vectors.
template <std::size_t Parity>
struct Unzipped {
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
struct InTurns {
  static constexpr std::size_t get(std::size_t lane, std::size_t count) { return lane + (lane % 2 * count); }
};

template <Stores Kind, class T>
class ScanByQuads {
 public:
  static constexpr std::size_t step = 4 * lanes<T>;

  /// `n` is a multiple of `step`, and not 0. Returns the total.
  ///
  /// A step is one long chain, and a core looks too few instructions ahead to find the next behind it, above
  /// all beside a busy SMT sibling. So each turn adds up one step, widens the one before and finishes a
  /// third.
  static T scan(const T* x, T* out, std::size_t n, Total<T> before) {
    LaneTotals<T> totals(before);
    Windows<T, 1> windows;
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
      const Batch<T> middles = starts + oldest.first_pairs;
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
    return shuffled<Unzipped<0>>(a, b) + shuffled<Unzipped<1>>(a, b);
  }

  static Quads add_up(const T* x) {
    const Batch<T> low = pair_sums(load(x), load(x + lanes<T>));
    const Batch<T> high = pair_sums(load(x + (2 * lanes<T>)), load(x + (3 * lanes<T>)));
    return {shuffled<Unzipped<0>>(low, high), pair_sums(low, high)};
  }

  template <std::size_t Vector>
  static void finish(const T* x, T* out, Batch<T> edges, Batch<T> middles) {
    const Batch<T> known = shuffled<LastKnown<Vector>>(edges, middles);
    constexpr std::size_t i = Vector * lanes<T>;
    store<Kind>(out + i, shuffled<InTurns>(known + load(x + i), known));
  }
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
