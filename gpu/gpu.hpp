// The GPU as the harness sees it. No CUDA type appears here.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/host/arrays.hpp"
#include "gpu/clocks.hpp"
#include "gpu/kernel.hpp"

namespace lanewarp::gpu {

/// There is no GPU to use; the message is the cause.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A variant did what a CUDA graph cannot hold, such as a wait.
class CaptureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Makes so many calls, and returns when the last has ended.
using BoundCalls = std::function<void(std::int64_t)>;

struct Call {
  const Kernel* kernel = nullptr;
  Geometry geometry{};
  Scope scope = Scope::call;
  Transfer transfer = Transfer::copy;
  const HostArrays* host = nullptr;  ///< where the host scopes start and end
  int threads = 1;                   ///< of the team as it stands, to stage pageable memory
  bool checking = false;             ///< the time is not wanted, so the stream is not held
};

/// One problem's arrays in device memory, between guard zones.
class DeviceArrays {
 public:
  DeviceArrays() = default;
  DeviceArrays(const DeviceArrays&) = delete;
  DeviceArrays& operator=(const DeviceArrays&) = delete;
  virtual ~DeviceArrays() = default;

  /// With more than one thread, the team as it stands stages the copy, which is quicker from pageable memory.
  virtual void upload(std::size_t array, const HostBuffer& from, int threads) = 0;
  virtual void download(std::size_t array, HostBuffer& to, int threads) = 0;
  virtual void poison(std::size_t array) = 0;
  virtual std::uint64_t hash(std::size_t array) = 0;

  /// Whether the guard zones of every array and scratch are whole. Mends those that are not.
  virtual bool check_guards() = 0;

  /// Its scratch is allocated here, and its graphs are built.
  virtual BoundCalls bind(const Call& call) = 0;

  /// Of the latest call in the `kernel` scope, by the device's events.
  virtual double kernel_seconds() const = 0;
};

class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  virtual const Device& device() const = 0;

  /// What may be allocated now. On a card that drives a display, a fifth of the memory is left alone.
  virtual std::size_t available_bytes() const = 0;

  virtual std::unique_ptr<DeviceArrays> allocate(const Problem& problem) = 0;

  /// Keeps `bytes` pinned for as long as the result lives. Null if the system refuses.
  virtual std::shared_ptr<void> pin(std::span<std::byte> bytes) = 0;

  /// Leaves the L2 cache full of clean lines of another buffer.
  virtual void flush() = 0;

  /// Launches an empty kernel and waits for it.
  virtual void launch_nothing() = 0;

  /// It takes microseconds. Empty without NVML, as are the joules.
  virtual std::optional<Clocks> clocks() const = 0;

  /// The whole card's so far. It takes milliseconds, from any thread, and moves about ten times a second.
  /// Cards before Volta have no such counter.
  virtual std::optional<double> joules() const = 0;

  /// On who else uses the device, and on code that was not made for it.
  virtual std::vector<std::string> warnings() const = 0;
};

/// Creates the CUDA context, so it must come before any thread is pinned. Throws Unavailable, or UsageError
/// when there are devices but none with this number. Kernels keep to the limits of `smaller`, if given.
std::unique_ptr<Gpu> open(int ordinal, const std::optional<Device>& smaller = std::nullopt);

/// The CUDA and CCCL versions of this build; empty without CUDA.
std::map<std::string, std::string> library_versions();

}  // namespace lanewarp::gpu
