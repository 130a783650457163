#pragma once

#include "gpu/runtime/handles.hpp"

namespace lanewarp::gpu {

/// The clock of the `kernel` scope. A kernel holds the stream until the whole call is queued between two
/// events, so that the host's time to launch is not in the result.
class Stopwatch {
 public:
  Stopwatch();

  /// A kernel must have run once before it is queued here: loading it would wait for the held stream.
  void start(cudaStream_t stream);

  /// Releases the stream, waits for it, and returns the seconds between the events.
  double stop(cudaStream_t stream);

 private:
  PinnedMemory gate_;
  Event begin_;
  Event end_;
};

/// Launches an empty kernel and waits for it.
void launch_nothing(cudaStream_t stream);

}  // namespace lanewarp::gpu
