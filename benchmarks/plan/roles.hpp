// Which role a user's array has in a workload.
#pragma once

#include <map>
#include <vector>

#include "benchmarks/plan/inputs.hpp"

namespace lanewarp {

/// The arrays that a file can give.
std::vector<const ArraySpec*> inputs_of(const Workload& workload);

bool takes_role(const Workload& workload, std::string_view role);

/// The role that needs no name: the indices if there are any, or else the first input.
const ArraySpec* leading_input(const Workload& workload);

/// Whether that array is the values of a sparse matrix.
bool holds_matrix(const Workload& workload, const ArraySpec& array);

/// Whether its indices say where it writes.
bool scatters(const Workload& workload);

/// The role of each input that a workload takes, by the input's number.
using Assignment = std::map<std::size_t, const ArraySpec*>;

Assignment assign_roles(const Inputs& inputs, const Workload& workload, const Selection& selection);

}  // namespace lanewarp
