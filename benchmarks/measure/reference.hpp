// Fixed work that is timed after each sample. It is the same in every run and build, so a change in its time
// is the machine's.
#pragma once

#include "gpu/gpu.hpp"

namespace lanewarp {

/// `reference_ns`: reads from the L2 cache by the slowest of the team's `threads`, which feel the clock and a
/// busy SMT sibling. And `latency_ns`: with `gpu` an empty launch and its wait, or else a fork and join.
Counters time_references(gpu::Gpu* gpu, int threads);

}  // namespace lanewarp
