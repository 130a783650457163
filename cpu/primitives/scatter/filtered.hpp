// The tuned scatter for a team with few elements. Each thread owns one part of the table, reads all keys, and
// adds the terms of its own. So no thread waits for another, and no line moves between cores. Each entry gets
// its terms in the plain loop's order.
#pragma once

#include <array>
#include <bit>

#include "common/random.hpp"
#include "cpu/primitives/scatter/textbook.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// Whether no sixteenth of the table has more than a third of a sample of the keys. Otherwise one thread
/// would do most of the additions. The sample steps by the golden ratio, which no stride of the keys follows.
template <class T, class Key, class Terms>
bool is_spread_evenly(const Scatter<T, Key, Terms>& s) {
  constexpr std::uint32_t samples = 32;
  std::array<std::uint8_t, 16> counts{};
  const std::uint64_t scale = (std::uint64_t{counts.size()} << 32U) / s.size;
  for (std::uint32_t k = 0; k < samples; ++k) {
    const std::uint64_t fraction = k * golden_ratio >> 32U;
    if (++counts[s.keys[s.n * fraction >> 32U] * scale >> 32U] > samples / 3) return false;
  }
  return true;
}

/// A thread cannot share the reading of the keys. That takes longer than a sort once they outgrow its own
/// cache, and sooner in a large team. It also takes longer than merging copies of a table that is small for
/// the team. Where there are terms to load, even two threads gain up to one for each entry.
template <class T, class Key, class Terms>
bool is_short_enough_to_filter(const Context& context, const Scatter<T, Key, Terms>& s) {
  constexpr std::size_t most_vectors = 1 << 18;  // that all threads read together
  const int team = std::is_pointer_v<Terms> ? std::max(context.threads, 4) : context.threads;
  return context.threads > 1 && s.n > 0 && s.n * sizeof(Key) <= context.core_cache_bytes &&
         s.n * context.threads <= most_vectors * lanes<Key> && 4 * s.n <= s.size * team;
}

template <class T, class Key, class Terms>
void add_to_part(Scatter<T, Key, Terms> s, Range part) {
  using Unsigned = std::make_unsigned_t<Key>;
  constexpr std::size_t step = 64;
  const auto first = static_cast<Unsigned>(part.begin);
  const auto span = static_cast<Unsigned>(part.size() - 1);
  const auto add_at = [&s](std::size_t i) { s.table[s.keys[i]] = add(s.table[s.keys[i]], s.terms[i]); };
  clear_if_asked(s, part);
  std::size_t i = 0;
  for (; i + step <= s.n; i += step) {
    std::uint64_t mine = 0;  // a bit for each key
    for (std::size_t k = 0; k < step; k += lanes<Key>)
      mine |= (xsimd::bitwise_cast<Unsigned>(load(s.keys + i + k)) - first <= span).mask() << k;
    for (; mine != 0; mine &= mine - 1) add_at(i + std::countr_zero(mine));
  }
  for (; i < s.n; ++i) {
    if (static_cast<Unsigned>(s.keys[i] - first) <= span) add_at(i);
  }
}

template <class T, class Key, class Terms>
void scatter_by_filtering(const Context& context, const Scatter<T, Key, Terms>& s) {
  for_slices(context, s.size, [s](Range part) {
    if (part.size() > 0) add_to_part(s, part);
  });
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
