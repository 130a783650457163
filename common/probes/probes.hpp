// The limit probes. All but `probe/fma` move 32-bit words and do as little else as a check allows.
#pragma once

#include <cstdint>

#include "common/arguments.hpp"

namespace lanewarp {

using Word = std::uint32_t;

/// What `probe/write` stores. Its bytes differ, so that the loop is no `memset`, and it is not zero, which
/// some memory systems store faster.
inline constexpr Word written_word = 0x1A2B3C4D;

/// `probe/fma` takes each element through so many fmas. Their factor and term are the call's parameter, 1,
/// which the compiler cannot know.
inline constexpr int fma_rounds = 512;

}  // namespace lanewarp
