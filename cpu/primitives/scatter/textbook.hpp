// table[keys[i]] += terms[i] on several threads, in OpenMP's two ways: an array reduction, and atomics.
#pragma once

#include <algorithm>
#include <atomic>

#include "common/scatter.hpp"
#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

template <class T, class Key, class Terms>
void clear_if_asked(const Scatter<T, Key, Terms>& s, Range part) {
  if (s.clears) std::fill(s.table + part.begin, s.table + part.end, T{0});
}

/// Adds one share of the copies of all threads but the first into the table.
template <class T>
void merge_copies(T* table, Range share, void* scratch, std::size_t stride, int threads) {
  for (std::size_t begin = share.begin; begin < share.end; begin += page_bytes) {
    const std::size_t end = std::min(share.end, begin + page_bytes);
    for (int other = 1; other < threads; ++other) {
      const T* copy = scratch_of<T>(scratch, other, stride);
#pragma omp simd if (vectorised)
      for (std::size_t k = begin; k < end; ++k) table[k] = add(table[k], copy[k]);
    }
  }
}

/// Calls `add_slice(slice, into)` in each thread. The first adds into the table and the others into copies of
/// their own, which all then merge in the threads' order. OpenMP's runtime would merge them one at a time,
/// under a lock. Thread t's copy is at `scratch_of(scratch, t, stride)`.
template <class T, class Key, class Terms, class AddSlice>
void reduce_arrays(const Context& context, const Scatter<T, Key, Terms>& s, std::size_t stride,
                   AddSlice add_slice) {
  if (context.threads == 1) {
    clear_if_asked(s, {0, s.size});
    return add_slice(Range{0, s.n}, s.table);
  }
  // After a fork, each thread fetches this from the caller's cache, so it holds no more than it must.
  alignas(line_bytes) const auto in_each = [table = s.table, n = s.n, size = s.size, clears = s.clears,
                                            scratch = context.scratch, stride, add_slice](team::Member& me) {
    T* mine = me.thread() == 0 ? table : scratch_of<T>(scratch, me.thread(), stride);
    if (clears || me.thread() != 0) std::fill_n(mine, size, T{0});
    add_slice(slice_of({0, n}, me), mine);
    me.barrier();
    merge_copies(table, slice_of({0, size}, me), scratch, stride, me.threads());
  };
  in_team(context, in_each);
}

/// A term on its way to the thread that adds it.
template <class T>
struct KeyedTerm {
  std::uint32_t key;
  T term;
};

/// The loop as everyone writes it. Two iterations may meet in one entry, so no compiler vectorises it.
template <class T, class Key, class Terms>
void add_each(const Key* keys, Terms terms, Range slice, T* table) {
  for (std::size_t i = slice.begin; i < slice.end; ++i) table[keys[i]] = add(table[keys[i]], terms[i]);
}

template <class T, class Key, class Terms>
void scatter_by_atomics(const Context& context, const Scatter<T, Key, Terms>& s) {
  if (context.threads == 1) {
    clear_if_asked(s, {0, s.size});
    return add_each(s.keys, s.terms, {0, s.n}, s.table);
  }
  in_team(context, [s](team::Member& me) {
    clear_if_asked(s, slice_of({0, s.size}, me));
    if (s.clears) me.barrier();
    const auto [keys, terms, table] = std::tuple(s.keys, s.terms, s.table);
    const Range slice = slice_of({0, s.n}, me);
    for (std::size_t i = slice.begin; i < slice.end; ++i)
      std::atomic_ref<T>(table[keys[i]]).fetch_add(terms[i], std::memory_order_relaxed);
  });
}

/// OpenMP keeps each copy on its thread's stack. This allows eight times the usual limit of that.
inline constexpr std::size_t most_copy_bytes = std::size_t{64} << 20U;

/// By an array reduction, unless the table is too large for one. Needs `textbook_scatter_scratch`.
template <class T, class Key, class Terms, class AddSlice>
void textbook_scatter(const Context& context, const Scatter<T, Key, Terms>& s, AddSlice add_slice) {
  s.size * sizeof(T) > most_copy_bytes&& context.threads > 1 ? scatter_by_atomics(context, s)
                                                             : reduce_arrays(context, s, s.size, add_slice);
}

template <class T, class Key, class Terms>
std::size_t textbook_scatter_scratch(const Context& context, const Scatter<T, Key, Terms>& s) {
  return s.size * sizeof(T) > most_copy_bytes || context.threads == 1 ? 0
                                                                      : scratch_for_each<T>(context, s.size);
}

/// `scalar` has the textbook kernel alone. `auto` has each way wherever one would write it: atomics on a
/// small table only queue up for its few cache lines.
inline void offer_plain_scatters(Kernels& kernels, const Kernel& textbook,
                                 const ByType<Function>& by_atomics) {
  if (!vectorised) return offer_for_any_team(kernels, textbook);
  Kernel by_reduction = textbook;
  by_reduction.implementation = "array reduction";
  by_reduction.suits = [](const Arguments& args) {
    return args.arrays.back().bytes().size() <= most_copy_bytes;
  };
  offer_for_any_team(kernels, by_reduction);
  offer_for_any_team(kernels, {.workload = textbook.workload,
                               .variant = "auto",
                               .run = by_atomics,
                               .implementation = "atomics",
                               .suits = [](const Arguments& args) {
                                 return args.whole > std::min<std::size_t>(args.n / 16, 1U << 16U);
                               }});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
