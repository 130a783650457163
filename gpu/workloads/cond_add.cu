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
void naive(const Arguments& args, const Launch& on) {
  launch(add_each_if<T>, thread_per_element(on), on.range, CondAdd<T>(args));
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
void shared(const Arguments& args, const Launch& on) {
  launch(add_staged_if<T>, thread_per_element(on, 3 * sizeof(T)), on.range, CondAdd<T>(args));
}

template <class T>
void strided(const Arguments& args, const Launch& on) {
  const CondAdd<T> a(args);
  map_at_any_geometry(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

/// On an H100, of nine shapes: more packs lose up to 3% at half selectivity, larger blocks 15% at a low one.
using Tuning = MapTuning<256, 1>;

template <class T>
void tuned(const Arguments& args, const Launch& on) {
  const CondAdd<T> a(args);
  map<Tuning>(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

template <class T>
void with_cub(const Arguments& args, const Launch& on) {
  const CondAdd<T> a(args);
  cub_transform(on, CondAddOp<T>{a.threshold}, a.y, a.x, a.y, a.z);
}

template <class T>
struct Above {
  T threshold;
  __device__ bool operator()(T x) const { return x > threshold; }
};

template <class T>
void with_thrust(const Arguments& args, const Launch& on) {
  const CondAdd<T> a(args);
  const auto [begin, end] = on.range;
  thrust::transform_if(thrust_on(on), a.y + begin, a.y + end, a.z + begin, a.x + begin, a.y + begin, AddOp{},
                       Above<T>{a.threshold});
}

}  // namespace

void offer_cond_add(Catalog& catalog) {
  catalog.offer({"cond_add", "naive", LANEWARP_EACH_TYPE(naive), Takes::any_block});
  catalog.offer({"cond_add", "shared", LANEWARP_EACH_TYPE(shared), Takes::whole_warps});
  catalog.offer({"cond_add", "strided", LANEWARP_EACH_TYPE(strided), Takes::any_block_and_grid});
  catalog.offer({"cond_add", "tuned", LANEWARP_EACH_TYPE(tuned)});
  catalog.offer({.workload = "cond_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_cub),
                 .way = "cub::DeviceTransform"});
  catalog.offer({.workload = "cond_add",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_TYPE(with_thrust),
                 .way = "thrust::transform_if"});
}

}  // namespace lanewarp::gpu
