// When the blocks of a histogram or a scatter-add keep the table in shared memory. Plain host code, tested
// without a GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "common/ops.hpp"
#include "gpu/runtime/geometry.hpp"

namespace lanewarp::gpu {

inline constexpr unsigned private_table_threads = 1024;

struct PrivateTables {
  unsigned blocks;
  unsigned copies;  ///< in each block; a power of two, at most one for each lane
  std::size_t shared_bytes;
};

/// Empty if the table does not fit, or if too few of the `count` terms meet in an entry to repay clearing it
/// and adding it to the global one.
template <class T>
std::optional<PrivateTables> plan_private_tables(std::size_t count, std::size_t size, const Device& device) {
  constexpr std::size_t least_terms_per_entry = 16;
  const auto per_sm = [&](std::size_t copies) {
    return blocks_per_sm(private_table_threads, copies * size * sizeof(T), device);
  };
  if (per_sm(1) == 0 || count < least_terms_per_entry * size) return std::nullopt;

  // More blocks share the terms, but queue for the global table's lines at the end. The sum of those two
  // times is least at a multiple of the square root. Past one block for each SM, all SMs get equally many.
  std::size_t blocks =
      std::clamp<std::size_t>(static_cast<std::size_t>(std::sqrt(count)) / 16, 1, count / size);
  const auto wanted_per_sm = static_cast<unsigned>(
      std::clamp<std::size_t>((blocks + (device.sm_count / 2)) / device.sm_count, 1, per_sm(1)));
  if (blocks > device.sm_count) blocks = std::size_t{wanted_per_sm} * device.sm_count;

  // More copies must cost neither occupancy nor much of a block's time. Floats gain more from them: their
  // atomic in shared memory is a compare-and-swap loop, which a conflict repeats.
  const std::size_t terms_per_copied_entry = std::is_integral_v<T> ? 16 : 2;
  std::size_t copies = warp_size;
  while (copies > 1 &&
         (per_sm(copies) < wanted_per_sm || terms_per_copied_entry * copies * size > count / blocks))
    copies /= 2;
  return PrivateTables{static_cast<unsigned>(blocks), static_cast<unsigned>(copies),
                       copies * size * sizeof(T)};
}

/// On scattered keys a window gains nothing, and its larger blocks finish unevenly. Several waves hide that;
/// and where several terms meet in each entry, the likely gain is worth the risk from one wave on.
inline bool suits_windows(std::size_t count, std::size_t size, std::size_t terms_per_thread,
                          const Device& device) {
  const std::size_t wave = terms_per_thread * device.sm_count * device.max_threads_per_sm;
  return count >= (count >= 4 * size ? 1 : 6) * wave;
}

}  // namespace lanewarp::gpu
