// Which shape the direct gather takes at which sizes. Plain host code, tested without a GPU.
#pragma once

#include "common/types.hpp"
#include "gpu/primitives/slicing/plan.hpp"

namespace lanewarp::gpu {

enum class DirectGather : std::uint8_t {
  spread,    ///< at most two waves of threads that have two elements each
  cached,    ///< the indices and the output fit L2
  streamed,  ///< they do not
};

inline DirectGather direct_gather_for(std::size_t count, std::size_t element_bytes, const Device& device) {
  if (count <= std::size_t{4} * device.sm_count * device.max_threads_per_sm) return DirectGather::spread;
  return count * (sizeof(Index) + element_bytes) <= device.l2_bytes ? DirectGather::cached
                                                                    : DirectGather::streamed;
}

}  // namespace lanewarp::gpu
