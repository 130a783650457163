#include "common/workloads/cond_add.hpp"

#include "cpu/primitives/map.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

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
void plain(const Arguments& args, const Context& context) {
  for_slices(context, args.n,
             [a = CondAdd<T>(args)](Range slice) { with_if(a.x, a.y, a.z, a.threshold, slice); });
}

template <class T>
void plain_select(const Arguments& args, const Context& context) {
  for_slices(context, args.n,
             [a = CondAdd<T>(args)](Range slice) { with_select(a.x, a.y, a.z, a.threshold, slice); });
}

template <class T>
void tuned(const Arguments& args, const Context& context) {
  const CondAdd<T> a(args);
  map(context, args.n, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

}  // namespace

void offer_cond_add(Kernels& kernels) {
  if constexpr (vectorised) {
    offer(kernels, {"cond_add", "auto", LANEWARP_EACH_TYPE(plain), "if"});
    offer(kernels, {"cond_add", "auto", LANEWARP_EACH_TYPE(plain_select), "select"});
    offer(kernels, {"cond_add", isa_name, LANEWARP_EACH_TYPE(tuned)});
  } else {
    offer(kernels, {"cond_add", "scalar", LANEWARP_EACH_TYPE(plain)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
