// The GPU side of a build without CUDA.
#include "gpu/gpu.hpp"

namespace lanewarp::gpu {

std::unique_ptr<Gpu> open(int /*ordinal*/, const std::optional<Device>& /*smaller*/) {
  throw Unavailable(
      "this build has no CUDA (it found no NVIDIA driver or no CUDA compiler, or had -Dcuda=disabled)");
}

std::map<std::string, std::string> library_versions() { return {}; }

}  // namespace lanewarp::gpu
