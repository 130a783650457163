#include "benchmarks/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "modules.hpp"

// Hidden, or a program's module of the same name would find these in place of the parts that it lacks.
#pragma GCC visibility push(hidden)
LANEWARP_MODULES(LANEWARP_MODULE)
LANEWARP_EXPERIMENTS(LANEWARP_MODULE)
#pragma GCC visibility pop

namespace lanewarp {
namespace {

/// Those that the built-in workloads share. They are known even where their kernels are not compiled, so that
/// one script runs on every machine.
std::vector<ListedVariant> standard_variants() {
  using enum Side;
  using enum Role;
  std::vector<ListedVariant> variants{
      {{"scalar", baseline, "the plain loop, vectoriser off"}, cpu},
      {{"auto", peer, "the plain loop under omp simd, in its fastest build for the widest instruction set"},
       cpu},
      {{"simple", baseline, "the textbook xsimd loop, at the widest instruction set"}, cpu},
      {{"sse2", ours, "xsimd, 128-bit"}, cpu},
      {{"sse4.2", ours, "xsimd, 128-bit with blends"}, cpu},
      {{"avx", ours, "xsimd, 256-bit floating point"}, cpu},
      {{"avx2", ours, "xsimd, 256-bit with gathers"}, cpu},
      {{"avx512", ours, "xsimd, 512-bit with mask registers"}, cpu},
      {{"neon", ours, "xsimd, 128-bit"}, cpu},
      {{"naive", baseline, "the textbook kernel, one element per thread"}, gpu},
      {{"shared", baseline, "blocks cooperate through shared memory"}, gpu},
      {{"strided", baseline, "a grid-stride loop, at any --block and --grid"}, gpu},
      {{"vendor", peer, "the fastest of CUB, Thrust, cuSPARSE or the plain kernel"}, gpu},
      {{"tuned", ours, "our fastest kernel"}, gpu},
  };
  for (ListedVariant& variant : variants) variant.is_standard = true;
  return variants;
}

}  // namespace

std::string Implementation::name() const {
  if (cpu == nullptr) return std::string(gpu->implementation);
  const bool has_both = !cpu->build.empty() && !cpu->implementation.empty();
  return fmt::format("{}{}{}", cpu->build, has_both ? ", " : "", cpu->implementation);
}

Registry::Registry(const std::vector<Module>& own) : variants(standard_variants()) {
  for (const Module& module :
       {LANEWARP_MODULES(LANEWARP_NAME_MODULE) LANEWARP_EXPERIMENTS(LANEWARP_NAME_MODULE)})
    add(module, false);
  for (const Module& module : own) add(module, true);
  for (cpu::Kernel& kernel : cpu) {
    list_variant(Side::cpu, kernel.variant);
    if (kernel.variant.name == "auto" && kernel.build.empty()) kernel.build = cpu::main_build();
  }
  for (const gpu::Kernel& kernel : gpu.kernels) list_variant(Side::gpu, kernel.variant);
}

void Registry::add(const Module& module, bool is_own) {
  if (is_own && module.define == nullptr && module.offer_gpu == nullptr &&
      std::ranges::count(module.offer_cpu, nullptr) == std::ssize(module.offer_cpu)) {
    throw UsageError(fmt::format("the program has neither define_{0} nor offer_{0}; link their object files",
                                 module.name));
  }
  Workloads defined;
  if (module.define != nullptr) module.define(defined);
  for (auto& workload : defined) {
    // Before the built-in workloads that are not default, so that an axis of the same name is read as its
    // own.
    auto place = workloads.end();
    if (is_own) {
      require_free_names(*own_.emplace_back(workload.get()));
      remove(workload->name());
      place =
          std::ranges::find_if(workloads, [](const auto& other) { return !other->definition().is_default; });
    }
    workloads.insert(place, std::move(workload));
  }
  const std::vector<cpu::InstructionSet> sets = cpu::instruction_sets();
  std::string_view widest;
  for (std::size_t k = 0; k < sets.size(); ++k) {
    if (!sets[k].missing_feature.empty() || module.offer_cpu[k] == nullptr) continue;
    module.offer_cpu[k](cpu);
    widest = sets[k].name;
  }
  const std::vector<cpu::PeerBuild> builds = cpu::peer_builds();
  for (std::size_t k = 0; k < builds.size(); ++k) {
    if (builds[k].set != widest || module.offer_peers[k] == nullptr) continue;
    cpu::Kernels built;
    module.offer_peers[k](built);
    for (const cpu::Kernel& kernel : built) cpu.emplace_back(kernel).build = builds[k].name;
  }
  if (module.offer_gpu != nullptr) module.offer_gpu(gpu);
}

void Registry::remove(std::string_view name) {
  std::erase_if(cpu, [&](const cpu::Kernel& kernel) { return kernel.workload == name; });
  std::erase_if(gpu.kernels, [&](const gpu::Kernel& kernel) { return kernel.workload == name; });
  std::erase_if(workloads, [&](const auto& workload) { return workload->name() == name; });
}

void Registry::add_function(std::unique_ptr<const Workload> function) {
  remove(function->name());
  // First, so that an option which names one of its axes is read as its own.
  own_ = {workloads.insert(workloads.begin(), std::move(function))->get()};
}

void Registry::require_free_names(const Workload& workload) const {
  const auto refuse = [&](std::string_view what, std::string_view name, std::string_view cure) {
    throw UsageError(fmt::format("{}: '{}' is taken, so it cannot name {}; {}",
                                 workload.is_loop() ? workload.definition().loop_file : workload.name(), name,
                                 what, cure));
  };
  // The others give way, so that no user's name is lost to a workload that is added later.
  const auto holds_its_names = [](const Workload* other) {
    return other != nullptr && other->definition().is_default;
  };
  if (holds_its_names(find_workload(workload.name()))) refuse("a workload", workload.name(), "rename it");
  constexpr std::array<std::string_view, 8> in_case_names{"n",     "input",    "threads", "cache",
                                                          "scope", "transfer", "block",   "grid"};
  for (const Axis& axis : workload.definition().axes) {
    const auto has_it = [&](const Workload* other) {
      return holds_its_names(other) && other->find_axis(axis.name) != nullptr;
    };
    if (std::ranges::count(in_case_names, axis.name) > 0 || std::ranges::any_of(offered_workloads(), has_it))
      refuse("an axis", axis.name, "choose another name");
  }
}

void Registry::list_variant(Side side, const Variant& variant) {
  const ListedVariant* listed = find_variant(variant.name);
  if (listed == nullptr) {
    if (!variant.description.empty()) variants.push_back({variant, side});
  } else if (listed->side != side || (!variant.description.empty() && listed->role != variant.role)) {
    throw UsageError(
        fmt::format("the variant '{}' already has the side {} and the role {}; choose another name",
                    variant.name, name_of(listed->side), name_of(listed->role)));
  }
}

const Workload* Registry::find_workload(std::string_view name) const {
  const auto found =
      std::ranges::find_if(workloads, [&](const auto& workload) { return workload->name() == name; });
  return found == workloads.end() ? nullptr : found->get();
}

const ListedVariant* Registry::find_variant(std::string_view name) const {
  const auto found = std::ranges::find(variants, name, &Variant::name);
  return found == variants.end() ? nullptr : &*found;
}

std::vector<const Workload*> Registry::offered_workloads() const {
  std::vector<const Workload*> offered;
  for (const auto& workload : workloads) {
    if (!workload->definition().internal) offered.push_back(workload.get());
  }
  return offered;
}

std::vector<const Workload*> Registry::default_workloads() const {
  if (!own_.empty()) return own_;
  std::vector<const Workload*> found = offered_workloads();
  std::erase_if(found, [](const Workload* workload) { return !workload->definition().is_default; });
  return found;
}

std::vector<std::string> Registry::offered_names() const {
  std::vector<std::string> offered;
  for (const Workload* workload : offered_workloads()) offered.push_back(workload->name());
  return offered;
}

std::vector<Implementation> Registry::implementations(const Problem& problem, Side side,
                                                      std::string_view variant) const {
  const auto matches = [&](const auto& kernel) {
    return kernel.workload == problem.workload->name() && kernel.variant.name == variant;
  };
  const auto suits = [&](const auto& kernel) {
    return problem.n == 0 || kernel.suits == nullptr || kernel.suits(problem.arguments());
  };
  std::vector<Implementation> found;
  if (side == Side::cpu) {
    for (const cpu::Kernel& kernel : cpu) {
      if (matches(kernel) && kernel.run[problem.type] && suits(kernel)) found.push_back({.cpu = &kernel});
    }
  } else {
    for (const gpu::Kernel& kernel : gpu.kernels) {
      if (matches(kernel) && (kernel.run[problem.type] || kernel.pcie) && suits(kernel))
        found.push_back({.gpu = &kernel});
    }
  }
  return found;
}

std::vector<Type> Registry::types_of(const Workload& workload, std::string_view variant) const {
  std::vector<Type> found;
  for (std::size_t k = 0; k < names(Type{}).size(); ++k) {
    const Problem problem{&workload, static_cast<Type>(k)};
    const auto runs = [&](const ListedVariant& one) {
      return (variant.empty() || one.name == variant) &&
             !implementations(problem, one.side, one.name).empty();
    };
    if (std::ranges::any_of(variants, runs)) found.push_back(problem.type);
  }
  return found;
}

}  // namespace lanewarp
