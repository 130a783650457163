// if (x[i] > threshold) out[count++] = x[i] on the CPU: simple, then tuned, then the loops that are left to
// the compiler.
#include "common/workloads/compact.hpp"

#include <bit>

#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

/// A thread must know how many the others keep before it. So each first counts its slice, and then calls
/// `keep(slice, out)`, which returns how many it kept and writes no further.
template <class T, class Keep>
void count_then_keep(const Compact<T>& a, const Context& context, Keep keep) {
  const auto count = [&a](Range slice) {
    const T* x = a.x;
    const T threshold = a.threshold;
    xsimd::as_unsigned_integer_t<T> kept = 0;  // a round's slice is short
#pragma omp simd reduction(+ : kept) if (vectorised)
    for (std::size_t i = slice.begin; i < slice.end; ++i) kept += x[i] > threshold ? 1 : 0;
    return std::uint64_t{kept};
  };
  if (a.n == 0 && is_first_thread(context)) *a.count = 0;
  scan_slices<std::int64_t>(context, a.n, count, [&a, keep](Range slice, std::uint64_t before) {
    const std::size_t kept = keep(slice, a.out + before);
    if (slice.end == a.n && slice.size() > 0) *a.count = static_cast<std::int64_t>(before + kept);
  });
}

template <class T>
std::size_t keep_with_if(const T* x, T threshold, Range slice, T* out) {
  std::size_t kept = 0;
  for (std::size_t i = slice.begin; i < slice.end; ++i) {
    if (x[i] > threshold) out[kept++] = x[i];
  }
  return kept;
}

template <class T>
std::size_t keep_vectors(const T* x, T threshold, Range slice, T* out) {
  using Vector = xsimd::batch<T>;
  std::size_t kept = 0;
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    // A bit for each lane that passes.
    for (std::uint64_t mask = (Vector::load_unaligned(x + i) > threshold).mask(); mask != 0; mask &= mask - 1)
      out[kept++] = x[i + std::countr_zero(mask)];
  }
  return kept + keep_with_if(x, threshold, {i, slice.end}, out + kept);  // the tail
}

template <class T>
void simple_compact(const Compact<T>& a, const Context& context) {
  count_then_keep(a, context,
                  [&a](Range slice, T* out) { return keep_vectors(a.x, a.threshold, slice, out); });
}

/// For each mask of `Lanes` bits: the bytes of the lanes whose bits are set, in order, in units of `Unit`.
template <class Unit, std::size_t Lanes>
struct PackingShuffles {
  static constexpr std::size_t per_lane = lanes<Unit> / Lanes;
  alignas(line_bytes) std::array<std::array<Unit, lanes<Unit>>, std::size_t{1} << Lanes> of{};
  std::array<std::uint8_t, std::size_t{1} << Lanes> counts{};  ///< SSE2 has no popcnt

  constexpr PackingShuffles() {
    for (std::size_t mask = 0; mask < of.size(); ++mask) {
      counts[mask] = std::popcount(mask);
      for (std::size_t from = 0, to = 0; from < lanes<Unit>; ++from) {
        if (((mask >> (from / per_lane)) & 1U) != 0) of[mask][to++] = from;
      }
    }
  }
};

/// Stores a whole vector that starts with the lanes that pass, and returns how many do. AVX-512 has an
/// instruction for it; its form that stores is microcoded on Zen 4.
template <class T>
std::size_t store_passing(Batch<T> values, T threshold, T* out) {
  const auto passes = values > threshold;
  if constexpr (XSIMD_WITH_AVX512F != 0) {
    xsimd::compress(values, passes).store_unaligned(out);
    return std::popcount(passes.mask());
  } else {
    using Unit = std::conditional_t<sizeof(values) == 16 && XSIMD_WITH_SSE2 == XSIMD_WITH_SSSE3, std::uint8_t,
                                    std::uint32_t>;
    static constexpr PackingShuffles<Unit, lanes<T>> shuffles;
    const std::uint64_t mask = passes.mask();
    xsimd::bitwise_cast<T>(xsimd::swizzle(xsimd::bitwise_cast<Unit>(values), load(shuffles.of[mask].data())))
        .store_unaligned(out);
    return shuffles.counts[mask];
  }
}

/// No branch depends on the data. It may write as many elements as the slice has.
template <class T>
std::size_t keep_by_shuffles(const T* x, T threshold, Range slice, T* out) {
  constexpr std::size_t step = 4 * lanes<T>;
  std::size_t kept = 0;
  std::size_t i = slice.begin;
  for (; i + step <= slice.end; i += step) {
    const std::array vectors{load(x + i), load(x + i + lanes<T>), load(x + i + (2 * lanes<T>)),
                             load(x + i + (3 * lanes<T>))};
#pragma GCC unroll 4
    for (const Batch<T>& values : vectors) kept += store_passing(values, threshold, out + kept);
  }
  return kept + keep_with_if(x, threshold, {i, slice.end}, out + kept);
}

template <class T>
std::size_t buffer_length(const Context& context) {
  return round_up(context.core_cache_bytes / 4 / sizeof(T), slice_granule);
}

/// x is read once: in each round a thread packs its slice into a buffer in its own cache, learns how many the
/// others keep, and copies the buffer to its place.
template <class T>
void tuned_compact(const Compact<T>& a, const Context& context) {
  const bool from_dram = outgrows_cache(context, 2 * a.n * sizeof(T));
  if (context.threads == 1 && !from_dram) {
    *a.count = keep_by_shuffles(a.x, a.threshold, {0, a.n}, a.out);
    return;
  }
  const std::size_t length = buffer_length<T>(context);
  alone_or_in_team(context, [&a, &context, from_dram, length](auto& me) {
    T* buffer = scratch_of<T>(context.scratch, me.thread(), length);
    std::size_t total = 0;
    for (std::size_t begin = 0; begin < a.n; begin += length * me.threads()) {
      const Range slice =
          slice_of({begin, std::min(a.n, begin + (length * me.threads()))}, me.thread(), me.threads());
      const std::size_t kept = keep_by_shuffles(a.x, a.threshold, slice, buffer);
      T* out = a.out;
      me.exchange(kept, [&](int thread, std::size_t part) {
        if (thread == me.thread()) out += total;
        total += part;
      });
      from_dram ? copy_non_temporal(buffer, kept, out) : static_cast<void>(std::copy_n(buffer, kept, out));
    }
    if (me.thread() == 0) *a.count = static_cast<std::int64_t>(total);
  });
}

template <class T>
std::size_t tuned_compact_scratch(const Compact<T>& /*a*/, const Context& context) {
  return scratch_for_each<T>(context, buffer_length<T>(context));
}

template <class T>
void plain_compact(const Compact<T>& a, const Context& context) {
  count_then_keep(a, context,
                  [&a](Range slice, T* out) { return keep_with_if(a.x, a.threshold, slice, out); });
}

/// The same loop as users rewrite it against mispredictions. It always stores, so it ends at the last element
/// that passes.
template <class T>
std::size_t keep_without_branch(const T* x, T threshold, Range slice, T* out) {
  while (slice.size() > 0 && !(x[slice.end - 1] > threshold)) --slice.end;
  std::size_t kept = 0;
  for (std::size_t i = slice.begin; i < slice.end; ++i) {
    const T value = x[i];
    out[kept] = value;
    kept += value > threshold ? 1 : 0;
  }
  return kept;
}

template <class T>
void branchless_compact(const Compact<T>& a, const Context& context) {
  count_then_keep(a, context,
                  [&a](Range slice, T* out) { return keep_without_branch(a.x, a.threshold, slice, out); });
}

}  // namespace

void offer_compact(Kernels& kernels) {
  offer_for_any_team(
      kernels, {"compact", plain_name, LANEWARP_EACH_OF(WithI64, plain_compact), vectorised ? "if" : ""});
  if constexpr (vectorised)
    offer_for_any_team(kernels,
                       {"compact", "auto", LANEWARP_EACH_OF(WithI64, branchless_compact), "branchless"});
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"compact", "simple", LANEWARP_EACH_OF(WithI64, simple_compact)});
    offer_for_any_team(kernels, {"compact",
                                 isa_name,
                                 LANEWARP_EACH_OF(WithI64, tuned_compact),
                                 {},
                                 LANEWARP_EACH_OF(WithI64, tuned_compact_scratch)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
