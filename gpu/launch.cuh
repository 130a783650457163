// The one launch helper, and where a thread is in its grid. All indices are 64-bit.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gpu/kernel.hpp"
#include "gpu/runtime/cards.hpp"
#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {

struct Configuration {
  Geometry geometry;
  cudaStream_t stream;
  std::size_t shared_bytes = 0;
};

/// For `__launch_bounds__`, which must not ask for more threads than an SM of the target holds.
LANEWARP_PORTABLE constexpr unsigned at_most_resident(unsigned threads, unsigned blocks) {
#if __CUDA_ARCH__ == 750
  constexpr unsigned most_threads = 1024;
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  constexpr unsigned most_threads = 2048;
#else
  constexpr unsigned most_threads = 1536;
#endif
  return blocks * threads <= most_threads ? blocks : most_threads / threads;
}

/// Inline, since a program with kernels of its own has its own copy of the CUDA runtime, which alone knows
/// them.
template <class Kernel>
void allow_shared_memory(Kernel* kernel, std::size_t bytes) {
  constexpr std::size_t opt_in_bytes = std::size_t{32} << 10U;  // 48 KiB, less room for static arrays
  if (bytes <= opt_in_bytes) return;
  constexpr const char* doing = "asking for shared memory";
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)),
        doing);
  if (!shared_memory_limit()) return;
  cudaFuncAttributes code{};
  check(cudaFuncGetAttributes(&code, kernel), doing);
  if (code.sharedSizeBytes + bytes > *shared_memory_limit()) check(cudaErrorInvalidValue, doing);
}

template <class... Parameters, class... Args>
void launch(void (*kernel)(Parameters...), Configuration config, Args... args) {
  allow_shared_memory(kernel, config.shared_bytes);
  kernel<<<config.geometry.grid, config.geometry.block, config.shared_bytes, config.stream>>>(args...);
  check(cudaGetLastError(), "launching a kernel");
}

/// A programmatic dependent launch: from sm_90 on, the blocks may be scheduled while the stream's previous
/// kernel still runs, which hides the launch's latency. The kernel must begin with `await_previous_kernel`.
template <auto Kernel, class... Args>
void launch_dependent(Configuration config, Args... args) {
  // The code decides, not the card: what was compiled from older PTX would not wait.
  static const bool waits = [] {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, Kernel), "loading a kernel");
    return attributes.ptxVersion >= 90;
  }();
  allow_shared_memory(Kernel, config.shared_bytes);
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t settings{
      config.geometry.grid, config.geometry.block, config.shared_bytes, config.stream, &overlap,
      waits ? 1U : 0U};
  static_cast<void>(cudaLaunchKernelEx(&settings, Kernel, args...));
  check(cudaGetLastError(), "launching a kernel");
}

/// As many of `wanted`'s blocks as run at once with this kernel's registers, for persistent blocks.
template <auto Kernel>
Geometry one_wave(Geometry wanted, const Device& device) {
  static const unsigned per_sm = [&] {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, Kernel, static_cast<int>(wanted.block), 0),
          "finding a kernel's occupancy");
    return blocks;
  }();
  return {std::min({wanted.grid, per_sm * device.sm_count, resident_blocks(wanted.block, device)}),
          wanted.block};
}

/// Returns once the previous kernel has finished and its stores are visible.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
}

/// Once every block has got here, the next kernel's blocks may start and wait. At the end of a short kernel,
/// that hides the flush of its stores. A large grid does without, since triggers slow the start of its own
/// blocks.
__device__ inline void trigger_next_kernel() {
#if __CUDA_ARCH__ >= 900
  if (gridDim.x <= 2048) cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// One thread for each element of the range, in blocks of the wanted size.
inline Configuration thread_per_element(const Launch& on, std::size_t shared_bytes_per_thread = 0) {
  const Geometry geometry = cover(on.range.size(), on.device, on.wanted);
  return {geometry, on.stream, geometry.block * shared_bytes_per_thread};
}

/// The wanted geometry, for a grid-stride loop over the range.
inline Configuration grid_stride(const Launch& on) {
  return {strided_geometry(on.range.size(), on.device, on.wanted), on.stream};
}

__device__ inline std::size_t thread_index() { return (std::size_t{blockIdx.x} * blockDim.x) + threadIdx.x; }
__device__ inline std::size_t thread_count() { return std::size_t{gridDim.x} * blockDim.x; }

/// Aligned to a line, or copies into it from global memory are split and slow.
template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ __align__(128) std::byte memory[];  // NOLINT(*-avoid-c-arrays)
  return reinterpret_cast<T*>(memory);
}

/// Not `clock64()`: where that initialises a constant in a template, nvcc 13.0 folds it to zero.
__device__ inline long long cycles_now() {
  long long cycles = 0;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles));
  return cycles;
}

/// Every spin-wait on the device has a timeout, so that a fault cannot hang the card.
class Timeout {
 public:
  __device__ explicit Timeout(long long cycles) : end_(cycles_now() + cycles) {}
  __device__ bool has_passed() const { return cycles_now() > end_; }

 private:
  long long end_;
};

}  // namespace lanewarp::gpu
