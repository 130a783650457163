// From sweeps to cases.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "benchmarks/plan/presets.hpp"

namespace lanewarp {

/// A workload, on generated inputs or on a user's.
struct Subject {
  const Workload* workload = nullptr;
  std::shared_ptr<const Source> source{};
  std::vector<Type> types{};         ///< unless empty, these replace a sweep's
  std::vector<std::size_t> sizes{};  ///< likewise

  /// Whether the workload has this axis and the source leaves it open.
  bool varies(std::string_view axis) const;
};

/// A sweep that names no workload runs on each of `subjects`. The same case may come out more than once.
std::vector<Case> expand(const std::vector<Sweep>& sweeps, const std::vector<Subject>& subjects,
                         const Registry& registry);

}  // namespace lanewarp
