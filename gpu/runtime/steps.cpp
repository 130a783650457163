#include "gpu/runtime/steps.hpp"

#include <algorithm>
#include <cmath>

namespace lanewarp::gpu {
namespace {

/// What the link could have carried in the time that one more step costs. With s steps, 1/s of the transfer
/// overlaps nothing and s times this is lost, so the best s is the square root of their ratio.
constexpr double step_cost_bytes = 512 << 10;

/// Ranges meet at multiples of this, so that kernels keep their aligned accesses.
constexpr std::size_t range_granule = 4096;

constexpr std::size_t parallel_bytes = std::size_t{128} << 10U;

template <class Counts>
std::size_t bytes_where(const Problem& problem, Counts counts) {
  std::size_t total = 0;
  for (const ArraySpec& array : problem.workload->arrays()) total += counts(array) ? problem.bytes(array) : 0;
  return total;
}

void add_pieces(Step& step, const ArraySpec& array, Piece piece) {
  if (array.is_read()) step.uploads.push_back(piece);
  if (array.is_written()) step.downloads.push_back(piece);
}

}  // namespace

std::size_t upload_bytes(const Problem& problem) {
  return bytes_where(problem, std::mem_fn(&ArraySpec::is_read));
}

std::size_t download_bytes(const Problem& problem) {
  return bytes_where(problem, std::mem_fn(&ArraySpec::is_written));
}

bool stages_in_parallel(const Problem& problem) { return problem.array_bytes() >= parallel_bytes; }

std::vector<Step> plan_steps(const Problem& problem, bool staged) {
  const std::vector<ArraySpec>& arrays = problem.workload->arrays();
  const auto total = static_cast<double>(upload_bytes(problem) + download_bytes(problem));
  auto step_bytes =
      static_cast<std::size_t>(std::max(std::sqrt(total * step_cost_bytes), 2 * step_cost_bytes));
  if (staged) step_bytes = std::min(step_bytes, slot_bytes - (4 * max_arrays * piece_alignment));

  std::size_t element_bytes = 0;
  for (const ArraySpec& array : arrays) {
    if (array.extent != Extent::streamed) continue;
    element_bytes += problem.element_bytes(array) * (array.access == Access::in_out ? 2 : 1);
  }

  // Arrays that are not streamed go up before the first range and come down after the last. Each piece joins
  // the latest step if there is room, so that a small call is one step.
  std::vector<Step> steps(1);
  std::size_t filled = 0;
  const auto step_with_room = [&](std::size_t bytes) -> Step& {
    if (filled > 0 && filled + bytes > step_bytes) {
      steps.emplace_back();
      filled = 0;
    }
    filled += bytes;
    return steps.back();
  };
  const auto move_unstreamed = [&](bool (ArraySpec::*moves)() const, std::vector<Piece> Step::* pieces) {
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      if (arrays[k].extent == Extent::streamed || !(arrays[k].*moves)()) continue;
      const std::size_t bytes = problem.bytes(arrays[k]);
      const std::size_t most = staged ? step_bytes : bytes;
      for (std::size_t offset = 0; offset < bytes; offset += most) {
        const Piece piece{k, offset, std::min(most, bytes - offset)};
        (step_with_room(arrays[k].extent == Extent::scalar ? 0 : piece.bytes).*pieces).push_back(piece);
      }
    }
  };

  move_unstreamed(&ArraySpec::is_read, &Step::uploads);
  const std::size_t per_step =
      element_bytes == 0
          ? problem.n
          : std::max<std::size_t>(1, step_bytes / element_bytes / range_granule) * range_granule;
  std::size_t begin = 0;
  do {
    const Range range{begin, std::min(problem.n, begin + per_step)};
    if (steps.back().range) filled = step_bytes;
    Step& step = step_with_room(range.size() * element_bytes);
    step.range = range;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const std::size_t each = problem.element_bytes(arrays[k]);
      if (arrays[k].extent == Extent::streamed)
        add_pieces(step, arrays[k], {k, range.begin * each, range.size() * each});
    }
    begin = range.end;
  } while (begin < problem.n);
  move_unstreamed(&ArraySpec::is_written, &Step::downloads);
  return steps;
}

}  // namespace lanewarp::gpu
