// Reading the files that the user named.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "benchmarks/plan/options.hpp"

namespace lanewarp {

struct InputArray {
  std::string role;  ///< empty when it was left out
  FileArray array;
};

struct Inputs {
  std::vector<InputArray> arrays{};
  std::vector<Omission> omitted{};
  std::vector<std::string> warnings{};
  std::size_t held_bytes = 0;
};

/// A role must be an input of one of `workloads`; an array in a role for indices is checked and counts from
/// 0. The roles of those that are `selected` choose among a file's columns or members. Throws UsageError.
Inputs read_inputs(const Selection& selection, std::size_t most_bytes,
                   const std::vector<const Workload*>& workloads,
                   const std::vector<const Workload*>& selected);

}  // namespace lanewarp
