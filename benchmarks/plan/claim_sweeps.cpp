// The experiments. The rules that turn them into verdicts are in scripts/lanewarp/claims.
#include <fmt/format.h>

#include "benchmarks/plan/presets.hpp"

namespace lanewarp {
namespace {

using enum Type;
using enum Side;
using enum Cache;
using enum Scope;
using gpu::Geometry;
using Names = std::vector<std::string>;

constexpr std::size_t power(unsigned exponent) { return std::size_t{1} << exponent; }

/// One chase visits every link of up to 8 MiB; the largest is past any cache.
Sweep chase_on(Side side) {
  return {.claim = "latency-hiding",
          .workload = "chase",
          .side = side,
          .variants = {"chase"},
          .types = {i32},
          .sizes = {power(15)},
          .axes = {{"links", {"2^7", "2^11", "2^15", "2^23"}}},
          .threads = {1},
          .scopes = {kernel}};
}

/// A table of n times the stride, so that no element is read twice.
void add_strides(std::vector<Sweep>& sweeps, Side side, const char* variant) {
  constexpr std::size_t n = power(22);
  for (const std::size_t stride : {1, 2, 4, 8, 16, 32}) {
    sweeps.push_back({.claim = "coalescing",
                      .workload = "gather",
                      .side = side,
                      .variants = {variant},
                      .sizes = {n},
                      .axes = {{"pattern", {fmt::format("stride-{}", stride)}},
                               {"table-size", {std::to_string(n * stride)}}},
                      .caches = {cold},
                      .scopes = {kernel}});
  }
}

/// Long enough that the branch predictor cannot learn the conditions, short enough to stay in the caches.
Sweep masks_on(Side side, Names variants, std::string order) {
  Names shares = order == "sorted" ? Names{"0.5"} : Names{"0", "0.1", "0.5", "1"};
  return {.claim = "simd-masks",
          .workload = "cond_add",
          .side = side,
          .variants = std::move(variants),
          .sizes = {power(16)},
          .axes = {{"selectivity", std::move(shares)}, {"order", {std::move(order)}}},
          .threads = {1},
          .scopes = {kernel}};
}

std::vector<Sweep> cpu_sweeps(const Host& host) {
  const std::string widest = simd_variants().back();
  std::vector<int> thread_counts = thread_counts_between(host);
  thread_counts.insert(thread_counts.end(), {1, all_threads});
  Names gathers{"scalar"};
  for (const std::string& set : simd_variants()) gathers.push_back("bare-" + set);
  const Names accumulators{"accumulators-1", "accumulators-2", "accumulators-4", "accumulators-8"};

  std::vector<Sweep> sweeps{
      {.claim = "thread-scaling",
       .workload = "add",
       .variants = {widest},
       .sizes = {power(20)},
       .threads = thread_counts},
      {.claim = "thread-per-sm",
       .workload = "add",
       .variants = {"scalar", widest},
       .sizes = {power(24)},
       .threads = {1}},
      chase_on(cpu),
      masks_on(cpu, {"scalar", widest}, "random"),
      masks_on(cpu, {"scalar", widest}, "sorted"),
      {.claim = "simd-gather",
       .workload = "gather",
       .variants = gathers,
       .sizes = {power(11)},
       .axes = {{"table-size", {"2^11"}}},
       .threads = {1}},
      {.claim = "simd-gather",
       .workload = "gather",
       .variants = gathers,
       .sizes = {power(16)},
       .axes = {{"table-size", {"2^16"}}},
       .threads = {1}},
      {.claim = "simd-gather",
       .workload = "gather",
       .variants = gathers,
       .sizes = {power(18)},
       .axes = {{"table-size", {"2^24"}}},
       .threads = {1},
       .caches = {cold}},
      {.claim = "cpu-split",
       .workload = "reduce",
       .variants = accumulators,
       .sizes = {power(12), power(16), power(26)},
       .threads = {1}},
      {.claim = "cpu-split", .workload = "reduce", .variants = accumulators, .sizes = {power(16), power(28)}},
  };
  add_strides(sweeps, cpu, "auto");
  return sweeps;
}

std::vector<Geometry> geometry_map(unsigned sms) {
  std::vector<Geometry> geometries{{}};
  for (const unsigned block : {32, 128, 256, 1024}) {
    for (const unsigned blocks_per_sm : {1, 4, 32, 256}) geometries.push_back({blocks_per_sm * sms, block});
  }
  return geometries;
}

std::vector<Sweep> gpu_sweeps(const gpu::Device& device) {
  const unsigned sms = device.sm_count;
  const unsigned most = device.max_block;
  const unsigned full = gpu::resident_blocks(gpu::default_block, device);
  const auto kernels = [](const char* claim, const char* workload, Names variants,
                          std::vector<std::size_t> sizes, std::vector<Geometry> geometries = {{}}) -> Sweep {
    return {.claim = claim,
            .workload = workload,
            .side = gpu,
            .variants = std::move(variants),
            .sizes = std::move(sizes),
            .caches = {cold},
            .scopes = {kernel},
            .geometries = std::move(geometries)};
  };
  const auto in_i32 = [](Sweep sweep, AxisLists axes = {}) {
    sweep.types = {i32};
    sweep.axes = std::move(axes);
    return sweep;
  };
  const Names paths{"1", "2", "4", "8", "16", "32"};

  std::vector<Sweep> sweeps{
      kernels("thread-scaling", "add", {"strided"}, {power(20)},
              {{1, 1}, {1, 32}, {1, 256}, {1, most}, {8, 32}, {32, 32}, {32, 256}, {sms, 256}, {full, 256}}),
      {.claim = "thread-per-sm",
       .workload = "add",
       .side = gpu,
       .variants = {"strided"},
       .sizes = {power(24)},
       .geometries = {{sms, 1}}},
      kernels("bounds-check", "add", {"checked", "unchecked"}, {power(20), power(26)}),
      kernels("grid-stride", "add", {"naive"}, {power(26)}),
      kernels("grid-stride", "add", {"strided"}, {power(26)},
              {{30, 256}, {sms, 256}, {full, 256}, {16 * full, 256}}),
      kernels("any-size", "add", {"strided"}, {100'003, 30'000'001}, geometry_map(sms)),
      chase_on(gpu),
      in_i32(kernels("latency-hiding", "probe/read", {"loads-1", "loads-4", "loads-16"}, {power(26)},
                     {{sms, 32}, {sms, 128}, {sms, 512}, {full, 256}})),
      kernels("vector-loads", "add", {"bytes-4x1", "bytes-8x1", "bytes-16x1", "bytes-4x4", "bytes-8x2"},
              {power(26)}),
      in_i32(kernels("divergence", "paths", {"branches"}, {power(20)}),
             {{"paths", paths}, {"rounds", {"256"}}}),
      in_i32(kernels("divergence", "paths", {"branches"}, {power(26)}),
             {{"paths", paths}, {"rounds", {"1"}}}),
      kernels("block-reduction", "reduce",
              {"contiguous", "interleaved", "more-threads", "atomics", "tree", "shuffles", "tuned"},
              {power(24)}),
      masks_on(gpu, {"naive"}, "random"),
      masks_on(gpu, {"naive"}, "sorted"),
  };
  add_strides(sweeps, gpu, "naive");
  return sweeps;
}

}  // namespace

std::vector<Sweep> claim_sweeps(const Machine& machine) {
  std::vector<Sweep> sweeps = cpu_sweeps(machine.host);
  if (machine.device) std::ranges::move(gpu_sweeps(*machine.device), std::back_inserter(sweeps));
  return sweeps;
}

}  // namespace lanewarp
