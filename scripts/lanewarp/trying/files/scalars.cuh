namespace lanewarp {

template <class T>
__global__ void store_kernel(T* target, T value) {
  *target = value;
}

template <class T>
void store(T* target, Type<T> value, cudaStream_t stream) {
  store_kernel<<<1, 1, 0, stream>>>(target, value);
}

// A __device__ variable, once all that is queued has run.
template <class T>
T fetch(const T& symbol, cudaStream_t stream) {
  T value{};
  cudaMemcpyFromSymbolAsync(&value, symbol, sizeof(T), 0, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return value;
}

}  // namespace lanewarp
