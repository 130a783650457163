// ++counts[keys[i]] on the GPU. Its kernels are those of the scatter-add, with terms of 1; then the vendor's.
#include <cub/device/device_histogram.cuh>

#include "common/workloads/histogram.hpp"
#include "gpu/primitives/scatter.cuh"

namespace lanewarp::gpu {
namespace {

template <class Key>
void naive(const Histogram<Key>& a, const Launch& on) {
  scatter_by_atomics(on, a.as_scatter());
}

template <class Key>
void shared(const Histogram<Key>& a, const Launch& on) {
  scatter_through_shared(on, a.as_scatter());
}

template <class Key>
void tuned(const Histogram<Key>& a, const Launch& on) {
  scatter(on, a.as_scatter());
}

/// With integer levels CUB finds a key's bin by a 64-bit division, and with float levels by a multiplication,
/// which is exact up to 2^24 bins.
template <class Key>
cudaError_t cub_histogram(void* scratch, std::size_t& bytes, const Histogram<Key>& a, cudaStream_t stream) {
  return cub::DeviceHistogram::HistogramEven(scratch, bytes, a.keys, a.counts, static_cast<int>(a.bins) + 1,
                                             0.0F, static_cast<float>(a.bins), static_cast<int>(a.n), stream);
}

template <class Key>
void with_cub(const Histogram<Key>& a, const Launch& on) {
  if (a.n == 0) return clear_if_asked(on, a.as_scatter());
  std::size_t bytes = on.scratch_bytes;
  check(cub_histogram(on.scratch, bytes, a, on.stream), "calling cub::DeviceHistogram");
}

template <class Key>
std::size_t cub_scratch(const Histogram<Key>& a, const Device& /*device*/) {
  std::size_t bytes = 0;
  if (a.n > 0) check(cub_histogram(nullptr, bytes, a, nullptr), "sizing cub::DeviceHistogram");
  return bytes;
}

/// CUB gives each block a table of its own, and past 256 bins in global memory. Plain atomics may then be
/// faster, and past this many bins those tables would take gigabytes.
constexpr std::size_t most_cub_bins = std::size_t{1} << 19U;

}  // namespace

void offer_histogram(Catalog& catalog) {
  catalog.offer({"histogram", "naive", LANEWARP_EACH_OF(KeyTypes, naive), Takes::any_block});
  catalog.offer({"histogram", "shared", LANEWARP_EACH_OF(KeyTypes, shared), Takes::whole_warps});
  catalog.offer({"histogram", "tuned", LANEWARP_EACH_OF(KeyTypes, tuned)});
  catalog.offer({.workload = "histogram",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(KeyTypes, with_cub),
                 .scratch = LANEWARP_EACH_OF(KeyTypes, cub_scratch),
                 .implementation = "cub::DeviceHistogram",
                 .takes_ranges = false,
                 .suits = [](const Arguments& args) { return args.length("counts") <= most_cub_bins; }});
  catalog.offer({.workload = "histogram",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(KeyTypes, naive),
                 .implementation = "atomics",
                 .suits = [](const Arguments& args) { return args.length("counts") > 256; }});
}

}  // namespace lanewarp::gpu
