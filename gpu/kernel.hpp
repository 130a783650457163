// A GPU variant as the rest of the program sees it.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel.hpp"
#include "gpu/runtime/geometry.hpp"

struct CUstream_st;

namespace lanewarp::gpu {

/// A variant queues the work for `range` on `stream` and returns without waiting. The ranges of one call come
/// in order: one that starts at 0 begins a sum or scan afresh, and any other continues it.
struct Launch {
  const Device& device;
  Range range;
  CUstream_st* stream = nullptr;
  void* scratch = nullptr;  ///< zero at first, and this variant's alone
  std::size_t scratch_bytes = 0;
  Geometry wanted{};
};

/// What a PCIe probe needs, as it does its own copying.
struct PcieLaunch {
  const Arguments& host;
  CUstream_st* up;    ///< host to device
  CUstream_st* down;  ///< device to host
  bool checking;      ///< then it also brings the evidence to the host's output
};

using Function = ViewFunction<void, Launch>;
using ScratchSize = ViewFunction<std::size_t, Device>;

struct Kernel {
  std::string_view workload;
  Variant variant;
  ByType<Function> run;
  Takes takes = Takes::nothing;
  ByType<ScratchSize> scratch{};
  std::string_view implementation = {};  ///< where a variant has several, the fastest is timed
  /// It stores a scalar result rather than adding to it atomically, so the result may lie in mapped host
  /// memory.
  bool stores_result = false;
  ViewFunction<void, PcieLaunch> pcie{};  ///< in place of `run` and all transfers
  bool is_optional = false;               ///< an implementation that is passed over if it fails its check
  bool takes_ranges = true;               ///< otherwise a pipeline gives it all the work at once
  bool waits = false;         ///< for the GPU during its call, so that it can be neither queued nor captured
  bool suits_mapping = true;  ///< false where it would cross PCIe for atomics, or many times for an element
  bool (*suits)(const Arguments&) = nullptr;  ///< of an implementation that exists only for some lengths

  std::size_t scratch_bytes(Type type, const Arguments& args, const Device& device) const {
    return scratch[type] ? scratch[type](args, device) : 0;
  }
};

/// Named columns of numbers: what an experiment saw that is not a time.
using Observation = std::map<std::string, std::vector<double>>;

struct Observer {
  std::string_view claim;
  Observation (*observe)(const Device&);
};

struct Catalog {
  std::vector<Kernel> kernels;
  std::vector<Observer> observers;

  void offer(const Kernel& kernel) { kernels.push_back(kernel); }
};

}  // namespace lanewarp::gpu
