// The SMs' clock at one moment, and NVML's reasons for it.
#pragma once

#include <cstdint>
#include <string_view>

namespace lanewarp::gpu {

struct Clocks {
  static constexpr std::uint64_t idle = 0x1;
  static constexpr std::uint64_t power_cap = 0x4;
  static constexpr std::uint64_t hardware_slowdown = 0x8;
  static constexpr std::uint64_t temperature = 0x20 | 0x40;
  static constexpr std::uint64_t power_brake = 0x80;

  double sm_hz = 0;
  std::uint64_t reasons = 0;

  /// What holds the clock down; empty if nothing does. An idle laptop also reports its power and thermal
  /// limits, though it has met neither.
  constexpr std::string_view limit() const {
    if ((reasons & idle) != 0) return "";
    if ((reasons & temperature) != 0) return "its temperature";
    if ((reasons & (power_cap | power_brake)) != 0) return "its power limit";
    return (reasons & hardware_slowdown) != 0 ? "a hardware slowdown" : "";
  }
};

}  // namespace lanewarp::gpu
