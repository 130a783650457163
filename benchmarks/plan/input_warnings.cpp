#include "benchmarks/plan/input_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"

namespace lanewarp {
namespace {

/// A GPU moves this in about a microsecond, and takes several to launch a kernel and wait for it.
constexpr std::size_t launch_bound_bytes = std::size_t{1} << 20U;

std::vector<std::string> warnings_of(const Problem& problem) {
  std::vector<std::string> found;
  for (const std::string& own : problem.workload->warnings(problem))
    found.push_back(fmt::format("{}{}: {}", problem.workload->name(),
                                problem.source ? " on " + problem.source->name : "", own));
  if (!problem.source) return found;

  const bool streams_it = std::ranges::any_of(problem.workload->arrays(), [&](const ArraySpec& spec) {
    return spec.extent == Extent::streamed && problem.given(spec.role) != nullptr;
  });
  if (streams_it && problem.array_bytes() < launch_bound_bytes) {
    found.push_back(
        fmt::format("{} is so small ({} elements) that a GPU's time is that of its launch, and several "
                    "threads' mostly that of their fork and join",
                    problem.source->name, problem.n));
  }
  for (const auto& [role, array] : problem.source->arrays) {
    if (!array->summary) continue;
    if (const std::size_t count = array->summary->denormals[problem.type]; count > 0) {
      found.push_back(
          fmt::format("{} has {} denormal value(s) as {}; arithmetic on one can take a CPU a hundred times "
                      "longer, and a GPU no longer",
                      array->name(), count, name_of(problem.type)));
    }
    if (array->summary->nans + array->summary->infinities > 0) {
      found.push_back(
          fmt::format("{} has {} NaN and {} infinite value(s); they slow neither side, but a NaN passes no "
                      "condition, and a checksum that is not finite is left out",
                      array->name(), array->summary->nans, array->summary->infinities));
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> input_warnings(std::span<const Group> groups) {
  std::vector<std::string> all;
  for (const Group& group : groups) {
    for (std::string& warning : warnings_of(group.problem)) {
      if (std::ranges::find(all, warning) == all.end()) all.push_back(std::move(warning));
    }
  }
  return all;
}

}  // namespace lanewarp
