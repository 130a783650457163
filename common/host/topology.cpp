#include "common/host/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <tuple>

#include "common/text.hpp"

namespace lanewarp {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

int choose_source(hwloc_topology_t topology, const std::string& other) {
  if (other.empty()) {
    return hwloc_topology_set_flags(
        topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
  }
  return other.starts_with('<')
             ? hwloc_topology_set_xmlbuffer(topology, other.c_str(), static_cast<int>(other.size()) + 1)
             : hwloc_topology_set_synthetic(topology, other.c_str());
}

Topology load_topology(const std::string& other) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::runtime_error("hwloc cannot start");
  Topology topology(raw, &hwloc_topology_destroy);
  if (choose_source(raw, other) != 0 || hwloc_topology_load(raw) != 0)
    throw std::runtime_error("hwloc cannot read the topology");
  return topology;
}

struct CpuKind {
  int index = 0;
  std::string_view core_type{};
  double capacity = 0;
};

/// Fastest first, by hwloc's ranking. It cannot rank AMD's dense cores by their type alone.
std::vector<CpuKind> ranked_kinds(hwloc_topology_t topology) {
  std::vector<CpuKind> kinds;
  for (int index = hwloc_cpukinds_get_nr(topology, 0) - 1; index >= 0; --index) {
    CpuKind& kind = kinds.emplace_back(CpuKind{index});
    unsigned count = 0;
    hwloc_info_s* infos = nullptr;
    hwloc_cpukinds_get_info(topology, index, nullptr, nullptr, &count, &infos, 0);
    for (const hwloc_info_s& info : std::span(infos, count)) {
      if (std::string_view(info.name) == "CoreType") kind.core_type = info.value;
      if (std::string_view(info.name) == "LinuxCapacity") kind.capacity = to_finite(info.value).value_or(0);
    }
  }
  std::ranges::stable_partition(kinds, [](const CpuKind& kind) {
    return kind.core_type == "AMDPerformance" || kind.core_type == "IntelCore";
  });
  return kinds;
}

/// For each of hwloc's kinds, its rank from 0. hwloc tells apart even cores that differ only in their turbo
/// limit, so kinds of one type and nearly one capacity share a rank.
std::map<int, int> ranks_of_kinds(hwloc_topology_t topology) {
  constexpr double alike = 0.85;
  std::map<int, int> ranks;
  std::vector<CpuKind> leaders;
  for (const CpuKind& kind : ranked_kinds(topology)) {
    const auto leader = std::ranges::find_if(leaders, [&](const CpuKind& other) {
      return kind.core_type == other.core_type && kind.capacity >= alike * other.capacity;
    });
    ranks[kind.index] = static_cast<int>(leader - leaders.begin());
    if (leader == leaders.end()) leaders.push_back(kind);
  }
  return ranks;
}

/// Also counts the cores of each kind.
std::vector<hwloc_obj_t> in_fill_order(hwloc_topology_t topology, Host& host) {
  std::map<int, int> ranks = ranks_of_kinds(topology);
  std::map<hwloc_obj_t, int> seen_on_core;
  std::map<int, int> cores_of_rank;
  std::map<std::tuple<int, int, unsigned>, hwloc_obj_t> ordered;
  hwloc_obj_t processor = nullptr;
  while ((processor = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, processor)) != nullptr) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, processor);
    const int sibling = seen_on_core[core != nullptr ? core : processor]++;
    const int rank = ranks[hwloc_cpukinds_get_by_cpuset(topology, processor->cpuset, 0)];
    ordered[{sibling, rank, processor->logical_index}] = processor;
    if (sibling == 0) ++cores_of_rank[rank];
  }
  for (const auto& [rank, cores] : cores_of_rank) host.cores_by_kind.push_back(cores);
  host.performance_cores = host.cores_by_kind.front();
  host.cores = static_cast<int>(seen_on_core.size());
  std::vector<hwloc_obj_t> processors;
  for (const auto& [place, object] : ordered) processors.push_back(object);
  return processors;
}

void read_caches(hwloc_topology_t topology, const std::vector<hwloc_obj_t>& processors, Host& host) {
  for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    CacheLevel level;
    std::set<hwloc_obj_t> seen;
    for (int thread = 0; thread < std::ssize(processors); ++thread) {
      hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(topology, type, processors[thread]);
      if (cache == nullptr || cache->attr->cache.size == 0 || !seen.insert(cache).second) continue;
      level.each.push_back({cache->attr->cache.size, thread});
      if (++level.instances > 1) continue;
      level.level = static_cast<int>(cache->attr->cache.depth);
      level.bytes = cache->attr->cache.size;
      level.sharing = hwloc_bitmap_weight(cache->cpuset);
      if (cache->attr->cache.linesize != 0) host.line_bytes = cache->attr->cache.linesize;
    }
    if (level.instances > 0) host.caches.push_back(std::move(level));
  }
  if (!host.caches.empty()) return;
  // Some virtual machines describe no cache. The kernels' thresholds still need one; level 0 marks a guess.
  CacheLevel& guess = host.caches.emplace_back(
      CacheLevel{.bytes = std::size_t{1} << 20U, .instances = host.cores, .sharing = 1});
  for (int thread = 0; thread < host.cores; ++thread) guess.each.push_back({guess.bytes, thread});
}

/// Of the package of `processor`, or else of the machine; empty if neither has it.
std::string info_for(hwloc_obj_t processor, const char* name) {
  for (hwloc_obj_t holder = processor; holder != nullptr; holder = holder->parent) {
    if (const char* value = hwloc_obj_get_info_by_name(holder, name)) return std::string(trim(value));
  }
  return "";
}

CpuIdentity read_identity(hwloc_obj_t processor) {
  // x86's are decimal, and Arm's start with 0x.
  const auto number = [&](const char* on_x86, const char* on_arm) {
    const std::string text = info_for(processor, on_x86) + info_for(processor, on_arm);
    return static_cast<int>(std::strtol(text.c_str(), nullptr, 0));
  };
  return {info_for(processor, "CPUVendor"), number("CPUFamilyNumber", "CPUImplementer"),
          number("CPUModelNumber", "CPUPart"), number("CPUStepping", "CPURevision")};
}

}  // namespace

Host read_topology(const std::string& other) {
  const Topology topology = load_topology(other);
  Host host;
  const std::vector<hwloc_obj_t> processors = in_fill_order(topology.get(), host);
  for (hwloc_obj_t processor : processors) host.processors.push_back(static_cast<int>(processor->os_index));
  read_caches(topology.get(), processors, host);
  host.numa_nodes = hwloc_get_nbobjs_by_type(topology.get(), HWLOC_OBJ_NUMANODE);
  host.identity = read_identity(processors.front());
  host.model = info_for(processors.front(), "CPUModel");
  if (host.model.empty()) host.model = host.identity.microarchitecture();
  if (host.model.empty()) host.model = "unknown CPU";
  return host;
}

}  // namespace lanewarp
