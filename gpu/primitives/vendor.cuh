// What the `vendor` variants share: calling CUB and Thrust at their best.
#pragma once

#include <thrust/execution_policy.h>

#include <cstdint>
#include <cub/device/device_transform.cuh>

#include "gpu/launch.cuh"

namespace lanewarp::gpu {

/// Calls `body` with `count` as a 32-bit number where that is safe, for which CUB's kernels are faster.
template <class T, class Body>
cudaError_t with_narrowest(std::size_t count, Body body) {
  if (suits_narrow_count(count, sizeof(T))) return body(static_cast<std::int32_t>(count));
  return body(static_cast<std::int64_t>(count));
}

template <class T>
struct Above {
  T threshold;
  __device__ bool operator()(T x, auto... /*others*/) const { return x > threshold; }
};

/// Thrust on our stream, without its usual wait at the end.
inline auto thrust_on(const Launch& on) { return thrust::cuda::par_nosync.on(on.stream); }

template <class Op, class T, class... In>
void cub_transform(const Launch& on, Op op, T* out, const In*... in) {
  const auto transform = [&](auto count) {
    return cub::DeviceTransform::Transform(::cuda::std::make_tuple((in + on.range.begin)...),
                                           out + on.range.begin, count, op, on.stream);
  };
  if (on.range.size() > 0)
    check(with_narrowest<T>(on.range.size(), transform), "calling cub::DeviceTransform");
}

}  // namespace lanewarp::gpu
