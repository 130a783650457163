#include "gpu/primitives/slicing/plan.hpp"

#include <algorithm>
#include <bit>

#include "common/types.hpp"
#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {
namespace {

bool can_sorting_pay(GatherSizes sizes, std::size_t tile, const Device& device) {
  // Sorting gains by using each fetched line several times, so there must be that many indices for each.
  constexpr std::size_t most_table_bytes_per_index = 16;

  const std::size_t table_bytes = sizes.table_size * sizes.element_bytes;
  // Of a table that fits L2, the direct gather finds so much there that three passes cost more.
  return table_bytes > device.l2_bytes && table_bytes <= most_table_bytes_per_index * sizes.count &&
         sizes.count >= 2 * tile && tile * sizes.element_bytes <= device.max_shared_bytes;
}

}  // namespace

Slicing::Slicing(std::size_t table_size, std::size_t slice_size)
    : size_(slice_size),
      slices_(ceil_div(table_size, slice_size)),
      shift_(std::bit_width(slice_size - 1) - 1),
      reciprocal_(ceil_div(std::size_t{1} << (32 + shift_), slice_size)) {}

std::optional<SlicedPlan> plan_shared_slices(GatherSizes sizes, std::size_t tile, const Device& device) {
  // Shared memory and L1 share one array, and the loads in flight need some of it.
  constexpr std::size_t left_to_l1 = std::size_t{32} << 10U;
  // A run costs a request or two to L2 however short it is.
  constexpr std::size_t least_mean_run = 7;
  constexpr std::size_t per_line = 32;

  if (!can_sorting_pay(sizes, tile, device)) return std::nullopt;
  const std::size_t fitting =
      std::min((device.max_shared_bytes - left_to_l1) / sizes.element_bytes / per_line * per_line,
               std::size_t{1} << 16U);  // an offset in a slice has 16 bits
  const std::size_t slices = round_up(ceil_div(sizes.table_size, fitting), device.sm_count);
  if (slices * least_mean_run > tile) return std::nullopt;
  // Scratch is at most the inputs' size: as much as the indices, and for the runs' starts well under the
  // table's.
  if (sizes.count / tile * slices * 4 > sizes.table_size * sizes.element_bytes) return std::nullopt;
  // One SM looks up a whole slice, so no slice may take much more than an SM's share of the indices.
  return SlicedPlan{{sizes.table_size, round_up(ceil_div(sizes.table_size, slices), per_line)},
                    static_cast<unsigned>(std::max(tile / device.sm_count, 2 * tile / slices))};
}

std::optional<SlicedPlan> plan_l2_slices(GatherSizes sizes, std::size_t tile, const Device& device) {
  // A slice shares the cache with the next slice and with the streams of indices and values, and a cache in
  // two partitions may hold it twice.
  constexpr std::size_t slices_per_cache = 6;
  // With fewer, runs are so long that the warps in flight span more slices than the cache holds.
  constexpr std::size_t least_slices = 64;
  // With more, runs are too short for a warp.
  constexpr std::size_t most_slices = 512;

  if (!can_sorting_pay(sizes, tile, device)) return std::nullopt;
  // Scratch is at most the inputs' size: as much as the indices, and for the ranks and starts the table's.
  if (3 * sizes.count > sizes.table_size * sizes.element_bytes) return std::nullopt;
  const std::size_t fitting = std::bit_floor(
      std::min(device.l2_bytes / slices_per_cache / sizes.element_bytes, sizes.table_size / least_slices));
  const std::size_t slice = std::max(fitting, std::bit_ceil(ceil_div(sizes.table_size, most_slices)));
  if (slice * sizes.element_bytes > device.l2_bytes / 2) return std::nullopt;
  return SlicedPlan{{sizes.table_size, slice}, static_cast<unsigned>(tile)};
}

std::size_t SlicedShape::sort_shared_bytes(Slicing slicing) const {
  return (tile() * (where == SliceIn::shared ? sizeof(std::uint16_t) : sizeof(Index))) +
         (((std::size_t{counters_per_thread(slicing, threads)} * threads) + warp_size) * sizeof(unsigned));
}

std::optional<SlicedPlan> plan_slices(GatherSizes sizes, const SlicedShape& shape, const Device& device) {
  const std::optional<SlicedPlan> plan =
      (shape.where == SliceIn::shared ? plan_shared_slices : plan_l2_slices)(sizes, shape.tile(), device);
  const bool fits = plan && blocks_per_sm(shape.threads, shape.sort_shared_bytes(plan->slicing), device) > 0;
  return fits ? plan : std::nullopt;
}

unsigned region_shift(std::size_t element_bytes, const Device& device) {
  constexpr std::size_t regions_per_cache = 256;
  return std::bit_width((device.l2_bytes / regions_per_cache / element_bytes) - 1);
}

}  // namespace lanewarp::gpu
