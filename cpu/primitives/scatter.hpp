// The tuned table[keys[i]] += terms[i], which serves the histogram too. It chooses among four strategies by
// the sizes and by a sample of the keys. None needs atomics.
#pragma once

#include "cpu/primitives/scatter/copies.hpp"
#include "cpu/primitives/scatter/filtered.hpp"
#include "cpu/primitives/scatter/owners.hpp"
#include "cpu/primitives/scatter/sliced.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// A table that lies well within L1.
inline constexpr std::size_t small_table_bytes = 4 * page_bytes;

/// Then a copy for each thread costs less than the sort, on any number of threads.
template <class T, class Key, class Terms>
bool has_small_table(const Scatter<T, Key, Terms>& s) {
  return s.size * sizeof(T) <= (s.size <= s.n ? small_table_bytes : page_bytes);
}

/// How large all threads' tables together may be before a sort is faster. Prefetching hides the latency of
/// DRAM, but not its bandwidth, so a larger team sorts sooner.
inline std::size_t most_unsorted_bytes(const Context& context) {
  return context.prefetches_far && context.threads <= 2 ? far_prefetch_bytes(context)
                                                        : context.last_cache_bytes;
}

/// A copy must be cleared and merged, which the elements of its thread have to repay.
template <class T, class Key, class Terms>
bool suits_copies(const Context& context, const Scatter<T, Key, Terms>& s) {
  const std::size_t bytes = s.size * sizeof(T);
  const bool fit =
      bytes <= context.core_cache_bytes || bytes * context.threads <= most_unsorted_bytes(context);
  return context.threads == 1 || has_small_table(s) || (fit && s.size * context.threads <= 8 * s.n);
}

/// Keys that crowd into one part of the table are better off with copies. A sort would not spread them
/// either.
template <class T, class Key, class Terms>
bool suits_filtering(const Context& context, const Scatter<T, Key, Terms>& s) {
  return is_short_enough_to_filter(context, s) && (!suits_copies(context, s) || is_spread_evenly(s));
}

/// Copies cost less than the owners' barriers and tests if they lie within L1, or have many terms for each
/// entry.
template <class T, class Key, class Terms>
bool may_have_owners(const Context& context, const Scatter<T, Key, Terms>& s) {
  const bool copies_are_cheap = suits_copies(context, s) && 4 * s.size * context.threads <= s.n;
  return context.threads > 1 && s.size * sizeof(T) > small_table_bytes && !copies_are_cheap;
}

/// With fewer keys, filtering is faster than the owners' barriers, even where the keys are local.
inline std::size_t least_owned_keys(const Context& context) { return 8192UL * std::max(context.threads, 4); }

/// On one thread, sorting pays only if each line that misses the caches gets several terms.
template <class T, class Key, class Terms>
bool may_sort_alone(const Context& context, const Scatter<T, Key, Terms>& s) {
  return context.threads == 1 && s.size * sizeof(T) > most_unsorted_bytes(context) &&
         s.n >= std::max(s.size / 4, 64 * sample_cost);
}

/// Keys that keep to a few entries find those in the cache, however large the copies are.
template <class T, class Key, class Terms>
bool may_copy_for_skew(const Context& context, const Scatter<T, Key, Terms>& s) {
  return s.size * sizeof(T) <= most_copy_bytes &&
         s.n >= std::max(s.size * context.threads / 4, 64 * sample_cost);
}

template <class T, class Key, class Terms>
bool is_worth_sorting(const Context& context, const Scatter<T, Key, Terms>& s) {
  const auto sample = [&] { return KeySample::of<T>(s.keys, {0, s.n}); };
  if (!suits_copies(context, s)) return !may_copy_for_skew(context, s) || !sample().is_skewed();
  if (!may_sort_alone(context, s)) return false;
  const KeySample keys = sample();
  return keys.is_scattered() && !keys.is_skewed();
}

/// Needs `scatter_scratch`.
template <class T, class Key, class Terms>
void scatter(const Context& context, const Scatter<T, Key, Terms>& s) {
  const bool filters = suits_filtering(context, s);
  if (may_have_owners(context, s) && (!filters || s.n >= least_owned_keys(context))) {
    if (const OwnedScatter owned(context, s); owned.is_local())
      return in_team(context, [owned](team::Member& me) { owned.run(me); });
  }
  if (filters) return scatter_by_filtering(context, s);
  const bool is_too_short_to_sample = s.n < 64 * sample_cost * context.threads;
  if (is_too_short_to_sample && (context.threads == 1 || has_small_table(s))) {
    const auto add_slice = [early = context.loads_keys_early, keys = s.keys, terms = s.terms](Range slice,
                                                                                              T* table) {
      add_unrolled<1, 0, T>(early, keys, terms, slice, {table});
    };
    return reduce_arrays(context, s, s.size, add_slice);
  }
  if (!is_worth_sorting(context, s)) return scatter_into_copies(context, s);
  alone_or_in_team(context, [sliced = SlicedScatter(context, s)](auto& me) { sliced.run(me); });
}

template <class T, class Key, class Terms>
std::size_t scatter_scratch(const Context& context, const Scatter<T, Key, Terms>& s) {
  const bool copies = suits_copies(context, s);
  return std::max({may_have_owners(context, s) ? OwnedScatter(context, s).scratch_bytes() : 0,
                   copies || may_copy_for_skew(context, s)
                       ? scratch_for_each<T>(context, copies_stride<T>(context, s.size))
                       : 0,
                   !copies || may_sort_alone(context, s) ? SlicedScatter(context, s).scratch_bytes() : 0});
}

/// The kernels of a workload whose view has `as_scatter`.
template <template <class> class View>
struct ScatterKernels {
  template <class T>
  static void tuned(const View<T>& a, const Context& context) {
    scatter(context, a.as_scatter());
  }

  template <class T>
  static std::size_t tuned_scratch(const View<T>& a, const Context& context) {
    return scatter_scratch(context, a.as_scatter());
  }

  template <class T>
  static void plain(const View<T>& a, const Context& context) {
    const auto s = a.as_scatter();
    textbook_scatter(context, s, [keys = s.keys, terms = s.terms](Range slice, auto* table) {
      add_each(keys, terms, slice, table);
    });
  }

  template <class T>
  static std::size_t plain_scratch(const View<T>& a, const Context& context) {
    return textbook_scatter_scratch(context, a.as_scatter());
  }

  template <class T>
  static void atomic(const View<T>& a, const Context& context) {
    scatter_by_atomics(context, a.as_scatter());
  }
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
