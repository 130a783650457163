#include "gpu/runtime/nvml.hpp"

#include <dlfcn.h>
#include <nvml.h>

#include <array>

namespace lanewarp::gpu {
namespace {

static_assert(Clocks::idle == nvmlClocksThrottleReasonGpuIdle);
static_assert(Clocks::power_cap == nvmlClocksThrottleReasonSwPowerCap);
static_assert(Clocks::hardware_slowdown == nvmlClocksThrottleReasonHwSlowdown);
static_assert(Clocks::temperature ==
              (nvmlClocksThrottleReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown));
static_assert(Clocks::power_brake == nvmlClocksThrottleReasonHwPowerBrakeSlowdown);

/// The library stays loaded for the life of the process, as the CUDA runtime may be using it too.
template <class Function, class... Args>
nvmlReturn_t call(const char* name, Args... args) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  return symbol != nullptr ? reinterpret_cast<Function*>(symbol)(args...) : NVML_ERROR_FUNCTION_NOT_FOUND;
}

template <class Value, class Function, class... Args>
std::optional<Value> ask(const char* name, Args... args) {
  Value value{};
  return call<Function>(name, args..., &value) == NVML_SUCCESS ? std::optional(value) : std::nullopt;
}

/// These call a function of nvml.h, with the signature that the header declares. The second returns what it
/// stores through its last argument.
#define LANEWARP_NVML(function, ...) call<decltype(function)>(#function __VA_OPT__(, ) __VA_ARGS__)
#define LANEWARP_ASK(Value, function, ...) ask<Value, decltype(function)>(#function, __VA_ARGS__)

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

std::optional<Clocks> Nvml::clocks() const {
  const auto mhz = LANEWARP_ASK(unsigned, nvmlDeviceGetClockInfo, device_, NVML_CLOCK_SM);
  if (!mhz) return std::nullopt;
  // By its older name, which the first drivers for CUDA 12 have too.
  const auto reasons = ask<unsigned long long, decltype(nvmlDeviceGetCurrentClocksEventReasons)>(
      "nvmlDeviceGetCurrentClocksThrottleReasons", device_);
  return Clocks{*mhz * 1e6, reasons.value_or(0)};
}

std::optional<double> Nvml::joules() const {
  const auto millijoules = LANEWARP_ASK(unsigned long long, nvmlDeviceGetTotalEnergyConsumption, device_);
  return millijoules ? std::optional(static_cast<double>(*millijoules) / 1e3) : std::nullopt;
}

std::optional<unsigned> Nvml::compute_processes() const {
  unsigned count = 0;  // with room for none, the call says how many there are
  const nvmlReturn_t status =
      LANEWARP_NVML(nvmlDeviceGetComputeRunningProcesses_v3, device_, &count, nullptr);
  return status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE ? std::optional(count)
                                                                          : std::nullopt;
}

std::optional<unsigned> Nvml::pcie_generation() const {
  return LANEWARP_ASK(unsigned, nvmlDeviceGetMaxPcieLinkGeneration, device_);
}

std::optional<unsigned> Nvml::pcie_width() const {
  return LANEWARP_ASK(unsigned, nvmlDeviceGetCurrPcieLinkWidth, device_);
}

}  // namespace lanewarp::gpu
