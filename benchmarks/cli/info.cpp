#include "benchmarks/cli/info.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/output/build_info.hpp"
#include "benchmarks/output/description.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "benchmarks/plan/presets.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

std::string in_units(std::size_t bytes) { return format_bytes(static_cast<double>(bytes)); }

/// As in "1 x 16 MiB + 1 x 8 MiB".
std::string sizes_of(const CacheLevel& cache) {
  std::vector<std::string> runs;
  for (auto first = cache.each.begin(); first != cache.each.end();) {
    const auto end =
        std::find_if(first, cache.each.end(), [&](const auto& one) { return one.bytes != first->bytes; });
    runs.push_back(fmt::format("{} x {}", end - first, in_units(first->bytes)));
    first = end;
  }
  return fmt::format("{}", fmt::join(runs, " + "));
}

std::string identity_of(const Machine& machine) {
  const CpuIdentity& cpu = machine.host.identity;
  const std::string_view name = cpu.microarchitecture();
  return fmt::format("{}{}family {}, model {}, stepping {}{}", name, name.empty() ? "" : ": ", cpu.family,
                     cpu.model, cpu.stepping,
                     is_virtual(machine.root) ? ", as the hypervisor presents it" : "");
}

std::string memory_of(const gpu::Device& device, std::size_t available) {
  if (device.is_integrated) return "shares the host's memory";
  const std::string link =
      device.pcie_width == 0 ? "" : fmt::format(", PCIe {}.0 x{}", device.pcie_generation, device.pcie_width);
  return fmt::format("{} available, peak memory bandwidth {:.0f} GB/s{}", in_units(available),
                     device.peak_bandwidth / 1e9, link);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> machine_lines(const Machine& machine) {
  const Host& host = machine.host;
  std::vector<std::pair<std::string, std::string>> lines;
  const std::string kinds = host.cores_by_kind.size() > 1
                                ? fmt::format(" ({}, fastest first)", fmt::join(host.cores_by_kind, " + "))
                                : "";
  lines.emplace_back("CPU", fmt::format("{}: {} cores{}, {} threads in use, {} NUMA node(s)", host.model,
                                        host.cores, kinds, host.all_threads, host.numa_nodes));
  if (host.identity.family != 0) lines.emplace_back("", identity_of(machine));
  lines.emplace_back("SIMD", fmt::format("{}", fmt::join(simd_variants(), " ")));
  for (const CacheLevel& cache : host.caches) {
    lines.emplace_back(cache.level == 0 ? "cache" : fmt::format("L{}", cache.level),
                       sizes_of(cache) + (cache.level == 0 ? ", assumed" : ""));
  }
  lines.emplace_back(
      "memory", fmt::format("{} available; huge pages: {}", in_units(machine.host_bytes), huge_page_mode()));
  if (const auto& device = machine.device) {
    lines.emplace_back("GPU",
                       fmt::format("{}: compute capability {}.{}, {} SMs, {} L2", device->name, device->major,
                                   device->minor, device->sm_count, in_units(device->l2_bytes)));
    lines.emplace_back("", fmt::format("{}; driver {} (CUDA {})", memory_of(*device, machine.device_bytes),
                                       device->driver, device->driver_cuda));
  } else {
    lines.emplace_back("GPU", "none: " + machine.why_no_gpu);
  }
  return lines;
}

void print_info(const Machine& machine, Format format) {
  const std::vector<std::string> warnings = collect_warnings(machine);
  if (format == Format::json) {
    print_out(
        "{}\n",
        to_text({{"machine", describe_machine(machine)}, {"build", describe_build()}, {"warnings", warnings}},
                2));
    return;
  }
  auto lines = machine_lines(machine);
  const BuildInfo& build = build_info();
  lines.emplace_back("build",
                     fmt::format("lanewarp {} ({}), {}{}{}", build.version, build.commit, build.compiler,
                                 build.cuda_compiler.empty() ? "" : ", ", build.cuda_compiler));
  for (const std::string& warning : warnings) lines.emplace_back("warning", warning);
  for (const auto& [topic, text] : lines) print_out("{:<10}{}\n", topic, printable(text));
}

}  // namespace lanewarp
