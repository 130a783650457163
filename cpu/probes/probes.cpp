// The CPU's limits. A limit must not lose to a workload, so each probe has several implementations and the
// fastest at each size stands. None shares a loop with a workload.
#include "common/probes/probes.hpp"

#include <array>
#include <cstring>
#include <functional>

#include "cpu/threads.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

constexpr std::size_t step_vectors = 4;
constexpr std::size_t step = step_vectors * lanes<Word>;

/// Calls `vector(i, k)` for the k-th vector of each step, and `single(i)` for what is left. The slice is
/// walked as `Streams` parts side by side, which keeps more of the hardware's prefetch streams going.
template <std::size_t Streams, class Vector, class Single>
[[gnu::always_inline]] inline void walk(Range slice, Vector vector, Single single) {
  const std::size_t part = in_whole_steps<Streams * step, Streams, Word>(slice.size()) / Streams;
  for (std::size_t i = slice.begin; i < slice.begin + part; i += step) {
    for (std::size_t stream = 0; stream < Streams; ++stream) {
      for (std::size_t k = 0; k < step_vectors; ++k) vector(i + (stream * part) + (k * lanes<Word>), k);
    }
  }
  for (std::size_t i = slice.begin + (Streams * part); i < slice.end; ++i) single(i);
}

template <std::size_t Streams>
void read(const Probed<>& a, const Context& context) {
  const auto parity_of = [x = a.x](Range slice) {
    std::array<Batch<Word>, step_vectors> parities;
    parities.fill(Batch<Word>(0));
    Word rest = 0;
    walk<Streams>(
        slice, [&](std::size_t i, std::size_t k) { parities[k] ^= load(x + i); },
        [&](std::size_t i) { rest ^= x[i]; });
    std::array<Word, lanes<Word>> words;
    (parities[0] ^ parities[1] ^ parities[2] ^ parities[3]).store_unaligned(words.data());
    for (const Word word : words) rest ^= word;
    return rest;
  };
  reduce_slices<Word>(context, a.n, a.out, parity_of, std::bit_xor<Word>{});
}

template <Stores Kind, std::size_t Streams>
void copy(const Probed<>& a, const Context& context) {
  for_slices(context, a.n, [x = a.x, out = a.out](Range slice) {
    walk<Streams>(
        slice, [=](std::size_t i, std::size_t) { store<Kind>(out + i, load(x + i)); },
        [=](std::size_t i) { out[i] = x[i]; });
    finish_stores<Kind>();
  });
}

void library_copy(const Probed<>& a, const Context& context) {
  for_slices(context, a.n, [x = a.x, out = a.out](Range slice) {
    std::memcpy(out + slice.begin, x + slice.begin, slice.size() * sizeof(Word));
  });
}

template <Stores Kind>
void write(const Probed<>& a, const Context& context) {
  for_slices(context, a.n, [out = a.out](Range slice) {
    walk<1>(
        slice, [=](std::size_t i, std::size_t) { store<Kind>(out + i, Batch<Word>(written_word)); },
        [=](std::size_t i) { out[i] = written_word; });
    finish_stores<Kind>();
  });
}

/// A store to a line that was just read costs no second read, so in a cache this can beat the copy.
template <std::size_t Streams>
void update(const Probed<>& a, const Context& context) {
  for_slices(context, a.n, [x = a.out](Range slice) {
    walk<Streams>(
        slice, [=](std::size_t i, std::size_t) { store<Stores::cached>(x + i, load(x + i) + written_word); },
        [=](std::size_t i) { x[i] = add(x[i], written_word); });
  });
}

/// Twelve independent chains hide an fma's latency on two ports, and leave two of sixteen registers for the
/// constants.
template <class T>
void multiply_add(const FmaRounds<T>& a, const Context& context) {
  static constexpr std::size_t chains = 12;
  for_slices(context, a.n, [&a](Range slice) {
    const Batch<T> one(a.one);
    const auto take_rounds = [one](const T* from, T* to) {
      std::array<Batch<T>, chains> values;
      for (std::size_t k = 0; k < chains; ++k) values[k] = load(from + (k * lanes<T>));
      for (int round = 0; round < fma_rounds; ++round) {
        for (Batch<T>& value : values) value = xsimd::fma(value, one, one);
      }
      for (std::size_t k = 0; k < chains; ++k) values[k].store_unaligned(to + (k * lanes<T>));
    };
    std::array<T, chains * lanes<T>> rest{};
    std::size_t i = slice.begin;
    for (; i + rest.size() <= slice.end; i += rest.size()) take_rounds(a.x + i, a.out + i);
    std::copy_n(a.x + i, slice.end - i, rest.data());
    take_rounds(rest.data(), rest.data());
    std::copy_n(rest.data(), slice.end - i, a.out + i);
  });
}

}  // namespace

void offer_probes(Kernels& kernels) {
  if constexpr (vectorised) {
    const auto limit = [&](std::string_view probe, const Function& run, std::string_view name) {
      offer_for_any_team(kernels, {probe, "limit", {.i32 = run}, name});
    };
    limit("probe/read", &read<1>, "one stream");
    limit("probe/read", &read<4>, "four streams");
    limit("probe/copy", &copy<Stores::cached, 1>, "cached stores");
    limit("probe/copy", &copy<Stores::non_temporal, 1>, "non-temporal stores");
    limit("probe/copy", &copy<Stores::non_temporal, 4>, "non-temporal stores, four streams");
    limit("probe/copy", &library_copy, "memcpy");
    limit("probe/write", &write<Stores::cached>, "cached stores");
    limit("probe/write", &write<Stores::non_temporal>, "non-temporal stores");
    limit("probe/update", &update<1>, "one stream");
    limit("probe/update", &update<4>, "four streams");
    limit("probe/latency", &write<Stores::cached>, "");
    offer_for_any_team(kernels, {"probe/fma", "limit", {&multiply_add<float>, &multiply_add<double>}});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
