#include "benchmarks/measure/reference.hpp"

#include <array>
#include <cmath>
#include <cstdint>

#include "benchmarks/measure/statistics.hpp"
#include "common/host/clock.hpp"

namespace lanewarp {
namespace {

/// Aligned, so that where the linker puts the loop does not change its speed.
[[gnu::noinline, gnu::aligned(64)]] void read_from_l2() {
  constexpr std::size_t line = 8;  // words
  alignas(4096) static std::array<std::uint64_t, (std::size_t{128} << 10U) / 8> words{1};
  const volatile std::uint64_t* const from = words.data();
  for (int sweep = 0; sweep < 4; ++sweep) {
    for (std::size_t i = 0; i < words.size(); i += 4 * line)
      static_cast<void>(from[i] + from[i + line] + from[i + (2 * line)] + from[i + (3 * line)]);
  }
}

void fork_and_join() {
#pragma omp parallel
  asm volatile("");
}

/// The median of a few, after one that warms up.
double median_nanoseconds(int count, const auto& work) {
  std::vector<double> seconds(count);
  work();
  for (double& one : seconds) one = seconds_of(work);
  return std::round(median_of(seconds) * 1e9);
}

}  // namespace

Counters time_references(gpu::Gpu* gpu, int threads) {
  double slowest = 0;
#pragma omp parallel reduction(max : slowest) if (threads > 1)
  slowest = median_nanoseconds(5, read_from_l2);
  Counters seen{{"reference_ns", slowest}};
  if (gpu != nullptr) {
    seen["latency_ns"] = median_nanoseconds(5, [&] { gpu->launch_nothing(); });
  } else if (threads > 1) {
    seen["latency_ns"] = median_nanoseconds(15, fork_and_join);
  }
  return seen;
}

}  // namespace lanewarp
