// The tuned scatter for a table that suits the caches: an array reduction, with a copy for each thread.
#pragma once

#include <array>
#include <cstdlib>

#include "cpu/primitives/scatter/unrolled.hpp"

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

  /// Interleaving gains from about one equal pair in 50. Zipf's law over 256 bins gives one in 32.
  bool repeats_often() const { return repeats > runs * run * run / 48; }
  bool is_skewed() const { return repeats > runs; }
  bool is_scattered() const { return jumps > runs * run / 2; }
};

/// The sample takes about as long as this many additions.
inline constexpr std::size_t sample_cost = 1024;

template <class T>
bool has_room_to_interleave(const Context& context, std::size_t size) {
  return interleaved_copies * size * sizeof(T) <= context.core_cache_bytes / 2;
}

/// One thread's work, into a table that no other touches. `spare` has room for the further copies.
template <class T, class Key, class Terms>
void add_alone(const Context& context, const Scatter<T, Key, Terms>& s, Range slice, T* table, T* spare) {
  const bool may_interleave = has_room_to_interleave<T>(context, s.size) && slice.size() >= 4 * s.size;
  const std::size_t bytes = s.size * sizeof(T);
  const bool misses =
      context.prefetches_far ? bytes >= context.last_cache_bytes / 4 : bytes > context.last_cache_bytes / 2;
  const bool early = context.loads_keys_early;
  KeySample sample;
  if ((may_interleave || misses) && slice.size() >= 64 * sample_cost)
    sample = KeySample::of<T>(s.keys, slice);
  if (misses && sample.is_scattered()) {
    return context.prefetches_far ? add_unrolled<1, far_ahead, T>(early, s.keys, s.terms, slice, {table})
                                  : add_unrolled<1, 48, T>(early, s.keys, s.terms, slice, {table});
  }
  if (!may_interleave || !sample.repeats_often())
    return add_unrolled<1, 0, T>(early, s.keys, s.terms, slice, {table});

  const std::size_t stride = copy_stride<T>(s.size);
  std::fill_n(spare, (interleaved_copies - 1) * stride, T{0});
  const std::array<T*, interleaved_copies> copies{table, spare, spare + stride, spare + (2 * stride)};
  add_unrolled<interleaved_copies, 0>(early, s.keys, s.terms, slice, copies);
#pragma omp simd
  for (std::size_t k = 0; k < s.size; ++k)
    table[k] = add(add(table[k], copies[1][k]), add(copies[2][k], copies[3][k]));
}

/// The elements of scratch that a thread needs for its copies.
template <class T>
std::size_t copies_stride(const Context& context, std::size_t size) {
  if (has_room_to_interleave<T>(context, size)) return interleaved_copies * copy_stride<T>(size);
  return context.threads == 1 ? 0 : size;
}

template <class T, class Key, class Terms>
void scatter_into_copies(const Context& context, const Scatter<T, Key, Terms>& s) {
  const std::size_t stride = copies_stride<T>(context, s.size);
  reduce_arrays(context, s, stride, [&context, s, stride](Range slice, T* table) {
    T* own = table == s.table ? scratch_of<T>(context.scratch, 0, stride) : table;
    add_alone(context, s, slice, table,
              has_room_to_interleave<T>(context, s.size) ? own + copy_stride<T>(s.size) : nullptr);
  });
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
