#include <stdexcept>

#include "gpu/launch.cuh"
#include "gpu/runtime/stopwatch.hpp"

namespace lanewarp::gpu {
namespace {

/// In host memory that the device can see.
struct Gate {
  volatile int open;
  volatile int gave_up;
};

__global__ void hold(Gate* gate) {
  const Timeout timeout(1LL << 32U);  // about two seconds
  while (gate->open == 0) {
    if (timeout.has_passed()) {
      gate->gave_up = 1;
      return;
    }
  }
}

__global__ void nothing() {}

}  // namespace

void launch_nothing(cudaStream_t stream) {
  launch(nothing, {{1, 1}, stream});
  check(cudaStreamSynchronize(stream), "running a kernel");
}

Stopwatch::Stopwatch()
    : gate_(make_pinned(sizeof(Gate))),
      begin_(make_event(cudaEventDefault)),
      end_(make_event(cudaEventDefault)) {}

void Stopwatch::start(cudaStream_t stream) {
  auto* gate = reinterpret_cast<Gate*>(gate_.get());
  gate->open = 0;
  gate->gave_up = 0;
  launch(hold, {{1, 1}, stream}, gate);
  check(cudaEventRecord(begin_.get(), stream), "starting the clock");
}

double Stopwatch::stop(cudaStream_t stream) {
  auto* gate = reinterpret_cast<Gate*>(gate_.get());
  const cudaError_t recorded = cudaEventRecord(end_.get(), stream);
  gate->open = 1;
  check(recorded, "stopping the clock");
  check(cudaEventSynchronize(end_.get()), "running a kernel");
  if (gate->gave_up != 0) {
    throw std::runtime_error(
        "the kernel scope cannot be timed while launches block (a profiler, a sanitizer, "
        "CUDA_LAUNCH_BLOCKING, or a variant that waits); "
        "use --scope call, or verify");
  }
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, begin_.get(), end_.get()), "reading the clock");
  return milliseconds * 1e-3;
}

}  // namespace lanewarp::gpu
