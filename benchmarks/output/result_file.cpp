#include "benchmarks/output/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lanewarp {
namespace {

/// Counts are written without a decimal point.
Json json_number(double value) {
  const bool whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json row_of(const Outcome& outcome, std::size_t family, const Sample& sample) {
  const std::string name = outcome.subject->name();
  const double nanoseconds = std::round(sample.seconds * 1e12) / 1e3;
  Json row{{"name", name},
           {"family_index", family},
           {"per_family_instance_index", 0},
           {"run_name", name},
           {"run_type", "iteration"},
           {"repetitions", outcome.samples.size()},
           {"repetition_index", sample.round},
           {"threads", 1},
           {"iterations", outcome.calls},
           {"real_time", nanoseconds},
           {"cpu_time", nanoseconds},
           {"time_unit", "ns"}};
  for (const auto& [counter, value] : outcome.counters) row[counter] = json_number(value);
  for (const auto& [counter, value] : sample.seen) row[counter] = json_number(value);
  if (!outcome.implementation.empty()) row["label"] = outcome.implementation;
  return row;
}

}  // namespace

ResultFile::ResultFile(const Json& context, Json run, std::optional<OutputFile> file)
    : head_(fmt::format("{{\n\"context\": {},\n\"benchmarks\": [", to_text(context))),
      run_(std::move(run)),
      file_(std::move(file)) {
  run_["complete"] = false;
  for (const char* list : {"warnings", "omitted", "wrong"}) run_[list] = Json::array();
  run_["observations"] = Json::object();
}

void ResultFile::omit(const Omission& omission) {
  run_["omitted"].push_back({{"name", omission.name}, {"reason", omission.reason}});
}

void ResultFile::observe(std::string_view claim, const gpu::Observation& observation) {
  for (const auto& [column, values] : observation) {
    std::ranges::transform(values, std::back_inserter(run_["observations"][claim][column] = Json::array()),
                           json_number);
  }
}

bool ResultFile::warn(const std::string& warning) {
  Json& warnings = run_["warnings"];
  const bool is_new = std::find(warnings.begin(), warnings.end(), Json(warning)) == warnings.end();
  if (is_new) warnings.push_back(warning);
  return is_new;
}

void ResultFile::add(std::span<const Outcome> outcomes) {
  const std::size_t saved = rows_.size();
  for (const Outcome& outcome : outcomes) {
    if (!outcome.fault.empty())
      run_["wrong"].push_back({{"name", outcome.subject->name()}, {"reason", outcome.fault}});
    for (const Sample& sample : outcome.samples) {
      rows_ += (rows_.empty() ? "\n" : ",\n") + to_text(row_of(outcome, cases_, sample));
    }
    cases_ += outcome.samples.empty() ? 0 : 1;
  }
  if (file_) file_->save_so_far(head_, std::string_view(rows_).substr(saved), tail());
}

std::string ResultFile::tail() const {
  std::string text = "\n],\n\"lanewarp\": {";
  for (const auto& [key, value] : run_.items()) text += fmt::format("\n\"{}\": {},", key, to_text(value));
  text.pop_back();
  return text + "\n}\n}\n";
}

std::string ResultFile::finish(bool complete, double seconds) {
  run_["complete"] = complete;
  run_["seconds"] = std::round(seconds * 10) / 10;
  std::string text = head_ + rows_ + tail();
  if (file_ && (complete || cases_ > 0)) file_->save_finally(text);
  file_.reset();
  return text;
}

}  // namespace lanewarp
