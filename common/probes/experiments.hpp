// Two loops that exist only for experiments.
#pragma once

#include <cstdint>

#include "common/arguments.hpp"
#include "common/types.hpp"

namespace lanewarp {

/// `position = next[position]`, n times. The links form one random cycle with one link in every 128 bytes,
/// and each call goes on from where the last one stopped, so neither a prefetcher nor a short path helps.
struct Chase {
  static constexpr std::size_t link_spacing = 128 / sizeof(Index);

  std::size_t n;
  const Index* next;
  Index* position;

  explicit Chase(const Arguments& args)
      : n(args.n), next(args.input<Index>("next")), position(args.output<Index>("position")) {}

  LANEWARP_PORTABLE Index follow() const {
    Index at = *position;
    for (std::size_t step = 0; step < n; ++step) at = next[at];
    return at;
  }
};

/// `out[i] = scramble(x[i])`, by one of 32 routines of equal cost; the low five bits of x[i] say which.
struct Paths {
  static constexpr unsigned most = 32;

  const std::int32_t* x = nullptr;
  std::int32_t* out = nullptr;
  unsigned rounds = 1;

  Paths() = default;
  explicit Paths(const Arguments& args)
      : x(args.input<std::int32_t>("x")),
        out(args.output<std::int32_t>("out")),
        rounds(args.value<std::int32_t>("rounds")) {}

  /// One round of routine `path`.
  LANEWARP_PORTABLE static constexpr std::uint32_t scramble(std::uint32_t value, unsigned path) {
    return (value ^ (value >> 15U)) * (0x9E3779B1U + (2 * path));
  }
};

}  // namespace lanewarp
