// The tuned table[keys[i]] += terms[i], which serves the histogram too. It needs no atomics.
//
// A table that suits a core's cache has a copy for each thread. A larger one is shared out: each entry has an
// owner, and the other threads send their terms to it.
#pragma once

#include <array>
#include <cstdlib>
#include <cstring>

#include "cpu/primitives/array_reduction.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// An addition to an entry waits for the last one's store, for up to ten cycles. So where keys repeat,
/// neighbouring elements go to as many different copies of the table.
inline constexpr std::size_t interleaved_copies = 4;

/// With a line between them, or the same entry of each would share a cache set and alias in the store buffer.
template <class T>
std::size_t copy_stride(std::size_t size) {
  return round_up(size, per_line<T>) + per_line<T>;
}

/// What a few short runs of the keys show.
struct KeySample {
  static constexpr std::size_t runs = 8;
  static constexpr std::size_t run = 32;

  std::size_t repeats = 0;  ///< pairs of equal keys within a run
  std::size_t jumps = 0;    ///< keys that lie a page or more from the one before

  template <class T, class Key>
  static KeySample of(const Key* keys, Range slice) {
    KeySample sample;
    for (std::size_t r = 0; r < runs; ++r) {
      const Key* at = keys + slice.begin + (r * (slice.size() / runs));
      for (std::size_t back = 1; back <= run; ++back) {
        unsigned equal = 0;
        for (std::size_t k = run; k < 2 * run; ++k) equal += at[k] == at[k - back] ? 1 : 0;
        sample.repeats += equal;
        sample.jumps += std::abs(at[back] - at[back - 1]) * sizeof(T) >= page_bytes ? 1 : 0;
      }
    }
    return sample;
  }

  bool repeats_often() const { return repeats > runs * run * run / 32; }
  bool is_scattered() const { return jumps > runs * run / 2; }
};

/// The sample takes about as long as this many additions.
inline constexpr std::size_t sample_cost = 1024;

/// The load ports bound the loop, so the keys are loaded eight bytes at a time. Element i goes to copy
/// i % `Copies`. The entry of the element so many `Ahead` is prefetched, if any.
template <std::size_t Copies, std::size_t Ahead, class T, class Key, class Terms>
void add_unrolled(const Key* keys, Terms terms, Range slice, std::array<T*, Copies> copies) {
  constexpr std::size_t step = 8;
  constexpr std::size_t per_word = sizeof(std::uint64_t) / sizeof(Key);
  std::size_t i = slice.begin;
  for (; i + step + Ahead <= slice.end; i += step) {
    std::array<std::uint64_t, step / per_word> words;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < step; ++k) {
      if (k % per_word == 0) std::memcpy(&words[k / per_word], keys + i + k, sizeof(std::uint64_t));
      if (Ahead > 0) __builtin_prefetch(copies[0] + keys[i + k + Ahead], 1);
      const auto key =
          static_cast<std::make_unsigned_t<Key>>(words[k / per_word] >> (8 * sizeof(Key) * (k % per_word)));
      T& entry = copies[k % Copies][key];
      entry = add(entry, terms[i + k]);
    }
  }
  add_each(keys, terms, {i, slice.end}, copies[0]);
}

template <class T>
bool has_room_to_interleave(const Context& context, std::size_t size) {
  return interleaved_copies * size * sizeof(T) <= context.core_cache_bytes / 2;
}

/// One thread's work, into a table that no other touches. `spare` has room for the further copies.
template <class T, class Key, class Terms>
void add_alone(const Context& context, const Scatter<T, Key, Terms>& s, Range slice, T* table, T* spare) {
  const bool may_interleave = has_room_to_interleave<T>(context, s.size) && slice.size() >= 4 * s.size;
  const bool misses = s.size * sizeof(T) > context.last_cache_bytes / 2;
  KeySample sample;
  if ((may_interleave || misses) && slice.size() >= 64 * sample_cost)
    sample = KeySample::of<T>(s.keys, slice);
  if (misses && sample.is_scattered()) return add_unrolled<1, 48, T>(s.keys, s.terms, slice, {table});
  if (!may_interleave || !sample.repeats_often())
    return add_unrolled<1, 0, T>(s.keys, s.terms, slice, {table});

  const std::size_t stride = copy_stride<T>(s.size);
  std::fill_n(spare, (interleaved_copies - 1) * stride, T{0});
  const std::array<T*, interleaved_copies> copies{table, spare, spare + stride, spare + (2 * stride)};
  add_unrolled<interleaved_copies, 0>(s.keys, s.terms, slice, copies);
#pragma omp simd
  for (std::size_t k = 0; k < s.size; ++k)
    table[k] = add(add(table[k], copies[1][k]), add(copies[2][k], copies[3][k]));
}

/// The threads work in rounds. Each sorts its next elements into a queue for each owner, until one is full.
/// Then each adds what was queued for it, in the threads' order, so the bits never vary.
template <class T, class Key, class Terms>
class OwnedScatter {
 public:
  OwnedScatter(const Context& context, const Scatter<T, Key, Terms>& s) : context_(context), s_(s) {}

  static std::size_t scratch_bytes(const Context& context) {
    return scratch_for_each<Update>(context, context.threads * stride(context));
  }

  void run(team::Member& me) const {
    const auto threads = static_cast<std::uint64_t>(me.threads());
    clear_if_asked(s_, slice_of({0, s_.size}, me));
    // Keys that follow the elements along the table mostly stay with their thread, if each owns one part.
    const auto by_part = [scale = (threads << 32U) / s_.size](std::uint64_t key) {
      return key * scale >> 32U;
    };
    // Otherwise pages are dealt out by a hash, so that every owner has work in every round.
    const auto by_page = [threads](std::uint32_t key) {
      const auto page = static_cast<std::uint32_t>(key / (page_bytes / sizeof(T)));
      return (page * 2654435761U) * threads >> 32U;
    };
    const Range slice = slice_of({0, s_.n}, me);
    constexpr std::size_t samples = 32;
    std::size_t mine = 0;
    for (std::size_t k = 0; k < samples && slice.size() > 0; ++k)
      mine +=
          std::cmp_equal(by_part(s_.keys[slice.begin + (slice.size() * k / samples)]), me.thread()) ? 1 : 0;
    std::size_t staying = 0;
    me.exchange(mine, [&](int /*thread*/, std::size_t part) { staying += part; });
    8 * staying >= 7 * samples* threads ? in_rounds<true>(me, slice, by_part)
                                        : in_rounds<false>(me, slice, by_page);
  }

 private:
  struct Update {
    Index key;
    T term;
  };

  static constexpr std::size_t ahead = 32;

  /// All of a thread's queues share a quarter of its core's cache.
  static std::size_t capacity(const Context& context) {
    return round_up(
        std::max<std::size_t>(256, context.core_cache_bytes / 4 / sizeof(Update) / context.threads), 8);
  }

  /// A queue's first place holds its length. The line after it spreads the queues over the cache's sets.
  static std::size_t stride(const Context& context) { return capacity(context) + 8; }

  Update* queue(int from, int to) const {
    return scratch_of<Update>(context_, from, context_.threads * stride(context_)) + (to * stride(context_));
  }

  /// Returns where it stopped.
  template <bool MostlyMine, class Owner>
  std::size_t fill_queues(const team::Member& me, Range rest, Owner owner_of) const {
    const auto [keys, terms, table] = std::tuple(s_.keys, s_.terms, s_.table);
    const std::size_t apart = stride(context_);
    const std::size_t full = capacity(context_);
    const std::size_t thread = me.thread();
    Update* queues = queue(me.thread(), 0);
    std::array<std::size_t, team::max_threads> lengths;
    std::fill_n(lengths.begin(), me.threads(), 0);
    std::size_t i = rest.begin;
    while (i < rest.end) {
      const Update update{keys[i], terms[i]};
      ++i;
      const std::size_t owner = owner_of(static_cast<std::uint32_t>(update.key));
      if (MostlyMine && owner == thread) [[likely]] {
        table[update.key] = add(table[update.key], update.term);
        continue;
      }
      const std::size_t length = ++lengths[owner];
      queues[(owner * apart) + length] = update;
      if (length == full) break;
    }
    for (int to = 0; to < me.threads(); ++to) queues[to * apart].key = static_cast<Index>(lengths[to]);
    return i;
  }

  void add_queued(const Update* queue) const {
    T* table = s_.table;
    const std::size_t length = queue->key;
    for (std::size_t k = 1; k <= std::min(ahead, length); ++k) __builtin_prefetch(table + queue[k].key, 1);
    for (std::size_t k = 1; k <= length; ++k) {
      if (k + ahead <= length) __builtin_prefetch(table + queue[k + ahead].key, 1);
      table[queue[k].key] = add(table[queue[k].key], queue[k].term);
    }
  }

  template <bool MostlyMine, class Owner>
  void in_rounds(team::Member& me, Range rest, Owner owner_of) const {
    while (true) {
      rest.begin = fill_queues<MostlyMine>(me, rest, owner_of);
      std::size_t left = 0;
      me.exchange(rest.size(), [&](int /*thread*/, std::size_t part) { left += part; });
      for (int from = 0; from < me.threads(); ++from) add_queued(queue(from, me.thread()));
      if (left == 0) return;
      me.barrier();
    }
  }

  const Context& context_;
  const Scatter<T, Key, Terms>& s_;
};

/// A copy must be cleared and merged, which the elements of its thread have to repay. And all of them must
/// stay in the caches.
template <class T, class Key, class Terms>
bool suits_copies(const Context& context, const Scatter<T, Key, Terms>& s) {
  const std::size_t bytes = s.size * sizeof(T);
  const bool is_cached =
      bytes <= context.core_cache_bytes || bytes * context.threads <= context.last_cache_bytes;
  return context.threads == 1 || bytes <= page_bytes || (is_cached && s.size * context.threads <= 8 * s.n);
}

/// The elements of scratch that a thread needs for its copies.
template <class T>
std::size_t copies_stride(const Context& context, std::size_t size) {
  if (has_room_to_interleave<T>(context, size)) return interleaved_copies * copy_stride<T>(size);
  return context.threads == 1 ? 0 : size;
}

/// Needs `scatter_scratch`.
template <class T, class Key, class Terms>
void scatter(const Context& context, const Scatter<T, Key, Terms>& s) {
  if (!suits_copies(context, s))
    return in_team(context, [&](team::Member& me) { OwnedScatter<T, Key, Terms>(context, s).run(me); });
  const std::size_t stride = copies_stride<T>(context, s.size);
  reduce_arrays(context, s, stride, [&](Range slice, T* table) {
    T* own = table == s.table ? scratch_of<T>(context, 0, stride) : table;
    add_alone(context, s, slice, table,
              has_room_to_interleave<T>(context, s.size) ? own + copy_stride<T>(s.size) : nullptr);
  });
}

template <class T, class Key, class Terms>
std::size_t scatter_scratch(const Context& context, const Scatter<T, Key, Terms>& s) {
  return suits_copies(context, s) ? scratch_for_each<T>(context, copies_stride<T>(context, s.size))
                                  : OwnedScatter<T, Key, Terms>::scratch_bytes(context);
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
