// The machines of tests/profiles, and plans made for them.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "benchmarks/plan/plan.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {

/// By their files' names. `folder` is "cpus" or "gpus".
std::map<std::string, nlohmann::json> profiles(const std::string& folder);

Host host_of(const nlohmann::json& profile);

/// With 64 GiB of host memory, and all of the card's free.
Machine machine_of(const std::string& cpu, const std::string& gpu);

/// 16 threads and an H100.
Machine workstation();

/// The built-in kernels are planned as needing no scratch, whose size only a device could tell.
Plan plan_of(const std::string& line, const Machine& machine = workstation(), bool with_limits = false);

#define SKIP_WITHOUT_CUDA() \
  if (registry().gpu.kernels.empty()) GTEST_SKIP() << "this build has no CUDA"

}  // namespace lanewarp::test
