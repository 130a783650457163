#pragma once

#include <string>
#include <vector>

#include "benchmarks/registry.hpp"

namespace lanewarp {

/// The whole program, for whatever `registry` holds. `arguments` is without the program's name. Returns the
/// exit status, and throws nothing.
int run_program(const std::vector<std::string>& arguments, const Registry& registry);

}  // namespace lanewarp
