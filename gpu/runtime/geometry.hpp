// Launch geometry, as plain host functions so that it is tested without a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "gpu/device.hpp"

namespace lanewarp::gpu {

inline constexpr unsigned default_block = 256;

/// In a request, 0 leaves the choice to the functions below.
struct Geometry {
  unsigned grid = 0;
  unsigned block = 0;

  bool operator==(const Geometry&) const = default;
};

/// Which geometries a variant takes.
enum class Takes : std::uint8_t {
  nothing,             ///< it chooses its own
  whole_warps,         ///< blocks of 32, 64, ... 1024
  any_block,           ///< any block that the device has
  any_block_and_grid,  ///< a grid-stride loop
};

/// For a kernel without a loop: as many blocks as it takes to give each thread `per_thread` items.
Geometry cover(std::size_t items, const Device& device, Geometry wanted = {}, std::size_t per_thread = 1);

/// For a kernel that strides over its items: the same, but at most `waves` times the blocks that run at once.
Geometry fill_device(std::size_t items, const Device& device, Geometry wanted = {},
                     std::size_t per_thread = 1, unsigned waves = 1);

/// The launch rule of the `strided` variant.
Geometry strided_geometry(std::size_t items, const Device& device, Geometry wanted);

/// How many blocks the device holds at full occupancy: one wave.
unsigned resident_blocks(unsigned block, const Device& device);

/// With at most a block for each SM, a second trip to memory costs more than the bytes that it could save.
bool is_latency_bound(std::size_t blocks, const Device& device);

/// Large blocks stream best and leave the fewest partial sums, and one of them sums a whole tile with no
/// communication between blocks. Small ones spread a short array over more SMs, while one of them can collect
/// all their sums with a load for each thread.
bool suits_large_sum(std::size_t large_tiles, std::size_t small_tiles, unsigned small_block,
                     const Device& device);

/// How many blocks an SM has the shared memory and the threads for; 0 if such a block cannot be launched.
/// `dynamic_bytes` leaves out a kernel's static arrays, which must stay within `static_shared_bytes`.
unsigned blocks_per_sm(unsigned block, std::size_t dynamic_bytes, const Device& device);
inline constexpr std::size_t static_shared_bytes = 512;

/// Why this geometry cannot be launched, naming the limit; empty if it can.
std::string refusal(Geometry wanted, Takes takes, const Device& device);

/// The most items that keep one launch under half a second, since the card may be driving a display.
/// `indirect` says that each item follows an index.
std::size_t safe_items(Geometry wanted, bool indirect, const Device& device);

/// Whether CUB may be given a 32-bit count. From CCCL 3.1 to 3.3.3, DeviceTransform then also computes its
/// byte offsets in 32 bits, which wrap at 4 GiB (NVIDIA/cccl#8803).
bool suits_narrow_count(std::size_t count, std::size_t element_bytes);

/// What the first DeviceTransform may take for good. On compute capability 12, before CCCL 3.4.2, the driver
/// reserves memory for every thread that could be resident: about 4 GB on 188 SMs (NVIDIA/cccl#6708).
std::size_t vendor_reserve_bytes(const Device& device);

}  // namespace lanewarp::gpu
