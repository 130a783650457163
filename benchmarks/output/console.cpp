#include "benchmarks/output/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "common/text.hpp"

namespace lanewarp {
namespace {

std::string csv_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// In the columns of Google Benchmark's CSV.
void print_csv(const Outcome& outcome) {
  for (const auto& [seconds, round, seen] : outcome.samples) {
    fmt::print("{0},{1},{2},{2},ns,{3},{4},{5},,\n", csv_quoted(outcome.subject->name()), outcome.calls,
               seconds * 1e9, outcome.counters.at("bytes") / seconds,
               outcome.counters.at("elements") / seconds, csv_quoted(outcome.implementation));
  }
}

void print_line(const Outcome& outcome, std::size_t name_width) {
  const double median = outcome.median_seconds();
  const auto [least, most] = std::ranges::minmax(outcome.samples, {}, &Sample::seconds);
  std::string remark(outcome.implementation);
  if (outcome.counters.contains("inaccurate")) {
    remark += fmt::format("{}inaccurate: error {:.1e}", remark.empty() ? "" : "; ",
                          outcome.counters.at("rel_error"));
  }
  // What a user's file made of an axis that it settles.
  const Problem& problem = outcome.subject->problem;
  for (const Axis& axis : problem.workload->definition().axes) {
    if (problem.given(axis.shapes) != nullptr && outcome.counters.contains(axis.name))
      remark +=
          fmt::format("{}{} {:.4g}", remark.empty() ? "" : "; ", axis.name, outcome.counters.at(axis.name));
  }
  fmt::print("{:<{}} {:>10} {:>10} {:>10} {:>9.4g}{}{}\n", outcome.subject->name(), name_width,
             format_seconds(median), format_seconds(least.seconds), format_seconds(most.seconds),
             outcome.counters.at("bytes") / median / 1e9, remark.empty() ? "" : "  ", remark);
}

}  // namespace

Console::Console(Format format, std::span<const Group> groups) : format_(format) {
  for (const Group& group : groups) {
    for (const Case& one : group.cases) name_width_ = std::max(name_width_, one.name().size());
  }
}

void Console::print(std::span<const Outcome> outcomes) {
  if (format_ == Format::json) return;
  if (!std::exchange(has_header_, true)) {
    if (format_ == Format::csv) {
      fmt::print(
          "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_"
          "occurred,error_message\n");
    } else {
      fmt::print("{:<{}} {:>10} {:>10} {:>10} {:>9}\n", "case", name_width_, "median", "least", "most",
                 "GB/s");
    }
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.samples.empty()) continue;
    format_ == Format::csv ? print_csv(outcome) : print_line(outcome, name_width_);
  }
  static_cast<void>(std::fflush(stdout));
}

}  // namespace lanewarp
