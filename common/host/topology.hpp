#pragma once

#include <string>

#include "common/host/host.hpp"

namespace lanewarp {

/// What hwloc knows of this machine, or of `other`: the processors, their kinds and their caches.
Host read_topology(const std::string& other);

}  // namespace lanewarp
