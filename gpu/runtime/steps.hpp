// How a pipelined call is cut into steps. Plain host code, tested without a GPU.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "common/workload.hpp"

namespace lanewarp::gpu {

/// Bytes [offset, offset + bytes) of one array.
struct Piece {
  std::size_t array = 0;
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// One step's upload overlaps the kernel and the download of the steps before it.
struct Step {
  std::vector<Piece> uploads{};
  std::optional<Range> range{};  ///< none while an array that is needed whole is still on its way
  std::vector<Piece> downloads{};
};

using Direction = std::vector<Piece> Step::*;

/// A staged step passes through one pinned slot of this size, small enough to stay in the host's last cache.
inline constexpr std::size_t slot_bytes = std::size_t{8} << 20U;

/// Pieces lie in a slot at multiples of this.
inline constexpr std::size_t piece_alignment = 256;

/// None of these three includes a counted output, whose length is known only after the call.
std::size_t upload_bytes(const Problem& problem);
std::size_t download_bytes(const Problem& problem);
std::vector<Step> plan_steps(const Problem& problem, bool staged, bool in_ranges = true);

/// A staged copy without a kernel.
std::vector<Step> plan_copy(Direction direction, Piece whole);

/// Whether more than one thread should copy between pageable memory and the slots.
bool stages_in_parallel(const Problem& problem);

}  // namespace lanewarp::gpu
