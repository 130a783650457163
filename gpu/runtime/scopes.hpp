// The four scopes of a GPU time, implemented once for all workloads.
#pragma once

#include <memory>

#include "gpu/gpu.hpp"
#include "gpu/runtime/pipeline.hpp"
#include "gpu/runtime/stopwatch.hpp"

namespace lanewarp::gpu {

/// What outlives any one problem.
struct Equipment {
  const Device& device;
  Stream stream = make_stream();
  Stopwatch stopwatch{};
  Pipeline pipeline{};
  PinnedMemory scalars =
      make_pinned(max_arrays * sizeof(double));  ///< where the `call` scope's results arrive
};

std::unique_ptr<Residence> make_residence(const Problem& problem, Equipment& equipment);

}  // namespace lanewarp::gpu
