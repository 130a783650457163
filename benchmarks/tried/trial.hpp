// What `try` has this program find out before any timing, each in a process of its own. The findings are
// lines of JSON in a file, which scripts/lanewarp/trying/program.py reads.
#pragma once

#include "benchmarks/plan/options.hpp"
#include "benchmarks/tried/manifest.hpp"

namespace lanewarp {

/// The manifest's trial: `describe`, `trace`, `sanitize` or `launch`.
void run_trial(const Manifest& manifest, const Options& options, const Registry& registry);

}  // namespace lanewarp
