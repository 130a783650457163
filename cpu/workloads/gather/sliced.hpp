// A gather for indices that are scattered over a table far larger than the caches.
//
// Gathered directly, each element costs a whole cache line from DRAM. Instead the table is cache-blocked, in
// three passes that only stream:
//   sort     each tile's indices by the slice of the table that they fall in, remembering each one's rank;
//   look up  slice by slice, replacing every tile's indices into that slice by values, while it is in L2;
//   unsort   each tile.
// The sorted tiles live in the output array, so scratch is little more than two bytes an element.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "common/workloads/gather.hpp"
#include "cpu/threads.hpp"
#include "cpu/workloads/gather/loads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

template <class T>
class SlicedGather {
 public:
  /// Empty where the sizes say that sorting cannot pay. Whether it does depends on the indices too.
  static std::optional<SlicedGather> plan(const Gather<T>& a, const Context& context) {
    const std::size_t table_bytes = a.table_size * sizeof(T);
    const bool far = 2 * table_bytes >= least_table_half_caches * context.last_cache_bytes;
    const bool reused = table_bytes <= most_table_bytes_per_index * a.n;
    if (sizeof(T) != sizeof(Index) || !far || !reused || a.n < 2 * tile * context.threads)
      return std::nullopt;
    const std::size_t fitting = std::bit_floor(context.core_cache_bytes / 2 / sizeof(T));
    return SlicedGather(a, std::max(fitting, std::bit_ceil(ceil_div(a.table_size, max_slices))));
  }

  std::size_t scratch_bytes(int threads) const {
    return starts_offset() + round_up((slices_ + 1) * tiles_ * sizeof(Start), line_bytes) +
           (threads * sizeof(Workspace));
  }

  /// Looks at four runs of neighbouring indices. They are scattered if most are a slice or more from the one
  /// before, and few share a line with another.
  bool is_scattered() const {
    constexpr std::size_t run = 256;
    constexpr std::size_t samples = 4 * run;
    std::array<Index, 4 * samples> recent{};
    std::size_t jumps = 0;
    std::size_t repeats = 0;
    for (std::size_t k = 0; k < samples; ++k) {
      const Index* at = a_.indices + (k / run * (tiles_ * tile / 4)) + (k % run) + 1;
      const Index line = *at / static_cast<Index>(per_line<T>);
      jumps += (std::abs(at[0] - at[-1]) >> shift_) != 0 ? 1 : 0;
      repeats += std::exchange(recent[static_cast<std::size_t>(line) % recent.size()], line) == line ? 1 : 0;
    }
    return jumps > samples / 2 && repeats < samples / 16;
  }

  Range whole_tiles() const { return {until_line(a_.out), until_line(a_.out) + (tiles_ * tile)}; }

  /// Gathers the whole tiles.
  void run(const Context& context) const {
    auto* scratch = static_cast<std::byte*>(context.scratch);
    auto* ranks = reinterpret_cast<Rank*>(scratch);
    auto* starts = reinterpret_cast<Start*>(scratch + starts_offset());
    auto* workspaces = reinterpret_cast<Workspace*>(scratch + scratch_bytes(0));
    const std::size_t begin = whole_tiles().begin;
    const auto for_each = [&](std::size_t count, auto body) {
      for_slices(context, count * slice_granule, [&](Range share) {
        for (std::size_t k = share.begin / slice_granule; k < share.end / slice_granule; ++k)
          body(k, workspaces[omp_get_thread_num()]);
      });
    };
    for_each(tiles_, [&](std::size_t t, Workspace& mine) {
      sort(begin + (t * tile), ranks + (t * tile), starts + t, mine);
    });
    for_each(slices_, [&](std::size_t s, Workspace&) { look_up(a_.out + begin, starts + (s * tiles_)); });
    for_each(tiles_, [&](std::size_t t, Workspace& mine) {
      unsort(a_.out + begin + (t * tile), ranks + (t * tile), mine);
    });
  }

 private:
  using Rank = std::uint16_t;   ///< an index's position in its sorted tile
  using Start = std::uint32_t;  ///< [slice][tile]: where that slice's run starts in that sorted tile
  using Slot = xsimd::as_unsigned_integer_t<T>;  ///< an element of the output while it holds an index

  static constexpr std::size_t tile = std::size_t{1} << 16U;

  /// With more, the lines that the sort is filling outgrow L1, and a run's lines are mostly other slices'. On
  /// a table of 1 GiB, 512 beat 1024 although a slice then fills L2.
  static constexpr std::size_t max_slices = 512;

  /// On a table of about twice the last cache, sorting was 1.0 to 1.2 times as fast as the direct gather on a
  /// Xeon and 1.4 on an EPYC; on one that fits, it lost. It also lost on doubles, whose three passes move
  /// nearly as much as the direct gather.
  static constexpr std::size_t least_table_half_caches = 3;

  /// Sorting gains by using each fetched line several times, so there must be that many indices for each.
  static constexpr std::size_t most_table_bytes_per_index = 16;

  /// Runs lie a tile apart, where no hardware prefetcher follows; this many are prefetched.
  static constexpr std::size_t runs_ahead = 4;

  struct alignas(line_bytes) Workspace {
    std::array<T, tile> sorted;
    std::array<Rank, tile> ranks;
  };

  SlicedGather(const Gather<T>& a, std::size_t slice)
      : a_(a),
        shift_(std::countr_zero(slice)),
        slices_(ceil_div(a.table_size, slice)),
        tiles_((a.n - std::min(a.n, per_line<T>)) / tile) {}

  std::size_t starts_offset() const { return tiles_ * tile * sizeof(Rank); }

  template <class U>
  static void store_non_temporal(U* to, const std::array<U, tile>& from) {
    for (std::size_t i = 0; i < tile; i += lanes<U>) store<Stores::non_temporal>(to + i, load(&from[i]));
  }

  /// Calls `use(i, table[index(i)])` for each i in [begin, end).
  template <class U, class IndexOf, class Use>
  static void gather_each(Loads loads, const U* table, std::size_t begin, std::size_t end, IndexOf index,
                          Use use) {
    if (loads == Loads::plain) {
#pragma GCC unroll 8
      for (std::size_t i = begin; i < end; ++i) use(i, table[index(i)]);
      return;
    }
    for (std::size_t i = begin; i < end; i += lanes<U>) {
      std::array<Index, lanes<U>> indices;
      std::array<U, lanes<U>> values;
      for (std::size_t k = 0; k < lanes<U>; ++k) indices[k] = index(i + k);
      gather_vector(table, indices.data()).store_unaligned(values.data());
      for (std::size_t k = 0; k < lanes<U>; ++k) use(i + k, values[k]);
    }
  }

  /// A counting sort, in the core's cache.
  void sort(std::size_t begin, Rank* ranks, Start* starts, Workspace& mine) const {
    const Index* indices = a_.indices + begin;
    const int shift = shift_;
    std::array<Start, max_slices + 1> cursors{};
    for (std::size_t i = 0; i < tile; i += lanes<Index>) {
      std::array<Index, lanes<Index>> slices;
      (load(indices + i) >> shift).store_unaligned(slices.data());
      for (std::size_t k = 0; k < lanes<Index>; ++k)
        mine.ranks[i + k] = static_cast<Rank>(cursors[slices[k]]++);
    }
    Start start = 0;
    for (std::size_t s = 0; s <= slices_; ++s) {
      starts[s * tiles_] = start;
      start += std::exchange(cursors[s], start);
    }
    gather_each(
        from_l1_, cursors.data(), 0, tile, [&](std::size_t i) { return indices[i] >> shift; },
        [&](std::size_t i, Start first) { mine.ranks[i] += static_cast<Rank>(first); });

    // Stores commit in order, each after its miss, so their lines are prefetched; so is the next tile.
    for (std::size_t i = 0; i < tile; i += per_line<Index>) {
      prefetch_to_l2(indices + tile + i);
      const Rank* ahead = &mine.ranks[(i + (2 * per_line<Index>)) % tile];
      for (std::size_t k = 0; k < per_line<Index>; ++k) {
        __builtin_prefetch(&mine.sorted[ahead[k]], 1);
        mine.sorted[mine.ranks[i + k]] = std::bit_cast<T>(static_cast<Slot>(indices[i + k]));
      }
    }
    store_non_temporal(a_.out + begin, mine.sorted);
    store_non_temporal(ranks, mine.ranks);
    finish_stores<Stores::non_temporal>();
  }

  void look_up(T* slots, const Start* starts) const {
    const T* table = a_.table;
    const Start* ends = starts + tiles_;
    for (std::size_t t = 0; t < tiles_; ++t) {
      if (const std::size_t ahead = t + runs_ahead; ahead < tiles_) {
        for (Start i = starts[ahead] / per_line<T> * per_line<T>; i < ends[ahead]; i += per_line<T>)
          prefetch_to_l2(slots + (ahead * tile) + i);
      }
      T* run = slots + (t * tile) + starts[t];
      const std::size_t count = ends[t] - starts[t];
      const std::size_t whole = count / lanes<T> * lanes<T>;
      const auto index = [=](std::size_t i) { return static_cast<Index>(std::bit_cast<Slot>(run[i])); };
      gather_each(from_dram_, table, 0, whole, index, [=](std::size_t i, T value) { run[i] = value; });
      for (std::size_t i = whole; i < count; ++i) run[i] = table[index(i)];
    }
  }

  void unsort(T* out, const Rank* ranks, Workspace& mine) const {
    std::memcpy(mine.sorted.data(), out, sizeof(mine.sorted));
    for (std::size_t line = 0; line < tile; line += per_line<T>) {
      prefetch_to_l2(out + tile + line);
      prefetch_to_l2(ranks + tile + line);
      gather_each(
          from_l2_, mine.sorted.data(), line, line + per_line<T>, [=](std::size_t i) { return ranks[i]; },
          [=](std::size_t i, T value) { out[i] = value; });
    }
  }

  Gather<T> a_;
  Loads from_l1_ = faster_from_l1<T>();
  Loads from_l2_ = faster_from_l2<T>();
  Loads from_dram_ = from_l1_;  ///< see `gather_slice`
  int shift_;
  std::size_t slices_;
  std::size_t tiles_;
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
