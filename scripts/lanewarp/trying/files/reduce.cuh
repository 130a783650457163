namespace lanewarp {

constexpr unsigned most_reducing_blocks = 4096;

// A reduction has about one wave of blocks, since each leaves a partial result.
template <int Each, class Loop>
unsigned reducing_blocks(const Loop& loop) {
  static const unsigned resident_threads = [] {
    int device = 0;
    int sms = 0;
    int each = 0;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
    cudaDeviceGetAttribute(&each, cudaDevAttrMaxThreadsPerMultiProcessor, device);
    return sms * each;
  }();
  const unsigned wave = resident_threads / threads<Each>;
  return blocks<Each>(loop, wave < most_reducing_blocks ? wave : most_reducing_blocks);
}

// The result is thread 0's.
template <class Op, class T>
__device__ T block_reduce(T value) {
  __shared__ T of_warp[32];
  const auto in_warp = [](T mine) {
    for (int distance = 16; distance > 0; distance /= 2)
      mine = Op::of(mine, static_cast<T>(__shfl_down_sync(0xFFFFFFFF, +mine, distance)));
    return mine;
  };
  value = in_warp(value);
  __syncthreads();  // an earlier call may still be reading
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return threadIdx.x < 32 ? in_warp(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : Op::template identity<T>)
                          : value;
}

template <int Count>
__device__ std::uint64_t partial_results[Count][most_reducing_blocks];
static __device__ unsigned blocks_done;

// Combines all threads' shares with the values that were set aside, in a fixed order. It is true in one thread
// of the block that finishes last, whose variables then hold the results.
template <class... Ops, class... Ts>
__device__ bool finish(const Reduction<Ops, Ts>&... reductions) {
  __shared__ bool is_last;
  auto* row = partial_results<sizeof...(Ts)>;
  ((reductions.variable = block_reduce<Ops>(reductions.variable)), ...);
  if (threadIdx.x == 0) {
    ((reinterpret_cast<volatile Ts*>(*row++)[blockIdx.x] = reductions.variable), ...);
    __threadfence();
    is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return false;

  const auto collect = [](auto op, auto& variable, auto before, const void* partials) {
    using Op = decltype(op);
    using T = decltype(before);
    T share = Op::template identity<T>;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
      share = Op::of(share, T(static_cast<const volatile T*>(partials)[block]));
    variable = Op::of(before, block_reduce<Op>(share));
  };
  row = partial_results<sizeof...(Ts)>;
  (collect(Ops(), reductions.variable, reductions.before, *row++), ...);
  return threadIdx.x == 0;
}

}  // namespace lanewarp
