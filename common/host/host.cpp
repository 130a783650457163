#include "common/host/host.hpp"

#include <fmt/format.h>
#include <hwloc.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <tuple>

#include "common/host/system_files.hpp"
#include "common/host/team.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology load_topology(const std::string& synthetic) {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::runtime_error("hwloc cannot start");
  Topology topology(raw, &hwloc_topology_destroy);
  const int chosen = synthetic.empty()
                         ? hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                                             HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING)
                         : hwloc_topology_set_synthetic(raw, synthetic.c_str());
  if (chosen != 0 || hwloc_topology_load(raw) != 0)
    throw std::runtime_error("hwloc cannot read the topology");
  return topology;
}

/// hwloc ranks kinds of core by speed, and tells apart even cores that differ only in their turbo limit. So
/// only the slowest kind counts as efficiency cores, and only when the kinds differ in more than frequency.
bool is_efficiency_core(hwloc_topology_t topology, hwloc_obj_t processor) {
  if (hwloc_cpukinds_get_nr(topology, 0) < 2) return false;
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, processor->cpuset, 0);
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  if (kind < 0 || hwloc_cpukinds_get_info(topology, kind, nullptr, nullptr, &count, &infos, 0) != 0)
    return false;
  bool by_capacity = false;
  for (const hwloc_info_s& info : std::span(infos, count)) {
    if (std::string_view(info.name) == "CoreType") return std::string_view(info.value) == "IntelAtom";
    by_capacity = by_capacity || std::string_view(info.name) == "LinuxCapacity";
  }
  return by_capacity && kind == 0;
}

void order_processors(hwloc_topology_t topology, Host& host) {
  std::map<hwloc_obj_t, int> seen_on_core;
  std::vector<std::tuple<int, bool, unsigned, unsigned>> ranked;  // sibling, efficiency, logical, system
  hwloc_obj_t processor = nullptr;
  while ((processor = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, processor)) != nullptr) {
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, processor);
    const int sibling = seen_on_core[core != nullptr ? core : processor]++;
    const bool efficiency = is_efficiency_core(topology, processor);
    ranked.emplace_back(sibling, efficiency, processor->logical_index, processor->os_index);
    if (sibling == 0) ++host.cores;
    if (sibling == 0 && !efficiency) ++host.performance_cores;
  }
  std::ranges::sort(ranked);
  for (const auto& entry : ranked) host.processors.push_back(static_cast<int>(std::get<3>(entry)));
}

void read_caches(hwloc_topology_t topology, Host& host) {
  for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    const hwloc_obj* first = hwloc_get_obj_by_type(topology, type, 0);
    if (first == nullptr || first->attr->cache.size == 0) continue;
    host.caches.push_back({.level = static_cast<int>(first->attr->cache.depth),
                           .bytes = first->attr->cache.size,
                           .instances = hwloc_get_nbobjs_by_type(topology, type),
                           .sharing = hwloc_bitmap_weight(first->cpuset)});
    if (first->attr->cache.linesize != 0) host.line_bytes = first->attr->cache.linesize;
  }
  // Some virtual machines describe no cache. The kernels' thresholds still need one; level 0 marks a guess.
  if (host.caches.empty()) {
    host.caches.push_back(
        {.level = 0, .bytes = std::size_t{1} << 20U, .instances = host.cores, .sharing = 1});
  }
}

std::string read_model(hwloc_topology_t topology) {
  for (hwloc_obj_t holder :
       {hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0), hwloc_get_root_obj(topology)}) {
    const char* model = holder != nullptr ? hwloc_obj_get_info_by_name(holder, "CPUModel") : nullptr;
    if (model != nullptr) return std::string(trim(model));
  }
  return "unknown CPU";
}

bool is_virtual(const std::filesystem::path& root) {
  std::ifstream in(root / "proc/cpuinfo");
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("flags")) return line.find(" hypervisor") != std::string::npos;
  }
  return false;
}

bool on_battery(const std::filesystem::path& root) {
  std::error_code absent;
  const std::filesystem::directory_iterator supplies(root / "sys/class/power_supply", absent);
  return std::any_of(begin(supplies), end(supplies), [](const auto& supply) {
    // A wireless mouse has a battery too; its scope is "Device".
    return read_line(supply.path() / "status") == "Discharging" &&
           read_line(supply.path() / "scope") != "Device";
  });
}

}  // namespace

std::vector<int> Host::thread_tiers() const {
  std::vector<int> tiers;
  for (const int count : {performance_cores, cores}) {
    if (count > 1 && count < all_threads && (tiers.empty() || tiers.back() != count)) tiers.push_back(count);
  }
  return tiers;
}

Host detect_host(const std::string& synthetic) {
  const Topology topology = load_topology(synthetic);
  Host host;
  host.model = read_model(topology.get());
  order_processors(topology.get(), host);
  read_caches(topology.get(), host);
  host.numa_nodes = hwloc_get_nbobjs_by_type(topology.get(), HWLOC_OBJ_NUMANODE);
  host.all_threads = std::min(static_cast<int>(host.processors.size()), team::max_threads);
  if (!synthetic.empty()) return host;

  host.quota = cpu_quota();
  if (host.quota) host.all_threads = std::clamp(static_cast<int>(*host.quota), 1, host.all_threads);
  if (std::getenv("OMP_NUM_THREADS") != nullptr) {
    static const int asked = omp_get_max_threads();  // before the team changes it
    host.all_threads = std::min(host.all_threads, asked);
  }
  host.thread_limit = omp_get_thread_limit();
  host.all_threads = std::min(host.all_threads, host.thread_limit);
  return host;
}

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  std::optional<double> least;
  const auto respect = [&](std::string_view time, std::string_view period) {
    const auto allowed = to_unsigned(time);  // "max" and -1 mean no limit
    const auto every = to_unsigned(period);
    if (!allowed || !every || *every == 0) return;
    const double quota = static_cast<double>(*allowed) / static_cast<double>(*every);
    least = std::min(least.value_or(quota), quota);
  };
  for (const auto& group : control_groups("cpu", root)) {
    const std::vector<std::string> fields = split(read_line(group / "cpu.max"), ' ');
    respect(fields.front(), fields.back());
    respect(read_line(group / "cpu.cfs_quota_us"), read_line(group / "cpu.cfs_period_us"));
  }
  return least;
}

std::string huge_page_mode(const std::filesystem::path& root) {
  const std::string modes = read_line(root / "sys/kernel/mm/transparent_hugepage/enabled");
  const std::size_t open = modes.find('[');
  return open == std::string::npos ? "never" : modes.substr(open + 1, modes.find(']') - open - 1);
}

/// From the idle time, which Linux measures. It only samples the busy times at its ticks.
double others_busy_seconds(const Host& host, double now, const std::filesystem::path& root) {
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  double busy = 0;
  std::ifstream in(root / "proc/stat");
  for (std::string line; std::getline(in, line) && line.starts_with("cpu");) {
    // cpuN user nice system idle iowait irq softirq steal
    const std::vector<std::string> fields = split(line, ' ');
    const auto number = to_unsigned(fields.front().substr(3));
    if (!number || fields.size() < 9 || std::ranges::count(host.processors, *number) == 0) continue;
    double ticks = 0;
    for (const std::size_t field : {4, 5, 8}) ticks += to_finite(fields[field]).value_or(0);
    if (ticks > 0) busy += now - (ticks / ticks_per_second);  // some sandboxes show only zeros
  }
  return busy - (static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

std::vector<std::string> host_warnings(const Host& host, const std::filesystem::path& root) {
  std::vector<std::string> warnings;
  // The average lingers after a run of our own, so other work must also be running now: "0.5 0.4 0.3 2/180
  // 99".
  const std::vector<std::string> fields = split(read_line(root / "proc/loadavg"), ' ');
  const double load = to_finite(fields.front()).value_or(0);
  const bool others_run = fields.size() > 3 && to_unsigned(split(fields[3], '/').front()).value_or(0) > 1;
  if (others_run && load > std::max(0.5, 0.1 * static_cast<double>(host.processors.size()))) {
    warnings.push_back(
        fmt::format("the load average was {:.1f} at the start: other work may slow the CPU", load));
  }
  const std::string governor = read_line(
      root / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", host.processors.front()));
  if (!governor.empty() && governor != "performance") {
    warnings.push_back(
        fmt::format("the CPU governor is '{}', not 'performance': the clock may vary", governor));
  }
  if (on_battery(root)) warnings.emplace_back("the machine runs on its battery: clocks may be lowered");
  if (is_virtual(root)) {
    warnings.emplace_back("this is a virtual machine: other guests may share its caches and memory");
  }
  if (host.quota && *host.quota < static_cast<double>(host.processors.size())) {
    warnings.push_back(
        fmt::format("a CPU quota allows {:g} of the {} processors", *host.quota, host.processors.size()));
  }
  if (host.caches.front().level == 0)
    warnings.emplace_back("the system describes no cache: 1 MiB a core is assumed");
  return warnings;
}

}  // namespace lanewarp
