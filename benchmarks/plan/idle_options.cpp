#include "benchmarks/plan/idle_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

namespace lanewarp {

std::vector<std::string> idle_options(const Selection& selection, const Registry& registry,
                                      const std::vector<Group>& groups) {
  const auto any_case = [&](auto test) {
    return std::ranges::any_of(groups | std::views::transform(&Group::cases) | std::views::join,
                               [&](const Case& one) { return one.variant != "limit" && test(one); });
  };
  std::map<std::string, std::vector<std::string>> by_reason;
  const auto note = [&](const std::string& option, bool is_given, const char* reason) {
    if (is_given) by_reason[reason].push_back(option);
  };
  const auto note_variants = [&](Side side, const char* reason) {
    for (const std::string& name : selection.variants)
      note("--variant " + name, registry.find_variant(name)->side == side, reason);
  };
  if (!any_case([](const Case& one) { return one.side == Side::gpu; })) {
    constexpr const char* reason = "no GPU case runs";
    note_variants(Side::gpu, reason);
    note("--scope", !selection.scopes.empty(), reason);
    note("--transfer", !selection.transfers.empty(), reason);
    note("--block", !selection.blocks.empty(), reason);
    note("--grid", !selection.grids.empty(), reason);
    note("--device", selection.device.has_value(), reason);
  } else if (!any_case([](const Case& one) { return one.starts_on_host(); })) {
    note("--transfer", !selection.transfers.empty(), "no case is in scope:pinned or scope:pageable");
  }
  if (!any_case([](const Case& one) { return one.side == Side::cpu; })) {
    note_variants(Side::cpu, "no CPU case runs");
    note("--threads", !selection.threads.empty(), "no CPU case runs");
    note("--team", !selection.teams.empty(), "no CPU case runs");
  }
  std::vector<std::string> notes;
  for (const auto& [reason, options] : by_reason) {
    notes.push_back(fmt::format("{} {} no effect: {}", fmt::join(options, ", "),
                                options.size() == 1 ? "has" : "have", reason));
  }
  return notes;
}

std::vector<std::string> oversubscription_warnings(const std::vector<Group>& groups, const Host& host) {
  const auto processors = static_cast<double>(host.processors.size());
  const auto room = static_cast<int>(std::min(processors, std::ceil(host.quota.value_or(processors))));
  std::set<int> crowded;
  for (const Case& one : groups | std::views::transform(&Group::cases) | std::views::join) {
    if (one.side == Side::cpu && one.threads_on(host) > room) crowded.insert(one.threads);
  }
  if (crowded.empty()) return {};
  return {fmt::format(
      "--threads {} is more than the {} hardware thread{} that this process may use: spinning threads then "
      "take turns on a core, and the times show the scheduler",
      fmt::join(crowded, ","), room, room == 1 ? "" : "s")};
}

}  // namespace lanewarp
