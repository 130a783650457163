// The CUDA runtime's handles as owning values, and its status codes as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace lanewarp::gpu {

/// Throws std::runtime_error, with `doing` as in "while copying to the device".
void check(cudaError_t status, const char* doing);

/// 12090 is "12.9".
std::string version_text(int version);

template <auto Release>
struct Releaser {
  // There is nothing to do about a failure here, and a lasting one is reported by the next checked call.
  void operator()(auto* handle) const { static_cast<void>(Release(handle)); }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
using PinnedMemory = std::unique_ptr<std::byte, Releaser<cudaFreeHost>>;

Stream make_stream();
Event make_event(unsigned flags = cudaEventDisableTiming);
PinnedMemory make_pinned(std::size_t bytes);

/// Device memory between two guard zones, zero at first. Every member waits for its work. Under
/// compute-sanitizer there are no guard zones, so that the allocation ends where the array does and memcheck
/// sees reads past it.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(std::size_t bytes, std::size_t array = 0);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(start());
  }
  std::size_t size() const { return bytes_; }

  void fill(unsigned char value);
  void upload(const void* from);
  void download(void* to) const;

  template <class T>
  std::vector<T> read() const {
    std::vector<T> values(bytes_ / sizeof(T));
    download(values.data());
    return values;
  }

  /// Whether both guard zones are whole. Mends them if not.
  bool check_guards();

 private:
  void* start() const;

  std::unique_ptr<std::byte, Releaser<cudaFree>> memory_;
  std::size_t bytes_;
  unsigned char guard_;
};

}  // namespace lanewarp::gpu
