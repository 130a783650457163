// Finding the cache lines that a `Guarded` operation changes, so that `map` neither reads nor dirties the
// others.
#pragma once

#include <algorithm>
#include <bit>

#include "common/ops.hpp"
#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// Whether `op` changes any element of the line's worth that starts at `first`.
template <class Op, class T>
bool changes_line(const Op& op, const T* first) {
  auto active = op.active(load(first));
  for (std::size_t k = lanes<T>; k < per_line<T>; k += lanes<T>) active = active | op.active(load(first + k));
  return xsimd::any(active);
}

/// Calls `visit(i)` for the first element of each line in `lines` that changes.
template <class Op, class T, class Visit>
[[gnu::always_inline]] inline void visit_by_branches(const Op& op, const T* first, Range lines, Visit visit) {
#pragma GCC unroll 8
  for (std::size_t i = lines.begin; i < lines.end; i += per_line<T>) {
    if (changes_line(op, first + i)) [[unlikely]]
      visit(i);
  }
}

/// The same without a branch to mispredict for each line: up to 64 are first tested into a mask. Zen 5's
/// prefetcher does not keep up with these loads, so with AVX-512 they are prefetched a page ahead.
template <class Op, class T, class Visit>
[[gnu::always_inline]] inline void visit_by_masks(const Op& op, const T* first, Range lines, Visit visit) {
  for (std::size_t i = lines.begin; i < lines.end; i += 64 * per_line<T>) {
    const std::size_t count = std::min<std::size_t>(64, (lines.end - i) / per_line<T>);
    std::uint64_t changed = 0;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k) {
      const T* line = first + i + (k * per_line<T>);
      if constexpr (XSIMD_WITH_AVX512F != 0) __builtin_prefetch(line + (page_bytes / sizeof(T)));
      changed |= std::uint64_t{changes_line(op, line)} << k;
    }
    for (; changed != 0; changed &= changed - 1) visit(i + (std::countr_zero(changed) * per_line<T>));
  }
}

/// Whether one of the first `Lines` stays as it is. They are needed anyway, so this costs no miss.
template <std::size_t Lines, class Op, class T>
bool starts_sparse(const Op& op, const T* first, std::size_t n) {
  if (n < Lines * per_line<T>) return false;
  for (std::size_t k = 0; k < Lines; ++k) {
    if (!changes_line(op, first + (k * per_line<T>))) return true;
  }
  return false;
}

/// The most lines in eight that may change if skipping is to pay. A branch costs little more than the line's
/// own work. A mask costs a quarter of the time in L1, and from DRAM the lines that are left defeat the
/// prefetchers.
inline std::size_t most_changed_eighths(bool by_branches, bool from_dram) {
  if (by_branches) return 6;
  return from_dram && XSIMD_WITH_AVX512F == 0 ? 1 : 2;
}

/// Up to this many lines a thread, Zen 5 predicts a repeated call's branches, and they beat masks.
inline constexpr std::size_t most_predicted_lines = XSIMD_WITH_AVX512F != 0 ? 8192 : 0;

template <class Op, class T>
bool is_worth_skipping(const Op& op, const T* first, std::size_t n, bool by_branches, bool from_dram) {
  const std::size_t lines = n / per_line<T>;
  // Samples show in a short call's time, so there the first lines may decide.
  if (lines < 8192) {
    if (!starts_sparse<4>(op, first, n)) return false;
    if (by_branches || lines < 512) return by_branches;
  }
  const std::size_t samples = std::bit_floor(std::min<std::size_t>(lines / 16, 64));
  const std::size_t apart = lines >> std::countr_zero(samples);
  const std::size_t most_changed = (samples - 1) * most_changed_eighths(by_branches, from_dram) / 8;
  for (std::size_t k = 0, changed = 0; k < samples; ++k) {
    if (changes_line(op, first + (k * apart * per_line<T>)) && ++changed > most_changed) return false;
  }
  return true;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
