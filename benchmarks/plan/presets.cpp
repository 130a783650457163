#include "benchmarks/plan/presets.hpp"

#include <algorithm>

#include "cpu/dispatch.hpp"

namespace lanewarp {
namespace {

using enum Type;
using enum Side;
using enum Cache;
using enum Scope;
using enum Transfer;
using enum Team;
using Names = std::vector<std::string>;
using Sizes = std::vector<std::size_t>;

constexpr unsigned smallest = 10;
constexpr unsigned largest = 28;

Names all_cpu_variants() {
  Names variants{"scalar", "auto", "simple"};
  std::ranges::copy(simd_variants(), std::back_inserter(variants));
  return variants;
}

Preset quick(const Machine& machine) {
  const Host& host = machine.host;
  const std::string widest = simd_variants().back();
  const Sizes sizes = ladder(smallest, largest, 2);
  const Sizes steps = ladder(12, 20, 8);
  const Sizes brief = ladder(smallest, 22, 2);  // beyond these a fork or a wait is a small part of a call
  const std::vector types{f32, f64};
  std::vector<Sweep> sweeps{
      {.side = cpu, .variants = {"auto", widest}, .types = types, .sizes = sizes},
      {.side = cpu,
       .variants = {"auto", widest},
       .types = types,
       .sizes = ladder(smallest, 18, 2),
       .threads = {1}},
      {.side = cpu,
       .variants = {widest},
       .types = types,
       .sizes = ladder(16, largest, 2),
       .threads = host.thread_tiers()},
      {.side = gpu, .variants = {"vendor", "tuned"}, .types = types, .sizes = sizes},
      {.side = gpu, .variants = {"tuned"}, .types = types, .sizes = sizes, .scopes = {pinned, pageable}},
      {.side = gpu, .variants = {"tuned"}, .sizes = sizes, .scopes = {pinned, pageable}, .transfers = {copy}},
      {.side = gpu, .variants = {"tuned"}, .sizes = brief, .scopes = {pinned}, .transfers = {mapped}},
      {.side = cpu, .variants = {widest}, .sizes = brief, .teams = {kept}},
      {.side = gpu, .variants = {"tuned"}, .sizes = brief, .scopes = {queued, graph}},
      {.side = cpu, .variants = all_cpu_variants(), .sizes = steps, .threads = {1}},
      {.side = cpu, .variants = {widest}, .sizes = ladder(20, 20), .threads = thread_counts_between(host)},
      {.side = gpu, .variants = {"naive", "shared"}, .sizes = steps},
      {.side = gpu,
       .variants = {"naive", "shared", "vendor", "tuned"},
       .sizes = ladder(22, 22),
       .caches = {cold},
       .scopes = {kernel}},
      // a loop's axis, for its roofline
      {.side = cpu, .variants = {widest}, .sizes = ladder(24, 24), .samples_axes = true, .only_loops = true},
      {.side = gpu,
       .variants = {"tuned"},
       .sizes = ladder(24, 24),
       .samples_axes = true,
       .only_loops = true,
       .scopes = {call, pinned, pageable}},
  };
  // Sizes go up fourfold, so each workload ends at the first one whose arrays hold this much.
  const std::size_t largest_cache =
      std::max(host.caches.back().total_bytes(), machine.device ? machine.device->l2_bytes : 0);
  const std::size_t past_the_cache =
      std::clamp(4 * largest_cache, std::size_t{128} << 20U, std::size_t{768} << 20U);
  for (Sweep& sweep : sweeps) sweep.most_bytes = (4 * past_the_cache) - 1;
  return {.sweeps = sweeps, .repetitions = 7, .min_seconds = 0.0015, .time_limit = 58};
}

Preset full(const Host& host) {
  const std::string widest = simd_variants().back();
  const Names cpu_pair{"auto", widest};
  const Names gpu_pair{"vendor", "tuned"};
  const Sizes every = ladder(smallest, largest);
  const Sizes even = ladder(smallest, largest, 2);
  const Sizes steps = ladder(12, 24, 12);
  const Sizes top = ladder(largest, largest);
  const Sizes wide = ladder(12, 26);
  const std::vector others{f64, i32};
  return {
      .sweeps =
          {
              // f32 at every size, in every scope
              {.side = cpu, .variants = cpu_pair, .sizes = every},
              {.side = cpu, .variants = cpu_pair, .sizes = ladder(smallest, 18), .threads = {1}},
              {.side = cpu,
               .variants = {widest},
               .sizes = ladder(16, largest, 4),
               .threads = host.thread_tiers()},
              {.side = gpu, .variants = gpu_pair, .sizes = every},
              {.side = gpu, .variants = {"tuned"}, .sizes = every, .scopes = {pinned, pageable}},
              {.side = gpu,
               .variants = {"tuned"},
               .sizes = ladder(smallest, 26),
               .scopes = {pinned, pageable},
               .transfers = {copy}},
              {.side = gpu,
               .variants = {"tuned"},
               .sizes = top,
               .scopes = {pinned, pageable},
               .transfers = {copy}},
              // calls back to back: enough for advice
              {.side = cpu, .variants = {widest}, .sizes = ladder(14, 22, 4), .teams = {kept}},
              {.side = gpu, .variants = {"tuned"}, .sizes = ladder(14, 22, 4), .scopes = {queued, graph}},
              // the kernels alone, and both sides from a cold cache
              {.side = gpu, .variants = gpu_pair, .sizes = even, .caches = {cold}, .scopes = {kernel}},
              {.side = gpu,
               .variants = {"naive", "shared"},
               .sizes = ladder(24, largest, 4),
               .caches = {cold},
               .scopes = {kernel}},
              {.side = cpu, .variants = {widest}, .sizes = ladder(16, 24, 4), .caches = {cold}},
              {.side = gpu, .variants = {"tuned"}, .sizes = ladder(16, 24, 4), .caches = {cold}},
              // the steps from scalar to the GPU
              {.side = cpu, .variants = all_cpu_variants(), .sizes = steps, .threads = {1}},
              {.side = cpu,
               .variants = {widest},
               .sizes = ladder(24, 24),
               .threads = thread_counts_between(host)},
              {.side = gpu, .variants = {"naive", "shared"}, .sizes = steps},
              // the workloads' own axes: enough for advice, and the GPU's kernels at the top
              {.side = cpu, .variants = {widest}, .sizes = ladder(16, 24, 4), .samples_axes = true},
              {.side = cpu, .variants = {"auto"}, .sizes = ladder(24, 24), .samples_axes = true},
              {.side = gpu,
               .variants = {"tuned"},
               .sizes = ladder(16, 24, 4),
               .samples_axes = true,
               .scopes = {call, pinned, pageable}},
              {.side = gpu,
               .variants = {"naive", "shared", "vendor", "tuned"},
               .sizes = ladder(24, 24),
               .samples_axes = true,
               .caches = {cold},
               .scopes = {kernel}},
              {.side = gpu,
               .variants = gpu_pair,
               .sizes = top,
               .samples_axes = true,
               .caches = {cold},
               .scopes = {kernel}},
              // f64 and i32: enough for a crossover within a factor of 2, and the peers at both ends
              {.side = cpu, .variants = {widest}, .types = others, .sizes = wide},
              {.side = cpu, .variants = {widest}, .types = others, .sizes = ladder(12, 16), .threads = {1}},
              {.side = gpu,
               .variants = {"tuned"},
               .types = others,
               .sizes = wide,
               .scopes = {call, pinned, pageable}},
              {.side = cpu, .variants = {"auto"}, .types = others, .sizes = ladder(12, 12), .threads = {1}},
              {.side = cpu, .variants = {"auto"}, .types = others, .sizes = ladder(26, 26)},
              {.side = gpu,
               .variants = gpu_pair,
               .types = others,
               .sizes = top,
               .caches = {cold},
               .scopes = {kernel}},
          },
      .has_claims = true,
      .has_all_workloads = true,
      .repetitions = 9,
      .min_seconds = 0.002,
      .time_limit = 1100};
}

/// Every way to launch and to transfer, at the sizes where a fork, a wait or a copy's latency counts.
Preset calls() {
  const Names widest{simd_variants().back()};
  const Sizes sizes = ladder(smallest, 24);
  return {.sweeps = {{.side = cpu, .variants = widest, .sizes = sizes, .teams = {forked, kept}},
                     {.side = cpu, .variants = widest, .sizes = ladder(smallest, 16), .threads = {1}},
                     {.side = gpu, .variants = {"tuned"}, .sizes = sizes, .scopes = {call, queued, graph}},
                     {.side = gpu,
                      .variants = {"tuned"},
                      .sizes = ladder(smallest, 26, 2),
                      .scopes = {pinned},
                      .transfers = {copy, pipelined, mapped}}},
          .repetitions = 9,
          .min_seconds = 0.002,
          .time_limit = 120};
}

/// What `targets` reads, in every type.
Preset peers() {
  const Names cpu_pair{"auto", simd_variants().back()};
  const Names gpu_pair{"vendor", "tuned"};
  const Sizes even = ladder(smallest, largest, 2);
  const Sizes round_trip = ladder(26, 26);
  std::vector<Sweep> sweeps{
      {.side = cpu,
       .variants = cpu_pair,
       .sizes = {1 << 10, 1 << 11, 1 << 12, 1 << 14, 1 << 18},
       .threads = {1}},
      {.side = cpu, .variants = {"scalar"}, .sizes = ladder(11, 11), .threads = {1}},
      {.side = cpu, .variants = cpu_pair, .sizes = ladder(12, largest, 4)},
      {.side = cpu, .variants = cpu_pair, .sizes = ladder(16, 16), .teams = {kept}},
      {.side = gpu, .variants = gpu_pair, .sizes = even, .caches = {cold}, .scopes = {kernel}},
      {.side = gpu, .variants = gpu_pair, .sizes = ladder(12, 20, 4), .scopes = {call, queued, graph}},
      {.side = gpu, .variants = {"tuned"}, .sizes = round_trip, .scopes = {pinned}},
  };
  for (Sweep& sweep : sweeps) sweep.types = {f32, f64, i32};
  sweeps.push_back({.side = gpu,
                    .variants = {"tuned"},
                    .sizes = round_trip,
                    .scopes = {pageable},
                    .transfers = {copy, pipelined}});
  sweeps.push_back({.side = cpu, .variants = cpu_pair, .sizes = ladder(24, 24), .samples_axes = true});
  sweeps.push_back({.side = gpu,
                    .variants = gpu_pair,
                    .sizes = ladder(24, largest, 4),
                    .samples_axes = true,
                    .caches = {cold},
                    .scopes = {kernel}});
  return {.sweeps = sweeps, .repetitions = 9, .min_seconds = 0.002, .time_limit = 460};
}

/// Sizes round the widths of vectors and tiles, and one that takes several pipelined steps.
Preset verify() {
  const Sizes sizes{1, 3, 17, 1023, 1025, 65'537, 1'000'003};
  const Names gpu_variants{"naive", "shared", "strided", "vendor", "tuned"};
  std::vector<Sweep> sweeps{
      {.side = cpu,
       .variants = all_cpu_variants(),
       .sizes = sizes,
       .threads = {1, all_threads},
       .teams = {forked, kept}},
      {.side = cpu, .variants = all_cpu_variants(), .sizes = {65'537}, .samples_axes = true},
      {.side = gpu,
       .variants = gpu_variants,
       .sizes = sizes,
       .scopes = {call, queued, graph, pinned, pageable},
       .transfers = {copy, pipelined, mapped}},
      {.side = gpu, .variants = gpu_variants, .sizes = {65'537}, .samples_axes = true},
  };
  for (Sweep& sweep : sweeps) sweep.has_own_types = true;
  return {.sweeps = sweeps, .has_all_workloads = true};
}

}  // namespace

std::vector<std::size_t> ladder(unsigned first, unsigned last, unsigned step) {
  Sizes sizes;
  for (unsigned exponent = first; exponent <= last; exponent += step)
    sizes.push_back(std::size_t{1} << exponent);
  return sizes;
}

std::vector<std::string> simd_variants() {
  Names variants;
  for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
    if (set.name != "scalar" && set.missing_feature.empty()) variants.emplace_back(set.name);
  }
  return variants;
}

std::vector<int> thread_counts_between(const Host& host) {
  std::vector<int> counts = host.thread_tiers();
  // At most three powers of two, however many cores there are.
  const int factor = host.all_threads <= 16 ? 2 : (host.all_threads <= 256 ? 4 : 8);
  for (int count = factor; count < host.all_threads; count *= factor) counts.push_back(count);
  std::ranges::sort(counts);
  counts.erase(std::ranges::unique(counts).begin(), counts.end());
  return counts;
}

Preset make_preset(std::string_view name, const Machine& machine) {
  if (name == "quick") return quick(machine);
  if (name == "full") return full(machine.host);
  if (name == "calls") return calls();
  if (name == "peers") return peers();
  if (name == "verify") return verify();
  return {.sweeps = {}, .has_claims = true, .repetitions = 9, .min_seconds = 0.002, .time_limit = 110};
}

}  // namespace lanewarp
