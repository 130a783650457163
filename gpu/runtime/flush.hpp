#pragma once

#include <random>

#include "gpu/device.hpp"
#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {

/// Empties the L2 cache by reading another buffer. Writing one would leave dirty lines, whose write-back the
/// next kernel would pay for.
class Flusher {
 public:
  explicit Flusher(const Device& device);

  void flush(cudaStream_t stream);

  /// Whether this build has code that the device runs, and which.
  static cudaError_t probe_code(cudaFuncAttributes& code);

 private:
  const Device& device_;
  DeviceBuffer buffer_;
  std::minstd_rand random_;
};

}  // namespace lanewarp::gpu
