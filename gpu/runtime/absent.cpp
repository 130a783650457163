// The GPU side of a build without CUDA.
#include "gpu/gpu.hpp"

namespace lanewarp::gpu {

Catalog catalog() { return {}; }

std::unique_ptr<Gpu> open(int /*ordinal*/) {
  throw Unavailable("this build has no CUDA (no CUDA compiler was found, or -Dcuda=disabled)");
}

std::map<std::string, std::string> library_versions() { return {}; }

}  // namespace lanewarp::gpu
