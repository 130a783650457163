#include "common/workloads/add.hpp"

#include "cpu/primitives/map.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void plain(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [a = Add<T>(args)](Range slice) {
#pragma omp simd if (vectorised)
    for (std::size_t i = slice.begin; i < slice.end; ++i) a.out[i] = add(a.x[i], a.y[i]);
  });
}

template <class T>
void tuned(const Arguments& args, const Context& context) {
  const Add<T> a(args);
  map(context, args.n, AddOp{}, a.out, a.x, a.y);
}

}  // namespace

void offer_add(Kernels& kernels) {
  offer(kernels, {"add", vectorised ? "auto" : "scalar", LANEWARP_EACH_TYPE(plain)});
  if constexpr (vectorised) offer(kernels, {"add", isa_name, LANEWARP_EACH_TYPE(tuned)});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
