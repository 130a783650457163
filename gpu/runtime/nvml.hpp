#pragma once

#include <optional>
#include <string>

#include "gpu/clocks.hpp"

struct nvmlDevice_st;

namespace lanewarp::gpu {

/// What only the driver's management library knows. It comes with the driver, so it is loaded at run time;
/// without it every answer is empty.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_bus_id);

  std::string driver_version() const;
  std::optional<Clocks> clocks() const;
  std::optional<double> joules() const;
  std::optional<unsigned> compute_processes() const;

  /// The highest that card and slot share, since an idle link drops to the first.
  std::optional<unsigned> pcie_generation() const;
  /// As it is now, since some drivers give the card's own width as the highest.
  std::optional<unsigned> pcie_width() const;

 private:
  nvmlDevice_st* device_ = nullptr;
};

}  // namespace lanewarp::gpu
