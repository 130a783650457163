#include "benchmarks/measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace lanewarp {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<Bounds> median_bounds(std::vector<double> values) {
  std::ranges::sort(values);
  const auto n = static_cast<double>(values.size());
  std::optional<Bounds> bounds;
  double tail = 0;  // the chance that at most `dropped` values lie below the median
  double log_chance = -n * std::log(2.0);
  for (std::size_t dropped = 0; dropped < values.size() / 2; ++dropped) {
    tail += std::exp(log_chance);
    if (tail > 0.025) break;
    bounds = {values[dropped], values[values.size() - 1 - dropped]};
    log_chance += std::log((n - static_cast<double>(dropped)) / static_cast<double>(dropped + 1));
  }
  return bounds;
}

}  // namespace lanewarp
