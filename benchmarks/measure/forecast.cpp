#include "benchmarks/measure/forecast.hpp"

#include <algorithm>

#include "benchmarks/measure/statistics.hpp"

namespace lanewarp {
namespace {

constexpr double slow_call_seconds = 0.15;

/// A shorter call is mostly latency, and says little about a larger size.
constexpr double telling_call_seconds = 0.001;

/// Until a workload has shown its own: a call at 10 GB/s.
constexpr double guessed_seconds_per_byte = 1e-10;
constexpr double telling_bytes = 1e9;

/// Checks, calibration and making the inputs, counted in repetitions.
constexpr double calls_beside = 5;

std::string series_of(Case one) {
  one.problem.n = 0;
  return one.name();
}

double bytes_of(const Group& group, const Method& method) {
  const Workload& workload = *group.problem.workload;
  const double each = std::max(static_cast<double>(workload.nominal_bytes(group.problem)),
                               sizeof(float) * workload.work(group.problem));
  const double calls = (method.repetitions * static_cast<double>(method.calls.value_or(1))) + calls_beside;
  return each * calls * static_cast<double>(group.cases.size() + 1);
}

}  // namespace

double Forecast::least_seconds(const Group& group) const {
  constexpr double with_warm_up = 1.4;
  double samples = 0;
  for (const Case& one : group.cases) {
    const std::size_t trials =
        one.implementations.size() > 1 ? implementation_trials * one.implementations.size() / 3 : 0;
    samples += method_.repetitions + static_cast<double>(trials) + 1;
  }
  return samples * method_.min_seconds * with_warm_up;
}

double Forecast::seconds(const Group& group) const {
  const auto learned = seconds_per_byte_.find(group.problem.workload);
  return least_seconds(group) +
         (bytes_of(group, method_) *
          (learned != seconds_per_byte_.end() ? learned->second : guessed_seconds_per_byte));
}

double Forecast::seconds(std::span<const Group> groups) const {
  double total = 0;
  for (const Group& group : groups) total += seconds(group);
  return total;
}

bool Forecast::is_too_slow(const Case& one) const {
  const auto found = largest_of_series_.find(series_of(one));
  if (found == largest_of_series_.end() || found->second.seconds < telling_call_seconds) return false;
  const auto [work, seconds] = found->second;
  return seconds * one.problem.workload->work(one.problem) / work > slow_call_seconds;
}

void Forecast::learn(const Group& group, std::span<const Outcome> outcomes, double seconds) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.samples.empty())
      largest_of_series_[series_of(*outcome.subject)] = {group.problem.workload->work(group.problem),
                                                         median_of(outcome.seconds())};
  }
  // An experiment may be slow on purpose.
  const bool typical = std::ranges::all_of(group.cases, [](const Case& one) { return one.claim.empty(); });
  if (const double bytes = bytes_of(group, method_); typical && bytes >= telling_bytes) {
    seconds_per_byte_[group.problem.workload] = std::max(seconds / 2, seconds - least_seconds(group)) / bytes;
  }
}

}  // namespace lanewarp
