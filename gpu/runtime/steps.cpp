#include "gpu/runtime/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lanewarp::gpu {
namespace {

/// What PCIe could have carried in the time that one more step costs. With s steps, 1/s of the transfer
/// overlaps nothing and s times this is lost, so the best s is the square root of their ratio.
constexpr double step_cost_bytes = 512 << 10;

/// Ranges meet at multiples of this, so that kernels keep their aligned accesses.
constexpr std::size_t range_granule = 4096;

constexpr std::size_t parallel_bytes = std::size_t{128} << 10U;

template <class Counts>
std::size_t bytes_where(const Problem& problem, Counts counts) {
  std::size_t total = 0;
  for (const ArraySpec& array : problem.workload->arrays()) {
    if (counts(array) && !array.is_counted()) total += problem.bytes(array);
  }
  return total;
}

struct Progress {
  std::size_t needed;    ///< elements that must be on the device for the items before `end`
  std::size_t finished;  ///< elements that no later item writes
};

Progress progress_at(const Problem& problem, const ArraySpec& array, std::size_t end) {
  const std::size_t length = problem.length(array);
  if (end == problem.n) return {length, length};
  const __uint128_t scaled = static_cast<__uint128_t>(end) * length;
  const auto share = static_cast<std::size_t>(scaled / problem.n);
  const std::size_t halo = array.halo ? array.halo(problem) : 0;
  return {std::min(length, share + (scaled % problem.n != 0 ? 1 : 0) + halo), share - std::min(share, halo)};
}

/// Where less comes down than goes up, a step's download hides behind the upload of a smaller one. So steps
/// shrink geometrically: they are few, and the last, whose download overlaps nothing, is short.
std::size_t shrinking_step(std::size_t left, std::size_t sent, std::size_t fetched, std::size_t even_step) {
  const double share = (1 - (static_cast<double>(fetched) / static_cast<double>(sent))) / 2;
  return std::max({static_cast<std::size_t>(share * static_cast<double>(left)), std::min(even_step, left / 2),
                   static_cast<std::size_t>(2 * step_cost_bytes)});
}

/// Fills steps in order. A piece joins the latest step if there is room, so that a small call is one step.
class StepList {
 public:
  explicit StepList(std::size_t step_bytes) : step_bytes_(step_bytes) {}

  Step& with_room(std::size_t bytes) {
    if (filled_ > 0 && filled_ + bytes > step_bytes_) start_step();
    return steps.back();
  }

  void start_step() {
    steps.emplace_back();
    filled_ = 0;
  }

  void add(Direction direction, Piece rest) {
    while (rest.bytes > 0) {
      const std::size_t bytes = std::min(rest.bytes, step_bytes_);
      const std::size_t room = bytes <= sizeof(double) ? 0 : bytes;  // a scalar is not worth a step
      (with_room(room).*direction).push_back({rest.array, rest.offset, bytes});
      filled_ += room;
      rest = {rest.array, rest.offset + bytes, rest.bytes - bytes};
    }
  }

  std::vector<Step> steps{1};

 private:
  std::size_t step_bytes_;
  std::size_t filled_ = 0;
};

}  // namespace

std::size_t upload_bytes(const Problem& problem) {
  return bytes_where(problem, std::mem_fn(&ArraySpec::is_read));
}

std::size_t download_bytes(const Problem& problem) {
  return bytes_where(problem, std::mem_fn(&ArraySpec::is_written));
}

bool stages_in_parallel(const Problem& problem) { return problem.array_bytes() >= parallel_bytes; }

std::vector<Step> plan_copy(Direction direction, Piece whole) {
  StepList list(slot_bytes - piece_alignment);
  list.add(direction, whole);
  return list.steps;
}

std::vector<Step> plan_steps(const Problem& problem, bool staged, bool in_ranges) {
  const std::vector<ArraySpec>& arrays = problem.workload->arrays();
  const auto total = static_cast<double>(upload_bytes(problem) + download_bytes(problem));
  auto step_bytes =
      static_cast<std::size_t>(std::max(std::sqrt(total * step_cost_bytes), 2 * step_cost_bytes));
  if (staged) step_bytes = std::min(step_bytes, slot_bytes - (4 * arrays.size() * piece_alignment));

  const auto is_streamed = [=](const ArraySpec& array) {
    return in_ranges && array.extent == Extent::streamed;
  };
  const std::size_t sent =
      bytes_where(problem, [&](const ArraySpec& array) { return is_streamed(array) && array.is_read(); });
  const std::size_t fetched =
      bytes_where(problem, [&](const ArraySpec& array) { return is_streamed(array) && array.is_written(); });
  const std::size_t item_bytes = ceil_div(sent + fetched, std::max<std::size_t>(1, problem.n));
  const auto next_range = [&](std::size_t begin) -> Range {
    if (item_bytes == 0) return {begin, problem.n};
    const std::size_t left = (problem.n - begin) * item_bytes;
    const std::size_t bytes =
        staged || fetched >= sent ? step_bytes : shrinking_step(left, sent, fetched, step_bytes);
    return {begin, std::min(problem.n, begin + (std::max<std::size_t>(1, bytes / item_bytes / range_granule) *
                                                range_granule))};
  };

  // Each array goes up and comes down from its start to its end, as far as the ranges so far allow.
  StepList list(staged ? step_bytes : std::numeric_limits<std::size_t>::max());
  std::vector<Progress> moved(arrays.size());
  const auto advance = [&](Direction direction, bool streamed, std::size_t end) {
    const bool up = direction == &Step::uploads;
    const auto mark = up ? &Progress::needed : &Progress::finished;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const ArraySpec& array = arrays[k];
      if (is_streamed(array) != streamed || array.is_counted() ||
          !(up ? array.is_read() : array.is_written()))
        continue;
      const Progress progress = progress_at(problem, array, streamed ? end : problem.n);
      const std::size_t from = std::exchange(moved[k].*mark, progress.*mark);
      const std::size_t each = problem.element_bytes(array);
      list.add(direction, {k, from * each, (moved[k].*mark - from) * each});
    }
  };

  advance(&Step::uploads, false, 0);
  Range range;
  do {
    range = next_range(range.end);
    if (range.begin > 0) list.start_step();
    list.with_room(range.size() * item_bytes);
    advance(&Step::uploads, true, range.end);
    list.steps.back().range = range;
    advance(&Step::downloads, true, range.end);
  } while (range.end < problem.n);
  advance(&Step::downloads, false, problem.n);
  return list.steps;
}

}  // namespace lanewarp::gpu
