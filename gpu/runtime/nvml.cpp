#include "gpu/runtime/nvml.hpp"

#include <dlfcn.h>

#include <array>

namespace lanewarp::gpu {
namespace {

// From NVML's reference: nvmlReturn_t and nvmlClockType_t.
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int function_not_found = 13;
constexpr int sm_clock = 1;

}  // namespace

template <class... Args>
int Monitor::call(const char* function, Args... args) const {
  void* symbol = library_ != nullptr ? dlsym(library_, function) : nullptr;
  return symbol != nullptr ? reinterpret_cast<int (*)(Args...)>(symbol)(args...) : function_not_found;
}

// The library stays loaded for the life of the process, as the CUDA runtime may be using it too.
Monitor::Monitor(const std::string& pci_bus_id) : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
  if (call("nvmlInit_v2") != success ||
      call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_) != success) {
    library_ = nullptr;
  }
}

std::string Monitor::driver_version() const {
  std::array<char, 96> text{};
  return call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()}) == success ? text.data() : "";
}

std::optional<unsigned> Monitor::read_clock(const char* function) const {
  unsigned mhz = 0;
  return call(function, device_, sm_clock, &mhz) == success ? std::optional(mhz) : std::nullopt;
}

std::optional<unsigned> Monitor::clock_mhz() const { return read_clock("nvmlDeviceGetClockInfo"); }
std::optional<unsigned> Monitor::max_clock_mhz() const { return read_clock("nvmlDeviceGetMaxClockInfo"); }

std::optional<unsigned> Monitor::compute_processes() const {
  unsigned count = 0;  // with room for none, the call says how many there are
  const int status =
      call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, static_cast<void*>(nullptr));
  return status == success || status == insufficient_size ? std::optional(count) : std::nullopt;
}

}  // namespace lanewarp::gpu
