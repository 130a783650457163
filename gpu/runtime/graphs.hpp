// The `graph` scope: calls that are captured once and then replayed.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {

/// CUDA graphs of 1, 2, 4 and so on to 64 calls, which between them make any number.
class Graphs {
 public:
  /// `queue` puts one call on the stream. Throws CaptureError.
  Graphs(cudaStream_t stream, const std::function<void()>& queue);

  /// Does not wait.
  void launch(std::int64_t calls) const;

 private:
  cudaStream_t stream_;
  std::array<std::unique_ptr<CUgraphExec_st, Releaser<cudaGraphExecDestroy>>, 7> graphs_;
};

}  // namespace lanewarp::gpu
