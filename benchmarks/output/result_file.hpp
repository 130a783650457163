// The result file: Google Benchmark's JSON with a `lanewarp` key. docs/result-format.md describes it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "benchmarks/measure/measure.hpp"
#include "benchmarks/output/description.hpp"
#include "benchmarks/output/output_file.hpp"

namespace lanewarp {

class ResultFile {
 public:
  /// `run` is the start of the `lanewarp` key. Without `file` the result is only kept in memory.
  ResultFile(const Json& context, Json run, std::optional<OutputFile> file);

  void omit(const Omission& omission);
  void observe(std::string_view claim, const gpu::Observation& observation);
  /// False if it was there already.
  bool warn(const std::string& warning);

  std::size_t cases() const { return cases_; }

  /// Adds a finished group and saves the file, marked incomplete.
  void add(std::span<const Outcome> outcomes);

  /// Saves the file for the last time and returns its text. A run that finished nothing replaces no file.
  std::string finish(bool complete, double seconds);

 private:
  std::string tail() const;

  std::string head_;
  std::string rows_;
  Json run_;
  std::optional<OutputFile> file_;
  std::size_t cases_ = 0;
};

}  // namespace lanewarp
