// The command `info`.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "benchmarks/plan/machine.hpp"
#include "benchmarks/plan/options.hpp"

namespace lanewarp {

/// Each a topic and a line on it.
std::vector<std::pair<std::string, std::string>> machine_lines(const Machine& machine);

void print_info(const Machine& machine, Format format);

}  // namespace lanewarp
