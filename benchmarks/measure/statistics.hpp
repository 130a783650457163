// The little statistics that the harness needs while it runs. scripts/lanewarp/stats.py has the same rules.
#pragma once

#include <optional>
#include <vector>

namespace lanewarp {

double median_of(std::vector<double> values);

struct Bounds {
  double low;
  double high;
};

/// The order statistics that hold the median with 95%. Under 6 values there are none.
std::optional<Bounds> median_bounds(std::vector<double> values);

}  // namespace lanewarp
