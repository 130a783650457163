#include "gpu/runtime/pipeline.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>

namespace lanewarp::gpu {
namespace {

std::byte* address(const Arguments& arrays, const Piece& piece) {
  return arrays.arrays[piece.array].bytes().data() + piece.offset;
}

/// Calls `visit(piece, offset)` with each piece's place in a slot, from `offset` on; returns the next place.
template <class Visit>
std::size_t lay_out(std::span<const Piece> pieces, std::size_t offset, Visit visit) {
  for (const Piece& piece : pieces) {
    visit(piece, offset);
    offset += round_up(piece.bytes, piece_alignment);
  }
  return offset;
}

std::size_t downloads_offset(const Step& step) {
  return lay_out(step.uploads, 0, [](const Piece&, std::size_t) {});
}

/// The calling thread's share of a copy that the whole team makes.
void copy_share(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t share = round_up(ceil_div(bytes, omp_get_num_threads()), piece_alignment);
  const std::size_t begin = std::min(bytes, share * omp_get_thread_num());
  std::memcpy(to + begin, from + begin, std::min(share, bytes - begin));
}

}  // namespace

Pipeline::Pipeline() : slots_(make_pinned((lag + 1) * slot_bytes)) {
  for (Event& done : slot_done_) done = make_event();
}

/// A single step has nothing to overlap, and one stream spares it two cross-stream waits.
cudaStream_t Pipeline::last_stream(const Job& job) const {
  return job.steps.size() == 1 ? compute_.get() : down_.get();
}

void Pipeline::queue(const Job& job, const Step& step, std::byte* slot) {
  cudaStream_t down = last_stream(job);
  cudaStream_t up = job.steps.size() == 1 ? down : up_.get();
  const auto order = [&](cudaStream_t from, cudaStream_t to) {
    if (from == to) return;
    check(cudaEventRecord(passed_.get(), from), "ordering the pipeline");
    check(cudaStreamWaitEvent(to, passed_.get()), "ordering the pipeline");
  };
  const auto on_host = [&](const Piece& piece, std::size_t offset) {
    return slot != nullptr ? slot + offset : address(job.host, piece);
  };

  const std::size_t rest = lay_out(step.uploads, 0, [&](const Piece& piece, std::size_t offset) {
    check(cudaMemcpyAsync(address(job.device, piece), on_host(piece, offset), piece.bytes,
                          cudaMemcpyHostToDevice, up),
          "copying to the device");
  });
  order(up, compute_.get());
  if (step.range) job.queue_kernel(*step.range, compute_.get());
  order(compute_.get(), down);
  lay_out(step.downloads, rest, [&](const Piece& piece, std::size_t offset) {
    check(cudaMemcpyAsync(on_host(piece, offset), address(job.device, piece), piece.bytes,
                          cudaMemcpyDeviceToHost, down),
          "copying from the device");
  });
}

void Pipeline::run_pinned(const Job& job) {
  for (const Step& step : job.steps) queue(job, step, nullptr);
  check(cudaStreamSynchronize(last_stream(job)), "running the pipeline");
}

void Pipeline::run_staged(const Job& job, int threads) {
  const auto slot = [&](std::size_t k) { return slots_.get() + (k % (lag + 1) * slot_bytes); };
  const auto done = [&](std::size_t k) { return slot_done_[k % (lag + 1)].get(); };

  // Iteration k fills the slot of step k and empties that of step k - lag.
  const std::size_t count = job.steps.size();
  for (std::size_t k = 0; k < count + lag; ++k) {
    const bool fills = k < count;
    const bool empties = k >= lag;
    if (empties) check(cudaEventSynchronize(done(k - lag)), "running the pipeline");
    if (!fills && (!empties || job.steps[k - lag].downloads.empty())) continue;
#pragma omp parallel num_threads(threads) if (threads > 1)
    {
      if (fills) {
        lay_out(job.steps[k].uploads, 0, [&](const Piece& piece, std::size_t offset) {
          copy_share(slot(k) + offset, address(job.host, piece), piece.bytes);
        });
      }
      if (empties) {
        const Step& finished = job.steps[k - lag];
        lay_out(finished.downloads, downloads_offset(finished), [&](const Piece& piece, std::size_t offset) {
          copy_share(address(job.host, piece), slot(k - lag) + offset, piece.bytes);
        });
      }
    }
    if (!fills) continue;
    queue(job, job.steps[k], slot(k));
    check(cudaEventRecord(done(k), last_stream(job)), "ordering the pipeline");
  }
}

}  // namespace lanewarp::gpu
