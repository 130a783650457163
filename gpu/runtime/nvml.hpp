#pragma once

#include <memory>
#include <optional>
#include <string>

namespace lanewarp::gpu {

/// What only the driver's management library (NVML) knows. It is loaded at run time, because neither it nor
/// its header is always installed; without it every answer is empty.
class Monitor {
 public:
  explicit Monitor(const std::string& pci_bus_id);

  std::string driver_version() const;
  std::optional<unsigned> clock_mhz() const;
  std::optional<unsigned> max_clock_mhz() const;
  std::optional<unsigned> compute_processes() const;

 private:
  template <class... Args>
  int call(const char* function, Args... args) const;
  std::optional<unsigned> read_clock(const char* function) const;

  void* library_;
  void* device_ = nullptr;
};

}  // namespace lanewarp::gpu
