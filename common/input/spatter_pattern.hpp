// Spatter's pattern strings: `1,2,4,8`, `UNIFORM:...`, `MS1:...` and `LAPLACIAN:...`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lanewarp {

inline constexpr std::uint64_t max_pattern_length = std::uint64_t{1} << 24U;

struct SpatterPattern {
  std::vector<std::uint64_t> offsets;  ///< one that would overflow is the largest value instead
  std::optional<std::uint64_t> delta;  ///< where the string sets it
};

/// Throws UsageError.
SpatterPattern parse_spatter_pattern(std::string_view text);

/// `a * b + c`, or the largest value if that does not fit.
std::uint64_t saturating_multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c);

}  // namespace lanewarp
