// block-reduction: from the sum that beginners write to the one with shuffles, one change at a time.
#include "common/workloads/reduce.hpp"
#include "gpu/primitives/collectives.cuh"

namespace lanewarp::gpu {
namespace {

constexpr unsigned beginners_threads = 1000;

__device__ float interleaved_sum(Range range, const float* x) {
  float sum = 0;
  for (std::size_t i = range.begin + thread_index(); i < range.end; i += thread_count()) sum += x[i];
  return sum;
}

/// Each thread sums a slice of its own, as a CPU's would. A warp's loads then do not coalesce.
__global__ void sum_contiguous(Range range, const float* x, float* partials) {
  const std::size_t each = ceil_div(range.size(), thread_count());
  const std::size_t begin = range.begin + (thread_index() * each);
  float sum = 0;
  for (std::size_t i = begin; i < begin + each && i < range.end; ++i) sum += x[i];
  partials[thread_index()] = sum;
}

__global__ void sum_interleaved(Range range, const float* x, float* partials) {
  partials[thread_index()] = interleaved_sum(range, x);
}

__global__ void finish_serially(Range range, const float* partials, unsigned count, float* sum) {
  float total = range.begin == 0 ? 0 : *sum;
  for (unsigned k = 0; k < count; ++k) total += partials[k];
  *sum = total;
}

template <auto Kernel, bool EverySm>
void independent_threads(const Reduce<float>& a, const Launch& on) {
  auto* partials = static_cast<float*>(on.scratch);
  const Geometry geometry =
      EverySm ? Geometry{on.device.sm_count, default_block} : Geometry{4, beginners_threads / 4};
  launch(Kernel, {geometry, on.stream}, on.range, a.x, partials);
  launch(finish_serially, {{1, 1}, on.stream}, on.range, partials, geometry.grid * geometry.block, a.sum);
}

std::size_t partials_bytes(const Arguments& /*args*/, const Device& device) {
  return std::max(beginners_threads, device.sm_count * default_block) * sizeof(float);
}

__global__ void finish_with_atomics(Range range, Reduce<float> a) {
  atomicAdd(a.sum, interleaved_sum(range, a.x));
}

__global__ void finish_with_tree(Range range, Reduce<float> a) {
  const float sum = block_tree_sum(interleaved_sum(range, a.x));
  if (threadIdx.x == 0) atomicAdd(a.sum, sum);
}

__global__ void finish_with_shuffles(Range range, Reduce<float> a) {
  const float sum = block_reduce(interleaved_sum(range, a.x));
  if (threadIdx.x == 0) atomicAdd(a.sum, sum);
}

template <auto Kernel>
void whole_device(const Reduce<float>& a, const Launch& on) {
  if (on.range.begin == 0) check(cudaMemsetAsync(a.sum, 0, sizeof(float), on.stream), "clearing the sum");
  launch(Kernel, {fill_device(on.range.size(), on.device), on.stream, default_block * sizeof(float)},
         on.range, a);
}

}  // namespace

void offer_reductions(Catalog& catalog) {
  const auto step = [&](std::string_view name, const Function& run) {
    catalog.offer({"reduce", name, {.f32 = run}, Takes::nothing, {.f32 = partials_bytes}});
  };
  step("contiguous", &independent_threads<sum_contiguous, false>);
  step("interleaved", &independent_threads<sum_interleaved, false>);
  step("more-threads", &independent_threads<sum_interleaved, true>);
  step("atomics", &whole_device<finish_with_atomics>);
  step("tree", &whole_device<finish_with_tree>);
  step("shuffles", &whole_device<finish_with_shuffles>);
}

}  // namespace lanewarp::gpu
