#include "common/host/arrays.hpp"

namespace lanewarp {
namespace {

/// Arrays that start at the same offset in a page compete for cache sets, and a load from one waits for a
/// store to another (4K aliasing). A third of a page apart avoids both, and keeps 256-byte alignment.
constexpr std::size_t stagger_bytes = 1280;

}  // namespace

HostArrays::HostArrays(const Problem& problem, std::size_t skew) : arguments_(problem.arguments()) {
  for (ArrayArgument& array : arguments_.arrays) {
    const std::size_t k = buffers_.size();
    const std::size_t offset = (k * stagger_bytes) + (skew * (k + 1) * size_of(array.type));
    array.data = buffers_.emplace_back(array.bytes().size(), offset, guard_byte(k)).bytes().data();
  }
}

}  // namespace lanewarp
