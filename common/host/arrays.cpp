#include "common/host/arrays.hpp"

namespace lanewarp {
namespace {

/// Arrays that start at the same offset in a page compete for cache sets, and the CPU mistakes a load from
/// one for a use of the last store to another. A third of a page apart avoids both, and keeps 256-byte
/// alignment.
constexpr std::size_t stagger_bytes = 1280;

}  // namespace

Arguments arguments_of(const Problem& problem) {
  return {.n = problem.n,
          .whole = problem.workload->whole_size(problem),
          .parameter = problem.workload->parameter(problem)};
}

HostArrays::HostArrays(const Problem& problem, std::size_t skew) : arguments_(arguments_of(problem)) {
  for (const ArraySpec& array : problem.workload->arrays()) {
    const std::size_t k = buffers_.size();
    buffers_.emplace_back(problem.bytes(array),
                          (k * stagger_bytes) + (skew * (k + 1) * problem.element_bytes(array)),
                          guard_byte(k));
    arguments_.arrays.at(k) = buffers_.back().bytes().data();
  }
}

}  // namespace lanewarp
