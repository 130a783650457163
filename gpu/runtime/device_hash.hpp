#pragma once

#include <cstdint>

#include "gpu/device.hpp"
#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {

/// What `HostBuffer::hash` gives for the same bytes. It spares the check a download of every input.
std::uint64_t device_hash(const DeviceBuffer& buffer, const Device& device);

}  // namespace lanewarp::gpu
