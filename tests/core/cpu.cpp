#include "common/workloads/reduce.hpp"
#include "common/workloads/scan.hpp"
#include "cpu/primitives/scan.hpp"
#include "tests/core/views.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void blur(const Blur<T>& a, const Context& context) {
  *a.count = 0;
  for_slices(context, a.n, [a, i = std::size_t{0}](Range slice) mutable {
    for (i = slice.begin; i < slice.end; ++i) {
      a.blurred[i] = a.value(i);
      if (a.is_hit(i))
        a.hits[__atomic_fetch_add(a.count, 1, __ATOMIC_RELAXED)] = static_cast<std::int32_t>(i);
    }
  });
}

template <class T>
void minimum(const Reduce<T>& a, const Context& context) {
  map_reduce<Min>(context, a.n, Identity{}, a.sum, a.x);
}

template <class T>
void running_max(const Scan<T>& a, const Context& context) {
  inclusive_scan<Max>(context, a.n, a.x, a.out);
}

}  // namespace

void offer_core(Kernels& kernels) {
  if constexpr (vectorised) {
    offer_for_any_team(kernels, {"minimum", isa_name, LANEWARP_EACH_TYPE(minimum)});
    offer_for_any_team(kernels, {"running_max", isa_name, LANEWARP_EACH_TYPE(running_max)});
  } else {
    offer(kernels,
          {"blur", {"by-hand", Role::user, "a loop with an atomic counter"}, LANEWARP_EACH_TYPE(blur)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
