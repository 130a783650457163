// Options that change nothing in a plan, and those that ask more of the machine than it has.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/plan/case.hpp"
#include "benchmarks/plan/options.hpp"

namespace lanewarp {

/// A note for each reason why some of the options reach none of the cases.
std::vector<std::string> idle_options(const Selection& selection, const Registry& registry,
                                      const std::vector<Group>& groups);

/// For teams that have to share processors.
std::vector<std::string> oversubscription_warnings(const std::vector<Group>& groups, const Host& host);

}  // namespace lanewarp
