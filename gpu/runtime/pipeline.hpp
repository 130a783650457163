// The `pipelined` transfer, for every variant of every workload.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "gpu/runtime/handles.hpp"
#include "gpu/runtime/steps.hpp"

namespace lanewarp::gpu {

using QueueKernel = std::function<void(Range, cudaStream_t)>;

/// Overlaps host-to-device copies, kernels and device-to-host copies on three streams. DMA over PCIe reaches
/// only pinned memory, so pageable arrays are staged: the host's threads copy each step through a ring of
/// pinned slots while others are in flight.
class Pipeline {
 public:
  struct Job {
    std::span<const Step> steps;
    const Arguments& host;
    const Arguments& device;
    const QueueKernel& queue_kernel;
  };

  Pipeline();

  /// Both return when the outputs are in the host's arrays.
  void run_pinned(const Job& job);
  void run_staged(const Job& job, int threads);

  cudaStream_t upload_stream() const { return up_.get(); }
  cudaStream_t download_stream() const { return down_.get(); }

 private:
  /// Steps that may be in flight while the threads fill the next slot.
  static constexpr std::size_t lag = 3;

  void queue(const Job& job, const Step& step, std::byte* slot);
  cudaStream_t last_stream(const Job& job) const;

  Stream up_ = make_stream();
  Stream compute_ = make_stream();
  Stream down_ = make_stream();
  Event passed_ = make_event();
  PinnedMemory slots_;
  std::array<Event, lag + 1> slot_done_;
};

}  // namespace lanewarp::gpu
