// What differs from card to card when one is opened. Plain host code, tested without a GPU.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/device.hpp"

namespace lanewarp::gpu {

/// With the way to a build that has some. `toolkit` is this build's major version of CUDA.
std::string why_no_code(const Device& device, int toolkit, std::string_view error);

/// On what makes the device's times other than its best.
std::vector<std::string> device_warnings(const Device& device);

/// Of the free memory, for a display or for rounding, and for this version of CCCL.
std::size_t bytes_left_alone(const Device& device, int cccl_version);

/// `device`, with no more shared memory, threads and blocks on an SM than `smaller` has. Its SMs and its L2
/// cache stay as they are, or a cold cache would not be cold.
Device within_limits_of(const Device& smaller, Device device);

/// Where it is set, a block that asks for more fails to launch, as it would on a smaller card.
std::optional<std::size_t>& shared_memory_limit();

}  // namespace lanewarp::gpu
