// What is known of a case: its verdict and its samples.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "benchmarks/plan/case.hpp"

namespace lanewarp {

/// One repetition of one case.
struct Sample {
  double seconds = 0;  ///< of one call
  int round = 0;       ///< the samples of one round of a group were taken together
  double at = 0;       ///< when it ended, in seconds since the run began
  Counters seen{};     ///< what else was observed meanwhile, such as the GPU's clock
};

struct Outcome {
  const Case* subject = nullptr;
  std::string fault{};                  ///< a wrong result, which gets no time
  std::string skipped{};                ///< why it could not run
  std::vector<std::string> warnings{};  ///< on what bends its time
  std::string implementation{};
  std::int64_t calls = 1;
  std::vector<Sample> samples{};
  std::vector<Sample> replaced{};  ///< those of disturbed rounds that were taken again
  Counters counters{};
  std::vector<Sample> throttled{};  ///< those that were discarded for the GPU's clock

  bool stands() const { return fault.empty() && skipped.empty(); }
  std::vector<double> seconds() const;
};

}  // namespace lanewarp
