#include "benchmarks/measure/disturbance.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/measure/statistics.hpp"

namespace lanewarp {
namespace {

/// A process that shares a core with one of our threads gets half of it. With more cores it more often finds
/// a free one, and the system's own work for a team that starts and ends is larger.
double busy_processors(double processors) { return std::min(0.33 + (0.01 * processors), 0.7); }

/// A busy SMT sibling alone costs the reference up to a third, and on a shared host that is the usual state.
constexpr double slow_reference = 1.6;
constexpr double slow_launch = 2;

/// Each reference as a multiple of its usual time.
struct Conditions {
  std::vector<double> reference;
  std::vector<double> launch;
  std::vector<double> other_load;
};

int team_of(const Outcome& outcome) { return static_cast<int>(outcome.counters.at("cpu_threads")); }

double median_or_zero(const std::vector<double>& values) { return values.empty() ? 0 : median_of(values); }

}  // namespace

double OtherLoad::around(double at) const {
  constexpr double reach = 0.2;
  if (readings_.empty()) return 0;
  auto first = std::ranges::upper_bound(readings_, at - reach, {}, &Reading::at);
  auto last = std::ranges::lower_bound(readings_, at + reach, {}, &Reading::at);
  if (first != readings_.begin()) --first;
  if (last == readings_.end()) --last;
  const double span = last->at - first->at;
  return span < reach ? 0 : std::max(0.0, (last->busy_seconds - first->busy_seconds) / span);
}

Usual usual_conditions(std::span<const Outcome* const> outcomes, const Host& host) {
  std::map<int, std::vector<double>> references;
  std::vector<double> launches;
  for (const Outcome* outcome : outcomes) {
    for (const Sample& sample : outcome->samples) {
      references[team_of(*outcome)].push_back(sample.seen.at("reference_ns"));
      if (outcome->subject->side == Side::gpu) launches.push_back(sample.seen.at("latency_ns"));
    }
  }
  const auto processors = static_cast<double>(host.processors.size());
  const double left_by_quota = std::max(0.0, processors - std::ceil(host.quota.value_or(processors)));
  Usual usual{.launch_ns = median_or_zero(launches),
              .most_load = left_by_quota + busy_processors(processors)};
  for (const auto& [threads, times] : references) usual.reference_ns[threads] = median_of(times);
  return usual;
}

std::map<int, std::string> disturbed_rounds(std::span<const Outcome> group, const Usual& usual) {
  std::map<int, Conditions> rounds;
  for (const Outcome& outcome : group) {
    for (const Sample& sample : outcome.samples) {
      Conditions& seen = rounds[sample.round];
      seen.reference.push_back(sample.seen.at("reference_ns") / usual.reference_ns.at(team_of(outcome)));
      seen.other_load.push_back(sample.seen.at("other_load"));
      if (outcome.subject->side == Side::gpu)
        seen.launch.push_back(sample.seen.at("latency_ns") / usual.launch_ns);
    }
  }
  std::map<int, std::string> causes;
  for (const auto& [round, seen] : rounds) {
    if (median_of(seen.other_load) > usual.most_load) {
      causes[round] = "another process was busy";
    } else if (median_of(seen.reference) > slow_reference) {
      causes[round] = "the CPU's reference was slow";
    } else if (median_or_zero(seen.launch) > slow_launch) {
      causes[round] = "the GPU's empty launch was slow";
    }
  }
  return causes;
}

}  // namespace lanewarp
