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
  double peak_bandwidth = 0;  ///< bytes a second; 0 if unknown
  bool drives_display = false;
  std::string driver{};
  std::string driver_cuda{};  ///< the newest CUDA version that the driver runs
  std::size_t shared_bytes_per_sm = 0;
  std::size_t reserved_shared_bytes = 0;  ///< that the system takes of those for each block
  int ptx_version = 0;                    ///< that the loaded code was compiled from, such as 86
  bool is_integrated = false;             ///< it has no memory but the host's
  unsigned pcie_generation = 0;           ///< the highest that card and slot share; 0 if unknown
  unsigned pcie_width = 0;                ///< in lanes; 0 if unknown
  std::string limited_to{};               ///< the card whose limits it keeps to, in place of its own
};

/// CUDA gives the memory's clock as half its transfer rate, for HBM and for every GDDR. An integrated GPU
/// gives its own clock and an arbitrary width, so its peak is unknown: 0.
constexpr double peak_bandwidth_of(double memory_clock_hz, unsigned bus_bits, bool is_integrated) {
  return is_integrated ? 0 : 2 * memory_clock_hz * bus_bits / 8;
}

}  // namespace lanewarp::gpu
