// out[i] = x[i] + y[i] on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include <thrust/transform.h>

#include "common/workloads/add.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/vendor.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void add_each(Range range, Add<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) a.out[i] = add(a.x[i], a.y[i]);
}

template <class T>
void naive(const Add<T>& a, const Launch& on) {
  launch(add_each<T>, thread_per_element(on), on.range, a);
}

/// The block stages its tiles of x and y, then computes from them. No value is used twice, so this can only
/// cost; it is here because it is often advised.
template <class T>
__global__ void add_staged(Range range, Add<T> a) {
  T* x = dynamic_shared<T>();
  T* y = x + blockDim.x;
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) {
    x[threadIdx.x] = a.x[i];
    y[threadIdx.x] = a.y[i];
  }
  __syncthreads();
  if (i < range.end) a.out[i] = add(x[threadIdx.x], y[threadIdx.x]);
}

template <class T>
void shared(const Add<T>& a, const Launch& on) {
  launch(add_staged<T>, thread_per_element(on, 2 * sizeof(T)), on.range, a);
}

template <class T>
void strided(const Add<T>& a, const Launch& on) {
  map_at_any_geometry(on, AddOp{}, a.out, a.x, a.y);
}

/// On an H100 nine shapes were within 1.5% of each other at 2^28, and smaller blocks led when short.
using Shape = TileShape<256, 1>;

template <class T>
void tuned(const Add<T>& a, const Launch& on) {
  map<Shape>(on, AddOp{}, a.out, a.x, a.y);
}

template <class T>
void with_cub(const Add<T>& a, const Launch& on) {
  cub_transform(on, AddOp{}, a.out, a.x, a.y);
}

template <class T>
void with_thrust(const Add<T>& a, const Launch& on) {
  const auto [begin, end] = on.range;
  thrust::transform(thrust_on(on), a.x + begin, a.x + end, a.y + begin, a.out + begin, AddOp{});
}

}  // namespace

void offer_add(Catalog& catalog) {
  catalog.offer({"add", "naive", LANEWARP_EACH_OF(WithI64AndF16, naive), Takes::any_block});
  catalog.offer({"add", "shared", LANEWARP_EACH_OF(WithI64AndF16, shared), Takes::whole_warps});
  catalog.offer({"add", "strided", LANEWARP_EACH_OF(WithI64AndF16, strided), Takes::any_block_and_grid});
  catalog.offer({"add", "tuned", LANEWARP_EACH_OF(WithI64AndF16, tuned)});
  catalog.offer({.workload = "add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64AndF16, with_cub),
                 .implementation = "cub::DeviceTransform"});
  catalog.offer({.workload = "add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64AndF16, with_thrust),
                 .implementation = "thrust::transform"});
}

}  // namespace lanewarp::gpu
