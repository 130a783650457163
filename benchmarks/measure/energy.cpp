#include "benchmarks/measure/energy.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <ranges>
#include <set>

#include "benchmarks/measure/statistics.hpp"
#include "common/host/clock.hpp"
#include "common/host/team.hpp"

namespace lanewarp {
namespace {

/// Nothing where a counter has not moved, as in some virtual machines.
std::optional<double> growth(std::optional<double> first, std::optional<double> last) {
  return first && last && *last > *first ? std::optional(*last - *first) : std::nullopt;
}

/// How often the work had been done by the time `at`, given when it began and each time that it ended.
double times_done(const std::vector<double>& ends, double at) {
  const auto next = std::ranges::upper_bound(ends, at);
  return static_cast<double>(next - ends.begin()) - ((*next - at) / (*next - *(next - 1)));
}

/// A flush or a restored input would be metered with the call, and an event's wait is no part of a program.
bool suits_energy(const Outcome& outcome) {
  const Case& one = *outcome.subject;
  const Workload& workload = *one.problem.workload;
  return !outcome.samples.empty() && !outcome.counters.contains("inaccurate") && one.claim.empty() &&
         !workload.definition().internal && one.cache == Cache::hot && !one.is_timed_on_device() &&
         !workload.needs_fresh_input(one.problem);
}

std::vector<std::size_t> fastest_places(std::span<const Outcome> group) {
  std::map<std::pair<Side, bool>, std::size_t> fastest;
  for (std::size_t k = 0; k < group.size(); ++k) {
    if (!suits_energy(group[k])) continue;
    const Case& one = *group[k].subject;
    std::size_t& held = fastest.emplace(std::pair(one.side, one.starts_on_host()), k).first->second;
    if (median_of(group[k].seconds()) < median_of(group[held].seconds())) held = k;
  }
  const auto places = fastest | std::views::values;
  return {places.begin(), places.end()};
}

}  // namespace

EnergyMeters::EnergyMeters(const Machine& machine) : rapl_(machine.root), gpu_(machine.gpu.get()) {
  if (gpu_ == nullptr) {
    why_not_gpu_ = machine.why_no_gpu;
  } else if (!gpu_->joules()) {
    why_not_gpu_ = "NVML has no energy counter for this card";
  }
}

/// Right after the GPU's counter has moved, or the window's ends would be uncertain by a tenth of a second.
/// It is taken again if this thread lost its processor meanwhile.
EnergyMeters::Reading EnergyMeters::read(const Clock& clock, bool with_gpu) {
  constexpr double prompt_seconds = 0.025;
  Reading reading;
  for (int attempt = 0; attempt < 5; ++attempt) {
    double unmoved_at = clock.seconds();
    if (with_gpu && why_not_gpu_.empty()) {
      const std::optional<double> stale = gpu_->joules();
      for (const Clock waiting; waiting.seconds() < 1; sleep_for(0.001)) {
        const double asked_at = clock.seconds();
        reading.gpu_joules = gpu_->joules();
        if (reading.gpu_joules != stale) break;
        unmoved_at = asked_at;
      }
    }
    if (rapl_.why_not().empty()) reading.cpu_joules = rapl_.joules();
    reading.at = clock.seconds();
    if (reading.at - unmoved_at < prompt_seconds) break;
  }
  return reading;
}

/// Another thread reads the meters, since the GPU would idle while this one asks NVML.
Window EnergyMeters::meter(double lead, bool with_gpu, const std::function<void()>& work, double calls) {
  const Clock clock;
  std::vector<double> ends{0};
  std::future<std::pair<Reading, Reading>> readings;
  // If `work` throws, this goes first, which ends the other thread's waits.
  std::promise<void> working;
  readings = std::async(std::launch::async, [&, abandoned = working.get_future()] {
    const auto read_after = [&](double seconds) {
      const bool is_wanted =
          abandoned.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout;
      return is_wanted ? read(clock, with_gpu) : Reading{};
    };
    team::unpin();
    const Reading first = read_after(lead);
    return std::pair(first, read_after(window_seconds));
  });
  for (bool is_last = false; !is_last;) {
    is_last = readings.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    work();
    ends.push_back(clock.seconds());
  }
  const auto [first, last] = readings.get();
  return {.seconds = last.at - first.at,
          .calls = calls * (times_done(ends, last.at) - times_done(ends, first.at)),
          .cpu_joules = growth(first.cpu_joules, last.cpu_joules),
          .gpu_joules = growth(first.gpu_joules, last.gpu_joules)};
}

Window EnergyMeters::during(Side side, const std::function<void()>& work, double calls) {
  return meter(lead_seconds, side == Side::gpu, work, calls);
}

Window EnergyMeters::idle(const std::function<void()>& tick) {
  team::use(1);
  const auto doze = [&] {
    tick();
    sleep_for(lead_seconds / 2);
  };
  return meter(5 * lead_seconds, true, doze, 0);
}

std::vector<CasePlace> cases_for_energy(std::span<const std::span<const Outcome>> groups, bool every_type) {
  // The groups that differ in size alone, smallest first.
  std::map<std::string, std::vector<std::size_t>> series;
  std::map<const Workload*, Type> first_types;
  const auto problem_at = [&](std::size_t group) -> const Problem& {
    return groups[group].front().subject->problem;
  };
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (fastest_places(groups[group]).empty()) continue;
    Problem unsized = problem_at(group);
    unsized.n = 0;
    series[group_name(unsized)].push_back(group);
    Type& first = first_types.emplace(unsized.workload, unsized.type).first->second;
    first = std::min(first, unsized.type);
  }
  // A preset tries a workload's other inputs at a few sizes only.
  std::map<std::pair<const Workload*, Type>, std::size_t> longest;
  for (const auto& sizes : series | std::views::values) {
    std::size_t& most = longest[{problem_at(sizes.front()).workload, problem_at(sizes.front()).type}];
    most = std::max(most, sizes.size());
  }
  std::set<std::size_t> chosen;
  for (const auto& sizes : series | std::views::values) {
    const Problem& problem = problem_at(sizes.front());
    if (sizes.size() < longest[{problem.workload, problem.type}]) continue;
    if (!every_type && !problem.source && problem.type != first_types[problem.workload]) continue;
    // The smallest of many sizes would show nothing but a launch or a fork.
    const std::size_t last = sizes.size() - 1;
    chosen.insert({sizes[last / 3], sizes[2 * last / 3], sizes[last]});
  }
  std::vector<CasePlace> places;
  for (const std::size_t group : chosen) {
    for (const std::size_t place : fastest_places(groups[group])) places.push_back({group, place});
  }
  return places;
}

void count_energy(Outcome& outcome, std::span<const Window> windows) {
  const auto per_call = [&](std::optional<double> Window::* meter) -> std::optional<double> {
    double joules = 0;
    double calls = 0;
    for (const Window& window : windows) {
      if (!(window.*meter)) return std::nullopt;
      joules += *(window.*meter);
      calls += window.calls;
    }
    return joules / calls;
  };
  for (const char* name : {"joules", "cpu_joules", "gpu_joules"}) outcome.counters.erase(name);
  const std::optional<double> cpu = per_call(&Window::cpu_joules);
  const std::optional<double> gpu = per_call(&Window::gpu_joules);
  if (!(outcome.subject->side == Side::cpu ? cpu : gpu)) {
    outcome.warnings.push_back(std::string(outcome.subject->side == Side::cpu ? "RAPL's" : "NVML's") +
                               " energy counter stood still, so some cases have no energy");
    return;
  }
  if (cpu) outcome.counters["cpu_joules"] = *cpu;
  if (gpu) outcome.counters["gpu_joules"] = *gpu;
  outcome.counters["joules"] = cpu.value_or(0) + gpu.value_or(0);
}

}  // namespace lanewarp
