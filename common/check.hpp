// The pieces from which workloads build their inputs and checks.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "common/host/team.hpp"
#include "common/random.hpp"
#include "common/workload.hpp"

namespace lanewarp {

/// The most `rel_error` that a tuned sum or scan may have. A baseline beyond it is marked, not failed.
constexpr double error_bound(Type type) {
  return ByType<double>{.f32 = 1e-6, .f64 = 1e-14, .f16 = 1e-6}[type];
}

constexpr bool wraps(Type type) { return type == Type::i32 || type == Type::i64; }

/// For an integer result that reaches so far, on a user's data.
inline std::vector<std::string> wrapping_warning(double least, double most, Type type = Type::i32) {
  const double end = type == Type::i32 ? 0x1p31 : 0x1p63;
  if (least >= -end && most < end) return {};
  return {fmt::format("a sum can pass what {} holds, and then it wraps; --type f64 keeps it", name_of(type))};
}

/// For the sum of two arrays, if both are the user's.
inline std::vector<std::string> wrapping_warning(const Problem& problem, std::string_view first,
                                                 std::string_view second) {
  const UserArray* a = problem.given(first);
  const UserArray* b = problem.given(second);
  if (!wraps(problem.type) || a == nullptr || b == nullptr) return {};
  return wrapping_warning(a->summary->min + b->summary->min, a->summary->max + b->summary->max, problem.type);
}

template <class T>
using Bits =
    std::conditional_t<(sizeof(T) > 2), std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>,
                       std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>;

template <class T>
bool same_bits(T a, T b) {
  return std::bit_cast<Bits<T>>(a) == std::bit_cast<Bits<T>>(b);
}

/// The sign and payload of a computed NaN differ between processors, so any NaN matches it.
template <class T>
bool same_computed(T got, T expected) {
  return same_bits(got, expected) || (std::isnan(got) && std::isnan(expected));
}

/// Of the verdicts on an array's blocks: the first fault, or else the largest error.
inline Verdict worst_of(const std::vector<Verdict>& blocks) {
  Verdict worst;
  for (const Verdict& block : blocks) {
    if (!block.fault.empty()) return block;
    worst.rel_error = std::max(worst.rel_error, block.rel_error);
  }
  return worst;
}

/// The first i at which `is_right(i)` fails, as a fault that shows `got[i]` and `expected(i)`.
template <class T, class Expected, class IsRight>
Verdict check_elements(std::string_view role, const T* got, std::size_t n, Expected expected,
                       IsRight is_right) {
  const auto first_wrong = [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      if (!is_right(i)) return i;
    }
    return n;
  };
  for (const std::size_t i : team::map_blocks(n, first_wrong)) {
    if (i < n) return {.fault = fmt::format("{}[{}] is {}, not {}", role, i, got[i], expected(i))};
  }
  return {};
}

template <class T, class Expected>
Verdict check_bits(std::string_view role, const T* got, std::size_t n, Expected expected) {
  return check_elements(role, got, n, expected,
                        [&](std::size_t i) { return same_bits(got[i], expected(i)); });
}

template <class T>
void fill_random(T* out, std::size_t n, Random random) {
  team::generate(out, n, [random](std::size_t i) { return random.value<T>(i); });
}

/// A value at which arithmetic is easily got wrong, chosen by `bits`.
template <class T>
T awkward_value(std::uint64_t bits) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_integral_v<T>) {
    return std::array<T, 4>{Limits::min(), Limits::max(), static_cast<T>(-1), 0}[bits % 4];
  } else {
    // Arithmetic would quieten this NaN, so it shows a kernel that adds zero instead of leaving it alone.
    const T signalling = Limits::signaling_NaN();
    return std::array<T, 7>{signalling,
                            -T{0},
                            T{0},
                            Limits::infinity(),
                            -Limits::infinity(),
                            Limits::max(),
                            Limits::denorm_min()}[bits % 7];
  }
}

/// Random values; revealing data has an awkward one in every eighth place or so.
template <class T>
void fill_operand(T* out, std::size_t n, Data data, Random random) {
  if (data == Data::timed) return fill_random(out, n, random);
  team::generate(out, n, [random](std::size_t i) {
    const std::uint64_t bits = mix(random.bits(i));
    return bits % 8 == 0 ? awkward_value<T>(bits / 8) : random.value<T>(i);
  });
}

}  // namespace lanewarp
