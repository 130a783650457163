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

  static std::size_t scratch_bytes(const Context& context) {
    return scratch_for_each<Update>(context, context.threads * stride_for(context));
  }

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

  /// Of a queue, whose first place holds its length. There are threads squared of them.
  static std::size_t stride_for(const Context& context) { return std::max(32, 4096 / context.threads); }

  std::size_t first_of_part(std::size_t thread) const { return ceil_div(thread << 32U, scale_); }
  std::size_t owner_of(std::uint32_t key) const { return key * scale_ >> 32U; }

  Update* queue(int from, std::size_t to) const {
    return scratch_of<Update>(context_, from, context_.threads * stride_) + (to * stride_);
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
      Update* queued = queue(thread, owner_of(key));
      queued[++queued->key] = {key, terms[i]};
      if (queued->key == stride_ - 1) return i + 1;
    }
    return rest.end;
  }

  const Context& context_;
  const Scatter<T, Key, Terms>& s_;
  std::uint64_t scale_;
  std::size_t stride_ = stride_for(context_);
};

}  // namespace lanewarp::cpu::LANEWARP_ISA
