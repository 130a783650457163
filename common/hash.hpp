// A hash of an array's bytes that the host and the device compute alike, to show that an input is unchanged.
// It is a sum over 8-byte words, so threads may take them in any order.
#pragma once

#include <cstring>

#include "common/random.hpp"

namespace lanewarp {

LANEWARP_PORTABLE constexpr std::size_t words_in(std::size_t bytes) { return ceil_div(bytes, 8); }

/// Term i of the sum. `mix` is a bijection, so a change within one word always changes the hash.
LANEWARP_PORTABLE inline std::uint64_t word_hash(const std::byte* data, std::size_t bytes, std::size_t i) {
  std::uint64_t word = 0;
  if ((8 * i) + 8 <= bytes) {
    memcpy(&word, data + (8 * i), 8);
  } else {
    memcpy(&word, data + (8 * i), bytes % 8);
  }
  return mix(word + (i * golden_ratio));
}

}  // namespace lanewarp
