// The tuned element-wise loop: out[i] = op(in[i]...).
#pragma once

#include <algorithm>
#include <bit>

#include "common/ops.hpp"
#include "cpu/primitives/simd.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// Whether `op` changes any element of the line's worth that starts at `first`.
template <class Op, class T>
bool changes_line(const Op& op, const T* first) {
  auto active = op.active(load(first));
  for (std::size_t k = lanes<T>; k < per_line<T>; k += lanes<T>) active = active | op.active(load(first + k));
  return xsimd::any(active);
}

template <Stores Kind, std::size_t Vectors, class Op, class T, class... In>
[[gnu::always_inline]] inline void map_vectors(const Op& op, T* out, const In*... in) {
#pragma GCC unroll 8
  for (std::size_t k = 0; k < Vectors * lanes<T>; k += lanes<T>) store<Kind>(out + k, op(load(in + k)...));
}

/// Peels up to the output's first cache line, so that no store splits a line, and then unrolls. If it
/// `Skips`, a line that does not change is neither read nor dirtied.
template <Stores Kind, bool Skips, class Op, class T, class... In>
void map_slice(Op op, Range slice, T* out, const In*... in) {
  constexpr std::size_t unrolled = 8;
  std::size_t i = slice.begin;
  const auto map_scalars = [&](std::size_t end) {
    for (; i < end; ++i) out[i] = op(in[i]...);
  };
  if (const std::size_t head = until_line(out + i); head > 0) [[unlikely]]
    map_scalars(std::min(slice.end, i + head));

  if constexpr (Interleaved<Op>) {
    for (; i + (interleaved_vectors * lanes<T>) <= slice.end; i += interleaved_vectors * lanes<T>) {
      const Several<T> results = op.template on_several<T>(load_several(in + i)...);
      for (std::size_t k = 0; k < interleaved_vectors; ++k) store<Kind>(out + i + (k * lanes<T>), results[k]);
    }
  } else if constexpr (Skips) {
    // A branch for each line would be mispredicted, so up to 64 lines are first tested into a mask.
    while (const std::size_t lines = std::min<std::size_t>(64, (slice.end - i) / per_line<T>)) {
      std::uint64_t changed = 0;
#pragma GCC unroll 4
      for (std::size_t k = 0; k < lines; ++k)
        changed |= std::uint64_t{changes_line(op, first_of(in...) + i + (k * per_line<T>))} << k;
      for (; changed != 0; changed &= changed - 1) {
        const std::size_t at = i + (std::countr_zero(changed) * per_line<T>);
        map_vectors<Kind, per_line<T> / lanes<T>>(op, out + at, (in + at)...);
      }
      i += lines * per_line<T>;
    }
  } else {
    for (; i + (unrolled * lanes<T>) <= slice.end; i += unrolled * lanes<T>)
      map_vectors<Kind, unrolled>(op, out + i, (in + i)...);
  }

  if (i < slice.end) [[unlikely]] {
    for (; i + lanes<T> <= slice.end; i += lanes<T>) map_vectors<Kind, 1>(op, out + i, (in + i)...);
    map_scalars(slice.end);
  }
  finish_stores<Kind>();
}

/// Testing each line costs a quarter of the time in L1, and from DRAM the lines that are left defeat the
/// prefetchers. So it is done only if at most a quarter of the sampled lines change, or from DRAM an eighth.
/// With AVX-512 that is half: skipping must there keep up with the compiler's masked loads, which fetch no
/// line for an empty mask.
template <class Op, class T>
bool is_worth_skipping(const Op& op, const T* first, std::size_t n, bool from_dram) {
  const std::size_t lines = n / per_line<T>;
  if (lines < 256) return false;  // even the first sample would show in the time
  const std::size_t samples = std::bit_floor(std::min<std::size_t>(lines / 16, 64));
  const std::size_t apart = (lines >> std::countr_zero(samples)) * per_line<T>;
  const std::size_t most_changed = (samples - 1) / (from_dram ? (XSIMD_WITH_AVX512F != 0 ? 2 : 8) : 4);
  for (std::size_t k = 0, changed = 0; k < samples; ++k) {
    if (changes_line(op, first + (k * apart)) && ++changed > most_changed) return false;
  }
  return true;
}

/// `out` may be one of the inputs.
template <class Op, class T, class... In>
void map(const Context& context, std::size_t n, Op op, T* out, const In*... in) {
  // In place the lines are read anyway, so a non-temporal store would save nothing.
  const bool in_place = ((out == in) || ...);
  const bool from_dram = outgrows_cache(context, n * ((in_place ? 0 : sizeof(T)) + ... + sizeof(In)));
  for_slices(context, n, [=](Range slice) {
    if constexpr (Guarded<Op, T>) {
      if (is_worth_skipping(op, first_of(in...) + slice.begin, slice.size(), from_dram))
        return map_slice<Stores::cached, true>(op, slice, out, in...);
    }
    from_dram && !in_place ? map_slice<Stores::non_temporal, false>(op, slice, out, in...)
                           : map_slice<Stores::cached, false>(op, slice, out, in...);
  });
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
