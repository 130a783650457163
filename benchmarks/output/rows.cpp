#include "benchmarks/output/rows.hpp"

#include <cmath>
#include <numeric>

#include "benchmarks/measure/statistics.hpp"

namespace lanewarp {
namespace {

double nanoseconds(double seconds) { return std::round(seconds * 1e12) / 1e3; }

Json row_with(const Outcome& outcome, std::size_t family, const Json& kind, double time) {
  const std::string name = outcome.subject->name();
  Json row{{"name", name},     {"family_index", family},  {"per_family_instance_index", 0},
           {"run_name", name}, {"run_type", "iteration"}, {"repetitions", outcome.samples.size()}};
  row.update(kind);
  row.update({{"real_time", time}, {"cpu_time", time}, {"time_unit", "ns"}});
  return row;
}

Json with_counters(Json row, const Outcome& outcome) {
  for (const auto& [counter, value] : outcome.counters) row[counter] = json_number(value);
  if (!outcome.implementation.empty()) row["label"] = outcome.implementation;
  return row;
}

std::vector<Json> aggregates_of(const Outcome& outcome, std::size_t family) {
  const std::vector<double> seconds = outcome.seconds();
  const auto count = static_cast<double>(seconds.size());
  const double mean = std::reduce(seconds.begin(), seconds.end()) / count;
  double squares = 0;
  for (const double one : seconds) squares += (one - mean) * (one - mean);
  const double deviation = std::sqrt(squares / (count - 1));
  const auto row = [&](const std::string& aggregate, const char* unit, double value) {
    return row_with(outcome, family,
                    {{"name", outcome.subject->name() + "_" + aggregate},
                     {"run_type", "aggregate"},
                     {"threads", 1},
                     {"aggregate_name", aggregate},
                     {"aggregate_unit", unit},
                     {"iterations", seconds.size()}},
                    value);
  };
  return {with_counters(row("mean", "time", nanoseconds(mean)), outcome),
          with_counters(row("median", "time", nanoseconds(median_of(seconds))), outcome),
          row("stddev", "time", nanoseconds(deviation)), row("cv", "percentage", deviation / mean)};
}

}  // namespace

Json json_number(double value) {
  const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json row_of(const Outcome& outcome, std::size_t family, const Sample& sample) {
  const Json kind{{"repetition_index", sample.round}, {"threads", 1}, {"iterations", outcome.calls}};
  Json row = with_counters(row_with(outcome, family, kind, nanoseconds(sample.seconds)), outcome);
  row["elapsed"] = std::round(sample.at * 1e3) / 1e3;
  for (const auto& [counter, value] : sample.seen) row[counter] = json_number(value);
  return row;
}

std::vector<Json> rows_of(const Outcome& outcome, std::size_t family, bool aggregates) {
  if (aggregates && outcome.samples.size() > 1) return aggregates_of(outcome, family);
  std::vector<Json> rows;
  for (const Sample& sample : outcome.samples) rows.push_back(row_of(outcome, family, sample));
  return rows;
}

}  // namespace lanewarp
