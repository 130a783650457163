#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/plan/case.hpp"

namespace lanewarp {

/// What in a user's data or loop bends the figures, or keeps them from meaning what they seem to. Each once.
std::vector<std::string> input_warnings(std::span<const Group> groups);

}  // namespace lanewarp
