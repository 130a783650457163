// s = x[0] + ... + x[n-1] on the CPU: simple, then tuned, then the loop that is left to the compiler.
#include "common/workloads/reduce.hpp"

#include "cpu/primitives/map_reduce.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
T sum_vectors(const T* x, Range slice) {
  using Vector = xsimd::batch<T>;
  Vector sums(T{0});  // a partial sum in each lane
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) sums += Vector::load_unaligned(x + i);
  T sum = add_lanes(sums);                          // xsimd::reduce_add
  for (; i < slice.end; ++i) sum = add(sum, x[i]);  // the tail
  return sum;
}

template <class T>
void simple_reduce(const Reduce<T>& a, const Context& context) {
  Wrapping<T> sum = 0;
  if (context.threads == 1) {
    sum = sum_vectors(a.x, {0, a.n});
  } else {
#pragma omp parallel num_threads(context.threads) reduction(+ : sum)
    sum = sum_vectors(a.x, my_slice(a.n));
  }
  *a.sum = sum;
}

/// Each addition above waits for the one before. `map_reduce` keeps eight going, and bounds the rounding
/// error.
template <class T>
void tuned_reduce(const Reduce<T>& a, const Context& context) {
  map_reduce<Plus>(context, a.n, Identity{}, a.sum, a.x);
}

template <class T>
void plain_reduce(const Reduce<T>& a, const Context& context) {
  reduce_slices<Wrapping<SumOf<T>>>(
      context, a.n, a.sum, [&a](Range slice) { return plain_sum<SumOf<T>>(Identity{}, slice, a.x); });
}

}  // namespace

void offer_reduce(Kernels& kernels) {
  offer_for_any_team(kernels, {"reduce", plain_name, LANEWARP_EACH_OF(WithI64AndF16, plain_reduce)});
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"reduce", "simple", LANEWARP_EACH_OF(WithI64, simple_reduce)});
    offer_for_any_team(kernels, {"reduce", isa_name, LANEWARP_EACH_OF(SimdTypes, tuned_reduce)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
