// Whether something else had the machine while a round was taken. A case's own time is never the evidence.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/outcome.hpp"

namespace lanewarp {

/// The processor time that other processes took on our processors, as the run went on.
class OtherLoad {
 public:
  struct Reading {
    double at;
    double busy_seconds;
  };

  void add(Reading reading) { readings_.push_back(reading); }
  bool is_due(double now) const { return readings_.empty() || now >= readings_.back().at + 0.1; }

  /// In processors, over about half a second. The system counts in ticks, so a shorter run shows none.
  double around(double at) const;

 private:
  std::vector<Reading> readings_;
};

/// What a run's samples usually see.
struct Usual {
  std::map<int, double> reference_ns{};  ///< by the number of threads
  double launch_ns = 0;
  double most_load = 0;  ///< of other processes, in processors, that is no disturbance
};

Usual usual_conditions(std::span<const Outcome* const> outcomes, const Host& host);

/// The rounds of one group that were disturbed, each with the cause.
std::map<int, std::string> disturbed_rounds(std::span<const Outcome> group, const Usual& usual);

}  // namespace lanewarp
