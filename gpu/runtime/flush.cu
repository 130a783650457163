#include "gpu/launch.cuh"
#include "gpu/runtime/flush.hpp"

namespace lanewarp::gpu {
namespace {

/// The replacement policy is not strictly oldest first, so one cache's worth would leave survivors.
constexpr std::size_t caches_read = 4;

__global__ void read_all(uint4* buffer, std::size_t count) {
  unsigned seen = 0;
  for (std::size_t i = thread_index(); i < count; i += thread_count()) {
    const uint4 words = buffer[i];
    seen |= words.x | words.y | words.z | words.w;
  }
  if (seen != 0) buffer[0].x = 0;  // never, as the buffer is zero; but it keeps the loads
}

}  // namespace

// NOLINTNEXTLINE(bugprone-random-generator-seed): it need only be irregular
Flusher::Flusher(const Device& device) : device_(device), buffer_(caches_read * device.l2_bytes) {}

void Flusher::flush(cudaStream_t stream) {
  const std::size_t count = buffer_.size() / sizeof(uint4);
  // On Hopper, two kernels from a cold cache may take 1 us more or less by how many launches came before. In
  // a regular sequence a case would meet the same level in call after call, and its peer perhaps the other.
  for (auto empty = random_() % 4; empty > 0; --empty)
    launch(read_all, {{1, 1}, stream}, buffer_.data<uint4>(), std::size_t{0});
  launch(read_all, {fill_device(count, device_), stream}, buffer_.data<uint4>(), count);
  check(cudaStreamSynchronize(stream), "flushing the cache");
}

cudaError_t Flusher::probe_code(cudaFuncAttributes& code) { return cudaFuncGetAttributes(&code, read_all); }

}  // namespace lanewarp::gpu
