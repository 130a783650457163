// The GPU's limits. A limit must not lose to a workload, so each probe has several implementations and the
// fastest at each size stands. Probes take their whole arrays: they are never pipelined.
#include "common/probes/probes.hpp"
#include "gpu/probes/parity.cuh"

namespace lanewarp::gpu {
namespace {

constexpr int width = per_vector<Word>;

template <int Loads, unsigned Block, unsigned Waves>
void read(const Probed<>& a, const Launch& on) {
  launch_read<Loads, width>(a, on, fill_device(a.n, on.device, {.block = Block}, Loads * width, Waves));
}

/// Stores `x`, or with no `x` a constant.
template <int Vectors, bool Copies>
__global__ void store_words(std::size_t n, const Word* x, Word* out) {
  await_previous_kernel();
  const auto index = [](int v) {
    return ((((std::size_t{blockIdx.x} * Vectors) + v) * blockDim.x) + threadIdx.x) * width;
  };
  Vector<Word> vectors[Vectors];  // NOLINT(*-avoid-c-arrays)
  for (int v = 0; v < Vectors; ++v) {
    vectors[v] = {written_word, written_word, written_word, written_word};
    if (Copies && index(v) + width <= n) vectors[v] = load_vector<width>(x + index(v));
  }
  for (int v = 0; v < Vectors; ++v) {
    if (index(v) + width <= n) store_vector(out + index(v), vectors[v]);
  }
  if (const std::size_t i = (n / width * width) + thread_index(); i < n)
    out[i] = Copies ? x[i] : written_word;
}

template <int Vectors, bool Copies>
void store(const Probed<>& a, const Launch& on) {
  launch_dependent<store_words<Vectors, Copies>>({cover(a.n, on.device, {}, Vectors * width), on.stream}, a.n,
                                                 a.x, a.out);
}

/// Independent ones in each thread.
constexpr int fma_chains = 4;

/// Unrolling leaves almost nothing but fmas to issue.
template <class T>
__global__ void take_rounds(std::size_t n, T one, const T* x, T* out) {
  const std::size_t first = thread_index() * fma_chains;
  Vector<T, fma_chains> values{};
  for (int k = 0; k < fma_chains; ++k) values.at[k] = first + k < n ? x[first + k] : 0;
#pragma unroll 32
  for (int round = 0; round < fma_rounds; ++round) {
    for (T& value : values.at) value = std::fma(value, one, one);
  }
  for (int k = 0; k < fma_chains && first + k < n; ++k) out[first + k] = values.at[k];
}

template <class T>
void multiply_add(const FmaRounds<T>& a, const Launch& on) {
  launch(take_rounds<T>, {cover(a.n, on.device, {}, fma_chains), on.stream}, a.n, a.one, a.x, a.out);
}

void move(void* to, const void* from, std::size_t words, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, words * sizeof(Word), cudaMemcpyDefault, stream), "probing a copy");
}

void library_copy(const Probed<>& a, const Launch& on) { move(a.out, a.x, a.n, on.stream); }

/// The timed call only moves x up, out down, or both at once. A checking call goes on to complete a copy from
/// the host's x to the host's out, to which each direction that is timed contributes its part.
template <bool Up, bool Down>
void pcie(const Arguments& device, const PcieLaunch& on) {
  const auto finish = [&] {
    for (cudaStream_t stream : {on.up, on.down}) check(cudaStreamSynchronize(stream), "probing PCIe");
  };
  if (on.checking && Down) {
    move(device.array<Word>(1), on.host.array<Word>(0), device.n, on.up);
    finish();
  }
  if (Up) move(device.array<Word>(0), on.host.array<Word>(0), device.n, on.up);
  if (Down) move(on.host.array<Word>(1), device.array<Word>(1), device.n, on.down);
  finish();
  if (on.checking && Up) {
    move(on.host.array<Word>(1), device.array<Word>(0), Down ? device.n / 2 : device.n, on.down);
    finish();
  }
}

}  // namespace

void offer_probes(Catalog& catalog) {
  const auto limit = [&](std::string_view probe, const Function& run, std::string_view name) {
    catalog.offer({probe, "limit", {.i32 = run}, Takes::nothing, {.i32 = parity_scratch}, name});
  };
  limit("probe/read", &read<4, 512, 1>, "one wave");
  limit("probe/read", &read<4, 256, 4>, "four waves");
  limit("probe/read", &read<8, 1024, 1>, "large blocks");
  limit("probe/read", &read<4, 1024, 64>, "64 waves");
  limit("probe/copy", &store<1, true>, "16 bytes a thread");
  limit("probe/copy", &store<2, true>, "32 bytes a thread");
  limit("probe/copy", &library_copy, "cudaMemcpyAsync");
  limit("probe/write", &store<1, false>, "16 bytes a thread");
  limit("probe/write", &store<4, false>, "64 bytes a thread");
  limit("probe/latency", &store<1, false>, "");
  catalog.offer({"probe/fma", "limit", {&multiply_add<float>, &multiply_add<double>}});
  catalog.offer({.workload = "probe/upload", .variant = "limit", .run = {}, .pcie = &pcie<true, false>});
  catalog.offer({.workload = "probe/download", .variant = "limit", .run = {}, .pcie = &pcie<false, true>});
  catalog.offer({.workload = "probe/duplex", .variant = "limit", .run = {}, .pcie = &pcie<true, true>});
}

}  // namespace lanewarp::gpu
