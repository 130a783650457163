// Finding a device, saying why there is none, and owning it.
#include <fmt/format.h>
#include <sys/resource.h>
#include <thrust/version.h>

#include <array>
#include <cstdlib>

#include "common/error.hpp"
#include "gpu/gpu.hpp"
#include "gpu/runtime/cards.hpp"
#include "gpu/runtime/flush.hpp"
#include "gpu/runtime/nvml.hpp"
#include "gpu/runtime/scopes.hpp"

namespace lanewarp::gpu {
namespace {

int driver_cuda_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "asking for the driver's version");
  return version;
}

/// CUDA says "driver version is insufficient" also when there is no driver at all.
std::string why_no_device(cudaError_t status) {
  const int driver = driver_cuda_version();
  if (driver == 0 || status == cudaErrorStubLibrary) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the NVIDIA driver runs CUDA up to {}, and this build needs {}; update the driver or rebuild",
        version_text(driver), version_text(CUDART_VERSION));
  }
  if (rlimit limit{}; status == cudaErrorMemoryAllocation && getrlimit(RLIMIT_AS, &limit) == 0 &&
                      limit.rlim_cur != RLIM_INFINITY)
    return "CUDA cannot start under ulimit -v, since it reserves far more address space than it uses";
  if (status != cudaErrorNoDevice) return fmt::format("CUDA cannot start: {}", cudaGetErrorString(status));
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr) return fmt::format("CUDA_VISIBLE_DEVICES='{}' hides every GPU", visible);
  return "the NVIDIA driver finds no GPU";
}

Device describe(int ordinal, const Nvml& nvml) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "reading the device's properties");
  const auto attribute = [&](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, ordinal), "reading the device's properties");
    return static_cast<unsigned>(value);
  };
  const bool is_integrated = attribute(cudaDevAttrIntegrated) != 0;
  return {.name = properties.name,
          .major = properties.major,
          .minor = properties.minor,
          .sm_count = attribute(cudaDevAttrMultiProcessorCount),
          .max_threads_per_sm = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .max_blocks_per_sm = attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
          .max_block = attribute(cudaDevAttrMaxThreadsPerBlock),
          .max_grid = attribute(cudaDevAttrMaxGridDimX),
          .max_shared_bytes = std::max(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
                                       attribute(cudaDevAttrMaxSharedMemoryPerBlock)),
          .l2_bytes = attribute(cudaDevAttrL2CacheSize),
          .memory_bytes = properties.totalGlobalMem,
          .clock_hz = 1e3 * attribute(cudaDevAttrClockRate),
          .peak_bandwidth = peak_bandwidth_of(1e3 * attribute(cudaDevAttrMemoryClockRate),
                                              attribute(cudaDevAttrGlobalMemoryBusWidth), is_integrated),
          .drives_display = attribute(cudaDevAttrKernelExecTimeout) != 0,
          .driver = nvml.driver_version(),
          .driver_cuda = version_text(driver_cuda_version()),
          .shared_bytes_per_sm = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
          .reserved_shared_bytes = attribute(cudaDevAttrReservedSharedMemoryPerBlock),
          .is_integrated = is_integrated,
          .pcie_generation = nvml.pcie_generation().value_or(0),
          .pcie_width = nvml.pcie_width().value_or(0)};
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(Device device, Nvml nvml) : device_(std::move(device)), nvml_(nvml) {}

  const Device& device() const override { return device_; }

  std::size_t available_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free - std::min(free, bytes_left_alone(device_, THRUST_VERSION));
  }

  std::unique_ptr<DeviceArrays> allocate(const Problem& problem) override {
    return make_device_arrays(problem, device_, streams_);
  }

  std::shared_ptr<void> pin(std::span<std::byte> bytes) override {
    if (cudaHostRegister(bytes.data(), std::max<std::size_t>(1, bytes.size()), cudaHostRegisterMapped) ==
        cudaSuccess) {
      return {bytes.data(), Releaser<cudaHostUnregister>{}};
    }
    static_cast<void>(cudaGetLastError());  // or the next launch would be blamed
    return nullptr;
  }

  void flush() override { flusher_.flush(streams_.main.get()); }

  void launch_nothing() override { gpu::launch_nothing(streams_.main.get()); }

  std::optional<Clocks> clocks() const override { return nvml_.clocks(); }
  std::optional<double> joules() const override { return nvml_.joules(); }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> found = device_warnings(device_);
    if (nvml_.compute_processes().value_or(0) > 1) found.emplace_back("another process is using the GPU");
    return found;
  }

 private:
  Device device_;
  Nvml nvml_;
  Streams streams_;
  Flusher flusher_{device_};
};

std::unique_ptr<Gpu> start(int ordinal, const std::optional<Device>& smaller) {
  check(cudaSetDevice(ordinal), "creating a context");
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), ordinal), "reading the device's address");
  const Nvml nvml(bus_id.data());
  Device device = describe(ordinal, nvml);
  cudaFuncAttributes code{};
  if (const cudaError_t status = Flusher::probe_code(code); status != cudaSuccess)
    throw Unavailable(why_no_code(device, CUDART_VERSION / 1000, cudaGetErrorString(status)));
  device.ptx_version = code.ptxVersion;
  if (smaller) {
    device = within_limits_of(*smaller, device);
    shared_memory_limit() = device.max_shared_bytes;
  }
  return std::make_unique<CudaGpu>(std::move(device), nvml);
}

}  // namespace

std::map<std::string, std::string> library_versions() {
  return {
      {"cuda", version_text(CUDART_VERSION)},
      {"cccl", fmt::format("{}.{}.{}", THRUST_MAJOR_VERSION, THRUST_MINOR_VERSION, THRUST_SUBMINOR_VERSION)}};
}

std::unique_ptr<Gpu> open(int ordinal, const std::optional<Device>& smaller) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw Unavailable(why_no_device(status));
  }
  if (ordinal >= count) {
    throw UsageError(fmt::format("--device: there is no GPU {}; valid: 0 to {}", ordinal, count - 1));
  }
  try {
    return start(ordinal, smaller);
  } catch (const std::runtime_error& error) {
    throw Unavailable(error.what());  // a card that is taken, or too full for a context, is no GPU to use
  }
}

}  // namespace lanewarp::gpu
