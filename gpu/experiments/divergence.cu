// divergence: the lanes of a warp take 1 to 32 different routines.
#include <algorithm>

#include "common/probes/experiments.hpp"
#include "gpu/launch.cuh"

namespace lanewarp::gpu {
namespace {

/// The routines differ only in a constant, so the compiler could fold them into one without a branch. The
/// statement that reads the running lanes is different in each, which keeps them apart and proves it.
template <unsigned Path>
__device__ std::uint32_t routine(std::uint32_t value, unsigned rounds, unsigned& running) {
  asm volatile("activemask.b32 %0; // routine %1" : "=r"(running) : "n"(Path));
#pragma unroll 1
  for (unsigned round = 0; round < rounds; ++round) value = Paths::scramble(value, Path);
  return value;
}

template <unsigned First, unsigned Count>
__device__ std::uint32_t branch(unsigned path, std::uint32_t value, unsigned rounds, unsigned& running) {
  if constexpr (Count == 1) {
    return routine<First>(value, rounds, running);
  } else {
    constexpr unsigned half = Count / 2;
    if (path < First + half) return branch<First, half>(path, value, rounds, running);
    return branch<First + half, half>(path, value, rounds, running);
  }
}

/// `lanes`, if given, receives how many lanes ran each element's routine together.
__global__ void take_paths(Range range, Paths a, unsigned* lanes) {
  const std::size_t i = range.begin + thread_index();
  if (i >= range.end) return;
  unsigned running = 0;
  a.out[i] = branch<0, Paths::most>(a.x[i] % Paths::most, a.x[i], a.rounds, running);
  if (lanes != nullptr) lanes[i] = __popc(running);
}

void paths(const Paths& a, const Launch& on) {
  launch(take_paths, thread_per_element(on), on.range, a, nullptr);
}

/// Runs the very kernel that is timed on one warp, and records the most lanes that ran together.
Observation observe_lanes(const Device& /*device*/) {
  DeviceBuffer x(warp_size * sizeof(unsigned));
  const DeviceBuffer out(x.size());
  const DeviceBuffer lanes(x.size());
  Paths a;
  a.x = x.data<std::int32_t>();
  a.out = out.data<std::int32_t>();
  Observation seen;
  for (unsigned count = 1; count <= Paths::most; count *= 2) {
    std::vector<unsigned> chosen(warp_size);
    for (unsigned lane = 0; lane < warp_size; ++lane) chosen[lane] = lane % count;
    x.upload(chosen.data());
    launch(take_paths, {{1, warp_size}, nullptr}, Range{0, warp_size}, a, lanes.data<unsigned>());
    const std::vector<unsigned> together = lanes.read<unsigned>();
    seen["paths"].push_back(count);
    seen["lanes_together"].push_back(*std::max_element(together.begin(), together.end()));
  }
  return seen;
}

}  // namespace

void offer_divergence(Catalog& catalog) {
  catalog.offer({"paths", "branches", {.i32 = paths}});
  catalog.observers.push_back({"divergence", observe_lanes});
}

}  // namespace lanewarp::gpu
