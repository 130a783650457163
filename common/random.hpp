// Counter-based random numbers: element i depends on the seed and i alone, so the data is the same for any
// number of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "common/ops.hpp"

namespace lanewarp {

inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15U;

/// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
LANEWARP_PORTABLE constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

class Random {
 public:
  /// Each `purpose` gives an unrelated sequence from the same seed.
  constexpr Random(std::uint64_t seed, std::string_view purpose) : key_(mix(seed + golden_ratio)) {
    for (const char letter : purpose) key_ = mix(key_ + static_cast<unsigned char>(letter));
  }

  constexpr std::uint64_t bits(std::size_t i) const { return mix(key_ + (i * golden_ratio)); }

  /// Uniform in [0, bound).
  constexpr std::uint64_t below(std::size_t i, std::uint64_t bound) const {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits(i)) * bound) >> 64U);
  }

  /// Floats are uniform in (0, 1]: all positive, so that a sum's rounding errors cannot hide in cancellation.
  /// Integers take any value.
  template <class T>
  constexpr T value(std::size_t i) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(bits(i));
    } else {
      constexpr unsigned digits = std::numeric_limits<T>::digits;
      const auto steps = static_cast<std::int64_t>(bits(i) >> (64 - digits)) + 1;
      return static_cast<T>(static_cast<double>(steps) / static_cast<double>(std::uint64_t{1} << digits));
    }
  }

 private:
  std::uint64_t key_;
};

}  // namespace lanewarp
