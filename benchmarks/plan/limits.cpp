#include "benchmarks/plan/limits.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <tuple>

#include "common/probes/probes.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t least_bytes = std::size_t{4} << 10U;

/// Past any cache; a larger working set moves at the same rate.
constexpr std::size_t most_bytes = std::size_t{2} << 30U;

constexpr std::size_t most_pcie_bytes = std::size_t{256} << 20U;

/// Below this a GPU kernel takes as long as its launch.
constexpr std::size_t least_gpu_bytes = std::size_t{256} << 10U;

/// The powers of two round the working set, which the data may shrink to the first array alone. A cold cache
/// has no steps to find, so there every other power will do, as it does for calls back to back.
void add_working_sets(const Case& one, std::set<std::size_t>& sets, bool also_above = true) {
  const Problem& problem = one.problem;
  std::size_t whole = 0;
  for (const ArraySpec& array : problem.workload->arrays())
    whole += array.extent == Extent::scalar ? 0 : problem.bytes(array);
  const bool at_default = !problem.source && problem.axes.empty() &&
                          std::ranges::none_of(problem.workload->arrays(), &ArraySpec::is_counted);
  const std::size_t least = at_default ? whole : problem.n * size_of(problem.type);
  const auto bounded = [&](std::size_t bytes) {
    return std::clamp(bytes, one.side == Side::gpu ? least_gpu_bytes : least_bytes, most_bytes);
  };
  const std::size_t top = bounded(also_above ? std::bit_ceil(whole) : std::bit_floor(whole));
  for (std::size_t bytes = bounded(std::bit_floor(least)); bytes <= top; bytes *= 2) {
    const bool skipped = (one.cache == Cache::cold || waits_once(one.scope)) &&
                         std::countr_zero(bytes) % 2 == 1 && bytes < most_bytes;
    sets.insert(skipped ? bytes / 2 : bytes);
  }
}

Sweep probe(const char* name, Side side, std::vector<std::size_t> sizes) {
  return {
      .workload = name, .side = side, .variants = {"limit"}, .types = {Type::i32}, .sizes = std::move(sizes)};
}

/// For each side, team and type in which a workload that counts its arithmetic is run.
std::vector<Sweep> arithmetic_sweeps(const std::vector<Case>& cases) {
  std::set<std::tuple<Side, int, Type>> settings;
  for (const Case& one : cases) {
    if (one.problem.workload->flops(one.problem) > 0)
      settings.emplace(one.side, one.threads, one.problem.type);
  }
  std::vector<Sweep> sweeps;
  for (const auto& [side, threads, type] : settings) {
    // Long enough that neither a launch nor fork and join counts.
    Sweep& sweep =
        sweeps.emplace_back(probe("probe/fma", side, {std::size_t{1} << (side == Side::gpu ? 24U : 20U)}));
    sweep.types = {type};
    sweep.threads = {threads};
    sweep.scopes = {Scope::kernel};
  }
  return sweeps;
}

}  // namespace

std::vector<Sweep> limit_sweeps(const std::vector<Case>& cases) {
  struct Needs {
    std::set<std::size_t> read;
    std::set<std::size_t> write;
    std::set<std::size_t> update;
    std::set<Scope> launches;
  };
  std::map<std::tuple<Side, int, Team, Cache, Scope>, Needs> needs;
  std::size_t pcie_bytes = 0;
  for (const Case& one : cases) {
    if (!one.claim.empty()) continue;
    if (one.starts_on_host()) {
      pcie_bytes =
          std::max(pcie_bytes, std::min(most_pcie_bytes, std::bit_floor(one.problem.array_bytes() / 2)));
      continue;
    }
    // Kernels that run back to back overlap their start and end, which one alone cannot.
    const Scope probed = waits_once(one.scope) ? Scope::graph : Scope::kernel;
    Needs& wanted = needs[{one.side, one.threads, one.team, one.cache, probed}];
    wanted.launches.insert({probed, one.scope, Scope::call});
    add_working_sets(one, wanted.read);
    const auto writes = [](const ArraySpec& array) {
      return array.is_written() && array.extent != Extent::scalar;
    };
    if (std::ranges::any_of(one.problem.workload->arrays(), writes)) add_working_sets(one, wanted.write);
    const auto updates = [](const ArraySpec& array) { return array.access == Access::in_out; };
    // Its check keeps a copy, so the size above would take four times the case's memory.
    if (std::ranges::any_of(one.problem.workload->arrays(), updates))
      add_working_sets(one, wanted.update, false);
  }

  std::vector<Sweep> sweeps = arithmetic_sweeps(cases);
  for (const auto& [setting, wanted] : needs) {
    const auto [side, threads, team, cache, scope] = setting;
    const auto add = [&](const char* name, const std::set<std::size_t>& sets, std::size_t arrays) {
      Sweep& sweep = sweeps.emplace_back(probe(name, side, {}));
      for (const std::size_t bytes : sets) sweep.sizes.push_back(bytes / arrays / sizeof(Word));
      sweep.threads = {threads};
      sweep.teams = {team};
      sweep.caches = {cache};
      sweep.scopes = {scope};
    };
    add("probe/read", wanted.read, 1);
    add("probe/copy", wanted.write, 2);
    add("probe/write", wanted.write, 1);
    add("probe/update", wanted.update, 1);  // the CPU alone has it
    add("probe/latency", {sizeof(Word)}, 1);
    sweeps.back().scopes = {wanted.launches.begin(), wanted.launches.end()};
  }

  if (pcie_bytes == 0) return sweeps;
  sweeps.push_back(probe("probe/latency", Side::gpu, {1}));
  // However small the cases, PCIe's bandwidth is taken where its latency no longer counts.
  const std::size_t words = std::max(pcie_bytes, std::size_t{16} << 20U) / sizeof(Word);
  for (const char* name : {"probe/upload", "probe/download", "probe/duplex"}) {
    Sweep& sweep = sweeps.emplace_back(probe(name, Side::gpu, {words}));
    sweep.scopes = {Scope::pinned};
    if (name != std::string_view("probe/duplex")) sweep.scopes.push_back(Scope::pageable);
    sweep.transfers = {Transfer::copy};
  }
  return sweeps;
}

}  // namespace lanewarp
