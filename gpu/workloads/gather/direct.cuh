// The tuned gather where the caches serve it well enough, or sorting cannot pay.
//
// Each access of a warp takes 32 neighbouring indices. With wide accesses a lane would hold several
// neighbours itself, and a stride of 16 would take twice the requests.
#pragma once

#include "common/workloads/gather.hpp"
#include "gpu/launch.cuh"

namespace lanewarp::gpu {

/// With `Once`, the indices and the output are the first to leave the cache, which keeps more of the table
/// there.
template <int Loads, bool Once>
struct DirectTuning {
  static constexpr unsigned threads = 256;
  static constexpr int loads = Loads;
  static constexpr unsigned tile = threads * Loads;
  static constexpr bool once = Once;
};

template <class Tuning, class T>
__device__ void gather_tile(Range range, std::size_t tile, Gather<T> a) {
  Index indices[Tuning::loads];  // NOLINT(*-avoid-c-arrays)
  T values[Tuning::loads];       // NOLINT(*-avoid-c-arrays)
  const auto each = [&](auto step) {
    for (int k = 0; k < Tuning::loads; ++k) {
      const std::size_t i =
          range.begin + (tile * Tuning::tile) + threadIdx.x + (std::size_t{Tuning::threads} * k);
      if (i < range.end) step(k, i);
    }
  };
  each([&](int k, std::size_t i) { indices[k] = Tuning::once ? __ldcs(a.indices + i) : a.indices[i]; });
  each([&](int k, std::size_t /*i*/) { values[k] = __ldg(a.table + indices[k]); });
  each([&](int k, std::size_t i) {
    Tuning::once ? __stcs(a.out + i, values[k]) : __stwb(a.out + i, values[k]);
  });
}

template <class Tuning, class T>
__global__ void __launch_bounds__(Tuning::threads) gather_tiles(Range range, Gather<T> a) {
  gather_tile<Tuning>(range, blockIdx.x, a);
}

template <class Tuning, class T>
void gather_directly(const Launch& on, Range range, Gather<T> a) {
  launch(gather_tiles<Tuning, T>,
         {cover(range.size(), on.device, {.block = Tuning::threads}, Tuning::loads), on.stream}, range, a);
}

}  // namespace lanewarp::gpu
