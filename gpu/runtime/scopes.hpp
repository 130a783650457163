// The scopes of a GPU time, implemented once for all workloads.
#pragma once

#include <memory>

#include "gpu/gpu.hpp"
#include "gpu/runtime/pipeline.hpp"
#include "gpu/runtime/stopwatch.hpp"

namespace lanewarp::gpu {

/// With their events and staging buffers. They outlive any one problem.
struct Streams {
  Stream main = make_stream();
  Stopwatch stopwatch{};
  Pipeline pipeline{};
};

std::unique_ptr<DeviceArrays> make_device_arrays(const Problem& problem, const Device& device,
                                                 Streams& streams);

}  // namespace lanewarp::gpu
