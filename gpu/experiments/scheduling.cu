// block-placement, warp-order and any-size: what the hardware does with a launch. None of this is a time.
#include <algorithm>
#include <numeric>

#include "common/workloads/add.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/primitives/map.cuh"

namespace lanewarp::gpu {
namespace {

struct Residency {
  unsigned long long start_ns;
  unsigned long long end_ns;
  unsigned sm;
};

__device__ unsigned long long nanoseconds() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

/// Each block stays long enough for all to have started, so that none can inherit a finished block's SM.
__global__ void record_residency(Residency* stays) {
  constexpr long long stay_cycles = 40'000;
  Residency stay{.start_ns = nanoseconds(), .end_ns = 0, .sm = 0};
  asm volatile("mov.u32 %0, %%smid;" : "=r"(stay.sm));
  for (const Timeout timeout(stay_cycles); !timeout.has_passed();) {
  }
  __syncthreads();
  stay.end_ns = nanoseconds();
  if (threadIdx.x == 0) stays[blockIdx.x] = stay;
}

/// One row for each block of each launch. The last grid is more than the device can hold at once.
Observation observe_placement(const Device& device) {
  const unsigned sms = device.sm_count;
  const std::vector<Geometry> launches{
      {std::max(1U, sms / 2), warp_size},
      {sms, warp_size},
      {sms, default_block},
      {sms, device.max_block},
      {resident_blocks(device.max_block, device) + (sms / 2), device.max_block}};
  Observation seen;
  for (std::size_t k = 0; k < launches.size(); ++k) {
    const DeviceBuffer buffer(launches[k].grid * sizeof(Residency));
    launch(record_residency, {launches[k], nullptr}, buffer.data<Residency>());
    const std::vector<Residency> stays = buffer.read<Residency>();
    unsigned long long first = stays.front().start_ns;
    for (const Residency& stay : stays) first = std::min(first, stay.start_ns);
    for (const Residency& stay : stays) {
      seen["launch"].push_back(static_cast<double>(k));
      seen["grid"].push_back(launches[k].grid);
      seen["block"].push_back(launches[k].block);
      seen["sm"].push_back(stay.sm);
      seen["start_ns"].push_back(static_cast<double>(stay.start_ns - first));
      seen["end_ns"].push_back(static_cast<double>(stay.end_ns - first));
    }
  }
  return seen;
}

struct Race {
  unsigned threads;     ///< that ran
  unsigned full_warps;  ///< whose 32 lanes arrived together
  unsigned last_warp;   ///< the one word that every warp stores to
};

__global__ void race_to_one_word(Race* race) {
  const bool together = __activemask() == all_lanes;
  if (lane_index() == 0) atomicExch(&race->last_warp, static_cast<unsigned>(thread_index() / warp_size));
  if (lane_index() == 0 && together) atomicAdd(&race->full_warps, 1);
  atomicAdd(&race->threads, 1);
}

/// One row for each launch.
Observation observe_warp_order(const Device& device) {
  constexpr std::size_t launches = 500;
  Observation seen;
  for (const Geometry geometry : {Geometry{1, device.max_block}, Geometry{8, 128}}) {
    const DeviceBuffer races(launches * sizeof(Race));
    for (std::size_t k = 0; k < launches; ++k)
      launch(race_to_one_word, {geometry, nullptr}, races.data<Race>() + k);
    for (const Race& race : races.read<Race>()) {
      seen["grid"].push_back(geometry.grid);
      seen["block"].push_back(geometry.block);
      seen["threads"].push_back(race.threads);
      seen["full_warps"].push_back(race.full_warps);
      seen["last_warp"].push_back(race.last_warp);
    }
  }
  return seen;
}

/// Adds a part of two arrays under the automatic geometry. One row for each part: how many of its elements
/// are wrong, and how many outside it have changed.
Observation observe_sub_ranges(const Device& device) {
  constexpr std::size_t n = 100'003;
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), 1);
  DeviceBuffer x(n * sizeof(int));
  DeviceBuffer out(x.size());
  x.upload(values.data());
  Observation seen;
  for (const Range range :
       {Range{0, n}, Range{1, 2}, Range{31, 33}, Range{255, 1281}, Range{4099, 70'001}, Range{n - 1, n}}) {
    out.fill(0);
    map_at_any_geometry({device, range}, AddOp{}, out.data<int>(), x.data<const int>(), x.data<const int>());
    const std::vector<int> sums = out.read<int>();
    double wrong = 0;
    double disturbed = out.check_guards() ? 0 : 1;
    for (std::size_t i = 0; i < n; ++i) {
      const bool inside = i >= range.begin && i < range.end;
      if (sums[i] != (inside ? 2 * values[i] : 0)) ++(inside ? wrong : disturbed);
    }
    seen["begin"].push_back(static_cast<double>(range.begin));
    seen["end"].push_back(static_cast<double>(range.end));
    seen["wrong_inside"].push_back(wrong);
    seen["changed_outside"].push_back(disturbed);
  }
  return seen;
}

}  // namespace

void offer_scheduling(Catalog& catalog) {
  catalog.observers.push_back({"block-placement", observe_placement});
  catalog.observers.push_back({"warp-order", observe_warp_order});
  catalog.observers.push_back({"any-size", observe_sub_ranges});
}

}  // namespace lanewarp::gpu
