// cpu-split: the sum with one slice for each thread and 1 to 8 vector accumulators, and nothing else of the
// tuned one.
#include <array>

#include "common/workloads/reduce.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <std::size_t Accumulators>
void sum_with(const Reduce<float>& a, const Context& context) {
  *a.sum = combine_slices<float>(context, a.n, [x = a.x](Range slice) {
    std::array<Batch<float>, Accumulators> sums;
    sums.fill(Batch<float>(0));
    std::size_t i = slice.begin;
    for (; i + (Accumulators * lanes<float>) <= slice.end; i += Accumulators * lanes<float>) {
      for (std::size_t k = 0; k < Accumulators; ++k) sums[k] += load(x + i + (k * lanes<float>));
    }
    for (std::size_t k = 1; k < Accumulators; ++k) sums[0] += sums[k];
    float sum = xsimd::reduce_add(sums[0]);
    for (; i < slice.end; ++i) sum += x[i];
    return sum;
  });
}

}  // namespace

void offer_accumulators(Kernels& kernels) {
  if constexpr (vectorised) {
    offer(kernels, {"reduce", "accumulators-1", {.f32 = &sum_with<1>}});
    offer(kernels, {"reduce", "accumulators-2", {.f32 = &sum_with<2>}});
    offer(kernels, {"reduce", "accumulators-4", {.f32 = &sum_with<4>}});
    offer(kernels, {"reduce", "accumulators-8", {.f32 = &sum_with<8>}});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
