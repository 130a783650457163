// A plan carried out, group by group.
#pragma once

#include "benchmarks/output/output_file.hpp"
#include "benchmarks/plan/options.hpp"
#include "benchmarks/plan/plan.hpp"

namespace lanewarp {

/// Both return the exit status.
int run_benchmarks(const Options& options, const Plan& plan, const Registry& registry, const Machine& machine,
                   std::optional<OutputFile> file);
int run_checks(const Options& options, const Plan& plan, const Machine& machine);

}  // namespace lanewarp
