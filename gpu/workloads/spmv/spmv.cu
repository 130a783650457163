// y = A x on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include "common/workloads/spmv.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/workloads/spmv/cusparse.hpp"
#include "gpu/workloads/spmv/tuned.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void multiply_each_row(Spmv<T> a) {
  const std::size_t row = thread_index();
  if (row >= static_cast<std::size_t>(a.rows)) return;
  T sum = 0;
  for (Index k = a.indptr[row], end = a.indptr[row + 1]; k < end; ++k) sum += a.values[k] * a.x[a.indices[k]];
  a.y[row] = sum;
}

template <class T>
void naive(const Spmv<T>& a, const Launch& on) {
  launch(multiply_each_row<T>, {cover(a.rows, on.device, on.wanted), on.stream}, a);
}

/// A warp for each row, so that its loads coalesce. The lanes' sums meet in shared memory.
template <class T>
__global__ void multiply_by_warps(Spmv<T> a) {
  T* sum = dynamic_shared<T>() + threadIdx.x;
  const std::size_t row = thread_index() / warp_size;
  if (row >= static_cast<std::size_t>(a.rows)) return;
  T mine = 0;
  const unsigned end = a.indptr[row + 1];
  for (unsigned k = a.indptr[row] + lane_index(); k < end; k += warp_size)
    mine += a.values[k] * a.x[a.indices[k]];
  *sum = mine;
  for (unsigned half = warp_size / 2; half > 0; half /= 2) {
    __syncwarp();
    if (lane_index() < half) *sum += sum[half];
  }
  if (lane_index() == 0) a.y[row] = *sum;
}

template <class T>
void shared(const Spmv<T>& a, const Launch& on) {
  const Geometry geometry = cover(std::size_t{warp_size} * a.rows, on.device, on.wanted);
  launch(multiply_by_warps<T>, {geometry, on.stream, geometry.block * sizeof(T)}, a);
}

template <class T>
ProductPlan plan_for(const Spmv<T>& a, const Device& device) {
  return plan_product(a.rows, a.entries, a.columns, sizeof(T), device);
}

template <class T>
void tuned(const Spmv<T>& a, const Launch& on) {
  auto* parts = static_cast<PathPart<T>*>(on.scratch);
  const ProductPlan plan = plan_for(a, on.device);
  launch_dependent<multiply_parts<T>>({{plan.blocks, product_threads}, on.stream}, a, parts, plan);
  if (plan.parts > 1)
    launch_dependent<complete_rows<T>>({cover(plan.parts, on.device), on.stream}, a, parts, plan);
}

template <class T>
std::size_t tuned_scratch(const Spmv<T>& a, const Device& device) {
  return plan_for(a, device).parts * sizeof(PathPart<T>);
}

}  // namespace

void offer_spmv(Catalog& catalog) {
  const auto offer = [&](Kernel kernel) {
    kernel.takes_ranges = false;  // a range of the entries does not tell which rows it finishes
    catalog.offer(kernel);
  };
  offer({"spmv", "naive", LANEWARP_EACH_OF(FloatTypes, naive), Takes::any_block});
  offer({"spmv", "shared", LANEWARP_EACH_OF(FloatTypes, shared), Takes::whole_warps});
  offer({"spmv", "tuned", LANEWARP_EACH_OF(FloatTypes, tuned), Takes::nothing,
         LANEWARP_EACH_OF(FloatTypes, tuned_scratch)});
  for (const Kernel& kernel : cusparse_kernels()) offer(kernel);
}

}  // namespace lanewarp::gpu
