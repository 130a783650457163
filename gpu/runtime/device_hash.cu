#include "common/hash.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/runtime/device_hash.hpp"

namespace lanewarp::gpu {
namespace {

__device__ unsigned long long hash_sum;  // NOLINT(*-non-const-global-variables)

__global__ void hash_words(const std::byte* data, std::size_t bytes) {
  const auto* aligned = static_cast<const std::byte*>(__builtin_assume_aligned(data, 8));
  unsigned long long sum = 0;
  for (std::size_t i = thread_index(); i < words_in(bytes); i += thread_count())
    sum += word_hash(aligned, bytes, i);
  sum = block_reduce(sum);
  if (threadIdx.x == 0) atomicAdd(&hash_sum, sum);
}

}  // namespace

std::uint64_t device_hash(const DeviceBuffer& buffer, const Device& device) {
  unsigned long long sum = 0;
  check(cudaMemcpyToSymbol(hash_sum, &sum, sizeof(sum)), "hashing an input");
  launch(hash_words, {fill_device(words_in(buffer.size()), device), nullptr}, buffer.data(), buffer.size());
  check(cudaMemcpyFromSymbol(&sum, hash_sum, sizeof(sum)), "hashing an input");
  return sum;
}

}  // namespace lanewarp::gpu
