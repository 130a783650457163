// if (x[i] > threshold) y[i] += z[i] on the CPU: simple, then tuned, then the loops that are left to the
// compiler.
#include "common/workloads/cond_add.hpp"

#include "cpu/primitives/map.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void add_masked(CondAdd<T> a, Range slice) {
  using Vector = xsimd::batch<T>;
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    const auto mask = Vector::load_unaligned(a.x + i) > a.threshold;
    const Vector y = Vector::load_unaligned(a.y + i);
    const Vector z = Vector::load_unaligned(a.z + i);
    xsimd::select(mask, y + z, y).store_unaligned(a.y + i);  // every lane adds; the mask picks
  }
  for (; i < slice.end; ++i) {  // the tail
    if (a.x[i] > a.threshold) a.y[i] = add(a.y[i], a.z[i]);
  }
}

template <class T>
void simple_cond_add(const CondAdd<T>& a, const Context& context) {
  if (context.threads == 1) return add_masked(a, {0, a.n});
#pragma omp parallel num_threads(context.threads)
  add_masked(a, my_slice(a.n));
}

/// Where no element of a cache line passes, `map` neither reads nor writes that line of y and z.
template <class T>
void tuned_cond_add(const CondAdd<T>& a, const Context& context) {
  map(context, a.n, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

/// A branch in scalar code; masked loads and stores where the instruction set has them.
template <class T>
void with_if(const T* x, T* y, const T* z, T threshold, Range slice) {
#pragma omp simd if (vectorised)
  for (std::size_t i = slice.begin; i < slice.end; ++i) {
    if (x[i] > threshold) y[i] = add(y[i], z[i]);
  }
}

/// The same loop as users rewrite it for the vectoriser: it always loads and stores, so it needs no masked
/// access.
template <class T>
void with_select(const T* x, T* y, const T* z, T threshold, Range slice) {
#pragma omp simd
  for (std::size_t i = slice.begin; i < slice.end; ++i) {
    const T old = y[i];
    const T sum = add(old, z[i]);
    y[i] = x[i] > threshold ? sum : old;
  }
}

template <class T>
void plain_cond_add(const CondAdd<T>& a, const Context& context) {
  for_slices(context, a.n, [&a](Range slice) { with_if(a.x, a.y, a.z, a.threshold, slice); });
}

template <class T>
void plain_cond_add_by_select(const CondAdd<T>& a, const Context& context) {
  for_slices(context, a.n, [&a](Range slice) { with_select(a.x, a.y, a.z, a.threshold, slice); });
}

}  // namespace

void offer_cond_add(Kernels& kernels) {
  if constexpr (vectorised) {
    offer_for_any_team(kernels, {"cond_add", "auto", LANEWARP_EACH_OF(WithI64, plain_cond_add), "if"});
    offer_for_any_team(kernels,
                       {"cond_add", "auto", LANEWARP_EACH_OF(WithI64, plain_cond_add_by_select), "select"});
  } else {
    offer_for_any_team(kernels, {"cond_add", "scalar", LANEWARP_EACH_OF(WithI64, plain_cond_add)});
  }
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"cond_add", "simple", LANEWARP_EACH_OF(WithI64, simple_cond_add)});
    offer_for_any_team(kernels, {"cond_add", isa_name, LANEWARP_EACH_OF(WithI64, tuned_cond_add)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
