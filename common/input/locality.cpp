#include "common/input/locality.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace lanewarp {
namespace {

constexpr std::size_t line_bytes = 64;
constexpr std::size_t per_sector = 32 / 4;
constexpr std::size_t warp_size = 32;
constexpr std::size_t cache_lines = (std::size_t{32} << 10U) / line_bytes;

std::size_t sectors_of(std::span<const double> warp) {
  std::array<Index, warp_size> sectors{};
  std::size_t distinct = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane) {
    sectors[lane] = static_cast<Index>(warp[lane]) / Index{per_sector};
    distinct += std::count(sectors.begin(), sectors.begin() + lane, sectors[lane]) == 0 ? 1 : 0;
  }
  return distinct;
}

}  // namespace

Locality locality_of(const UserArray& indices, std::optional<std::size_t> touched_lines) {
  struct Counts {
    std::size_t near = 0;
    std::size_t sectors = 0;
  };
  const std::size_t lines = ceil_div(least_table_size(indices), line_values);
  std::vector<std::uint8_t> reached(touched_lines ? 0 : lines);
  // Each block starts with an empty cache, which costs it under 1% of its accesses.
  const auto count_block = [&](Range /*block*/, std::span<const double> values) {
    Counts counts;
    std::array<std::size_t, cache_lines> cache{};
    cache.fill(lines);
    for (const double value : values) {
      const std::size_t line = static_cast<std::size_t>(value) / line_values;
      if (std::exchange(cache[line % cache_lines], line) == line) {
        ++counts.near;
      } else if (!touched_lines) {
        std::atomic_ref(reached[line]).store(1, std::memory_order_relaxed);
      }
    }
    for (std::size_t i = 0; i < values.size(); i += warp_size)
      counts.sectors += sectors_of(values.subspan(i, std::min(warp_size, values.size() - i)));
    return counts;
  };
  Counts all;
  for (const Counts& counts : map_values(indices, count_block))
    all = {all.near + counts.near, all.sectors + counts.sectors};
  return {.near_share = static_cast<double>(all.near) / static_cast<double>(indices.count),
          .sectors_per_warp =
              static_cast<double>(all.sectors) / static_cast<double>(ceil_div(indices.count, warp_size)),
          .touched_bytes = line_bytes * touched_lines.value_or(std::ranges::count(reached, 1))};
}

}  // namespace lanewarp
