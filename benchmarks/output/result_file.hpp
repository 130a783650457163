// The result file: Google Benchmark's JSON with a `lanewarp` key. docs/result-format.md describes it.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "benchmarks/measure/outcome.hpp"
#include "benchmarks/output/description.hpp"
#include "benchmarks/output/output_file.hpp"
#include "common/host/clock.hpp"

namespace lanewarp {

class ResultFile {
 public:
  /// `run` is the start of the `lanewarp` key. Without `file` the result is only kept in memory.
  ResultFile(const Json& context, Json run, std::optional<OutputFile> file);

  void omit(const Omission& omission);
  void note_disturbed(const Omission& note);
  void observe(std::string_view claim, const gpu::Observation& observation);
  /// A further part of the `lanewarp` key.
  void set(std::string_view key, Json value);
  /// False if it was there already.
  bool warn(const std::string& warning);

  /// The cases that have a time, in the order in which they got their first.
  std::span<const Outcome> timed() const { return timed_; }

  bool has_checked() const { return !timed_.empty() || !run_.at("wrong").empty(); }

  /// Copies what is now known of these cases. Once a second it saves the file, marked incomplete.
  void update(std::span<const Outcome> outcomes);

  /// Saves the file for the last time. A run that finished nothing replaces no file.
  void finish(bool complete, double seconds, bool aggregates);

  /// With `aggregates`, the repetitions move under the `lanewarp` key, where dashboards do not look.
  std::string text(bool aggregates) const;

 private:
  std::string tail(const std::map<std::string, std::string>& lists = {}) const;

  std::string head_;
  Json run_;
  std::optional<OutputFile> file_;
  std::vector<Outcome> timed_;
  std::map<const Case*, std::size_t> families_;  ///< the places in `timed_`
  std::string unsaved_rows_;
  bool has_rows_ = false;
  std::optional<Clock> since_saved_;
};

}  // namespace lanewarp
