#include "benchmarks/plan/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cpu/dispatch.hpp"

namespace lanewarp {

std::string group_name(const Problem& problem) { return problem.workload->name() + "/" + problem.name(); }

std::string Case::name() const {
  std::string text = claim.empty() ? "" : fmt::format("claim/{}/", claim);
  text += fmt::format("{}/{}/{}/{}", problem.workload->name(), name_of(side), variant, problem.name());
  if (side == Side::cpu) text += "/threads:" + (threads == all_threads ? "all" : std::to_string(threads));
  if (team != Team::forked) text += fmt::format("/team:{}", name_of(team));
  text += fmt::format("/cache:{}", name_of(cache));
  if (side == Side::gpu) text += fmt::format("/scope:{}", name_of(scope));
  if (starts_on_host()) text += fmt::format("/transfer:{}", name_of(transfer));
  if (geometry.block != 0) text += fmt::format("/block:{}", geometry.block);
  if (geometry.grid != 0) text += fmt::format("/grid:{}", geometry.grid);
  return text;
}

std::string Case::contradiction() const {
  if (std::string why = problem.workload->refusal(problem); !why.empty()) return why;
  if (is_mapped() && scope != Scope::pinned) return "transfer:mapped exists only in scope:pinned";
  const gpu::Kernel* on_gpu = implementations.empty() ? nullptr : implementations.front().gpu;
  if (on_gpu != nullptr && is_mapped() && !on_gpu->suits_mapping)
    return fmt::format("transfer:mapped cannot run {}, whose atomics or repeated reads would each cross PCIe",
                       variant);
  if (on_gpu != nullptr && on_gpu->waits && (is_timed_on_device() || is_back_to_back()))
    return fmt::format("scope:{} cannot run {}, which waits for the GPU during its call", name_of(scope),
                       variant);
  if (!is_back_to_back()) return "";
  const std::string axis = side == Side::cpu ? "team:kept" : fmt::format("scope:{}", name_of(scope));
  if (cache == Cache::cold) return axis + " has no cache:cold, since nothing comes between its calls";
  if (problem.workload->needs_fresh_input(problem)) {
    return fmt::format("{} cannot run {}, which works in place and needs its input anew for each call", axis,
                       problem.workload->name());
  }
  if (side == Side::cpu && problem.workload->find_axis("team") != nullptr)
    return fmt::format("{} cannot run {}, which has an axis of that name", axis, problem.workload->name());
  const auto forks = [](const Implementation& one) { return !one.cpu->runs_in_kept_team; };
  if (side == Side::cpu && std::ranges::any_of(implementations, forks))
    return fmt::format("{} cannot run {}'s {}, which opens its own parallel region", axis,
                       problem.workload->name(), variant);
  return "";
}

bool Group::uses_gpu() const {
  return std::ranges::any_of(cases, [](const Case& one) { return one.side == Side::gpu; });
}

bool Group::uses_pinned_memory() const {
  return std::ranges::any_of(
      cases, [](const Case& one) { return one.starts_on_host() && one.scope == Scope::pinned; });
}

std::size_t Group::cpu_scratch_bytes(const Host& host) const {
  std::size_t most = 0;
  for (const Case& one : cases) {
    for (const auto& [kernel, gpu] : one.implementations) {
      if (kernel == nullptr || !kernel->scratch[problem.type]) continue;
      most = std::max(most, kernel->scratch[problem.type](problem.arguments(),
                                                          cpu::context_for(host, one.threads_on(host))));
    }
  }
  return most;
}

std::size_t Group::host_bytes(const Host& host) const {
  std::size_t bytes = (problem.array_bytes() * (uses_pinned_memory() ? 2 : 1)) + cpu_scratch_bytes(host) +
                      problem.workload->judge_bytes(problem);
  for (const ArraySpec& array : problem.workload->arrays()) {
    if (array.access == Access::in_out) bytes += problem.bytes(array);  // as it was before any call
  }
  return bytes;
}

std::size_t Group::device_bytes(const gpu::Device& device) const {
  if (!uses_gpu()) return 0;
  std::set<const gpu::Kernel*> kernels;
  std::size_t bytes = problem.array_bytes();
  for (const Case& one : cases) {
    for (const auto& [cpu, kernel] : one.implementations) {
      if (kernel == nullptr || !kernels.insert(kernel).second) continue;
      bytes += kernel->scratch_bytes(problem.type, problem.arguments(), device);
    }
  }
  return bytes;
}

std::vector<Group> group_cases(std::vector<Case> cases) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> group_of;
  std::map<std::string, std::size_t> place_of;
  for (Case& one : cases) {
    const auto group = group_of.emplace(group_name(one.problem), groups.size());
    if (group.second) groups.push_back({one.problem, {}});
    std::vector<Case>& members = groups[group.first->second].cases;
    if (const auto place = place_of.emplace(one.name(), members.size()); place.second) {
      members.push_back(std::move(one));
    } else {
      members[place.first->second].may_stop &= one.may_stop;
    }
  }
  // Cases that need the same team and the same arrays run next to each other.
  const auto setting = [](const Case& one) {
    return std::tuple(one.side, one.threads, one.team, one.scope, one.transfer, one.cache);
  };
  for (Group& group : groups) std::ranges::stable_sort(group.cases, {}, setting);
  std::ranges::stable_sort(groups, {}, [](const Group& group) { return group.problem.array_bytes(); });
  return groups;
}

}  // namespace lanewarp
