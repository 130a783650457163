// What the workloads share that test `x[i] > threshold`.
#pragma once

#include "common/check.hpp"

namespace lanewarp {

/// `selectivity`, `threshold` and `order`.
std::vector<Axis> condition_axes(std::vector<std::string> selectivity_samples);

/// A value on the chosen side of the threshold. One in eight of those that fail equals it, which shows `>=`.
template <class T>
T operand_for(bool passes, T threshold, std::uint64_t bits) {
  const auto steps = static_cast<int>(bits % 8) + (passes ? 1 : 0);
  T step = 1;
  if constexpr (std::is_floating_point_v<T>) step = std::max(T{1}, std::abs(threshold)) / 8;
  return threshold + (static_cast<T>(passes ? steps : -steps) * step);
}

class ConditionWorkload : public Workload {
 public:
  using Workload::Workload;

  Parameters parameters(const Problem& problem) const override;

  /// Of x alone.
  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override;

  Counters describe(const Problem& problem, const Arguments& input) const override;
  std::vector<std::string> warnings(const Problem& problem) const override;
};

}  // namespace lanewarp
