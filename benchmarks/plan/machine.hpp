#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "common/host/host.hpp"
#include "gpu/gpu.hpp"

namespace lanewarp {

/// What a plan depends on. Tests make one up.
struct Machine {
  Host host;
  std::size_t host_bytes = 0;  ///< available
  std::optional<gpu::Device> device{};
  std::size_t device_bytes = 0;  ///< available
  std::string why_no_gpu{};
  std::shared_ptr<gpu::Gpu> gpu{};
  std::filesystem::path root = "/";  ///< of /proc and /sys
};

/// Opens GPU number `device` if one is given, and only then configures the team: the driver's threads would
/// otherwise inherit the one core that this thread is pinned to. LANEWARP_GPU_PROFILE may name the profile of
/// a smaller card, whose limits the kernels then keep to.
Machine open_machine(std::optional<int> device);

}  // namespace lanewarp
