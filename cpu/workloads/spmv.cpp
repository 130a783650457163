// y = A x on the CPU: simple, then tuned, then the loops that are left to the compiler.
#include "common/workloads/spmv.hpp"

#include "cpu/threads.hpp"
#include "cpu/workloads/gather/loads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

/// y[row] = product(first entry, end). Threads get whole rows with about as many entries each, which balances
/// them as `schedule(dynamic)` would, at no cost.
template <class T, class Product>
void for_whole_rows(const Spmv<T>& a, const Context& context, Product product) {
  for_slices(context, a.path_length(), [&a, product](Range steps) {
    const auto [indptr, y] = std::pair(a.indptr, a.y);
    const Index end = a.point_after(steps.end).row;
    for (Index row = a.point_after(steps.begin).row; row < end; ++row)
      y[row] = product(indptr[row], indptr[row + 1]);
  });
}

template <class T>
T row_by_scalars(const Spmv<T>& a, std::size_t k, std::size_t end) {
  T sum = 0;
  for (; k < end; ++k) sum += a.values[k] * a.x[a.indices[k]];
  return sum;
}

template <class T>
T row_by_vectors(const Spmv<T>& a, std::size_t k, std::size_t end) {
  using Vector = xsimd::batch<T>;
  using Indices = xsimd::batch<xsimd::as_integer_t<T>>;  // as many lanes as the values
  Vector sums(T{0});
  for (; k + Vector::size <= end; k += Vector::size)
    sums +=
        Vector::load_unaligned(a.values + k) * Vector::gather(a.x, Indices::load_unaligned(a.indices + k));
  return xsimd::reduce_add(sums) + row_by_scalars(a, k, end);  // the tail
}

template <class T>
void simple_spmv(const Spmv<T>& a, const Context& context) {
  for_whole_rows(a, context, [a](Index first, Index end) { return row_by_vectors(a, first, end); });
}

/// Walks a part of the merge path, a batch of entries at a time.
///
/// A loop over each row's entries mispredicts its end, and that also cancels the loads of x behind it. So a
/// batch is first multiplied as one run of vectors, into L1, and the rows are then added up from there. Rows
/// of one short length need neither step: their loop is unrolled.
template <class T>
class PathWalk {
 public:
  PathWalk(const Spmv<T>& a, const Context& context, PathPoint from, PathPoint to)
      : a_(a), at_(from), to_(to), x_misses_(a.columns * sizeof(T) > context.last_cache_bytes / 2) {}

  /// Returns the sum of the entries after the last row's end.
  T run() {
    while (at_.row < to_.row || at_.entry < to_.entry) {
      if (!add_even_rows(std::make_index_sequence<longest_unrolled>{})) add_batch();
    }
    return static_cast<T>(open_row_);
  }

 private:
  static constexpr Index batch = 1024;
  static constexpr std::size_t longest_unrolled = 9;
  static constexpr Index rows_together = 8;
  static constexpr std::size_t ahead = 64;

  template <Index Length>
  bool add_rows_of() {
    const Spmv<T> a = a_;
    auto [row, entry] = at_;
    for (; to_.row - row >= rows_together; row += rows_together) {
      const Index* ends = a.indptr + row + 1;
      unsigned uneven = 0;
#pragma omp simd reduction(| : uneven)
      for (Index r = 0; r < rows_together; ++r) uneven |= (ends[r] - entry) ^ ((r + 1) * Length);
      if (uneven != 0) break;
#pragma GCC unroll 2
      for (Index r = 0; r < rows_together; ++r, entry += Length) {
        const auto [values, indices] = std::pair(a.values + entry, a.indices + entry);
        T sum = values[0] * a.x[indices[0]];
#pragma GCC unroll 16
        for (Index k = 1; k < Length; ++k) sum += values[k] * a.x[indices[k]];
        a.y[row + r] = sum;
      }
    }
    return std::exchange(at_, {row, entry}).row != row;
  }

  template <std::size_t... Less>
  bool add_even_rows(std::index_sequence<Less...> /*lengths*/) {
    if (at_.row == to_.row || at_.entry != a_.indptr[at_.row]) return false;
    const std::size_t length = a_.indptr[at_.row + 1] - at_.entry;
    return ((length == Less + 1 && add_rows_of<Less + 1>()) || ...);
  }

  template <Loads How, bool Prefetches>
  void multiply(std::size_t first, std::size_t count) {
    const auto [values, indices, x] = std::tuple(a_.values + first, a_.indices + first, a_.x);
    std::size_t k = 0;
    for (; k + lanes<T> <= count; k += lanes<T>) {
      for (std::size_t lane = 0; Prefetches && lane < lanes<T>; ++lane)
        __builtin_prefetch(x + indices[k + ahead + lane]);
      (load(values + k) * gather_with<How>(x, indices + k)).store_aligned(&products_[k]);
    }
    for (; k < count; ++k) products_[k] = values[k] * x[indices[k]];
    Batch<T>(T{0}).store_unaligned(&products_[count]);
  }

  T sum_of(Index begin, Index end) const {
    static constexpr auto first_lanes = [] {
      std::array<T, 2 * lanes<T>> marks{};
      std::fill_n(marks.begin(), lanes<T>, 1);
      return marks;
    }();
    constexpr Index width = lanes<T>;
    Batch<T> sums(T{0});
    for (; end - begin > width; begin += width) sums += load(&products_[begin]);
    const auto in_row = load(&first_lanes[width - (end - begin)]) != T{0};
    return xsimd::reduce_add(sums + xsimd::select(in_row, load(&products_[begin]), Batch<T>(T{0})));
  }

  /// It ends with a row, unless that is longer than half a batch.
  void add_batch() {
    const Index first = at_.entry;
    const Index count = std::min(batch, to_.entry - first);
    const bool prefetches = x_misses_ && std::cmp_greater_equal(a_.entries - first - count, ahead);
    if (faster_from_l2<T>() == Loads::plain) {
      prefetches ? multiply<Loads::plain, true>(first, count) : multiply<Loads::plain, false>(first, count);
    } else {
      prefetches ? multiply<Loads::gather_instructions, true>(first, count)
                 : multiply<Loads::gather_instructions, false>(first, count);
    }

    const auto [ends, y, last] = std::tuple(a_.indptr + 1, a_.y, to_.row);
    Index row = at_.row;
    Index done = 0;
    for (; row < last && ends[row] - first <= count; ++row) {
      y[row] = sum_of(done, ends[row] - first);
      done = ends[row] - first;
    }
    if (row > at_.row) y[at_.row] = static_cast<T>(y[at_.row] + std::exchange(open_row_, 0));
    if (count < batch || done < batch / 2) open_row_ += sum_of(std::exchange(done, count), count);
    at_ = {row, first + done};
  }

  const Spmv<T>& a_;
  PathPoint at_;
  PathPoint to_;
  bool x_misses_;
  double open_row_ = 0;  ///< the sum so far of the row that is not finished
  alignas(line_bytes) std::array<T, batch + lanes<T>> products_;
};

/// Each thread has an equal part of the merge path, so several may share a long row. The one that finishes it
/// adds what the others found.
template <class T>
void tuned_spmv(const Spmv<T>& a, const Context& context) {
  if (context.threads == 1)
    return static_cast<void>(PathWalk<T>(a, context, {0, 0}, {a.rows, a.entries}).run());
  struct OpenRow {
    Index row;
    T sum;
  };
  in_team(context, [&](team::Member& me) {
    const Range steps = slice_of({0, static_cast<std::size_t>(a.path_length())}, me);
    const PathPoint from = a.point_after(steps.begin);
    const PathPoint to = a.point_after(steps.end);
    me.exchange(OpenRow{to.row, PathWalk<T>(a, context, from, to).run()}, [&](int /*thread*/, OpenRow open) {
      if (open.row == from.row && from.row < to.row) a.y[from.row] += open.sum;
    });
  });
}

template <class T>
void plain_spmv(const Spmv<T>& a, const Context& context) {
  for_whole_rows(a, context, [a](Index first, Index end) { return row_by_scalars(a, first, end); });
}

template <class T>
void plain_spmv_with_simd(const Spmv<T>& a, const Context& context) {
  for_whole_rows(a, context, [values = a.values, indices = a.indices, x = a.x](Index first, Index end) {
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index k = first; k < end; ++k) sum += values[k] * x[indices[k]];
    return sum;
  });
}

}  // namespace

void offer_spmv(Kernels& kernels) {
  offer_for_any_team(
      kernels, {"spmv", plain_name, LANEWARP_EACH_OF(FloatTypes, plain_spmv), vectorised ? "in order" : ""});
  if constexpr (vectorised)
    offer_for_any_team(kernels, {"spmv", "auto", LANEWARP_EACH_OF(FloatTypes, plain_spmv_with_simd), "simd"});
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"spmv", "simple", LANEWARP_EACH_OF(FloatTypes, simple_spmv)});
    offer_for_any_team(kernels, {"spmv", isa_name, LANEWARP_EACH_OF(FloatTypes, tuned_spmv)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
