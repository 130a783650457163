// Finding a device, saying why there is none, and owning it.
#include <fmt/format.h>
#include <thrust/version.h>

#include <array>
#include <cstdlib>

#include "common/error.hpp"
#include "common/host/clock.hpp"
#include "gpu/gpu.hpp"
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
  return {.name = properties.name,
          .major = properties.major,
          .minor = properties.minor,
          .sm_count = attribute(cudaDevAttrMultiProcessorCount),
          .max_threads_per_sm = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .max_blocks_per_sm = attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
          .max_block = attribute(cudaDevAttrMaxThreadsPerBlock),
          .max_grid = attribute(cudaDevAttrMaxGridDimX),
          .max_shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          .l2_bytes = attribute(cudaDevAttrL2CacheSize),
          .memory_bytes = properties.totalGlobalMem,
          .clock_hz = 1e3 * attribute(cudaDevAttrClockRate),
          // Two transfers a clock, of the bus's width in bits.
          .peak_bandwidth =
              2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8,
          .drives_display = attribute(cudaDevAttrKernelExecTimeout) != 0,
          .driver = nvml.driver_version(),
          .driver_cuda = version_text(driver_cuda_version())};
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(Device device, Nvml nvml) : device_(std::move(device)), nvml_(nvml) {}

  const Device& device() const override { return device_; }

  std::size_t available_bytes() const override {
    constexpr std::size_t slack = std::size_t{64} << 20U;  // allocations are rounded up
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    const std::size_t left_alone = device_.drives_display ? total / 5 : slack;
    return free - std::min(free, left_alone + (THRUST_VERSION < 300402 ? vendor_reserve_bytes(device_) : 0));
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

  Counters conditions() const override {
    const auto mhz = nvml_.clock_mhz();
    return mhz ? Counters{{"sm_clock_hz", *mhz * 1e6}} : Counters{};
  }

  std::vector<std::string> warnings() override {
    for (const Clock clock; clock.seconds() < 0.2;) flush();
    std::vector<std::string> found;
    const auto now = nvml_.clock_mhz();
    const auto most = nvml_.max_clock_mhz();
    if (now && most && *now < 0.75 * *most) {
      found.push_back(fmt::format("the GPU's clock under load is {} MHz of at most {}", *now, *most));
    }
    if (nvml_.compute_processes().value_or(0) > 1) found.emplace_back("another process is using the GPU");
    if (device_.drives_display) found.emplace_back("the GPU drives a display, which takes some of its time");
    return found;
  }

 private:
  Device device_;
  Nvml nvml_;
  Streams streams_;
  Flusher flusher_{device_};
};

std::unique_ptr<Gpu> start(int ordinal) {
  check(cudaSetDevice(ordinal), "creating a context");
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), ordinal), "reading the device's address");
  const Nvml nvml(bus_id.data());
  Device device = describe(ordinal, nvml);
  if (const cudaError_t status = Flusher::probe_code(); status != cudaSuccess) {
    throw Unavailable(
        fmt::format("this build has no code for the {} ({}); rebuild with LANEWARP_GPU_ARCHS={}{}",
                    device.name, cudaGetErrorString(status), device.major, device.minor));
  }
  return std::make_unique<CudaGpu>(std::move(device), nvml);
}

}  // namespace

std::map<std::string, std::string> library_versions() {
  return {
      {"cuda", version_text(CUDART_VERSION)},
      {"cccl", fmt::format("{}.{}.{}", THRUST_MAJOR_VERSION, THRUST_MINOR_VERSION, THRUST_SUBMINOR_VERSION)}};
}

std::unique_ptr<Gpu> open(int ordinal) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw Unavailable(why_no_device(status));
  }
  if (ordinal >= count) {
    throw UsageError(fmt::format("--device: there is no GPU {}; valid: 0 to {}", ordinal, count - 1));
  }
  try {
    return start(ordinal);
  } catch (const std::runtime_error& error) {
    throw Unavailable(error.what());  // a card that is taken, or too full for a context, is no GPU to use
  }
}

}  // namespace lanewarp::gpu
