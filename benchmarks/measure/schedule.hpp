// When a group takes its rounds. A run goes over its groups in several passes, so that a case's samples see
// the machine over the whole run and not in one moment.
#pragma once

#include <span>
#include <vector>

#include "benchmarks/measure/outcome.hpp"

namespace lanewarp {

int passes_for(int rounds);

struct Schedule {
  int rounds = 0;
  int visits = 1;            ///< the passes that it takes part in
  double setup_seconds = 0;  ///< to make the arrays for a visit
  double round_seconds = 0;

  /// The first visit is in the first pass, and the last of several in the last.
  Range rounds_in(int pass) const;

  /// Of the visits from this pass on.
  double seconds_from(int pass) const;
};

/// Every pass if the arrays are soon made and there are `spare_seconds`. Otherwise three, or one if the
/// arrays take long and the spare time does not pay for making them twice more.
Schedule schedule_for(int rounds, double setup_seconds, double round_seconds, double spare_seconds);

/// The cases that more rounds would help.
struct Open {
  /// Ours against its peer, or the CPU's fastest against the GPU's in one place, where the interval of the
  /// rounds' ratios holds 1 and is wide.
  std::vector<std::size_t> verdicts;
  /// Those, and the cases whose time is too loose for `compare` to call it the same.
  std::vector<std::size_t> all;
};

Open open_cases(std::span<const Outcome> outcomes);

}  // namespace lanewarp
