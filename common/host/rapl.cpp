#include "common/host/rapl.hpp"

#include <fmt/format.h>

#include <set>
#include <stdexcept>

#include "common/host/system_files.hpp"
#include "common/text.hpp"

namespace lanewarp {

Rapl::Rapl(const std::filesystem::path& root) {
  std::error_code absent;
  const std::filesystem::directory_iterator listed(root / "sys/class/powercap", absent);
  for (const auto& folder : std::set<std::filesystem::path>(begin(listed), end(listed))) {
    // AMD's have Intel's name. intel-rapl-mmio counts a package again, a package holds its core and uncore,
    // and psys holds everything.
    const std::string name = read_line(folder / "name");
    if (!folder.filename().string().starts_with("intel-rapl:") ||
        !(name.starts_with("package") || name == "dram"))
      continue;
    const auto count = to_unsigned(read_line(folder / "energy_uj"));
    const auto range = to_unsigned(read_line(folder / "max_energy_range_uj"));
    if (!count || !range) {
      why_not_ =
          "RAPL's counters are not readable; root can allow it with chmod a+r "
          "/sys/class/powercap/intel-rapl:*/energy_uj";
      zones_.clear();
      return;
    }
    zones_.push_back({name, folder / "energy_uj", *range, *count});
  }
  if (zones_.empty()) why_not_ = "this system has no RAPL counters";
}

std::vector<std::string> Rapl::zones() const {
  std::vector<std::string> names;
  for (const Zone& zone : zones_) names.push_back(zone.name);
  return names;
}

double Rapl::joules() {
  for (Zone& zone : zones_) {
    const auto count = to_unsigned(read_line(zone.counter));
    if (!count)
      throw std::runtime_error(fmt::format("RAPL's counter for {} can no longer be read", zone.name));
    microjoules_ += *count - zone.last + (*count < zone.last ? zone.range : 0);
    zone.last = *count;
  }
  return static_cast<double>(microjoules_) / 1e6;
}

}  // namespace lanewarp
