// The tuned product. Each warp gets equal parts of the merge path, and so the same work whatever the rows are
// like. A second kernel completes the rows that span several parts.
#pragma once

#include "common/workloads/spmv.hpp"
#include "gpu/primitives/collectives.cuh"
#include "gpu/workloads/spmv/plan.hpp"

namespace lanewarp::gpu {

/// In scratch.
template <class T>
struct PathPart {
  unsigned first_row;
  T open_sum;  ///< of its entries after the last row's end
};

/// How many rows end within so many steps of the path. The warp tries 32 places at once: first those round
/// the answer for rows of one length, and then evenly spaced ones.
template <class T>
__device__ unsigned rows_within(const Spmv<T>& a, unsigned steps) {
  unsigned low = 0;
  unsigned high = a.rows;
  const auto guess = static_cast<unsigned>(std::uint64_t{steps} * a.rows / a.path_length());
  for (unsigned first = max(guess, warp_size / 2) - (warp_size / 2), apart = 1; low < high;) {
    const unsigned row = first + (lane_index() * apart);
    const unsigned ended = __popc(__ballot_sync(all_lanes, row < high && a.indptr[row + 1] + row < steps));
    if (ended > 0) low = first + ((ended - 1) * apart) + 1;
    if (ended < warp_size) high = min(high, first + (ended * apart));
    apart = (high - low + warp_size - 1) / warp_size;
    first = low + apart - 1;
  }
  return low;
}

/// Where scattered columns would miss L2, the matrix is read once for each band of columns.
struct Band {
  unsigned begin;
  unsigned width;

  __device__ bool holds(Index column) const { return column - begin < width; }
};

/// That of the matrix, unless there may be several bands and the columns are scattered. Each warp looks at 32
/// neighbouring entries, and every block at the same ones.
template <class T>
__device__ unsigned band_width(const Spmv<T>& a, unsigned bands) {
  if (bands == 1) return a.columns;
  const unsigned width = ((a.columns - 1) / bands) + 1;
  const unsigned apart = a.entries / product_warps;
  const Index column = a.indices[(warp_index() * apart) + (apart / 2) + lane_index()];
  bool shares_line = false;
  for (unsigned other = 1; other < warp_size; ++other)
    shares_line |= (shuffle_xor(column, other) ^ column) * sizeof(T) < 128;
  const bool is_scattered = __popc(__ballot_sync(all_lanes, shares_line)) < 4 &&
                            warp_reduce<Max>(column) - warp_reduce<Min>(column) > static_cast<Index>(width);
  return __syncthreads_count(is_scattered) >= static_cast<int>(product_threads / 4) ? width : a.columns;
}

/// Each lane names a segment and gets the sum of its terms, always in the same order. The warp adds up a long
/// one together.
template <class T, class Term>
__device__ T sum_segments(unsigned begin, unsigned end, Term term) {
  const bool is_long = end - begin > warp_size;
  T sum = 0;
#pragma unroll 2
  for (unsigned k = is_long ? end : begin; k < end; ++k) sum += term(k);
  for (unsigned waiting = __ballot_sync(all_lanes, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(static_cast<int>(waiting)) - 1;
    const unsigned its_end = __shfl_sync(all_lanes, end, owner);
    T part = 0;
#pragma unroll 2
    for (unsigned k = __shfl_sync(all_lanes, begin, owner) + lane_index(); k < its_end; k += warp_size)
      part += term(k);
    part = warp_reduce(part);
    if (lane_index() == static_cast<unsigned>(owner)) sum = part;
  }
  return sum;
}

/// The lanes name neighbouring rows by their entries, and each gets its row's sum within the band. The warp
/// multiplies a chunk of entries with coalesced loads, all in flight together, and the lanes then add up
/// their rows from shared memory. The matrix is marked evict-first, which keeps x in L2.
template <class T>
__device__ T multiply_rows(const Spmv<T>& a, Band band, unsigned begin, unsigned end) {
  // A gap after every 32 spares rows of an even length their bank conflicts.
  __shared__ T of_warps[product_warps][product_chunk + product_loads];  // NOLINT(*-avoid-c-arrays)
  const auto product = [products = of_warps[warp_index()]](unsigned k) -> T& {
    return products[k + (k / warp_size)];
  };
  const unsigned stop = __shfl_sync(all_lanes, end, warp_size - 1);
  T sum = 0;
#pragma unroll 1
  for (unsigned first = __shfl_sync(all_lanes, begin, 0) / product_alignment * product_alignment;
       first < stop; first += product_chunk) {
    Index columns[product_loads];  // NOLINT(*-avoid-c-arrays)
    T values[product_loads];       // NOLINT(*-avoid-c-arrays)
    const std::size_t mine = first + lane_index();
    const auto left = static_cast<int>(stop - first - lane_index());
    const auto each = [](auto step) {
#pragma unroll
      for (int v = 0; v < product_loads; ++v) step(v, v * static_cast<int>(warp_size));
    };
    each([&](int v, int k) { columns[v] = k < left ? __ldcs(a.indices + mine + k) : -1; });
    each([&](int v, int k) { values[v] = k < left ? __ldcs(a.values + mine + k) : 0; });
    each([&](int v, int /*k*/) {
      values[v] = band.holds(columns[v]) ? values[v] * __ldg(a.x + columns[v]) : 0;
    });
    __syncwarp();
    each([&](int v, int k) { product(k + lane_index()) = values[v]; });
    __syncwarp();
    const auto in_chunk = [=](unsigned entry) { return min(max(entry, first) - first, product_chunk); };
    sum += sum_segments<T>(in_chunk(begin), in_chunk(end), product);
  }
  return sum;
}

/// A warp's work on the steps from `from` up to `to`, 32 rows at a time.
template <class T>
__device__ void multiply_part(const Spmv<T>& a, Band band, unsigned from, unsigned to, PathPart<T>& part) {
  const unsigned rows = a.rows;
  const unsigned first_row = band.begin == 0 ? rows_within(a, from) : part.first_row;
  if (band.begin == 0 && lane_index() == 0) part.first_row = first_row;
  __syncwarp();  // the other lanes read that in later bands
  const auto end_of = [&](unsigned row) -> unsigned { return a.indptr[min(row + 1, rows)]; };
  // A mesh's columns lie near the diagonal, so this spares most loads of x their trip to DRAM.
  const unsigned column = first_row + (lane_index() * static_cast<unsigned>(32 / sizeof(T)));
  if (column < static_cast<unsigned>(a.columns)) prefetch_to_l2(a.x + column);
  unsigned entry = from - first_row;
  unsigned row = first_row + lane_index();
  for (unsigned next_end = end_of(row);; row += warp_size) {
    const unsigned row_end = next_end;
    next_end = end_of(row + warp_size);
    // The first row that does not end here is the open one, and those after it get no entries.
    const bool ends = row < rows && row_end + row < to;
    const unsigned ended = __popc(__ballot_sync(all_lanes, ends));
    const unsigned end = ends ? row_end : to - (row - lane_index() + ended);
    const unsigned before = __shfl_up_sync(all_lanes, end, 1);
    T* result = ends ? a.y + row : &part.open_sum;
    const bool has_result = lane_index() <= ended;
    const T earlier_bands = has_result && band.begin > 0 ? __ldcs(result) : 0;
    const T sum = earlier_bands + multiply_rows(a, band, lane_index() == 0 ? entry : before, end);
    if (has_result) __stcs(result, sum);
    if (ended < warp_size) return;
    entry = __shfl_sync(all_lanes, end, warp_size - 1);
  }
}

/// A thread has the same rows in every band, so the blocks need not wait for each other.
template <class T>
__global__ void __launch_bounds__(product_threads,
                                  at_most_resident(product_threads, product_blocks_per_sm(sizeof(T))))
    multiply_parts(Spmv<T> a, PathPart<T>* parts, ProductPlan plan) {
  await_previous_kernel();
  const auto length = static_cast<unsigned>(a.path_length());
  Band band{0, band_width(a, plan.bands)};
  do {
    for (unsigned part = thread_index() / warp_size; part < plan.parts; part += gridDim.x * product_warps) {
      const unsigned from = part * plan.steps;
      multiply_part(a, band, from, from + min(plan.steps, length - from), parts[part]);
    }
    band.begin += band.width;
  } while (band.begin < static_cast<unsigned>(a.columns));
  trigger_next_kernel();
}

/// The first row that ends in a part gets the open sums of the parts since it began.
template <class T>
__global__ void complete_rows(Spmv<T> a, const PathPart<T>* parts, ProductPlan plan) {
  await_previous_kernel();
  const auto part = static_cast<unsigned>(thread_index());
  const auto first_row = [&](unsigned k) -> unsigned { return k < plan.parts ? parts[k].first_row : a.rows; };
  const unsigned row = first_row(part);
  const unsigned first = row < first_row(part + 1) ? (row + a.indptr[row]) / plan.steps : part;
  const T earlier = sum_segments<T>(first, part, [=](unsigned k) { return parts[k].open_sum; });
  if (first < part) a.y[row] += earlier;
  trigger_next_kernel();
}

}  // namespace lanewarp::gpu
