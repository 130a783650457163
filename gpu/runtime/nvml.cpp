#include "gpu/runtime/nvml.hpp"

#include <dlfcn.h>
#include <nvml.h>

#include <array>

namespace lanewarp::gpu {
namespace {

/// The library stays loaded for the life of the process, as the CUDA runtime may be using it too.
template <class Function, class... Args>
nvmlReturn_t call(const char* name, Args... args) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  return symbol != nullptr ? reinterpret_cast<Function*>(symbol)(args...) : NVML_ERROR_FUNCTION_NOT_FOUND;
}

/// Calls a function of nvml.h, with the signature that the header declares.
#define LANEWARP_NVML(function, ...) call<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)

}  // namespace

// NVML refuses a null device, so a failure here only makes the answers empty.
Nvml::Nvml(const std::string& pci_bus_id) {
  LANEWARP_NVML(nvmlInit_v2);
  LANEWARP_NVML(nvmlDeviceGetHandleByPciBusId_v2, pci_bus_id.c_str(), &device_);
}

std::string Nvml::driver_version() const {
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> text{};
  return LANEWARP_NVML(nvmlSystemGetDriverVersion, text.data(), text.size()) == NVML_SUCCESS ? text.data()
                                                                                             : "";
}

std::optional<unsigned> Nvml::clock_mhz() const {
  unsigned mhz = 0;
  if (LANEWARP_NVML(nvmlDeviceGetClockInfo, device_, NVML_CLOCK_SM, &mhz) != NVML_SUCCESS)
    return std::nullopt;
  return mhz;
}

std::optional<unsigned> Nvml::max_clock_mhz() const {
  unsigned mhz = 0;
  if (LANEWARP_NVML(nvmlDeviceGetMaxClockInfo, device_, NVML_CLOCK_SM, &mhz) != NVML_SUCCESS)
    return std::nullopt;
  return mhz;
}

std::optional<unsigned> Nvml::compute_processes() const {
  unsigned count = 0;  // with room for none, the call says how many there are
  const nvmlReturn_t status =
      LANEWARP_NVML(nvmlDeviceGetComputeRunningProcesses_v3, device_, &count, nullptr);
  return status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE ? std::optional(count)
                                                                          : std::nullopt;
}

}  // namespace lanewarp::gpu
