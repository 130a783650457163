#pragma once

#include "benchmarks/plan/machine.hpp"
#include "benchmarks/plan/options.hpp"
#include "benchmarks/registry.hpp"

namespace lanewarp {

/// Prints what is read from the selection's files, with one entry for each array. Throws UsageError.
void inspect(const Options& options, const Registry& registry, const Machine& machine);

}  // namespace lanewarp
