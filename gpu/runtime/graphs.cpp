#include "gpu/runtime/graphs.hpp"

#include <fmt/format.h>

#include "gpu/gpu.hpp"

namespace lanewarp::gpu {
namespace {

using Graph = std::unique_ptr<CUgraph_st, Releaser<cudaGraphDestroy>>;

Graph capture(cudaStream_t stream, const std::function<void()>& queue, std::int64_t calls) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capturing a graph");
  std::string failure;
  try {
    for (std::int64_t k = 0; k < calls; ++k) queue();
  } catch (const std::exception& error) {
    failure = error.what();  // the stream must leave the capture whatever happened
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &captured);
  Graph graph(captured);
  if (failure.empty() && status == cudaSuccess) return graph;
  static_cast<void>(cudaGetLastError());  // or the next launch would be blamed
  throw CaptureError(fmt::format("it cannot be captured in a CUDA graph: {}",
                                 failure.empty() ? cudaGetErrorString(status) : failure));
}

}  // namespace

Graphs::Graphs(cudaStream_t stream, const std::function<void()>& queue) : stream_(stream) {
  for (std::size_t k = 0; k < graphs_.size(); ++k) {
    cudaGraphExec_t graph = nullptr;
    check(cudaGraphInstantiate(&graph, capture(stream, queue, std::int64_t{1} << k).get()),
          "building a graph");
    graphs_[k].reset(graph);
    check(cudaGraphUpload(graph, stream), "building a graph");
  }
  check(cudaStreamSynchronize(stream), "building a graph");
}

void Graphs::launch(std::int64_t calls) const {
  for (std::size_t k = graphs_.size(); k-- > 0;) {
    for (const std::int64_t held = std::int64_t{1} << k; calls >= held; calls -= held)
      check(cudaGraphLaunch(graphs_[k].get(), stream_), "launching a graph");
  }
}

}  // namespace lanewarp::gpu
