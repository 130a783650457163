// What else a user's files could be measured as.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/plan/expand.hpp"
#include "benchmarks/plan/inputs.hpp"

namespace lanewarp {

/// Without --workload, a line for each file that also fits workloads which run only when named. Without
/// --type, one for each file whose own type was converted although its workload has kernels for it.
std::vector<std::string> input_hints(const Inputs& inputs, const std::vector<Subject>& subjects,
                                     const Selection& selection, const Registry& registry);

}  // namespace lanewarp
