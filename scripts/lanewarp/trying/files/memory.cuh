namespace lanewarp {

// As C's void*, which converts to any pointer.
struct AnyPointer {
  void* address;

  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

// The C library's functions on memory, for the device's and in the order of the stream.
inline AnyPointer malloc(std::size_t bytes, cudaStream_t stream) {
  // By default the pool gives its memory back at every wait, and the next call would map it again.
  [[maybe_unused]] static const bool keeps_its_memory = [] {
    int device = 0;
    cudaMemPool_t pool = nullptr;
    std::uint64_t threshold = ~std::uint64_t{0};
    cudaGetDevice(&device);
    cudaDeviceGetDefaultMemPool(&pool, device);
    return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold) == cudaSuccess;
  }();
  void* address = nullptr;
  cudaMallocAsync(&address, bytes, stream);
  return {address};
}

inline void memset(void* target, int value, std::size_t bytes, cudaStream_t stream) {
  cudaMemsetAsync(target, value, bytes, stream);
}

inline AnyPointer calloc(std::size_t count, std::size_t each, cudaStream_t stream) {
  const AnyPointer memory = malloc(count * each, stream);
  memset(memory.address, 0, count * each, stream);
  return memory;
}

inline void memcpy(void* target, const void* source, std::size_t bytes, cudaStream_t stream) {
  cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream);
}

inline void free(void* address, cudaStream_t stream) { cudaFreeAsync(address, stream); }

}  // namespace lanewarp
