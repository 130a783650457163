// What a reader needs in order to repeat a run. It holds no host name, user name or absolute path.
#pragma once

#include <nlohmann/json.hpp>

#include "benchmarks/plan/machine.hpp"
#include "benchmarks/registry.hpp"

namespace lanewarp {

using Json = nlohmann::ordered_json;

/// Google Benchmark's `context`, with the format's version.
Json describe_context(const Machine& machine);

Json describe_machine(const Machine& machine);
Json describe_build();
Json describe_workloads(const Registry& registry);
Json describe_variants(const Registry& registry);

std::vector<std::string> collect_warnings(const Machine& machine);

/// Never fails: bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

}  // namespace lanewarp
