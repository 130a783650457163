#include <cub/version.cuh>

#include "gpu/gpu.hpp"
#include "gpu/runtime/handles.hpp"
#include "modules.hpp"

namespace lanewarp::gpu {

#define LANEWARP_DECLARE(module) void offer_##module(Catalog& catalog);
LANEWARP_GPU_MODULES(LANEWARP_DECLARE)

Catalog catalog() {
  Catalog all;
#define LANEWARP_OFFER(module) offer_##module(all);
  LANEWARP_GPU_MODULES(LANEWARP_OFFER)
  return all;
}

std::map<std::string, std::string> library_versions() {
  const std::string cccl = std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
                           std::to_string(CUB_SUBMINOR_VERSION);
  return {{"cuda", version_text(CUDART_VERSION)}, {"cccl", cccl}};
}

}  // namespace lanewarp::gpu
