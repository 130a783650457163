// What the `vendor` variants share: calling CUB and Thrust at their best.
#pragma once

#include <thrust/execution_policy.h>

#include <cstdint>
#include <cub/device/device_transform.cuh>
#include <limits>

#include "gpu/launch.cuh"

namespace lanewarp::gpu {

/// Calls `body` with `count` as a 32-bit number where it fits, for which CUB's kernels are faster.
template <class Body>
cudaError_t with_narrowest(std::size_t count, Body body) {
  if (count <= std::numeric_limits<std::int32_t>::max()) return body(static_cast<std::int32_t>(count));
  return body(static_cast<std::int64_t>(count));
}

/// Thrust on our stream, without its usual wait at the end.
inline auto thrust_on(const Launch& on) { return thrust::cuda::par_nosync.on(on.stream); }

template <class Op, class T, class... In>
void cub_transform(const Launch& on, Op op, T* out, const In*... in) {
  const auto transform = [&](auto count) {
    return cub::DeviceTransform::Transform(::cuda::std::make_tuple((in + on.range.begin)...),
                                           out + on.range.begin, count, op, on.stream);
  };
  if (on.range.size() > 0) check(with_narrowest(on.range.size(), transform), "calling cub::DeviceTransform");
}

}  // namespace lanewarp::gpu
