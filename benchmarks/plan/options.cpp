#include "benchmarks/plan/options.hpp"

#include <algorithm>

namespace lanewarp {

bool Selection::includes(Side side) const {
  return sides.empty() || std::ranges::find(sides, side) != sides.end();
}

bool Selection::replaces_an_axis() const {
  return !(workloads.empty() && variants.empty() && types.empty() && sizes.empty() && threads.empty() &&
           teams.empty() && caches.empty() && scopes.empty() && transfers.empty() && blocks.empty() &&
           grids.empty() && axes.empty() && inputs.empty());
}

}  // namespace lanewarp
