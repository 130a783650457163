// How long things will take, learned from what has run.
#pragma once

#include <map>
#include <span>
#include <string>

#include "benchmarks/measure/measure.hpp"

namespace lanewarp {

class Forecast {
 public:
  explicit Forecast(const Method& method) : method_(method) {}

  double seconds(const Group& group) const;
  double seconds(std::span<const Group> groups) const;

  /// Whether the same case at a smaller size shows that one call would take well over 100 ms.
  bool is_too_slow(const Case& one) const;

  void learn(const Group& group, std::span<const Outcome> outcomes, double seconds);

 private:
  /// What a group takes however small it is.
  double least_seconds(const Group& group) const;

  struct Measured {
    double work;
    double seconds;
  };

  Method method_;
  std::map<const Workload*, double> seconds_per_byte_;
  std::map<std::string, Measured> largest_of_series_;
};

}  // namespace lanewarp
