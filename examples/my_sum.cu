// Your own version of the built-in `reduce`:  lanewarp bench --with my_sum.cu
// It gets device pointers and a stream, and does not wait.
#include <cstddef>

template <class T>
__global__ void add_up(std::size_t n, const T* x, T* sum) {
  T own = 0;
  for (std::size_t i = (blockIdx.x * blockDim.x) + threadIdx.x; i < n;
       i += std::size_t{gridDim.x} * blockDim.x)
    own += x[i];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(0xFFFFFFFF, own, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, own);
}

template <class T>
void reduce(std::size_t n, const T* x, T* sum, cudaStream_t stream) {
  cudaMemsetAsync(sum, 0, sizeof(T), stream);
  add_up<<<1024, 256, 0, stream>>>(n, x, sum);
}
