// latency-hiding: one load after another. simd-gather: the gather instruction alone, without the tuned
// kernel's sorting and non-temporal stores.
#include "common/probes/experiments.hpp"
#include "common/workloads/gather.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

void chase(const Chase& a, const Context& /*context*/) { *a.position = a.follow(); }

void gather_only(const Gather<float>& a, const Context& context) {
  for_slices(context, a.n, [table = a.table, indices = a.indices, out = a.out](Range slice) {
    std::size_t i = slice.begin;
    for (; i + lanes<float> <= slice.end; i += lanes<float>)
      gather_vector(table, indices + i).store_unaligned(out + i);
    for (; i < slice.end; ++i) out[i] = table[indices[i]];
  });
}

}  // namespace

void offer_loads(Kernels& kernels) {
  if constexpr (vectorised) {
    offer(kernels, {"gather", "bare-" LANEWARP_ISA_NAME, {.f32 = gather_only}});
  } else {
    offer(kernels, {"chase", "chase", {.i32 = chase}});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
