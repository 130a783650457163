// y = A x on the CPU: simple, then tuned, then the loops that are left to the compiler.
#include "common/workloads/spmv.hpp"

#include "cpu/threads.hpp"
#include "cpu/workloads/spmv/rows.hpp"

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

/// Each thread has an equal part of the merge path, so several may share a long row. The one that finishes it
/// adds what the others found. That takes one more barrier, which a small matrix does not repay.
template <class T>
void tuned_spmv(const Spmv<T>& a, const Context& context) {
  constexpr Index least_entries_to_share_rows = 1 << 17;
  if (context.threads == 1 || a.entries < least_entries_to_share_rows) {
    return for_slices(context, a.path_length(), [&](Range steps) {
      multiply_rows(a, context, a.point_after(steps.begin).row, a.point_after(steps.end).row);
    });
  }
  struct OpenRow {
    Index row;
    T sum;
  };
  in_team(context, [&](team::Member& me) {
    const Range steps = slice_of({0, static_cast<std::size_t>(a.path_length())}, me);
    const PathPoint from = a.point_after(steps.begin);
    const PathPoint to = a.point_after(steps.end);
    const bool ends_a_row = from.row < to.row;
    if (ends_a_row) {
      a.y[from.row] = long_row(a, from.entry, a.indptr[from.row + 1]);
      multiply_rows(a, context, from.row + 1, to.row);
    }
    const OpenRow mine{to.row, long_row(a, std::max(from.entry, a.indptr[to.row]), to.entry)};
    me.exchange(mine, [&](int /*thread*/, OpenRow open) {
      if (ends_a_row && open.row == from.row) a.y[from.row] += open.sum;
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
