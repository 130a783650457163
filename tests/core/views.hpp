// Workloads that exist to test the core: what a workload may declare, and the skeletons' other operations.
#pragma once

#include "common/arguments.hpp"

namespace lanewarp {

/// Six arrays of up to five types, and three parameters:
///   blurred[i] = x[i - radius] + x[i + radius] + gain * weights[keys[2 i]], with the ends of x repeated;
///   hits holds, in any order, the `count` values of i at which keys[2 i + 1] < cutoff.
template <class T>
struct Blur {
  std::size_t n;
  const T* x;
  const std::uint8_t* keys;
  const double* weights;
  T* blurred;
  std::int32_t* hits;
  std::int64_t* count;
  T gain;
  std::size_t radius;
  std::uint8_t cutoff;

  explicit Blur(const Arguments& args)
      : n(args.n),
        x(args.input<T>("x")),
        keys(args.input<std::uint8_t>("keys")),
        weights(args.input<double>("weights")),
        blurred(args.output<T>("blurred")),
        hits(args.output<std::int32_t>("hits")),
        count(args.output<std::int64_t>("count")),
        gain(args.value<T>("gain")),
        radius(args.value<std::int64_t>("radius")),
        cutoff(args.value<std::uint8_t>("cutoff")) {}

  LANEWARP_PORTABLE T value(std::size_t i) const {
    const T neighbours = add(x[i < radius ? 0 : i - radius], x[i + radius < n ? i + radius : n - 1]);
    return add(neighbours, gain * static_cast<T>(weights[keys[2 * i]]));
  }

  LANEWARP_PORTABLE bool is_hit(std::size_t i) const { return keys[(2 * i) + 1] < cutoff; }
};

}  // namespace lanewarp
