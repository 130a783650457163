// The tuned element-wise loop: out[i] = op(in[i]...).
#pragma once

#include <algorithm>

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

/// Peels up to the output's first cache line, so that no store splits a line, and then unrolls by a line. If
/// it `Skips`, a line that does not change is neither read nor dirtied.
template <Stores Kind, bool Skips, class Op, class T, class... In>
void map_slice(Op op, Range slice, T* out, const In*... in) {
  std::size_t i = slice.begin;
  for (const std::size_t aligned = std::min(slice.end, i + until_line(out + i)); i < aligned; ++i)
    out[i] = op(in[i]...);

  if constexpr (Interleaved<Op>) {
    for (; i + (interleaved_vectors * lanes<T>) <= slice.end; i += interleaved_vectors * lanes<T>) {
      const Several<T> results = op.template on_several<T>(load_several(in + i)...);
      for (std::size_t k = 0; k < interleaved_vectors; ++k) store<Kind>(out + i + (k * lanes<T>), results[k]);
    }
  }
  for (const std::size_t last = slice.end - ((slice.end - i) % per_line<T>); i < last; i += per_line<T>) {
    if constexpr (Skips) {
      if (!changes_line(op, first_of(in...) + i)) continue;
    }
    for (std::size_t k = 0; k < per_line<T>; k += lanes<T>) store<Kind>(out + i + k, op(load(in + i + k)...));
  }

  for (; i < slice.end; ++i) out[i] = op(in[i]...);
  finish_stores<Kind>();
}

/// Testing each line is free beside a trip to memory, but costs a quarter of the time in L1. There it is done
/// only if one of three sampled lines could be skipped.
template <class Op, class T>
bool is_worth_skipping(const Op& op, const T* first, std::size_t n, bool in_cache) {
  if (!in_cache || n < 2 * per_line<T>) return true;
  return !(changes_line(op, first) && changes_line(op, first + (n / 2)) &&
           changes_line(op, first + n - per_line<T>));
}

/// `out` may be one of the inputs.
template <class Op, class T, class... In>
void map(const Context& context, std::size_t n, Op op, T* out, const In*... in) {
  const bool in_place =
      ((out == in) || ...);  // its lines are read anyway, so a non-temporal store would save nothing
  const std::size_t bytes = n * ((in_place ? 0 : sizeof(T)) + ... + sizeof(In));
  if constexpr (Guarded<Op, T>) {
    if (is_worth_skipping(op, first_of(in...), n, bytes <= context.core_cache_bytes * context.threads)) {
      return for_slices(context, n,
                        [=](Range slice) { map_slice<Stores::cached, true>(op, slice, out, in...); });
    }
  }
  if (in_place || !outgrows_cache(context, bytes)) {
    for_slices(context, n, [=](Range slice) { map_slice<Stores::cached, false>(op, slice, out, in...); });
  } else {
    for_slices(context, n,
               [=](Range slice) { map_slice<Stores::non_temporal, false>(op, slice, out, in...); });
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
