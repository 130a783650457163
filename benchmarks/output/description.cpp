#include "benchmarks/output/description.hpp"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include "benchmarks/output/build_info.hpp"
#include "benchmarks/plan/presets.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr const char* format_version = "1";

/// Flags such as -I name folders of this machine.
std::string without_paths(const std::string& flags) {
  std::vector<std::string> words = split(flags, ' ');
  std::erase_if(words, [](const std::string& word) { return word.find('/') != std::string::npos; });
  return fmt::format("{}", fmt::join(words, " "));
}

Json describe_cpu(const Machine& machine) {
  const Host& host = machine.host;
  Json caches = Json::array();
  for (const CacheLevel& cache : host.caches) {
    caches.push_back({{"level", cache.level}, {"bytes", cache.bytes}, {"instances", cache.instances}});
    for (const auto& [bytes, first_thread] : cache.each) {
      caches.back()["sizes"].push_back(bytes);
      caches.back()["first_threads"].push_back(first_thread);
    }
  }
  const char* wait_policy = std::getenv("OMP_WAIT_POLICY");
  return {{"model", host.model},
          {"vendor", host.identity.vendor},
          {"family", host.identity.family},
          {"model_number", host.identity.model},
          {"stepping", host.identity.stepping},
          {"microarchitecture", host.identity.microarchitecture()},
          {"virtual", is_virtual(machine.root)},
          {"instruction_sets", simd_variants()},
          {"cores", host.cores},
          {"performance_cores", host.performance_cores},
          {"cores_by_kind", host.cores_by_kind},
          {"numa_nodes", host.numa_nodes},
          {"processors", host.processors},
          {"all_threads", host.all_threads},
          {"quota", host.quota ? Json(*host.quota) : Json()},
          {"caches", caches},
          {"line_bytes", host.line_bytes},
          {"huge_pages", huge_page_mode()},
          {"omp_wait_policy", wait_policy != nullptr ? wait_policy : "default"}};
}

Json describe_gpu(const gpu::Device& device) {
  return {{"name", device.name},
          {"compute_capability", fmt::format("{}.{}", device.major, device.minor)},
          {"sm_count", device.sm_count},
          {"max_threads_per_sm", device.max_threads_per_sm},
          {"clock_hz", device.clock_hz},
          {"memory_bytes", device.memory_bytes},
          {"l2_bytes", device.l2_bytes},
          {"max_shared_bytes", device.max_shared_bytes},
          {"shared_bytes_per_sm", device.shared_bytes_per_sm},
          {"pin_rate", device.peak_bandwidth},
          {"integrated", device.is_integrated},
          {"pcie_generation", device.pcie_generation},
          {"pcie_width", device.pcie_width},
          {"ptx_version", device.ptx_version},
          {"limited_to", device.limited_to},
          {"drives_display", device.drives_display},
          {"driver", device.driver},
          {"driver_cuda", device.driver_cuda}};
}

}  // namespace

Json describe_context(const Machine& machine) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  Json caches = Json::array();
  for (const CacheLevel& cache : machine.host.caches) {
    caches.push_back({{"type", cache.level == 1 ? "Data" : "Unified"},
                      {"level", cache.level},
                      {"size", cache.bytes},
                      {"num_sharing", cache.sharing}});
  }
  return {{"date", fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(std::time(nullptr)))},
          {"executable", "lanewarp"},
          {"num_cpus", machine.host.processors.size()},
          {"mhz_per_cpu", std::llround(cpu.cycles_per_second / 1e6)},
          {"cpu_scaling_enabled", cpu.scaling == benchmark::CPUInfo::ENABLED},
          {"caches", caches},
          {"load_avg", cpu.load_avg},
          {"library_version", benchmark::GetBenchmarkVersion()},
          {"library_build_type", build_info().optimization == "0" ? "debug" : "release"},
          {"json_schema_version", 1},
          {"lanewarp_format", format_version}};
}

Json describe_machine(const Machine& machine) {
  utsname system{};
  uname(&system);
  return {{"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"cpu", describe_cpu(machine)},
          {"memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)},
          {"gpu", machine.device ? describe_gpu(*machine.device) : Json()},
          {"why_no_gpu", machine.why_no_gpu}};
}

Json describe_build() {
  const BuildInfo& build = build_info();
  auto libraries = build.libraries;
  libraries.merge(gpu::library_versions());
  return {{"version", build.version},
          {"commit", build.commit},
          {"compiler", build.compiler},
          {"peer_compiler", build.peer_compiler},
          {"flags", fmt::format("-O{} {}", build.optimization, without_paths(build.flags))},
          {"isa_flags", build.isa_flags},
          {"cuda_compiler", build.cuda_compiler},
          {"cuda_flags", build.cuda_flags},
          {"libraries", libraries}};
}

Json describe_workloads(const Registry& registry) {
  Json workloads = Json::object();
  for (const Workload* workload : registry.offered_workloads()) {
    Json arrays = Json::array();
    for (const ArraySpec& array : workload->arrays()) {
      arrays.push_back({{"role", array.role},
                        {"access", name_of(array.access)},
                        {"extent", name_of(array.extent)},
                        {"indices", array.has_index_type()}});
      if (array.type) arrays.back()["type"] = name_of(*array.type);
      if (!array.part_of.empty()) arrays.back()["part_of"] = array.part_of;
      if (array.is_counted()) arrays.back()["counted_by"] = array.counted_by;
    }
    Json defaults = Json::object();
    for (const Axis& axis : workload->definition().axes) defaults[axis.name] = axis.fallback;
    workloads[workload->name()] = {
        {"formula", workload->definition().formula}, {"arrays", arrays}, {"axes", defaults}};
    if (workload->is_loop())
      workloads[workload->name()]["loop"] = {{"file", workload->definition().loop_file},
                                             {"sha256", workload->definition().loop_sha256}};
    if (workload->is_function()) workloads[workload->name()]["size"] = workload->definition().size_name;
  }
  return workloads;
}

Json describe_variants(const Registry& registry) {
  Json variants = Json::object();
  for (const ListedVariant& variant : registry.variants) {
    variants[variant.name] = {{"side", name_of(variant.side)},
                              {"role", name_of(variant.role)},
                              {"description", variant.description}};
  }
  return variants;
}

std::vector<std::string> collect_warnings(const Machine& machine) {
  std::vector<std::string> warnings = host_warnings(machine.host, machine.root);
  if (machine.gpu) std::ranges::move(machine.gpu->warnings(), std::back_inserter(warnings));
  if (build_info().optimization != "3") {
    warnings.push_back(
        fmt::format("this build is compiled with -O{}, not -O3: its times are not representative",
                    build_info().optimization));
  }
  return warnings;
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lanewarp
