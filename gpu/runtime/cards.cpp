#include "gpu/runtime/cards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {

std::string why_no_code(const Device& device, int toolkit, std::string_view error) {
  const int capability = (10 * device.major) + device.minor;
  if (capability < 60) {
    return fmt::format(
        "the {} has compute capability {}.{}, and lanewarp needs 6.0; --device chooses another", device.name,
        device.major, device.minor);
  }
  return fmt::format("this build has no code for the {} ({}); rebuild with {}LANEWARP_GPU_ARCHS={}",
                     device.name, error, toolkit >= 13 && capability < 75 ? "LANEWARP_CUDA=conda " : "",
                     capability);
}

std::vector<std::string> device_warnings(const Device& device) {
  std::vector<std::string> found;
  if (!device.limited_to.empty()) {
    found.push_back(fmt::format("the kernels kept to the limits of the {}, but the times are the {}'s",
                                device.limited_to, device.name));
  }
  if (device.ptx_version / 10 < device.major) {
    found.push_back(fmt::format(
        "the kernels and their peers are compiled for compute capability {}.{}, and may be slower than they "
        "could be; LANEWARP_GPU_ARCHS={}{} builds them for this card",
        device.ptx_version / 10, device.ptx_version % 10, device.major, device.minor));
  }
  if (device.drives_display) found.emplace_back("the GPU drives a display, which takes some of its time");
  return found;
}

std::size_t bytes_left_alone(const Device& device, int cccl_version) {
  constexpr std::size_t slack = std::size_t{64} << 20U;  // allocations are rounded up
  return (device.drives_display ? device.memory_bytes / 5 : slack) +
         (cccl_version < 300402 ? vendor_reserve_bytes(device) : 0);
}

Device within_limits_of(const Device& smaller, Device device) {
  const auto lower = [&](auto Device::* limit) { device.*limit = std::min(device.*limit, smaller.*limit); };
  lower(&Device::max_shared_bytes);
  lower(&Device::shared_bytes_per_sm);
  lower(&Device::reserved_shared_bytes);
  lower(&Device::max_threads_per_sm);
  lower(&Device::max_blocks_per_sm);
  device.limited_to = smaller.name;
  return device;
}

std::optional<std::size_t>& shared_memory_limit() {
  static std::optional<std::size_t> limit;
  return limit;
}

}  // namespace lanewarp::gpu
