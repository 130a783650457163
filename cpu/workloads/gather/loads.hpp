// Gather instructions or plain loads: which is faster depends on the machine, and on whether the loads hit
// L1. AMD's cores decode the instruction to microcode, and on Intel's a microcode update against Downfall
// slows it severalfold. From L2 and beyond the two come closer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <vector>

#include "common/host/clock.hpp"
#include "common/workloads/gather.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/workloads/gather/plan.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

template <Loads Kind, class T>
Batch<T> gather_with(const T* table, const Index* indices) {
  return Kind == Loads::plain ? gather_by_loads(table, indices) : gather_vector(table, indices);
}

/// The least of a few times.
template <Loads Kind, class T>
[[gnu::noinline]] double seconds_to_gather(const std::vector<T>& table, const std::vector<Index>& indices) {
  alignas(line_bytes) std::array<T, 1024> out{};
  const auto gather_often = [&] {
    for (int call = 0; call < 4; ++call) {
      asm volatile("" : : "r"(table.data()), "r"(indices.data()), "r"(out.data()) : "memory");
      for (std::size_t i = 0; i < indices.size(); i += lanes<T>)
        gather_with<Kind>(table.data(), &indices[i]).store_aligned(&out[i % out.size()]);
    }
  };
  std::array<double, 8> seconds{};
  for (double& one : seconds) one = seconds_of(gather_often);
  return std::ranges::min(seconds);
}

/// The instruction's time over that of plain loads, on random indices.
template <class T>
[[gnu::noinline]] double time_loads(std::size_t table_bytes) {
  if constexpr (XSIMD_WITH_AVX2 == 0 || sizeof(T) < sizeof(Index))
    return std::numeric_limits<double>::infinity();
  const std::vector<T> table(table_bytes / sizeof(T));
  const std::vector<Index> indices = indices_to_time(table.size());
  std::array<double, 5> ratios{};
  for (double& ratio : ratios) {
    ratio = seconds_to_gather<Loads::gather_instructions>(table, indices) /
            seconds_to_gather<Loads::plain>(table, indices);
  }
  std::ranges::sort(ratios);
  return ratios[2];
}

/// For a table of so many KiB. Timed at the first call, since no CPUID bit tells.
template <class T, std::size_t KiB>
double time_ratio() {
  static const double ratio = time_loads<T>(KiB << 10U);
  return ratio;
}

inline constexpr std::size_t kib_in_l1 = 4;

template <class T, std::size_t KiB>
Loads faster_from() {
  static const Loads faster = choose_loads(time_ratio<T, kib_in_l1>(), time_ratio<T, KiB>());
  return faster;
}

template <class T>
Loads faster_from_l1() {
  return faster_from<T, kib_in_l1>();
}

template <class T>
Loads faster_from_l2() {
  return faster_from<T, 192>();
}

/// Whether the indices move through a good part of L1 within a few hundred elements, at half of a few places.
template <class T>
bool misses_l1(const Context& context, const Index* indices, Range slice) {
  constexpr std::size_t samples = 8;
  constexpr std::size_t later = 256;
  const std::size_t apart = slice.size() / samples;
  std::size_t far = 0;
  for (std::size_t k = 0; apart > later && k < samples; ++k) {
    const Index* at = indices + slice.begin + (k * apart);
    far += std::abs(at[later] - at[0]) * sizeof(T) > context.l1_bytes / 4 ? 1 : 0;
  }
  return far >= samples / 2;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
