#pragma once

#include <cstddef>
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
};

/// Opens GPU number `device` if one is given, and only then configures the team: the driver's threads would
/// otherwise inherit the one core that this thread is pinned to.
Machine open_machine(std::optional<int> device);

}  // namespace lanewarp
