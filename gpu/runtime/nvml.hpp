#pragma once

#include <optional>
#include <string>

struct nvmlDevice_st;

namespace lanewarp::gpu {

/// What only the driver's management library knows. It comes with the driver, so it is loaded at run time;
/// without it every answer is empty.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_bus_id);

  std::string driver_version() const;
  std::optional<unsigned> clock_mhz() const;
  std::optional<unsigned> max_clock_mhz() const;
  std::optional<unsigned> compute_processes() const;

 private:
  nvmlDevice_st* device_ = nullptr;
};

}  // namespace lanewarp::gpu
