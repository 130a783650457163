#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/host/memory.hpp"
#include "common/workload.hpp"

namespace lanewarp {

/// One set of a problem's arrays in host memory.
class HostArrays {
 public:
  /// Array k starts `skew * (k + 1)` elements past a cache line.
  explicit HostArrays(const Problem& problem, std::size_t skew = 0);

  const Arguments& arguments() const { return arguments_; }
  HostBuffer& operator[](std::size_t position) { return buffers_[position]; }
  const HostBuffer& operator[](std::size_t position) const { return buffers_[position]; }
  std::size_t size() const { return buffers_.size(); }

 private:
  std::vector<HostBuffer> buffers_;
  Arguments arguments_;
};

}  // namespace lanewarp
