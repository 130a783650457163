// At which sizes the gather and the scatter-add sort their indices by slice of the table. Plain host code,
// tested without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/ops.hpp"
#include "gpu/device.hpp"

namespace lanewarp::gpu {

/// A table in slices of any size, where finding an index's slice takes a multiplication and no division.
class Slicing {
 public:
  /// A slice has at least two elements.
  Slicing(std::size_t table_size, std::size_t slice_size);

  LANEWARP_PORTABLE unsigned size() const { return size_; }
  LANEWARP_PORTABLE unsigned slices() const { return slices_; }
  LANEWARP_PORTABLE unsigned slice_of(unsigned index) const {
    return static_cast<unsigned>((std::uint64_t{index} * reciprocal_) >> 32U) >> shift_;
  }

 private:
  unsigned size_;
  unsigned slices_;
  unsigned shift_;
  unsigned reciprocal_;  ///< 2^(32 + shift) / size, rounded up: exact for indices below 2^31
};

struct SlicedPlan {
  Slicing slicing;
  unsigned longest_run;  ///< more of a tile's indices in one slice are left out of the sort
};

/// Each thread scans a row of the slices' counters. An odd length avoids bank conflicts between the rows.
LANEWARP_PORTABLE inline unsigned counters_per_thread(Slicing slicing, unsigned threads) {
  return ((slicing.slices() / threads) + 1) | 1U;
}

enum class SliceIn : std::uint8_t { shared, l2 };

/// A tile is `threads` times `items`, and an SM holds `blocks` of them. In the lookup a lane keeps `loads` in
/// flight.
struct SlicedShape {
  SliceIn where;
  unsigned threads;
  int items;
  unsigned blocks;
  int loads;

  constexpr std::size_t tile() const { return std::size_t{threads} * items; }

  /// For a tile's entries, which are 16-bit offsets in a slice or else the indices, and for the counters.
  std::size_t sort_shared_bytes(Slicing slicing) const;
};

/// Of some fifty on an H100 and an H200. The largest tile that can be unsorted in shared memory gives the
/// longest runs; the last is for cards with less of it.
constexpr std::array<SlicedShape, 3> sliced_shapes(std::size_t element_bytes) {
  return {{{SliceIn::shared, 1024, static_cast<int>(224 / element_bytes), 1, 5},
           {SliceIn::l2, 1024, 28, 1, 4},
           {SliceIn::l2, 512, 16, 2, 3}}};
}

struct GatherSizes {
  std::size_t count;
  std::size_t table_size;
  std::size_t element_bytes;
};

/// How to cut the table, if sorting tiles of `tile` indices could pay at these sizes. Whether it does depends
/// on the indices too.
std::optional<SlicedPlan> plan_shared_slices(GatherSizes sizes, std::size_t tile, const Device& device);
std::optional<SlicedPlan> plan_l2_slices(GatherSizes sizes, std::size_t tile, const Device& device);

/// One of those two, if every pass fits the device's shared memory.
std::optional<SlicedPlan> plan_slices(GatherSizes sizes, const SlicedShape& shape, const Device& device);

/// `sample_indices` counts its samples in regions of 2^this elements.
unsigned region_shift(std::size_t element_bytes, const Device& device);

}  // namespace lanewarp::gpu
