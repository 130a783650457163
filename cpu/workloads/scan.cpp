// out[i] = x[0] + ... + x[i] on the CPU: simple, then tuned, then the loop that is left to the compiler.
#include "common/workloads/scan.hpp"

#include "cpu/primitives/scan.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
T scan_vectors(Scan<T> a, Range slice) {
  using Vector = xsimd::batch<T>;
  T total = 0;
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    Vector sums = Vector::load_unaligned(a.x + i);
    sums += shift_lanes_up<1>(sums);  // each step doubles the terms in a lane's sum
    if constexpr (Vector::size > 2) sums += shift_lanes_up<2>(sums);
    if constexpr (Vector::size > 4) sums += shift_lanes_up<4>(sums);
    if constexpr (Vector::size > 8) sums += shift_lanes_up<8>(sums);
    (sums + total).store_unaligned(a.out + i);
    total = add(total, sums.get(Vector::size - 1));
  }
  for (; i < slice.end; ++i) a.out[i] = total = add(total, a.x[i]);  // the tail
  return total;
}

template <class T>
void simple_scan(const Scan<T>& a, const Context& context) {
  if (context.threads == 1) return static_cast<void>(scan_vectors(a, {0, a.n}));
  Partials<T> totals;
#pragma omp parallel num_threads(context.threads)
  {
    const Range slice = my_slice(a.n);
    totals[omp_get_thread_num()].value = scan_vectors(a, slice);
#pragma omp barrier
    T before = 0;
    for (int thread = 0; thread < omp_get_thread_num(); ++thread) before = add(before, totals[thread].value);
    for (std::size_t i = slice.begin; i < slice.end; ++i) a.out[i] = add(before, a.out[i]);
  }
}

/// `inclusive_scan` needs no broadcast from vector to vector, and its threads pass over memory only once.
template <class T>
void tuned_scan(const Scan<T>& a, const Context& context) {
  inclusive_scan<Plus>(context, a.n, a.x, a.out);
}

template <class T>
void plain_scan_slice(Scan<T> a, Range slice, Wrapping<T> sum) {
  if constexpr (vectorised) {
#pragma omp simd reduction(inscan, + : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) {
      sum += a.x[i];
#pragma omp scan inclusive(sum)
      a.out[i] = static_cast<T>(sum);
    }
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) a.out[i] = static_cast<T>(sum += a.x[i]);
  }
}

template <class T>
void plain_scan(const Scan<T>& a, const Context& context) {
  scan_slices<T>(
      context, a.n, [&a](Range slice) { return plain_sum<T>(Identity{}, slice, a.x); },
      [&a](Range slice, Total<T> before) { plain_scan_slice(a, slice, static_cast<Wrapping<T>>(before)); });
}

}  // namespace

void offer_scan(Kernels& kernels) {
  offer_for_any_team(kernels, {"scan", plain_name, LANEWARP_EACH_OF(WithI64, plain_scan)});
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"scan", "simple", LANEWARP_EACH_OF(WithI64, simple_scan)});
    offer_for_any_team(kernels, {"scan", isa_name, LANEWARP_EACH_OF(WithI64, tuned_scan)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
