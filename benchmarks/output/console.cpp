#include "benchmarks/output/console.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/measure/statistics.hpp"
#include "benchmarks/output/rows.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

std::string csv_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// In the columns of Google Benchmark's CSV.
void print_csv(const Json& row) {
  const double time = row.at("real_time");
  const auto rate = [&](const char* counter) {
    return row.contains(counter) ? fmt::format("{}", 1e9 * row.at(counter).get<double>() / time) : "";
  };
  print_out("{0},{1},{2},{2},{3},{4},{5},{6},,\n", csv_quoted(row.at("name").get<std::string>()),
            row.at("iterations").get<std::int64_t>(), time,
            row.value("aggregate_name", "") == "cv" ? "" : "ns", rate("bytes"), rate("elements"),
            csv_quoted(row.value("label", "")));
}

void print_line(const Outcome& outcome, std::size_t name_width) {
  const double median = median_of(outcome.seconds());
  const auto [least, most] = std::ranges::minmax(outcome.samples, {}, &Sample::seconds);
  std::string remark(outcome.implementation);
  if (outcome.counters.contains("inaccurate")) {
    remark += fmt::format("{}inaccurate: error {:.1e}", remark.empty() ? "" : "; ",
                          outcome.counters.at("rel_error"));
  }
  if (outcome.counters.contains("joules")) {
    const bool lacks_host = !outcome.counters.contains("cpu_joules");
    remark += fmt::format("{}{:.3g} J a call{}", remark.empty() ? "" : "; ", outcome.counters.at("joules"),
                          lacks_host ? " without the host" : "");
  }
  // What a user's file made of an axis that it settles.
  const Problem& problem = outcome.subject->problem;
  for (const Axis& axis : problem.workload->definition().axes) {
    if (problem.given(axis.shapes) != nullptr && outcome.counters.contains(axis.name))
      remark +=
          fmt::format("{}{} {:.4g}", remark.empty() ? "" : "; ", axis.name, outcome.counters.at(axis.name));
  }
  print_out("{:<{}} {:>10} {:>10} {:>10} {:>9.4g}{}{}\n", outcome.subject->name(), name_width,
            format_seconds(median), format_seconds(least.seconds), format_seconds(most.seconds),
            outcome.counters.at("bytes") / median / 1e9, remark.empty() ? "" : "  ", remark);
}

}  // namespace

void print_result(const ResultFile& result, Format format, bool aggregates) {
  const std::span<const Outcome> outcomes = result.timed();
  if (format == Format::json) {
    write_out(result.text(aggregates));
  } else if (format == Format::csv) {
    print_out(
        "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_occurred,"
        "error_message\n");
    for (const Outcome& outcome : outcomes) std::ranges::for_each(rows_of(outcome, 0, aggregates), print_csv);
  } else if (result.has_checked()) {
    std::size_t width = 0;
    for (const Outcome& outcome : outcomes) width = std::max(width, outcome.subject->name().size());
    print_out("{:<{}} {:>10} {:>10} {:>10} {:>9}\n", "case", width, "median", "least", "most", "GB/s");
    for (const Outcome& outcome : outcomes) print_line(outcome, width);
  }
  flush_out();
}

}  // namespace lanewarp
