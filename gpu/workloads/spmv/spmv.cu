// y = A x on the GPU: from the textbook kernel to the tuned one, and then the vendor's.
#include "common/workloads/spmv.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/workloads/spmv/cusparse.hpp"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void multiply_each_row(Spmv<T> a) {
  const std::size_t row = thread_index();
  if (row >= static_cast<std::size_t>(a.rows)) return;
  T sum = 0;
  for (Index k = a.indptr[row], end = a.indptr[row + 1]; k < end; ++k) sum += a.values[k] * a.x[a.indices[k]];
  a.y[row] = sum;
}

template <class T>
void naive(const Spmv<T>& a, const Launch& on) {
  launch(multiply_each_row<T>, {cover(a.rows, on.device, on.wanted), on.stream}, a);
}

/// A warp for each row, so that its loads coalesce. The lanes' sums meet in shared memory.
template <class T>
__global__ void multiply_by_warps(Spmv<T> a) {
  T* sum = dynamic_shared<T>() + threadIdx.x;
  const std::size_t row = thread_index() / warp_size;
  if (row >= static_cast<std::size_t>(a.rows)) return;
  T mine = 0;
  const unsigned end = a.indptr[row + 1];
  for (unsigned k = a.indptr[row] + lane_index(); k < end; k += warp_size)
    mine += a.values[k] * a.x[a.indices[k]];
  *sum = mine;
  for (unsigned half = warp_size / 2; half > 0; half /= 2) {
    __syncwarp();
    if (lane_index() < half) *sum += sum[half];
  }
  if (lane_index() == 0) a.y[row] = *sum;
}

template <class T>
void shared(const Spmv<T>& a, const Launch& on) {
  const Geometry geometry = cover(std::size_t{warp_size} * a.rows, on.device, on.wanted);
  launch(multiply_by_warps<T>, {geometry, on.stream, geometry.block * sizeof(T)}, a);
}

// The tuned product cuts the merge path into tiles, so that every block has the same work whatever the rows
// are like. Three kernels find the tiles' ends, multiply, and complete the rows that span several tiles.

constexpr unsigned tile_threads = 256;
constexpr int tile_loads = 6;
constexpr Index tile_steps = tile_threads * tile_loads;

/// In scratch, with one more after the last tile.
template <class T>
struct PathTile {
  PathPoint start;
  T open_sum;  ///< of its entries after the last row's end
};

/// Each lane names a segment and gets the sum of its terms, always in the same order. The warp adds up a long
/// one together.
template <class T, class Term>
__device__ T sum_segments(Index begin, Index end, Term term) {
  const bool is_long = end - begin > static_cast<Index>(warp_size);
  T sum = 0;
  for (Index k = begin; !is_long && k < end; ++k) sum += term(k);
  for (unsigned waiting = __ballot_sync(all_lanes, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(static_cast<int>(waiting)) - 1;
    const Index its_end = __shfl_sync(all_lanes, end, owner);
    T part = 0;
    for (Index k = __shfl_sync(all_lanes, begin, owner) + static_cast<Index>(lane_index()); k < its_end;
         k += warp_size)
      part += term(k);
    part = warp_reduce(part);
    if (lane_index() == static_cast<unsigned>(owner)) sum = part;
  }
  return sum;
}

template <class T>
__global__ void find_tiles(Spmv<T> a, PathTile<T>* tiles, unsigned count) {
  await_previous_kernel();
  const std::size_t tile = thread_index();
  if (tile <= count) tiles[tile].start = a.point_after(static_cast<std::int64_t>(tile) * tile_steps);
}

/// The products go to shared memory by coalesced loads, all in flight together. Then a thread adds up each
/// row.
template <class T>
__global__ void __launch_bounds__(tile_threads) multiply_tiles(Spmv<T> a, PathTile<T>* tiles) {
  // A gap after every 32 spares rows of an even length their bank conflicts.
  const auto product = [products = dynamic_shared<T>()](unsigned k) -> T& {
    return products[k + (k / warp_size)];
  };
  await_previous_kernel();
  const PathPoint from = gridDim.x > 1 ? tiles[blockIdx.x].start : PathPoint{0, 0};
  const PathPoint to = gridDim.x > 1 ? tiles[blockIdx.x + 1].start : PathPoint{a.rows, a.entries};
  const unsigned entries = to.entry - from.entry;
  const unsigned finished = to.row - from.row;
  // The row after those that end here is the open one.
  const auto start_of = [&](unsigned row) -> Index {
    return row <= finished ? max(a.indptr[from.row + row] - from.entry, 0) : entries;
  };
  Index begin = start_of(threadIdx.x);
  Index end = start_of(threadIdx.x + 1);

  Index columns[tile_loads];  // NOLINT(*-avoid-c-arrays)
  T values[tile_loads];       // NOLINT(*-avoid-c-arrays)
  const auto each = [&](auto step) {
#pragma unroll
    for (int v = 0; v < tile_loads; ++v) {
      if (const unsigned k = (v * tile_threads) + threadIdx.x; k < entries) step(v, k);
    }
  };
  each([&](int v, unsigned k) { columns[v] = __ldcs(a.indices + from.entry + k); });
  each([&](int v, unsigned k) { values[v] = __ldcs(a.values + from.entry + k); });
  each([&](int v, unsigned /*k*/) { values[v] *= __ldg(a.x + columns[v]); });
  each([&](int v, unsigned k) { product(k) = values[v]; });
  __syncthreads();

  for (unsigned row = threadIdx.x; row - lane_index() <= finished; row += tile_threads) {
    const T sum = sum_segments<T>(begin, end, product);
    if (row < finished) a.y[from.row + row] = sum;
    if (row == finished) tiles[blockIdx.x].open_sum = sum;
    begin = start_of(row + tile_threads);
    end = start_of(row + tile_threads + 1);
  }
}

/// The first row that ends in a tile gets the open sums of the tiles since it began.
template <class T>
__global__ void complete_rows(Spmv<T> a, const PathTile<T>* tiles, unsigned count) {
  await_previous_kernel();
  const auto tile = static_cast<Index>(thread_index());
  const bool ends_a_row = thread_index() < count && tiles[tile].start.row < tiles[tile + 1].start.row;
  const Index row = ends_a_row ? tiles[tile].start.row : 0;
  const auto first = static_cast<Index>(ends_a_row ? (std::int64_t{row} + a.indptr[row]) / tile_steps : tile);
  const T earlier = sum_segments<T>(first, tile, [=](Index k) { return tiles[k].open_sum; });
  if (first < tile) a.y[row] += earlier;
}

template <class T>
unsigned tile_count(const Spmv<T>& a) {
  return static_cast<unsigned>(ceil_div(a.path_length(), tile_steps));
}

template <class T>
void tuned(const Spmv<T>& a, const Launch& on) {
  auto* tiles = static_cast<PathTile<T>*>(on.scratch);
  const unsigned count = tile_count(a);
  const Configuration thread_per_tile{cover(count + 1, on.device), on.stream};
  if (count > 1) launch_dependent<find_tiles<T>>(thread_per_tile, a, tiles, count);
  launch_dependent<multiply_tiles<T>>(
      {{count, tile_threads}, on.stream, (tile_steps + (tile_steps / warp_size)) * sizeof(T)}, a, tiles);
  if (count > 1) launch_dependent<complete_rows<T>>(thread_per_tile, a, tiles, count);
}

template <class T>
std::size_t tuned_scratch(const Spmv<T>& a, const Device& /*device*/) {
  return (tile_count(a) + 1) * sizeof(PathTile<T>);
}

}  // namespace

void offer_spmv(Catalog& catalog) {
  const auto offer = [&](Kernel kernel) {
    kernel.takes_ranges = false;  // a range of the entries does not tell which rows it finishes
    catalog.offer(kernel);
  };
  offer({"spmv", "naive", LANEWARP_EACH_OF(FloatTypes, naive), Takes::any_block});
  offer({"spmv", "shared", LANEWARP_EACH_OF(FloatTypes, shared), Takes::whole_warps});
  offer({"spmv", "tuned", LANEWARP_EACH_OF(FloatTypes, tuned), Takes::nothing,
         LANEWARP_EACH_OF(FloatTypes, tuned_scratch)});
  for (const Kernel& kernel : cusparse_kernels()) offer(kernel);
}

}  // namespace lanewarp::gpu
