// out[i] = x[0] + ... + x[i] on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include <bit>
#include <cub/device/device_scan.cuh>

#include "common/workloads/scan.hpp"
#include "gpu/primitives/scan.cuh"
#include "gpu/primitives/vendor.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void add_earlier_ranges(Range range, T* out) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) out[i] = add(out[range.begin - 1], out[i]);
}

/// For the variants that scan each range from zero.
template <class T>
void continue_scan(const Launch& on, T* out) {
  if (on.range.begin > 0) launch(add_earlier_ranges<T>, thread_per_element(on), on.range, out);
}

template <class T>
__global__ void add_from_distance(std::size_t n, std::size_t distance, const T* in, T* out) {
  const std::size_t i = thread_index();
  if (i < n) out[i] = i >= distance ? add(in[i - distance], in[i]) : in[i];
}

/// Hillis and Steele's scan: a launch for each doubling, double-buffered between the output and scratch.
template <class T>
void naive(const Scan<T>& a, const Launch& on) {
  const std::size_t n = on.range.size();
  const int passes = n < 2 ? 1 : std::bit_width(n - 1);
  const T* in = a.x + on.range.begin;
  for (int pass = 0; pass < passes; ++pass) {
    T* out = (passes - pass) % 2 == 1 ? a.out + on.range.begin : static_cast<T*>(on.scratch);
    launch(add_from_distance<T>, thread_per_element(on), n, std::size_t{1} << pass, in, out);
    in = out;
  }
  continue_scan(on, a.out);
}

template <class T>
std::size_t naive_scratch(const Scan<T>& a, const Device& /*device*/) {
  return a.n * sizeof(T);
}

/// The same doubling within a block, in shared memory.
template <class T>
__global__ void scan_blocks(std::size_t n, const T* in, T* out, T* block_sums) {
  T* values = dynamic_shared<T>();
  const std::size_t i = thread_index();
  T value = i < n ? in[i] : T{0};
  for (unsigned distance = 1; distance < blockDim.x; distance *= 2) {
    values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= distance) value = add(values[threadIdx.x - distance], value);
    __syncthreads();
  }
  if (i < n) out[i] = value;
  if (threadIdx.x == blockDim.x - 1) block_sums[blockIdx.x] = value;
}

template <class T>
__global__ void add_earlier_blocks(std::size_t n, T* out, const T* scanned_sums) {
  const std::size_t i = thread_index();
  if (blockIdx.x > 0 && i < n) out[i] = add(scanned_sums[blockIdx.x - 1], out[i]);
}

/// Scan each block, scan the blocks' sums in the same way, and add those back.
template <class T>
void scan_by_blocks(const Launch& on, std::size_t n, const T* in, T* out, T* block_sums) {
  const Geometry geometry = cover(n, on.device, on.wanted);
  launch(scan_blocks<T>, {geometry, on.stream, geometry.block * sizeof(T)}, n, in, out, block_sums);
  if (geometry.grid == 1) return;
  scan_by_blocks(on, geometry.grid, block_sums, block_sums, block_sums + geometry.grid);
  launch(add_earlier_blocks<T>, {geometry, on.stream}, n, out, block_sums);
}

template <class T>
void shared(const Scan<T>& a, const Launch& on) {
  scan_by_blocks(on, on.range.size(), a.x + on.range.begin, a.out + on.range.begin,
                 static_cast<T*>(on.scratch));
  continue_scan(on, a.out);
}

/// Every level's sums with the smallest block, each level rounded up.
template <class T>
std::size_t shared_scratch(const Scan<T>& a, const Device& /*device*/) {
  constexpr std::size_t most_levels = 13;
  return ((a.n / (warp_size - 1)) + most_levels) * sizeof(T);
}

template <class T>
void tuned(const Scan<T>& a, const Launch& on) {
  inclusive_scan<Plus>(on, a.x, a.out);
}

template <class T>
cudaError_t cub_scan(void* scratch, std::size_t& bytes, const T* x, T* out, std::size_t n,
                     cudaStream_t stream) {
  using W = Wrapping<T>;
  return with_narrowest<T>(n, [&](auto count) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, reinterpret_cast<const W*>(x),
                                         reinterpret_cast<W*>(out), count, stream);
  });
}

template <class T>
void vendor(const Scan<T>& a, const Launch& on) {
  std::size_t bytes = on.scratch_bytes;
  check(cub_scan(on.scratch, bytes, a.x + on.range.begin, a.out + on.range.begin, on.range.size(), on.stream),
        "calling cub::DeviceScan");
  continue_scan(on, a.out);
}

template <class T>
std::size_t vendor_scratch(const Scan<T>& a, const Device& /*device*/) {
  std::size_t bytes = 0;
  check(cub_scan<T>(nullptr, bytes, nullptr, nullptr, a.n, nullptr), "sizing cub::DeviceScan");
  return bytes;
}

}  // namespace

void offer_scan(Catalog& catalog) {
  catalog.offer({"scan", "naive", LANEWARP_EACH_OF(WithI64, naive), Takes::any_block,
                 LANEWARP_EACH_OF(WithI64, naive_scratch)});
  catalog.offer({"scan", "shared", LANEWARP_EACH_OF(WithI64, shared), Takes::whole_warps,
                 LANEWARP_EACH_OF(WithI64, shared_scratch)});
  catalog.offer({"scan", "tuned", LANEWARP_EACH_OF(WithI64, tuned), Takes::nothing,
                 LANEWARP_EACH_OF(WithI64, inclusive_scan_scratch)});
  catalog.offer({"scan", "vendor", LANEWARP_EACH_OF(WithI64, vendor), Takes::nothing,
                 LANEWARP_EACH_OF(WithI64, vendor_scratch), "cub::DeviceScan"});
}

}  // namespace lanewarp::gpu
