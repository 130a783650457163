#pragma once

#include <span>

#include "benchmarks/measure/measure.hpp"
#include "benchmarks/plan/options.hpp"

namespace lanewarp {

/// Standard output while measuring: a line for each case, or in CSV for each repetition. JSON waits for the
/// end.
class Console {
 public:
  Console(Format format, std::span<const Group> groups);

  void print(std::span<const Outcome> outcomes);

 private:
  Format format_;
  std::size_t name_width_ = 0;
  bool has_header_ = false;
};

}  // namespace lanewarp
