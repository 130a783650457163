#include "benchmarks/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "cpu/dispatch.hpp"

namespace lanewarp {

std::span<const VariantInfo> known_variants() {
  using enum Side;
  using enum Role;
  static constexpr auto table = std::to_array<VariantInfo>({
      {cpu, "scalar", baseline, "the plain loop, vectoriser off"},
      {cpu, "auto", peer, "the plain loop under omp simd, at the widest instruction set"},
      {cpu, "sse2", ours, "xsimd, 128-bit"},
      {cpu, "sse4.2", ours, "xsimd, 128-bit with blends"},
      {cpu, "avx", ours, "xsimd, 256-bit floating point"},
      {cpu, "avx2", ours, "xsimd, 256-bit with gathers"},
      {cpu, "avx512", ours, "xsimd, 512-bit with mask registers"},
      {cpu, "neon", ours, "xsimd, 128-bit"},
      {gpu, "naive", baseline, "the textbook kernel, one element per thread"},
      {gpu, "shared", baseline, "blocks cooperate through shared memory"},
      {gpu, "strided", baseline, "a grid-stride loop, at any --block and --grid"},
      {gpu, "vendor", peer, "the fastest way with CUB or Thrust"},
      {gpu, "tuned", ours, "our fastest kernel"},
  });
  return table;
}

const VariantInfo* find_variant(std::string_view name) {
  const auto all = known_variants();
  const auto found = std::ranges::find(all, name, &VariantInfo::name);
  return found == all.end() ? nullptr : &*found;
}

Registry Registry::built_in() { return {built_in_workloads(), cpu::kernels(), gpu::catalog()}; }

void Registry::add(std::unique_ptr<const Workload> workload) {
  const auto refuse = [&](std::string_view what, std::string_view name, std::string_view cure) {
    throw UsageError(fmt::format("{}: '{}' is taken, so it cannot name {}; {}",
                                 workload->definition().loop_file, name, what, cure));
  };
  if (find_workload(workload->name()) != nullptr) refuse("a loop", workload->name(), "rename the file");
  constexpr std::array<std::string_view, 8> in_case_names{"n",     "input",    "threads", "cache",
                                                          "scope", "transfer", "block",   "grid"};
  for (const Axis& axis : workload->definition().axes) {
    const auto has_it = [&](const Workload* other) { return other->find_axis(axis.name) != nullptr; };
    if (std::ranges::count(in_case_names, axis.name) > 0 || std::ranges::any_of(offered_workloads(), has_it))
      refuse("an axis", axis.name, "choose another name");
  }
  workloads.push_back(std::move(workload));
}

const Workload* Registry::find_workload(std::string_view name) const {
  const auto found =
      std::ranges::find_if(workloads, [&](const auto& workload) { return workload->name() == name; });
  return found == workloads.end() ? nullptr : found->get();
}

std::vector<const Workload*> Registry::offered_workloads() const {
  std::vector<const Workload*> offered;
  for (const auto& workload : workloads) {
    if (!workload->definition().internal) offered.push_back(workload.get());
  }
  return offered;
}

std::vector<std::string> Registry::offered_names() const {
  std::vector<std::string> offered;
  for (const Workload* workload : offered_workloads()) offered.push_back(workload->name());
  return offered;
}

std::vector<const Workload*> Registry::default_workloads() const {
  std::vector<const Workload*> chosen = offered_workloads();
  if (has_loops()) std::erase_if(chosen, [](const Workload* workload) { return !workload->is_loop(); });
  return chosen;
}

bool Registry::has_loops() const { return std::ranges::any_of(workloads, &Workload::is_loop); }

std::vector<Way> Registry::ways(const Problem& problem, Side side, std::string_view variant) const {
  const auto matches = [&](const auto& kernel) {
    return kernel.workload == problem.workload->name() && kernel.variant == variant;
  };
  std::vector<Way> found;
  if (side == Side::cpu) {
    for (const cpu::Kernel& kernel : cpu) {
      if (matches(kernel) && kernel.run[problem.type] != nullptr)
        found.push_back({.name = kernel.way,
                         .cpu = kernel.run[problem.type],
                         .cpu_scratch = kernel.scratch[problem.type]});
    }
  } else {
    for (const gpu::Kernel& kernel : gpu.kernels) {
      const bool runs = kernel.run[problem.type] != nullptr || kernel.link != nullptr;
      if (matches(kernel) && runs) found.push_back({.name = kernel.way, .gpu = &kernel});
    }
  }
  return found;
}

}  // namespace lanewarp
