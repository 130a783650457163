#pragma once

#include <vector>

#include "benchmarks/plan/presets.hpp"

namespace lanewarp {

/// The probes that bound these cases: bandwidth round their working sets for each side, thread count and
/// cache state that they use, the latency of a call, and PCIe if any of them crosses it.
std::vector<Sweep> limit_sweeps(const std::vector<Case>& cases);

}  // namespace lanewarp
