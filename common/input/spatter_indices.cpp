#include "common/input/spatter_indices.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "common/input/spatter_pattern.hpp"
#include "common/random.hpp"

namespace lanewarp {
namespace {

/// Of the indices' definition rather than the file's bytes, so that line ends and spacing rename no case.
std::uint32_t short_hash(const SpatterEntry& entry) {
  std::uint64_t hash = mix(mix(entry.count) + entry.delta);
  for (const std::uint64_t offset : entry.offsets) hash = mix(hash + offset + 1);
  return static_cast<std::uint32_t>(hash);
}

void compute_indices(const SpatterEntry& entry, Range block, double* out) {
  const std::size_t length = entry.offsets.size();
  for (std::size_t k = block.begin; k < block.end; ++k)
    *out++ = static_cast<Index>(entry.offsets[k % length] + (entry.delta * (k / length)));
}

Summary summary_of(const SpatterEntry& entry) {
  const __uint128_t count = entry.count;
  const __uint128_t of_offsets = count * std::reduce(entry.offsets.begin(), entry.offsets.end());
  const __uint128_t of_deltas = (count - 1) * entry.delta * count / 2 * entry.offsets.size();
  return {.min = static_cast<double>(std::ranges::min(entry.offsets)),
          .max = static_cast<double>(entry.last_index()),
          .sum = static_cast<long double>(of_offsets + of_deltas)};
}

/// After `period` steps an offset has moved by a whole number of lines, its `stride`. With the lines in
/// order of their remainder by the stride, those that it reaches from one start are a range.
std::size_t touched_lines(const SpatterEntry& entry) {
  const bool moves = entry.delta > 0 && entry.count > 1;
  const std::size_t steps = moves ? entry.count : 1;
  const std::size_t period = moves ? line_values / std::gcd(entry.delta, line_values) : 1;
  const std::size_t stride = moves ? entry.delta * period / line_values : 1;
  const std::size_t per_remainder = (entry.last_index() / line_values / stride) + 1;
  std::vector<Range> ranges;
  for (std::size_t step = 0; step < std::min(period, steps); ++step) {
    for (const std::uint64_t offset : entry.offsets) {
      const std::size_t line = (offset + (entry.delta * step)) / line_values;
      const std::size_t first = (line % stride * per_remainder) + (line / stride);
      ranges.push_back({first, first + ceil_div(steps - step, period)});
    }
    std::ranges::sort(ranges, {}, &Range::begin);
    std::size_t last = 0;
    for (const Range& range : ranges) {
      if (range.begin > ranges[last].end) ranges[++last] = range;
      ranges[last].end = std::max(ranges[last].end, range.end);
    }
    ranges.resize(last + 1);
  }
  std::size_t lines = 0;
  for (const Range& range : ranges) lines += range.size();
  return lines;
}

/// The accesses repeat themselves within a line's worth of steps, so their start has the locality of all.
std::size_t telling_count(const SpatterEntry& entry) {
  const std::size_t length = entry.offsets.size();
  return std::min(length * entry.count,
                  std::clamp(line_values * length, team::block_elements, max_pattern_length));
}

}  // namespace

std::uint64_t SpatterEntry::last_index() const {
  return saturating_multiply_add(delta, count - 1, std::ranges::max(offsets));
}

FileArray indices_of_entry(SpatterEntry entry) {
  const auto shared = std::make_shared<const SpatterEntry>(std::move(entry));
  const UserArray indices{
      .count = shared->offsets.size() * shared->count,
      .table_size = shared->last_index() + 1,
      .hash = short_hash(*shared),
      .read = [shared](Range block, double* out) { compute_indices(*shared, block, out); }};
  FileArray array(indices);
  array.survey = [shared, start = indices]() mutable {
    start.count = telling_count(*shared);
    return Survey{summary_of(*shared), locality_of(start, touched_lines(*shared))};
  };
  return array;
}

}  // namespace lanewarp
