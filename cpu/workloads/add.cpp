// out[i] = x[i] + y[i] on the CPU: simple, then tuned, then the loop that is left to the compiler.
#include "common/workloads/add.hpp"

#include "cpu/primitives/map.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void add_vectors(Add<T> a, Range slice) {
  using Vector = xsimd::batch<T>;
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    const Vector x = Vector::load_unaligned(a.x + i);
    const Vector y = Vector::load_unaligned(a.y + i);
    (x + y).store_unaligned(a.out + i);
  }
  for (; i < slice.end; ++i) a.out[i] = add(a.x[i], a.y[i]);  // the tail
}

template <class T>
void simple_add(const Add<T>& a, const Context& context) {
  if (context.threads == 1) return add_vectors(a, {0, a.n});
#pragma omp parallel num_threads(context.threads)
  add_vectors(a, my_slice(a.n));
}

/// `map` aligns its stores, and makes them non-temporal once the arrays outgrow the cache.
template <class T>
void tuned_add(const Add<T>& a, const Context& context) {
  map(context, a.n, AddOp{}, a.out, a.x, a.y);
}

template <class T>
void plain_add(const Add<T>& a, const Context& context) {
  for_slices(context, a.n, [&a](Range slice) {
    const T* x = a.x;
    const T* y = a.y;
    T* out = a.out;
#pragma omp simd if (vectorised)
    for (std::size_t i = slice.begin; i < slice.end; ++i) out[i] = add(x[i], y[i]);
  });
}

}  // namespace

void offer_add(Kernels& kernels) {
  offer_for_any_team(kernels, {"add", plain_name, LANEWARP_EACH_OF(WithI64AndF16, plain_add)});
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"add", "simple", LANEWARP_EACH_OF(WithI64, simple_add)});
    offer_for_any_team(kernels, {"add", isa_name, LANEWARP_EACH_OF(SimdTypes, tuned_add)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
