#include "common/host/host.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <numeric>

#include "common/host/system_files.hpp"
#include "common/host/team.hpp"
#include "common/host/topology.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// Its kernels are named like 5.15.167.4-microsoft-standard-WSL2.
bool is_wsl(const std::filesystem::path& root) {
  return lower_case(read_line(root / "proc/sys/kernel/osrelease")).find("microsoft") != std::string::npos;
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

std::size_t CacheLevel::bytes_reached_by(int threads) const {
  std::size_t reached = 0;
  for (const Instance& one : each) reached += one.first_thread < threads ? one.bytes : 0;
  return reached;
}

std::vector<int> Host::thread_tiers() const {
  std::vector<int> tiers(cores_by_kind.size());
  std::partial_sum(cores_by_kind.begin(), cores_by_kind.end(), tiers.begin());
  std::erase_if(tiers, [&](int count) { return count == 1 || count >= all_threads; });
  return tiers;
}

Host detect_host(const std::string& other) {
  Host host = read_topology(other);
  host.all_threads = std::min(static_cast<int>(host.processors.size()), team::max_threads);
  if (!other.empty()) return host;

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

bool is_virtual(const std::filesystem::path& root) {
  std::ifstream in(root / "proc/cpuinfo");
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("flags")) return line.find(" hypervisor") != std::string::npos;
  }
  return false;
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
  if (is_wsl(root)) {
    warnings.emplace_back(
        "under WSL2 the topology is made up: Windows moves pinned threads between performance and efficiency "
        "cores, and the counts of cores and caches may be wrong");
  } else if (is_virtual(root)) {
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
