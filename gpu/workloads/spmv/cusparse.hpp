// cuSPARSE's product, the peer of spmv. The library is hundreds of megabytes, so it is optional: it is loaded
// from the machine's toolkit when a case first needs it.
#pragma once

#include <vector>

#include "gpu/kernel.hpp"

namespace lanewarp::gpu {

/// One for each of its algorithms for CSR; none if the build's toolkit lacked the header. They suit no case
/// on a machine where the library is missing or cannot start.
std::vector<Kernel> cusparse_kernels();

}  // namespace lanewarp::gpu
