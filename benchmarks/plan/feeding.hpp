// Which of the user's arrays feeds which workload, in which role and type.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/plan/expand.hpp"
#include "benchmarks/plan/inputs.hpp"

namespace lanewarp {

/// One subject for each workload and each combination of its roles' arrays. `notes` gets what each array is
/// taken for. Throws UsageError for an array that no workload takes, and for arrays that do not go together.
std::vector<Subject> feed_workloads(const Inputs& inputs, const std::vector<const Workload*>& workloads,
                                    const Selection& selection, std::vector<std::string>& notes);

/// Throws UsageError if a user's array has another length than the problem gives it, or an index past its
/// table.
void require_fitting_inputs(const Problem& problem);

/// Unless --type is given, a function runs in its own type, and a workload on keys in those of its keys.
/// Empty for any other.
std::vector<Type> own_types(const Workload& workload, const Selection& selection);

}  // namespace lanewarp
