// The mean of four neighbours on the GPU: from the textbook kernel to the tuned one. No library has it, so
// the peer is the plain kernel in its best block shape.
#include "common/workloads/stencil.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void mean_each(Range range, Stencil<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) a.out[i] = a.result_at(i, i % a.width);
}

template <class T>
void naive(const Stencil<T>& a, const Launch& on) {
  launch(mean_each<T>, thread_per_element(on), on.range, a);
}

/// The rows that hold any of a range.
Range rows_of(Range range, std::size_t width) { return {range.begin / width, ceil_div(range.end, width)}; }

/// The block stages its patch, a row for each warp, with a halo of one cell, so that it loads each value
/// once.
template <class T>
__global__ void mean_staged(Range range, std::size_t first_row, unsigned blocks_across, Stencil<T> a) {
  constexpr int pitch = warp_size + 2;
  const std::size_t column =
      (std::size_t{blockIdx.x % blocks_across} * warp_size) + (threadIdx.x % warp_size);
  const std::size_t row = first_row + (std::size_t{blockIdx.x / blocks_across} * (blockDim.x / warp_size)) +
                          (threadIdx.x / warp_size);
  const std::size_t i = (row * a.width) + column;
  T* cell = dynamic_shared<T>() + ((threadIdx.x / warp_size + 1) * pitch) + (threadIdx.x % warp_size) + 1;
  const auto load = [&](std::size_t at) {
    return at < a.n ? a.x[at] : T{0};
  };  // an index below 0 wraps past n
  *cell = load(i);
  if (threadIdx.x % warp_size == 0) cell[-1] = load(i - 1);
  if (threadIdx.x % warp_size == warp_size - 1) cell[1] = load(i + 1);
  if (threadIdx.x < warp_size) cell[-pitch] = load(i - a.width);
  if (threadIdx.x + warp_size >= blockDim.x) cell[pitch] = load(i + a.width);
  __syncthreads();
  if (column >= a.width || i < range.begin || i >= range.end) return;
  a.out[i] = a.is_inner(i, column) ? MeanOfFour{}(cell[-pitch], cell[pitch], cell[-1], cell[1]) : *cell;
}

template <class T>
void shared(const Stencil<T>& a, const Launch& on) {
  const unsigned block = on.wanted.block != 0 ? on.wanted.block : default_block;
  const Range rows = rows_of(on.range, a.width);
  const auto across = static_cast<unsigned>(ceil_div(a.width, warp_size));
  const Geometry geometry =
      cover(across * ceil_div(rows.size(), block / warp_size) * block, on.device, {.block = block});
  launch(mean_staged<T>, {geometry, on.stream, ((block / warp_size) + 2) * (warp_size + 2) * sizeof(T)},
         on.range, rows.begin, across, a);
}

/// A thread takes one vector of each of `Rows` rows. It issues all its loads first, and finds the cells above
/// and below in its own registers. Those to the left and right are its neighbours', and so in L1.
template <int Width, int Rows, class T>
__global__ void __launch_bounds__(default_block)
    mean_strips(Range range, std::size_t first_row, Stencil<T> a) {
  using Count = std::conditional_t<Rows == 1, unsigned, std::size_t>;  // a short kernel feels the division
  const auto thread = static_cast<Count>(thread_index());
  const auto per_row = static_cast<Count>(a.width / Width);
  const std::size_t column = thread % per_row * Width;
  const std::size_t first = ((first_row + (thread / per_row * Rows)) * a.width) + column;
  Vector<T, Width> rows[Rows + 2] = {};  // NOLINT(*-avoid-c-arrays)
  T left[Rows] = {};                     // NOLINT(*-avoid-c-arrays)
  T right[Rows] = {};                    // NOLINT(*-avoid-c-arrays)
  await_previous_kernel();
#pragma unroll
  for (int r = 0; r < Rows + 2; ++r) {
    const std::size_t i = first + (r * a.width) - a.width;  // above the first row it wraps past n
    if (i < a.n) rows[r] = load_vector<Width>(a.x + i);
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const std::size_t i = first + (r * a.width);
    if (!a.has_rows_round(i + Width - 1)) continue;
    left[r] = a.x[i - 1];
    right[r] = a.x[i + Width];
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const std::size_t i = first + (r * a.width);
    const Vector<T, Width>& cells = rows[r + 1];
    Vector<T, Width> result = cells;
#pragma unroll
    for (int k = 0; k < Width; ++k) {
      if (!a.is_inner(i, column + k)) continue;
      result.at[k] = MeanOfFour{}(rows[r].at[k], rows[r + 2].at[k], k > 0 ? cells.at[k - 1] : left[r],
                                  k + 1 < Width ? cells.at[k + 1] : right[r]);
    }
    if (i >= range.begin && i < range.end) store_vector(a.out + i, result);
  }
  trigger_next_kernel();
}

template <int Width, int Rows, class T>
void in_strips(const Stencil<T>& a, const Launch& on) {
  const Range rows = rows_of(on.range, a.width);
  const std::size_t strips = ceil_div(rows.size(), Rows) * (a.width / Width);
  const bool leaves_sms_idle = is_latency_bound(ceil_div(strips, default_block), on.device);
  const Geometry wanted{.block = leaves_sms_idle ? default_block / 2 : default_block};
  launch_dependent<mean_strips<Width, Rows, T>>({cover(strips, on.device, wanted), on.stream}, on.range,
                                                rows.begin, a);
}

/// Vectors need rows that are aligned to them. A small grid is spread over as many threads as there are.
template <class T>
void tuned(const Stencil<T>& a, const Launch& on) {
  constexpr int width = per_vector<T>;
  const bool is_aligned = (a.width | a.n | on.range.begin | on.range.end) % width == 0;
  const bool is_small =
      rows_of(on.range, a.width).size() * a.width <= on.device.sm_count * on.device.max_threads_per_sm;
  if (is_aligned) return is_small ? in_strips<width, 1>(a, on) : in_strips<width, 4>(a, on);
  is_small ? in_strips<1, 1>(a, on) : in_strips<1, 8>(a, on);
}

/// As everyone writes it: a two-dimensional grid, which needs no division.
template <class T>
__global__ void mean_plainly(Stencil<T> a) {
  const unsigned column = (blockIdx.x * blockDim.x) + threadIdx.x;
  const std::size_t i = (((blockIdx.y * blockDim.y) + threadIdx.y) * a.width) + column;
  if (column < a.width && i < a.n) a.out[i] = a.result_at(i, column);
}

/// In blocks of `Across` x `Down` threads.
template <unsigned Across, unsigned Down>
struct Plain {
  static std::size_t blocks_down(std::size_t n, std::size_t width) {
    return ceil_div(ceil_div(n, width), Down);
  }

  template <class T>
  static void run(const Stencil<T>& a, const Launch& on) {
    if (a.n == 0) return;
    const dim3 grid(ceil_div(a.width, Across), blocks_down(a.n, a.width));
    mean_plainly<<<grid, dim3(Across, Down), 0, on.stream>>>(a);
    check(cudaGetLastError(), "launching a kernel");
  }

  static Kernel kernel(std::string_view name) {
    return {.workload = "stencil",
            .variant = "vendor",
            .run = {&run<float>, &run<double>},
            .implementation = name,
            .takes_ranges = false,
            .suits = [](const Arguments& args) {
              const auto width = args.value<std::uint64_t>("width");
              return width < std::size_t{1} << 31U && blocks_down(args.n, width) <= 65'535;
            }};
  }
};

}  // namespace

void offer_stencil(Catalog& catalog) {
  catalog.offer({"stencil", "naive", LANEWARP_EACH_OF(FloatTypes, naive), Takes::any_block});
  catalog.offer({"stencil", "shared", LANEWARP_EACH_OF(FloatTypes, shared), Takes::whole_warps});
  catalog.offer({"stencil", "tuned", LANEWARP_EACH_OF(FloatTypes, tuned)});
  catalog.offer({.workload = "stencil",
                 .variant = "vendor",
                 .run = LANEWARP_EACH_OF(FloatTypes, naive),
                 .implementation = "plain, in one dimension"});
  catalog.offer(Plain<256, 1>::kernel("plain, blocks of 256 x 1"));
  catalog.offer(Plain<32, 8>::kernel("plain, blocks of 32 x 8"));
}

}  // namespace lanewarp::gpu
