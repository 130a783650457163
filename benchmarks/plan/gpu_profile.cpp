#include "benchmarks/plan/gpu_profile.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "common/error.hpp"

namespace lanewarp {

gpu::Device device_of(const nlohmann::json& profile) {
  const nlohmann::json& cuda = profile.at("cuda");
  const int capability = cuda.at("compute_capability");
  const bool is_integrated = cuda.at("integrated");
  return {.name = profile.at("name"),
          .major = capability / 10,
          .minor = capability % 10,
          .sm_count = cuda.at("sm_count"),
          .max_threads_per_sm = cuda.at("max_threads_per_sm"),
          .max_blocks_per_sm = cuda.at("max_blocks_per_sm"),
          .max_block = 1024,
          .max_grid = 2147483647,
          .max_shared_bytes = cuda.at("shared_bytes_per_block"),
          .l2_bytes = cuda.at("l2_bytes"),
          .memory_bytes = cuda.at("memory_mib").get<std::size_t>() << 20U,
          .clock_hz = 1e6 * cuda.at("clock_mhz").get<double>(),
          .peak_bandwidth = gpu::peak_bandwidth_of(1e6 * cuda.at("memory_clock_mhz").get<double>(),
                                                   cuda.at("memory_bus_bits"), is_integrated),
          .drives_display = cuda.at("drives_display"),
          .shared_bytes_per_sm = cuda.at("shared_bytes_per_sm"),
          .reserved_shared_bytes = cuda.at("reserved_shared_bytes"),
          .ptx_version = capability,
          .is_integrated = is_integrated};
}

gpu::Device read_gpu_profile(const std::filesystem::path& file) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(fmt::format("LANEWARP_GPU_PROFILE: {} {}", file.string(), why));
  };
  std::ifstream in(file);
  if (!in) throw refusal("cannot be read");
  try {
    gpu::Device device = device_of(nlohmann::json::parse(in));
    const bool is_a_card = device.max_threads_per_sm >= device.max_block && device.max_blocks_per_sm > 0 &&
                           std::min(device.max_shared_bytes, device.shared_bytes_per_sm) >= 48 << 10;
    if (!is_a_card)
      throw refusal("has less than 48 KiB of shared memory or 1024 threads on an SM, as no card has");
    return device;
  } catch (const nlohmann::json::exception& error) {
    throw refusal(fmt::format("is not a card's profile: {}", error.what()));
  }
}

}  // namespace lanewarp
