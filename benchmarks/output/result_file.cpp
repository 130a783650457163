#include "benchmarks/output/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "benchmarks/output/rows.hpp"

namespace lanewarp {
namespace {

void append_row(std::string& lines, const Json& row) {
  lines += (lines.empty() ? "\n" : ",\n") + to_text(row);
}

bool add_once(Json& list, const Json& entry) {
  const bool is_new = std::find(list.begin(), list.end(), entry) == list.end();
  if (is_new) list.push_back(entry);
  return is_new;
}

}  // namespace

ResultFile::ResultFile(const Json& context, Json run, std::optional<OutputFile> file)
    : head_(fmt::format("{{\n\"context\": {},\n\"benchmarks\": [", to_text(context))),
      run_(std::move(run)),
      file_(std::move(file)) {
  run_["complete"] = false;
  for (const char* list : {"warnings", "omitted", "wrong", "disturbed"}) run_[list] = Json::array();
  run_["observations"] = Json::object();
}

void ResultFile::omit(const Omission& omission) {
  run_["omitted"].push_back({{"name", omission.name}, {"reason", omission.reason}});
}

void ResultFile::note_disturbed(const Omission& note) {
  run_["disturbed"].push_back({{"name", note.name}, {"reason", note.reason}});
}

void ResultFile::observe(std::string_view claim, const gpu::Observation& observation) {
  for (const auto& [column, values] : observation) {
    std::ranges::transform(values, std::back_inserter(run_["observations"][claim][column] = Json::array()),
                           json_number);
  }
}

void ResultFile::set(std::string_view key, Json value) { run_[key] = std::move(value); }

bool ResultFile::warn(const std::string& warning) { return add_once(run_["warnings"], warning); }

void ResultFile::update(std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.fault.empty())
      add_once(run_["wrong"], {{"name", outcome.subject->name()}, {"reason", outcome.fault}});
    if (outcome.samples.empty()) continue;
    const std::size_t family = families_.emplace(outcome.subject, timed_.size()).first->second;
    if (family == timed_.size()) timed_.emplace_back();
    for (const Sample& sample : outcome.samples | std::views::drop(timed_[family].samples.size())) {
      if (file_)
        unsaved_rows_ +=
            (std::exchange(has_rows_, true) ? ",\n" : "\n") + to_text(row_of(outcome, family, sample));
    }
    timed_[family] = outcome;
  }
  if (!file_ || (since_saved_ && since_saved_->seconds() < 1)) return;
  file_->save_so_far(head_, std::exchange(unsaved_rows_, ""), tail());
  since_saved_.emplace();
}

std::string ResultFile::tail(const std::map<std::string, std::string>& lists) const {
  std::string text = "\n],\n\"lanewarp\": {";
  for (const auto& [key, value] : run_.items()) text += fmt::format("\n\"{}\": {},", key, to_text(value));
  for (const auto& [key, lines] : lists) text += fmt::format("\n\"{}\": [{}\n],", key, lines);
  text.pop_back();
  return text + "\n}\n}\n";
}

std::string ResultFile::text(bool aggregates) const {
  std::string shown;
  std::map<std::string, std::string> lists;
  for (std::size_t family = 0; family < timed_.size(); ++family) {
    const Outcome& outcome = timed_[family];
    for (const Json& row : rows_of(outcome, family, aggregates)) append_row(shown, row);
    for (const Sample& sample : outcome.replaced)
      append_row(lists["replaced"], row_of(outcome, family, sample));
    for (const Sample& sample : outcome.throttled)
      append_row(lists["throttled"], row_of(outcome, family, sample));
    if (!aggregates) continue;
    for (const Json& row : rows_of(outcome, family, false)) append_row(lists["rows"], row);
  }
  return head_ + shown + tail(lists);
}

void ResultFile::finish(bool complete, double seconds, bool aggregates) {
  run_["complete"] = complete;
  run_["seconds"] = std::round(seconds * 10) / 10;
  if (auto file = std::exchange(file_, std::nullopt); file && (complete || has_checked()))
    file->save_finally(text(aggregates));
}

}  // namespace lanewarp
