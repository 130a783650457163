#include "gpu/runtime/handles.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "common/host/memory.hpp"

namespace lanewarp::gpu {
namespace {

// The default stream does not order itself with ours, and returns early from a memset or a pageable upload.
void finish(cudaError_t status, const char* doing) {
  check(status, doing);
  check(cudaStreamSynchronize(nullptr), doing);
}

/// compute-sanitizer sets this variable for the program that it runs.
std::size_t device_guard_bytes() {
  static const bool is_sanitized = std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr;
  return is_sanitized ? 0 : guard_bytes;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(fmt::format("CUDA failed while {}: {} ({})", doing, cudaGetErrorString(status),
                                       cudaGetErrorName(status)));
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return Event(event);
}

PinnedMemory make_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "allocating pinned memory");
  return PinnedMemory(static_cast<std::byte*>(memory));
}

DeviceBuffer::DeviceBuffer(std::size_t bytes, std::size_t array) : bytes_(bytes), guard_(guard_byte(array)) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes + (2 * device_guard_bytes())), "allocating device memory");
  memory_.reset(static_cast<std::byte*>(memory));
  check_guards();
  fill(0);
}

void* DeviceBuffer::start() const { return memory_.get() + device_guard_bytes(); }

void DeviceBuffer::fill(unsigned char value) {
  finish(cudaMemset(start(), value, bytes_), "filling device memory");
}

void DeviceBuffer::upload(const void* from) {
  finish(cudaMemcpy(start(), from, bytes_, cudaMemcpyHostToDevice), "copying to the device");
}

void DeviceBuffer::download(void* to) const {
  check(cudaMemcpy(to, start(), bytes_, cudaMemcpyDeviceToHost), "copying from the device");
}

bool DeviceBuffer::check_guards() {
  if (device_guard_bytes() == 0) return true;
  bool whole = true;
  for (std::byte* zone : {memory_.get(), data() + bytes_}) {
    std::array<std::byte, guard_bytes> seen{};
    check(cudaMemcpy(seen.data(), zone, guard_bytes, cudaMemcpyDeviceToHost), "reading a guard zone");
    if (holds_only(seen, guard_)) continue;
    finish(cudaMemset(zone, guard_, guard_bytes), "writing a guard zone");
    whole = false;
  }
  return whole;
}

}  // namespace lanewarp::gpu
