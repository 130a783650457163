#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/plan/options.hpp"
#include "benchmarks/registry.hpp"

namespace lanewarp {

/// `arguments` is without the program's name. Empty after `--help` or `--version` was printed. Throws
/// UsageError.
std::optional<Options> parse_command_line(std::vector<std::string> arguments, const Registry& registry);

}  // namespace lanewarp
