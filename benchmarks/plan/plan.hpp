// From the user's selection to the list of cases.
#pragma once

#include <string>
#include <vector>

#include "benchmarks/plan/presets.hpp"

namespace lanewarp {

struct Plan {
  Preset preset;
  std::vector<Group> groups{};
  std::vector<gpu::Observer> observers{};
  std::vector<Omission> omitted{};
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};  ///< unlike the notes, these go into the result file
  std::size_t input_bytes = 0;          ///< that the user's arrays hold throughout

  std::size_t case_count() const;
};

/// Throws UsageError when nothing matches, or when something that was asked for by name cannot be done.
Plan make_plan(const Selection& selection, const Registry& registry, const Machine& machine,
               bool with_limits);

}  // namespace lanewarp
