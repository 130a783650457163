#include "benchmarks/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <regex.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "benchmarks/plan/expand.hpp"
#include "benchmarks/plan/feeding.hpp"
#include "benchmarks/plan/idle_options.hpp"
#include "benchmarks/plan/input_hints.hpp"
#include "benchmarks/plan/input_warnings.hpp"
#include "benchmarks/plan/limits.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// For the program, the driver and the checks' own tables.
constexpr std::size_t host_reserve_bytes = std::size_t{256} << 20U;

template <class T>
void replace(std::vector<T>& axis, const std::vector<T>& given) {
  if (!given.empty()) axis = given;
}

/// An option replaces its axis in the sweep.
Sweep replaced(Sweep sweep, const Selection& selection) {
  const bool shaped = !selection.blocks.empty() || !selection.grids.empty();
  if (sweep.side == Side::gpu && shaped) {
    sweep.variants = {"strided"};
    sweep.geometries.clear();
    const auto or_automatic = [](const std::vector<unsigned>& given) {
      return given.empty() ? std::vector{0U} : given;
    };
    for (const unsigned block : or_automatic(selection.blocks)) {
      for (const unsigned grid : or_automatic(selection.grids)) sweep.geometries.push_back({grid, block});
    }
  }
  replace(sweep.variants, selection.variants);
  replace(sweep.types, selection.types);
  sweep.has_own_types = sweep.has_own_types && selection.types.empty();
  replace(sweep.sizes, selection.sizes);
  sweep.has_given_sizes = !selection.sizes.empty();
  if (!selection.sizes.empty() || !selection.inputs.empty()) sweep.most_bytes = Sweep{}.most_bytes;
  replace(sweep.threads, selection.threads);
  replace(sweep.teams, selection.teams);
  replace(sweep.caches, selection.caches);
  replace(sweep.scopes, selection.scopes);
  replace(sweep.transfers, selection.transfers);
  for (const auto& [name, values] : selection.axes) sweep.axes[name] = values;
  return sweep;
}

/// A user's files go to the default workloads, and to any other for a role that none of those has.
std::vector<const Workload*> selected_workloads(const Selection& selection, const Registry& registry,
                                                const Preset& preset) {
  if (!selection.workloads.empty()) return selection.workloads;
  const std::vector<const Workload*> usual = registry.default_workloads();
  const auto needs = [&](const Input& input, const Workload* workload) {
    const auto takes_it = [&](const Workload* one) { return takes_role(*one, input.role); };
    return takes_it(workload) && std::ranges::none_of(usual, takes_it);
  };
  std::vector<const Workload*> chosen = usual;
  for (const Workload* workload : registry.offered_workloads()) {
    if (workload->definition().is_default || registry.has_own_workloads()) continue;
    if (selection.inputs.empty() ? preset.has_all_workloads
                                 : std::ranges::any_of(selection.inputs, [&](const Input& input) {
                                     return needs(input, workload);
                                   }))
      chosen.push_back(workload);
  }
  return chosen;
}

/// The workloads to run, each with the user's arrays if there are any.
std::vector<Subject> choose_subjects(const Selection& selection, const Registry& registry,
                                     const Machine& machine, Plan& plan) {
  const std::vector<const Workload*> workloads = selected_workloads(selection, registry, plan.preset);
  std::vector<Subject> subjects;
  if (selection.inputs.empty()) {
    for (const Workload* workload : workloads)
      subjects.push_back({.workload = workload, .types = own_types(*workload, selection)});
    return subjects;
  }
  const Inputs inputs = read_inputs(selection, machine.host_bytes, registry.offered_workloads(), workloads);
  plan.omitted = inputs.omitted;
  plan.warnings = inputs.warnings;
  plan.input_bytes = inputs.held_bytes;
  subjects = feed_workloads(inputs, workloads, selection, plan.notes);
  std::ranges::move(input_hints(inputs, subjects, selection, registry), std::back_inserter(plan.notes));
  return subjects;
}

void note_idle_axes(const Selection& selection, const std::vector<Subject>& subjects, Plan& plan) {
  for (const std::string& name : selection.axes | std::views::keys) {
    const auto takes = [&name](const Subject& subject) { return subject.varies(name); };
    if (std::ranges::none_of(subjects, takes))
      plan.notes.push_back(fmt::format("--{} has no effect on what is selected", name));
  }
}

/// A type that was asked for, or that a file has, is never run as another.
void omit_lacking_types(const Selection& selection, const Subject& subject, const Registry& registry,
                        Plan& plan) {
  for (const std::string& variant :
       selection.variants.empty() ? std::vector<std::string>{""} : selection.variants) {
    const std::vector<Type> present = registry.types_of(*subject.workload, variant);
    for (const Type type : subject.types.empty() ? selection.types : subject.types) {
      if (present.empty() || std::ranges::count(present, type) > 0) continue;
      plan.omitted.push_back(
          {fmt::format("{}{}{} in {}", subject.workload->name(), variant.empty() ? "" : "'s ", variant,
                       name_of(type)),
           fmt::format("it has kernels for {} only", fmt::join(present | std::views::transform(name_of<Type>),
                                                               present.size() > 2 ? ", " : " and "))});
    }
  }
}

/// A variant that a module introduces joins every sweep that has a standard one of its role; a user's goes
/// with ours. A user's function has no xsimd kernels, so its `auto` runs wherever they would.
void add_own_variants(Sweep& sweep, const Registry& registry) {
  const bool has_function = std::ranges::any_of(registry.default_workloads(), &Workload::is_function);
  if (has_function && std::ranges::count(sweep.variants, simd_variants().back()) > 0)
    sweep.variants.emplace_back("auto");
  for (const ListedVariant& own : registry.variants) {
    const auto is_alike = [&](const std::string& name) {
      return registry.find_variant(name)->role == (own.role == Role::user ? Role::ours : own.role);
    };
    if (!own.is_standard && own.side == sweep.side && std::ranges::any_of(sweep.variants, is_alike))
      sweep.variants.emplace_back(own.name);
  }
}

/// A preset's own combinations go in silence. Of those that were asked for, and of a workload's limits, the
/// user is told.
void drop_contradictions(std::vector<Case>& cases, const Selection& selection, Plan& plan) {
  std::set<std::string> reasons;
  std::erase_if(cases, [&](const Case& one) {
    const std::string why = one.contradiction();
    const bool asked = one.side == Side::cpu
                           ? !selection.teams.empty()
                           : !(one.is_mapped() ? selection.transfers.empty() : selection.scopes.empty());
    if (!why.empty() && (asked || !one.problem.workload->refusal(one.problem).empty())) reasons.insert(why);
    return !why.empty();
  });
  if (cases.empty() && !reasons.empty())
    throw UsageError(fmt::format("nothing is left to run; {}", fmt::join(reasons, "; ")));
  plan.notes.insert(plan.notes.end(), reasons.begin(), reasons.end());
}

/// Refuses a geometry that cannot be launched, and shortens a case whose launch would take too long.
void respect_geometry(Case& one, const gpu::Device& device, std::set<std::string>& notes) {
  if (one.geometry == gpu::Geometry{}) return;
  const gpu::Takes takes = one.implementations.front().gpu->takes;
  if (const std::string why = gpu::refusal(one.geometry, takes, device); !why.empty()) {
    throw UsageError(fmt::format("{} cannot run {}: {}", one.variant, one.problem.workload->name(), why));
  }
  if (takes != gpu::Takes::any_block_and_grid) return;
  const auto indirect = std::ranges::any_of(one.problem.workload->arrays(), &ArraySpec::holds_indices);
  const std::size_t most = gpu::safe_items(one.geometry, indirect, device);
  if (one.problem.n <= most) return;
  const std::string shape = fmt::format("--grid {} --block {}", one.geometry.grid,
                                        gpu::strided_geometry(most, device, one.geometry).block);
  if (one.problem.source) {
    throw UsageError(
        fmt::format("{} would take more than half a second a launch on {}; it takes at most {} elements",
                    shape, one.problem.source->name, most));
  }
  notes.insert(fmt::format("{} runs {} at no more than {} elements, to keep a launch under half a second",
                           shape, one.problem.workload->name(), most));
  one.problem.n = most;
}

/// Why the group does not fit; empty if it does.
std::string lack_of_memory(const Group& group, const Machine& machine, std::size_t input_bytes) {
  const auto lack = [](const char* where, std::size_t needed, std::size_t available) {
    return fmt::format("too large for memory: it needs {} on the {}, and {} is available",
                       format_bytes(static_cast<double>(needed)), where,
                       format_bytes(static_cast<double>(available)));
  };
  const std::size_t on_host =
      group.host_bytes(machine.host) + (group.problem.array_bytes() / 32) + input_bytes + host_reserve_bytes;
  if (on_host > machine.host_bytes) return lack("host", on_host, machine.host_bytes);
  const std::size_t on_device = machine.device ? group.device_bytes(*machine.device) : 0;
  // CUDA's count of an integrated GPU's free memory is the same memory again, less the page cache.
  if (machine.device && machine.device->is_integrated) {
    return on_host + on_device > machine.host_bytes
               ? lack("host and the GPU, which share it", on_host + on_device, machine.host_bytes)
               : "";
  }
  return on_device > machine.device_bytes ? lack("GPU", on_device, machine.device_bytes) : "";
}

/// A size that was asked for must fit. Of a preset's sizes and a file's entries, what does not is left out.
std::vector<Case> fit_to_memory(std::vector<Case> cases, const Machine& machine, bool sizes_given,
                                Plan& plan) {
  std::vector<Case> fitting;
  for (Group& group : group_cases(std::move(cases))) {
    const std::string name = group_name(group.problem);
    if (const std::string why = lack_of_memory(group, machine, plan.input_bytes); !why.empty()) {
      if (sizes_given) throw UsageError(fmt::format("{} is {}", name, why));
      std::erase_if(group.cases, [](const Case& one) { return one.side == Side::gpu; });
      const bool cpu_fits = !group.cases.empty() && lack_of_memory(group, machine, plan.input_bytes).empty();
      plan.omitted.push_back({cpu_fits ? name + " on the GPU" : name, why});
      if (!cpu_fits) continue;
    }
    std::ranges::move(group.cases, std::back_inserter(fitting));
  }
  return fitting;
}

/// Google Benchmark's filter: a POSIX extended expression that may match anywhere in the name.
std::function<bool(const std::string&)> make_filter(const std::string& text) {
  if (text.empty() || text == "all") return [](const std::string&) { return true; };
  const bool negated = text.front() == '-';
  regex_t compiled;
  if (const int error = regcomp(&compiled, text.c_str() + (negated ? 1 : 0), REG_EXTENDED | REG_NOSUB);
      error != 0) {
    std::array<char, 256> cause{};
    regerror(error, &compiled, cause.data(), cause.size());
    throw UsageError(
        fmt::format("--benchmark_filter: '{}' is not a regular expression: {}", text, cause.data()));
  }
  const std::shared_ptr<regex_t> pattern(new regex_t(compiled), [](regex_t* held) {
    regfree(held);
    delete held;
  });
  return [=](const std::string& name) {
    return (regexec(pattern.get(), name.c_str(), 0, nullptr, 0) == 0) != negated;
  };
}

[[noreturn]] void refuse_empty(const Selection& selection, const Registry& registry, const Machine& machine,
                               const Plan& plan) {
  if (!plan.omitted.empty()) {
    std::string message = "nothing is left to run";
    for (const Omission& omission : plan.omitted)
      message += fmt::format("; {}: {}", omission.name, omission.reason);
    throw UsageError(message);
  }
  const auto on_gpu = [&](const std::string& variant) {
    return registry.find_variant(variant)->side == Side::gpu;
  };
  if (!machine.device && selection.includes(Side::gpu) && std::ranges::any_of(selection.variants, on_gpu)) {
    throw UsageError(
        fmt::format("--variant {} needs a GPU: {}", fmt::join(selection.variants, ","), machine.why_no_gpu));
  }
  std::vector<std::string> offers;
  for (const Workload* workload : selected_workloads(selection, registry, plan.preset)) {
    std::vector<std::string_view> variants;
    for (const ListedVariant& variant : registry.variants) {
      const bool present = selection.includes(variant.side) && (variant.side == Side::cpu || machine.device);
      if (present &&
          !registry
               .implementations({workload, workload->definition().types.front()}, variant.side, variant.name)
               .empty())
        variants.push_back(variant.name);
    }
    offers.push_back(fmt::format("{} ({})", workload->name(), fmt::join(variants, ", ")));
  }
  throw UsageError(fmt::format("the selection matches no case; valid workloads and variants: {}",
                               fmt::join(offers, "; ")));
}

std::vector<Case> selected_cases(const Selection& selection, const Registry& registry, const Machine& machine,
                                 Plan& plan) {
  const std::vector<Subject> subjects = choose_subjects(selection, registry, machine, plan);
  note_idle_axes(selection, subjects, plan);
  for (const Subject& subject : subjects) omit_lacking_types(selection, subject, registry, plan);
  std::vector<Sweep> sweeps;
  for (Sweep sweep : plan.preset.sweeps) {
    add_own_variants(sweep, registry);
    sweeps.push_back(replaced(std::move(sweep), selection));
  }
  if (plan.preset.has_claims) std::ranges::move(claim_sweeps(machine), std::back_inserter(sweeps));
  std::erase_if(sweeps, [&](const Sweep& sweep) {
    return !selection.includes(sweep.side) || (sweep.side == Side::gpu && !machine.device);
  });

  std::vector<Case> cases = expand(sweeps, subjects, registry);
  drop_contradictions(cases, selection, plan);
  std::set<std::string> notes;
  for (Case& one : cases) {
    if (machine.device) respect_geometry(one, *machine.device, notes);
    one.may_stop = one.claim.empty() && selection.sizes.empty() && !one.problem.source &&
                   (one.role == Role::baseline || (one.side == Side::cpu && one.threads == 1));
  }
  plan.notes.insert(plan.notes.end(), notes.begin(), notes.end());
  return cases;
}

}  // namespace

std::size_t Plan::case_count() const {
  std::size_t count = 0;
  for (const Group& group : groups) count += group.cases.size();
  return count;
}

Plan make_plan(const Selection& selection, const Registry& registry, const Machine& machine,
               bool with_limits) {
  if (!selection.includes(Side::cpu) && !machine.device)
    throw UsageError("--side gpu needs a GPU: " + machine.why_no_gpu);
  const auto matches = make_filter(selection.filter);
  Plan plan{.preset = make_preset(selection.preset, machine)};
  // A verdict's rule reads the very cases that its experiment defines.
  if (!plan.preset.sweeps.empty() && registry.has_own_workloads()) plan.preset.has_claims = false;
  if (plan.preset.has_claims && selection.replaces_an_axis()) {
    if (plan.preset.sweeps.empty()) {
      throw UsageError(
          "the experiments have fixed cases; narrow --preset claims with --side or "
          "--benchmark_filter=claim/ID");
    }
    plan.preset.has_claims = false;
    plan.notes.emplace_back("the experiments have fixed cases, so this selection leaves them out");
  }

  std::vector<Case> cases = fit_to_memory(selected_cases(selection, registry, machine, plan), machine,
                                          !selection.sizes.empty(), plan);
  if (cases.empty()) refuse_empty(selection, registry, machine, plan);
  for (const Group& group : group_cases(cases)) require_fitting_inputs(group.problem);
  if (with_limits) {
    std::ranges::move(fit_to_memory(expand(limit_sweeps(cases), {}, registry), machine, false, plan),
                      std::back_inserter(cases));
  }

  const std::string example = cases.front().name();
  std::erase_if(cases, [&](const Case& one) { return !matches(one.name()); });
  plan.groups = group_cases(std::move(cases));
  std::ranges::move(input_warnings(plan.groups), std::back_inserter(plan.warnings));
  std::ranges::move(oversubscription_warnings(plan.groups, machine.host), std::back_inserter(plan.warnings));
  std::ranges::move(idle_options(selection, registry, plan.groups), std::back_inserter(plan.notes));
  if (plan.preset.has_claims && machine.device && selection.includes(Side::gpu)) {
    std::ranges::copy_if(
        registry.gpu.observers, std::back_inserter(plan.observers),
        [&](const gpu::Observer& observer) { return matches(fmt::format("claim/{}/", observer.claim)); });
  }
  if (plan.groups.empty() && plan.observers.empty()) {
    throw UsageError(
        fmt::format("--benchmark_filter: '{}' matches no case{}; valid names start with {} or probe, as in "
                    "{} (list prints them all)",
                    selection.filter, machine.device ? "" : fmt::format(" (no GPU: {})", machine.why_no_gpu),
                    fmt::join(registry.offered_names(), ", "), example));
  }
  return plan;
}

}  // namespace lanewarp
