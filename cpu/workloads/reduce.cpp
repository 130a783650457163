#include "common/workloads/reduce.hpp"

#include "cpu/primitives/map_reduce.hpp"
#include "cpu/workloads/plain_sum.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void plain(const Arguments& args, const Context& context) {
  const Reduce<T> a(args);
  *a.sum = static_cast<T>(
      combine_slices<Wrapping<T>>(context, args.n, [a](Range slice) { return plain_sum(a.x, slice); }));
}

template <class T>
void tuned(const Arguments& args, const Context& context) {
  const Reduce<T> a(args);
  *a.sum = map_reduce<T>(context, args.n, Identity{}, a.x);
}

}  // namespace

void offer_reduce(Kernels& kernels) {
  offer(kernels, {"reduce", vectorised ? "auto" : "scalar", LANEWARP_EACH_TYPE(plain)});
  if constexpr (vectorised) offer(kernels, {"reduce", isa_name, LANEWARP_EACH_TYPE(tuned)});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
