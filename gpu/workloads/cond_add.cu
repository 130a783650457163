// if (x[i] > threshold) y[i] += z[i] on the GPU: from the textbook kernel to the tuned one, and then the
// vendor's.
#include <thrust/transform.h>

#include "common/workloads/add.hpp"
#include "common/workloads/cond_add.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/vendor.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void add_each_if(Range range, CondAdd<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end && a.x[i] > a.threshold) a.y[i] = add(a.y[i], a.z[i]);
}

template <class T>
void naive(const CondAdd<T>& a, const Launch& on) {
  launch(add_each_if<T>, thread_per_element(on), on.range, a);
}

/// The block stages its tiles of x, y and z, then computes from them. No value is used twice; what this
/// changes is that y and z are loaded without waiting for the condition, and whether or not it holds.
template <class T>
__global__ void add_staged_if(Range range, CondAdd<T> a) {
  T* x = dynamic_shared<T>();
  T* y = x + blockDim.x;
  T* z = y + blockDim.x;
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) {
    x[threadIdx.x] = a.x[i];
    y[threadIdx.x] = a.y[i];
    z[threadIdx.x] = a.z[i];
  }
  __syncthreads();
  if (i < range.end && x[threadIdx.x] > a.threshold) a.y[i] = add(y[threadIdx.x], z[threadIdx.x]);
}

template <class T>
void shared(const CondAdd<T>& a, const Launch& on) {
  launch(add_staged_if<T>, thread_per_element(on, 3 * sizeof(T)), on.range, a);
}

template <class T>
void strided(const CondAdd<T>& a, const Launch& on) {
  map_at_any_geometry(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

/// On an H100, of nine shapes: more vectors lose up to 3% at half selectivity, larger blocks 15% at a low
/// one.
using Shape = TileShape<256, 1>;

template <class T>
void tuned(const CondAdd<T>& a, const Launch& on) {
  map<Shape>(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

template <class T>
void with_cub(const CondAdd<T>& a, const Launch& on) {
  cub_transform(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

template <class T>
void with_thrust(const CondAdd<T>& a, const Launch& on) {
  const auto [begin, end] = on.range;
  thrust::transform_if(thrust_on(on), a.y + begin, a.y + end, a.z + begin, a.x + begin, a.y + begin, AddOp{},
                       Above<T>{a.threshold});
}

#if CUB_VERSION >= 300200
/// Loads all three arrays, and stores only where the condition holds.
template <class T>
void with_cub_if(const CondAdd<T>& a, const Launch& on) {
  const std::size_t first = on.range.begin;
  const auto transform = [&](auto count) {
    return cub::DeviceTransform::TransformIf(::cuda::std::make_tuple(a.x + first, a.y + first, a.z + first),
                                             a.y + first, count, Above<T>{a.threshold},
                                             CondAddOp<T>{a.threshold}, on.stream);
  };
  if (on.range.size() > 0)
    check(with_narrowest<T>(on.range.size(), transform), "calling cub::DeviceTransform");
}
#endif

}  // namespace

void offer_cond_add(Catalog& catalog) {
  catalog.offer({"cond_add", "naive", LANEWARP_EACH_OF(WithI64, naive), Takes::any_block});
  catalog.offer({"cond_add", "shared", LANEWARP_EACH_OF(WithI64, shared), Takes::whole_warps});
  catalog.offer({"cond_add", "strided", LANEWARP_EACH_OF(WithI64, strided), Takes::any_block_and_grid});
  catalog.offer({"cond_add", "tuned", LANEWARP_EACH_OF(WithI64, tuned)});
  catalog.offer({.workload = "cond_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64, with_cub),
                 .implementation = "cub::DeviceTransform"});
  catalog.offer({.workload = "cond_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64, with_thrust),
                 .implementation = "thrust::transform_if"});
#if CUB_VERSION >= 300200
  catalog.offer({.workload = "cond_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64, with_cub_if),
                 .implementation = "cub::DeviceTransform::TransformIf"});
#endif
}

}  // namespace lanewarp::gpu
