// The GPU's limits. A limit must not lose to a workload, so each probe comes in several ways and the fastest
// at each size stands. Probes take their whole arrays: they are never pipelined.
#include "common/probes/probes.hpp"
#include "gpu/probes/parity.cuh"

namespace lanewarp::gpu {
namespace {

constexpr int width = per_pack<Word>;

template <int Loads, unsigned Block, unsigned Waves>
void read(const Arguments& args, const Launch& on) {
  launch_read<Loads, width>(args, on, fill_device(args.n, on.device, {.block = Block}, Loads * width, Waves));
}

/// Stores `x`, or with no `x` a constant.
template <int Packs, bool Copies>
__global__ void store_words(std::size_t n, const Word* __restrict__ x, Word* __restrict__ out) {
#pragma unroll
  for (int p = 0; p < Packs; ++p) {
    const std::size_t i = ((((std::size_t{blockIdx.x} * Packs) + p) * blockDim.x) + threadIdx.x) * width;
    if (i + width <= n) {
      store_pack(out + i, Copies ? load_pack<width>(x + i)
                                 : Pack<Word>{written_word, written_word, written_word, written_word});
    } else {
      for (std::size_t k = i; k < n; ++k) out[k] = Copies ? x[k] : written_word;
    }
  }
}

template <int Packs, bool Copies>
void store(const Arguments& args, const Launch& on) {
  launch(store_words<Packs, Copies>, {cover(args.n, on.device, {}, Packs * width), on.stream}, args.n,
         args.array<const Word>(0), args.array<Word>(Copies ? 1 : 0));
}

/// Independent ones in each thread.
constexpr int fma_chains = 4;

/// Unrolling leaves almost nothing but fmas to issue.
template <class T>
__global__ void take_rounds(std::size_t n, T one, const T* x, T* out) {
  const std::size_t first = thread_index() * fma_chains;
  Pack<T, fma_chains> values{};
  for (int k = 0; k < fma_chains; ++k) values.at[k] = first + k < n ? x[first + k] : 0;
#pragma unroll 32
  for (int round = 0; round < fma_rounds; ++round) {
    for (T& value : values.at) value = std::fma(value, one, one);
  }
  for (int k = 0; k < fma_chains && first + k < n; ++k) out[first + k] = values.at[k];
}

template <class T>
void multiply_add(const Arguments& args, const Launch& on) {
  launch(take_rounds<T>, {cover(args.n, on.device, {}, fma_chains), on.stream}, args.n,
         static_cast<T>(args.parameter), args.array<const T>(0), args.array<T>(1));
}

void move(void* to, const void* from, std::size_t words, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, words * sizeof(Word), cudaMemcpyDefault, stream), "probing a copy");
}

void library_copy(const Arguments& args, const Launch& on) {
  move(args.arrays[1], args.arrays[0], args.n, on.stream);
}

/// The timed call only moves x up, out down, or both at once. A checking call goes on to complete a copy from
/// the host's x to the host's out, to which each direction that is timed contributes its part.
template <bool Up, bool Down>
void link(const Arguments& device, const LinkLaunch& on) {
  const auto finish = [&] {
    for (cudaStream_t stream : {on.up, on.down}) check(cudaStreamSynchronize(stream), "probing the link");
  };
  if (on.checking && Down) {
    move(device.arrays[1], on.host.arrays[0], device.n, on.up);
    finish();
  }
  if (Up) move(device.arrays[0], on.host.arrays[0], device.n, on.up);
  if (Down) move(on.host.arrays[1], device.arrays[1], device.n, on.down);
  finish();
  if (on.checking && Up) {
    move(on.host.arrays[1], device.arrays[0], Down ? device.n / 2 : device.n, on.down);
    finish();
  }
}

}  // namespace

void offer_probes(Catalog& catalog) {
  const auto way = [&](std::string_view probe, Function run, std::string_view name) {
    catalog.offer({probe, "limit", {.i32 = run}, Takes::nothing, {.i32 = parity_scratch}, name});
  };
  way("probe/read", read<4, 512, 1>, "one wave");
  way("probe/read", read<4, 256, 4>, "four waves");
  way("probe/read", read<8, 1024, 1>, "large blocks");
  way("probe/copy", store<1, true>, "16 bytes a thread");
  way("probe/copy", store<2, true>, "32 bytes a thread");
  way("probe/copy", library_copy, "cudaMemcpyAsync");
  way("probe/write", store<1, false>, "16 bytes a thread");
  way("probe/write", store<4, false>, "64 bytes a thread");
  way("probe/latency", store<1, false>, "");
  catalog.offer({"probe/fma", "limit", {multiply_add<float>, multiply_add<double>}});
  catalog.offer({.workload = "probe/upload", .variant = "limit", .run = {}, .link = link<true, false>});
  catalog.offer({.workload = "probe/download", .variant = "limit", .run = {}, .link = link<false, true>});
  catalog.offer({.workload = "probe/duplex", .variant = "limit", .run = {}, .link = link<true, true>});
}

}  // namespace lanewarp::gpu
