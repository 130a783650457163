// if (x[i] > threshold) out[count++] = x[i] on the GPU: from the textbook kernels to the tuned one, and then
// the vendor's.
#include <cub/device/device_select.cuh>

#include "common/workloads/compact.hpp"
#include "gpu/primitives/scan.cuh"
#include "gpu/primitives/vendor.cuh"

namespace lanewarp::gpu {
namespace {

/// True if there is nothing else to do.
template <class T>
bool counts_none(const Compact<T>& a, const Launch& on) {
  if (a.n == 0) check(cudaMemsetAsync(a.count, 0, sizeof(*a.count), on.stream), "clearing the count");
  return a.n == 0;
}

/// The scratch of the textbook kernels holds that of a scan, and then the counts that it scans in place.
std::size_t counts_offset(std::size_t counts) {
  return round_up(single_pass_scratch<ScanPass<Index, Plus>>(counts), 256);
}

Index* counts_in(const Launch& on, std::size_t most) {
  return reinterpret_cast<Index*>(static_cast<std::byte*>(on.scratch) + counts_offset(most));
}

void scan_counts(Launch on, Index* counts, std::size_t length) {
  on.range = {0, length};
  inclusive_scan<Plus>(on, counts, counts);
}

template <class T>
__global__ void flag_each(Compact<T> a, Index* flags) {
  const std::size_t i = thread_index();
  if (i < a.n) flags[i] = a.x[i] > a.threshold ? 1 : 0;
}

template <class T>
__global__ void move_each(Compact<T> a, const Index* kept_so_far) {
  const std::size_t i = thread_index();
  if (i < a.n && a.x[i] > a.threshold) a.out[kept_so_far[i] - 1] = a.x[i];
  if (i == a.n - 1) *a.count = kept_so_far[i];
}

/// Flag, scan, scatter: an element's place is the number of flags before it.
template <class T>
void naive(const Compact<T>& a, const Launch& on) {
  if (counts_none(a, on)) return;
  Index* flags = counts_in(on, a.n);
  launch(flag_each<T>, thread_per_element(on), a, flags);
  scan_counts(on, flags, a.n);
  launch(move_each<T>, thread_per_element(on), a, flags);
}

template <class T>
std::size_t naive_scratch(const Compact<T>& a, const Device& /*device*/) {
  return counts_offset(a.n) + (a.n * sizeof(Index));
}

template <class T>
__global__ void count_blocks(Compact<T> a, Index* counts) {
  const std::size_t i = thread_index();
  const int count = __syncthreads_count(i < a.n && a.x[i] > a.threshold);
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

template <class T>
__global__ void compact_blocks(Compact<T> a, const Index* kept_so_far) {
  auto* warp_counts = dynamic_shared<int>();
  const std::size_t i = thread_index();
  const bool passes = i < a.n && a.x[i] > a.threshold;
  const unsigned passing = __ballot_sync(all_lanes, passes);
  if (lane_index() == 0) warp_counts[warp_index()] = __popc(passing);
  __syncthreads();
  int place = (blockIdx.x > 0 ? kept_so_far[blockIdx.x - 1] : 0) + lanes_before(passing);
  for (unsigned warp = 0; warp < warp_index(); ++warp) place += warp_counts[warp];
  if (passes) a.out[place] = a.x[i];
  if (i == a.n - 1) *a.count = kept_so_far[blockIdx.x];
}

/// Only the blocks' counts go through global memory; within a block, ballots and shared memory find the
/// places.
template <class T>
void shared(const Compact<T>& a, const Launch& on) {
  if (counts_none(a, on)) return;
  const Configuration config = thread_per_element(on, sizeof(int));
  Index* counts = counts_in(on, ceil_div(a.n, warp_size));
  launch(count_blocks<T>, config, a, counts);
  scan_counts(on, counts, config.geometry.grid);
  launch(compact_blocks<T>, config, a, counts);
}

template <class T>
std::size_t shared_scratch(const Compact<T>& a, const Device& /*device*/) {
  return counts_offset(ceil_div(a.n, warp_size)) + (ceil_div(a.n, warp_size) * sizeof(Index));
}

/// In the scan's pipeline, each warp packs its part of a tile in shared memory, and the sums are counts.
template <class T>
struct CompactPass {
  using Element = T;
  using Sum = std::int64_t;
  using Combine = Plus;

  const T* x;
  T* out;
  std::int64_t* count;
  T threshold;

  __device__ T padding() const { return threshold; }

  /// A warp keeps at most 128 elements of one vector in each lane. So the counts of four vectors go into the
  /// bytes of a word, and one warp scan places them all.
  template <class Tile>
  __device__ Sum scan(const Tile& tile) const {
    constexpr int together = Tile::vectors < 4 ? Tile::vectors : 4;
    const typename Tile::Registers mine = tile.load_striped();
    __syncwarp();
    unsigned kept = 0;
#pragma unroll
    for (int first = 0; first < Tile::vectors; first += together) {
      unsigned counts = 0;
#pragma unroll
      for (int v = 0; v < together; ++v) {
        for (const T value : mine.at[first + v].at) counts += value > threshold ? 1U << (8 * v) : 0;
      }
      const unsigned ends = warp_scan(counts);
      const unsigned totals = __shfl_sync(all_lanes, ends, warp_size - 1);
#pragma unroll
      for (int v = 0; v < together; ++v) {
        const auto byte_of = [=](unsigned word) { return (word >> (8 * v)) & 0xFFU; };
        T* place = tile.unswizzled() + kept + byte_of(ends - counts);
        for (const T value : mine.at[first + v].at) {
          if (value > threshold) *place++ = value;
        }
        kept += byte_of(totals);
      }
    }
    return kept;
  }

  /// Calls `visit(k, register)` for every 32nd of the elements that the warp has kept, so that neither loads
  /// nor stores have a conflict or a gap.
  template <class Registers, class Visit>
  __device__ static void for_kept(Registers& mine, unsigned kept, Visit visit) {
    unsigned first = 0;
#pragma unroll
    for (auto& vector : mine.at) {
      if (first >= kept) return;
#pragma unroll
      for (auto& value : vector.at) {
        if (first + lane_index() < kept) visit(first + lane_index(), value);
        first += warp_size;
      }
    }
  }

  template <class Tile>
  __device__ static Tile::Registers unload(const Tile& tile, unsigned kept) {
    typename Tile::Registers mine;
    for_kept(mine, kept, [&](unsigned k, T& value) { value = tile.unswizzled()[k]; });
    __syncwarp();  // other lanes' copies are about to land here
    return mine;
  }

  template <class Tile>
  __device__ void store(Tile::TilesOfT /*tiles*/, std::size_t /*tile*/, std::size_t before, unsigned kept,
                        const Tile::Registers& mine) const {
    for_kept(mine, kept, [to = out + before](unsigned k, const T& value) { to[k] = value; });
  }

  __device__ void finish(std::size_t total) const { *count = static_cast<Sum>(total); }
};

template <class T>
void tuned(const Compact<T>& a, const Launch& on) {
  if (counts_none(a, on)) return;
  const CompactPass<T> pass{a.x, a.out, a.count, a.threshold};
  suits_long_compaction(on.range.size() * sizeof(T), on.device)
      ? single_pass_in<long_compaction_shape>(on, pass)
      : single_pass(on, pass);
}

template <class T>
std::size_t tuned_scratch(const Compact<T>& a, const Device& /*device*/) {
  return single_pass_scratch<CompactPass<T>>(a.n);
}

template <class T>
cudaError_t cub_select(void* scratch, std::size_t& bytes, const Compact<T>& a, cudaStream_t stream) {
  return cub::DeviceSelect::If(scratch, bytes, a.x, a.out, a.count, static_cast<std::int64_t>(a.n),
                               Above<T>{a.threshold}, stream);
}

template <class T>
void vendor(const Compact<T>& a, const Launch& on) {
  std::size_t bytes = on.scratch_bytes;
  if (!counts_none(a, on)) check(cub_select(on.scratch, bytes, a, on.stream), "calling cub::DeviceSelect");
}

template <class T>
std::size_t vendor_scratch(const Compact<T>& a, const Device& /*device*/) {
  std::size_t bytes = 0;
  check(cub_select(nullptr, bytes, a, nullptr), "sizing cub::DeviceSelect");
  return bytes;
}

}  // namespace

void offer_compact(Catalog& catalog) {
  const auto has_32_bit_places = [](const Arguments& args) { return args.n < std::size_t{1} << 31U; };
  catalog.offer({.workload = "compact",
                 .variant = "naive",
                 .run = LANEWARP_EACH_OF(WithI64, naive),
                 .takes = Takes::any_block,
                 .scratch = LANEWARP_EACH_OF(WithI64, naive_scratch),
                 .stores_result = true,
                 .takes_ranges = false,
                 .suits = has_32_bit_places});
  catalog.offer({.workload = "compact",
                 .variant = "shared",
                 .run = LANEWARP_EACH_OF(WithI64, shared),
                 .takes = Takes::whole_warps,
                 .scratch = LANEWARP_EACH_OF(WithI64, shared_scratch),
                 .stores_result = true,
                 .takes_ranges = false,
                 .suits = has_32_bit_places});
  catalog.offer({.workload = "compact",
                 .variant = "tuned",
                 .run = LANEWARP_EACH_OF(WithI64, tuned),
                 .scratch = LANEWARP_EACH_OF(WithI64, tuned_scratch),
                 .stores_result = true});
  catalog.offer({.workload = "compact",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(WithI64, vendor),
                 .scratch = LANEWARP_EACH_OF(WithI64, vendor_scratch),
                 .implementation = "cub::DeviceSelect",
                 .stores_result = true,
                 .takes_ranges = false});
}

}  // namespace lanewarp::gpu
