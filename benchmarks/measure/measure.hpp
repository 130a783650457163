// One group from start to end: inputs, checks, then repetitions in turn under Google Benchmark.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/plan/case.hpp"
#include "benchmarks/plan/machine.hpp"

namespace lanewarp {

/// How often each of several implementations is timed before the fastest is chosen.
inline constexpr int implementation_trials = 3;

struct Method {
  std::uint64_t seed = 1;
  int repetitions = 0;  ///< with none, the cases are only checked
  double min_seconds = 0;
  std::optional<std::int64_t> calls{};  ///< in a repetition, in place of `min_seconds`
};

/// One repetition of one case.
struct Sample {
  double seconds = 0;  ///< of one call
  int round = 0;       ///< the samples of one round of a group were taken together
  Counters seen{};     ///< what else was observed meanwhile, such as the GPU's clock
};

struct Outcome {
  const Case* subject = nullptr;
  std::string fault{};                  ///< a wrong result, which gets no time
  std::string skipped{};                ///< why it could not run
  std::vector<std::string> warnings{};  ///< on what bends its time
  std::string_view implementation{};
  std::int64_t calls = 1;
  std::vector<Sample> samples{};
  Counters counters{};

  bool stands() const { return fault.empty() && skipped.empty(); }
  double median_seconds() const;
};

/// `tick` is called between any two pieces of work, and may throw to abandon the group.
std::vector<Outcome> measure(const Group& group, const Machine& machine, const Method& method,
                             const std::function<void()>& tick);

}  // namespace lanewarp
