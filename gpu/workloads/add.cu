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
void naive(const Arguments& args, const Launch& on) {
  launch(add_each<T>, thread_per_element(on), on.range, Add<T>(args));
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
void shared(const Arguments& args, const Launch& on) {
  launch(add_staged<T>, thread_per_element(on, 2 * sizeof(T)), on.range, Add<T>(args));
}

template <class T>
void strided(const Arguments& args, const Launch& on) {
  const Add<T> a(args);
  map_at_any_geometry(on, AddOp{}, a.out, a.x, a.y);
}

/// On an H100 nine shapes were within 1.5% of each other at 2^28. Larger blocks led there, smaller ones when
/// short.
using Tuning = MapTuning<512, 1>;

template <class T>
void tuned(const Arguments& args, const Launch& on) {
  const Add<T> a(args);
  map<Tuning>(on, AddOp{}, a.out, a.x, a.y);
}

template <class T>
void with_cub(const Arguments& args, const Launch& on) {
  const Add<T> a(args);
  cub_transform(on, AddOp{}, a.out, a.x, a.y);
}

template <class T>
void with_thrust(const Arguments& args, const Launch& on) {
  const Add<T> a(args);
  const auto [begin, end] = on.range;
  thrust::transform(thrust_on(on), a.x + begin, a.x + end, a.y + begin, a.out + begin, AddOp{});
}

}  // namespace

void offer_add(Catalog& catalog) {
  catalog.offer({"add", "naive", LANEWARP_EACH_TYPE(naive), Takes::any_block});
  catalog.offer({"add", "shared", LANEWARP_EACH_TYPE(shared), Takes::whole_warps});
  catalog.offer({"add", "strided", LANEWARP_EACH_TYPE(strided), Takes::any_block_and_grid});
  catalog.offer({"add", "tuned", LANEWARP_EACH_TYPE(tuned)});
  catalog.offer({.workload = "add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_cub),
                 .way = "cub::DeviceTransform"});
  catalog.offer({.workload = "add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_thrust),
                 .way = "thrust::transform"});
}

}  // namespace lanewarp::gpu
