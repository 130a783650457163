// Gather instructions or plain loads: which is faster depends on the machine. Zen 3 and 4 decode the
// instruction to microcode, and on Intel's cores a microcode update against Downfall slows it severalfold.
#pragma once

#include <algorithm>
#include <array>

#include "common/host/clock.hpp"
#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

enum class Loads : std::uint8_t { gather_instructions, plain };

template <Loads Kind, class T>
Batch<T> gather_with(const T* table, const Index* indices) {
  return Kind == Loads::plain ? gather_by_loads(table, indices) : gather_vector(table, indices);
}

/// The least of a few times, in L1.
template <Loads Kind, class T>
[[gnu::noinline]] double seconds_to_gather() {
  constexpr std::size_t n = 1024;
  alignas(line_bytes) std::array<T, n> table{};
  alignas(line_bytes) std::array<T, n> out{};
  std::array<Index, n> indices{};
  for (std::size_t i = 0; i < n; ++i) indices[i] = static_cast<Index>(i * 389 % n);
  const auto gather_often = [&] {
    for (int call = 0; call < 16; ++call) {
      asm volatile("" : : "r"(table.data()), "r"(indices.data()), "r"(out.data()) : "memory");
      for (std::size_t i = 0; i < n; i += lanes<T>)
        gather_with<Kind>(table.data(), &indices[i]).store_aligned(&out[i]);
    }
  };
  std::array<double, 8> seconds{};
  for (double& one : seconds) one = seconds_of(gather_often);
  return std::ranges::min(seconds);
}

/// Timed at the first call, since no CPUID bit tells. The instruction keeps more cache misses in flight, so
/// it stays unless it is clearly slower.
template <class T>
Loads faster_loads() {
  if constexpr (XSIMD_WITH_AVX2 == 0) return Loads::plain;
  static const Loads faster = [] {
    std::array<double, 5> ratios{};
    for (double& ratio : ratios)
      ratio = seconds_to_gather<Loads::gather_instructions, T>() / seconds_to_gather<Loads::plain, T>();
    std::ranges::sort(ratios);
    return ratios[2] > 1.2 ? Loads::plain : Loads::gather_instructions;
  }();
  return faster;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
