// The tuned scatter for keys that follow the elements along the table, as those of a mesh do. Each thread
// owns one part of the table and adds to it directly. The few terms for other parts go to their owners in
// queues.
#pragma once

#include <span>

#include "cpu/primitives/scatter/textbook.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

/// The threads work in rounds. Each goes on until one of its queues is full. Then each adds what was queued
/// for it, in the threads' order, so the bits never vary.
template <class T, class Key, class Terms>
class OwnedScatter {
 public:
  OwnedScatter(const Context& context, const Scatter<T, Key, Terms>& s)
      : context_(context), s_(s), scale_((static_cast<std::uint64_t>(context.threads) << 32U) / s.size) {}

  std::size_t scratch_bytes() const { return scratch_for_each<Update>(context_, queues_length()); }

  /// Whether seven in eight of a sample of the keys lie in the part of their own thread.
  bool is_local() const {
    constexpr std::size_t samples = 32;
    std::size_t strays = 0;
    for (std::size_t k = 0; k < samples && strays <= samples / 8 && s_.n > 0; ++k) {
      const std::size_t place = (2 * k) + 1;
      strays +=
          owner_of(s_.keys[s_.n * place / (2 * samples)]) != context_.threads * place / (2 * samples) ? 1 : 0;
    }
    return strays <= samples / 8;
  }

  void run(team::Member& me) const {
    clear_if_asked(s_, slice_of({0, s_.size}, me));
    if (s_.clears) me.barrier();
    for (Range rest = slice_of({0, s_.n}, me);; me.barrier()) {
      rest.begin = add_or_queue(me.thread(), rest);
      std::size_t left = 0;
      me.exchange(rest.size(), [&](int /*thread*/, std::size_t part) { left += part; });
      for (int from = 0; from < me.threads(); ++from) {
        const Update* queued = queue(from, me.thread());
        for (const Update& one : std::span(queued + 1, queued->key))
          s_.table[one.key] = add(s_.table[one.key], one.term);
      }
      if (left == 0) return;
    }
  }

 private:
  using Update = KeyedTerm<T>;

  static bool are_neighbours(std::size_t one, std::size_t other) {
    return one + 1 == other || other + 1 == one;
  }

  std::size_t queues_length() const { return (context_.threads * short_queue_) + (2 * long_queue_); }

  std::size_t first_of_part(std::size_t thread) const { return ceil_div(thread << 32U, scale_); }
  std::size_t owner_of(std::uint32_t key) const { return key * scale_ >> 32U; }

  /// Its first place holds its length.
  Update* queue(std::size_t from, std::size_t to) const {
    Update* all = scratch_of<Update>(context_.scratch, static_cast<int>(from), queues_length());
    return are_neighbours(from, to) ? all + (to < from ? 0 : long_queue_)
                                    : all + (2 * long_queue_) + (to * short_queue_);
  }

  /// Returns where it stopped.
  std::size_t add_or_queue(int thread, Range rest) const {
    const auto [keys, terms, table] = std::tuple(s_.keys, s_.terms, s_.table);
    for (int to = 0; to < context_.threads; ++to) queue(thread, to)->key = 0;
    const std::size_t first = first_of_part(thread);
    const std::size_t length = first_of_part(thread + 1) - first;
    for (std::size_t i = rest.begin; i < rest.end; ++i) {
      const std::uint32_t key = keys[i];
      if (key - first < length) [[likely]] {
        table[key] = add(table[key], terms[i]);
        continue;
      }
      const std::size_t owner = owner_of(key);
      Update* queued = queue(thread, owner);
      queued[++queued->key] = {key, terms[i]};
      if (queued->key + 1 == (are_neighbours(thread, owner) ? long_queue_ : short_queue_)) return i + 1;
    }
    return rest.end;
  }

  const Context& context_;
  Scatter<T, Key, Terms> s_;
  std::uint64_t scale_;
  /// There are threads squared of these.
  std::size_t short_queue_ = std::max(32, 4096 / context_.threads);
  /// A mesh's terms for a neighbour come in a burst at a slice's end. If that took several rounds, each
  /// thread would do the rest of its slice in another round, and so one after the other.
  std::size_t long_queue_ = std::clamp<std::size_t>(s_.n / context_.threads / 16, short_queue_, 1U << 30U);
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
