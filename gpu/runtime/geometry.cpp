#include "gpu/runtime/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "common/ops.hpp"

namespace lanewarp::gpu {
namespace {

/// Blocks finish unevenly, so a grid of exactly one wave has a tail in which SMs idle; many short waves even
/// that out.
constexpr unsigned strided_waves = 16;

constexpr double launch_seconds = 0.5;
constexpr double miss_seconds = 0.8e-6;  ///< a load from device memory, generously
constexpr double hit_seconds = 0.1e-6;
constexpr double block_seconds =
    0.2e-6;  ///< what an SM takes to start and retire a block of 1024, generously

unsigned block_of(Geometry wanted) { return wanted.block != 0 ? wanted.block : default_block; }

std::size_t blocks_for(std::size_t items, unsigned block, std::size_t per_thread) {
  return std::max<std::size_t>(1, ceil_div(items, block * per_thread));
}

std::size_t safe_grid(const Device& device) {
  return std::bit_floor(static_cast<std::size_t>(launch_seconds / 2 / block_seconds) * device.sm_count);
}

}  // namespace

unsigned resident_blocks(unsigned block, const Device& device) {
  const auto by_threads = static_cast<unsigned>(device.max_threads_per_sm / round_up(block, warp_size));
  return device.sm_count * std::clamp(by_threads, 1U, device.max_blocks_per_sm);
}

Geometry cover(std::size_t items, const Device& device, Geometry wanted, std::size_t per_thread) {
  const unsigned block = block_of(wanted);
  const std::size_t grid = blocks_for(items, block, per_thread);
  if (grid > device.max_grid) {
    throw std::runtime_error(fmt::format("{} items in blocks of {} need more than the device's {} blocks",
                                         items, block, device.max_grid));
  }
  return {static_cast<unsigned>(grid), block};
}

Geometry fill_device(std::size_t items, const Device& device, Geometry wanted, std::size_t per_thread,
                     unsigned waves) {
  const unsigned block = block_of(wanted);
  if (wanted.grid != 0) return {wanted.grid, block};
  const std::size_t most = std::size_t{waves} * resident_blocks(block, device);
  return {static_cast<unsigned>(std::min(most, blocks_for(items, block, per_thread))), block};
}

Geometry strided_geometry(std::size_t items, const Device& device, Geometry wanted) {
  return fill_device(items, device, wanted, 1, strided_waves);
}

bool is_latency_bound(std::size_t blocks, const Device& device) { return blocks <= device.sm_count; }

bool suits_large_sum(std::size_t large_tiles, std::size_t small_tiles, unsigned small_block,
                     const Device& device) {
  const bool needs_one_block = large_tiles == 1 && small_tiles > 1;
  return needs_one_block || large_tiles >= device.sm_count || small_tiles > small_block;
}

unsigned blocks_per_sm(unsigned block, std::size_t dynamic_bytes, const Device& device) {
  const std::size_t bytes = dynamic_bytes + static_shared_bytes;
  if (bytes > device.max_shared_bytes || block > device.max_block) return 0;
  return std::min<std::size_t>(resident_blocks(block, device) / device.sm_count,
                               device.shared_bytes_per_sm / (bytes + device.reserved_shared_bytes));
}

std::string refusal(Geometry wanted, Takes takes, const Device& device) {
  if (wanted.grid != 0 && takes != Takes::any_block_and_grid) return "it takes no --grid; strided does";
  if (wanted.block != 0 && takes == Takes::nothing)
    return "it chooses its own block size and takes no --block";
  if (wanted.block > device.max_block) {
    return fmt::format("a block of {} is past the device's limit of {} threads", wanted.block,
                       device.max_block);
  }
  if (wanted.block != 0 && takes == Takes::whole_warps &&
      (wanted.block < warp_size || !std::has_single_bit(wanted.block))) {
    return fmt::format("it takes blocks of 32, 64, 128, 256, 512 or 1024 threads, not {}", wanted.block);
  }
  if (wanted.grid > device.max_grid) {
    return fmt::format("a grid of {} is past the device's limit of {} blocks", wanted.grid, device.max_grid);
  }
  if (wanted.grid > safe_grid(device)) {
    return fmt::format("a grid of {} is past the limit of {} blocks that this device starts in half a second",
                       wanted.grid, safe_grid(device));
  }
  return {};
}

std::size_t safe_items(Geometry wanted, bool indirect, const Device& device) {
  const unsigned block = block_of(wanted);
  const unsigned resident = resident_blocks(block, device);
  const double grid = wanted.grid != 0 ? wanted.grid : resident;
  // Each iteration of a thread's loop waits for up to two loads, one after the other. Only when a handful of
  // threads walk through the arrays together does one iteration fetch the sector of the next.
  const double share_missed = indirect ? 1 : std::min(1.0, grid * block / 6);
  const double iteration_seconds = hit_seconds + (2 * miss_seconds * share_missed);
  const double running = std::min<double>(grid, resident) * block;
  return std::bit_floor(static_cast<std::size_t>(running * launch_seconds / iteration_seconds));
}

bool suits_narrow_count(std::size_t count, std::size_t element_bytes) {
  return count < std::size_t{1} << 31U && count * element_bytes < std::size_t{1} << 32U;
}

std::size_t vendor_reserve_bytes(const Device& device) {
  constexpr std::size_t bytes_per_thread = std::size_t{15} << 10U;
  return device.major == 12 ? bytes_per_thread * device.sm_count * device.max_threads_per_sm : 0;
}

}  // namespace lanewarp::gpu
