#pragma once

#include <cstddef>
#include <string>

namespace lanewarp::gpu {

inline constexpr unsigned warp_size = 32;

/// What the device says of itself. Every threshold and grid is derived from this.
struct Device {
  std::string name;
  int major = 0;  ///< of the compute capability
  int minor = 0;
  unsigned sm_count = 0;
  unsigned max_threads_per_sm = 0;
  unsigned max_blocks_per_sm = 0;
  unsigned max_block = 0;
  unsigned max_grid = 0;
  std::size_t max_shared_bytes = 0;  ///< for one block that asks for it
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  double clock_hz = 0;
  double peak_bandwidth = 0;  ///< bytes a second, from the memory's clock and bus width
  bool drives_display = false;
  std::string driver{};
  std::string driver_cuda{};  ///< the newest CUDA version that the driver runs
};

}  // namespace lanewarp::gpu
