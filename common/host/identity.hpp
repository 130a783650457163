// Which CPU this is, for one whose name does not say.
#pragma once

#include <string>
#include <string_view>

namespace lanewarp {

/// From CPUID. On Arm, the family is the implementer and the model is the part.
struct CpuIdentity {
  std::string vendor{};
  int family = 0;
  int model = 0;
  int stepping = 0;

  /// Empty for a CPU that is not known.
  std::string_view microarchitecture() const;
};

}  // namespace lanewarp
