// The limit probes. All but `probe/fma` move 32-bit words and do as little else as a check allows.
#pragma once

#include <cstdint>

#include "common/arguments.hpp"

namespace lanewarp {

using Word = std::int32_t;

/// What `probe/write` stores. Its bytes differ, so that the loop is no `memset`, and it is not zero, which
/// some memory systems store faster.
inline constexpr Word written_word = 0x1A2B3C4D;

/// A probe's arrays, by position: `x` is the first and `out` the last, which may be the same.
template <class T = Word>
struct Probed {
  std::size_t n;
  const T* x;
  T* out;

  explicit Probed(const Arguments& args)
      : n(args.n), x(args.array<T>(0)), out(args.array<T>(args.arrays.size() - 1)) {}
};

/// `probe/fma` takes each element through so many fmas.
inline constexpr int fma_rounds = 512;

template <class T>
struct FmaRounds : Probed<T> {
  T one;  ///< their factor and term, which the compiler must not know

  explicit FmaRounds(const Arguments& args) : Probed<T>(args), one(args.value<T>("one")) {}
};

}  // namespace lanewarp
