// The CPU's limits. A limit must not lose to a workload, so each probe comes in several ways and the fastest
// at each size stands. None shares a loop with a workload.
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
  const std::size_t part = slice.size() / (Streams * step) * step;
  for (std::size_t i = slice.begin; i < slice.begin + part; i += step) {
    for (std::size_t stream = 0; stream < Streams; ++stream) {
      for (std::size_t k = 0; k < step_vectors; ++k) vector(i + (stream * part) + (k * lanes<Word>), k);
    }
  }
  for (std::size_t i = slice.begin + (Streams * part); i < slice.end; ++i) single(i);
}

template <std::size_t Streams>
void read(const Arguments& args, const Context& context) {
  const auto parity_of = [x = args.array<const Word>(0)](Range slice) {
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
  *args.array<Word>(1) = combine_slices<Word>(context, args.n, parity_of, std::bit_xor<Word>{});
}

template <Stores Kind, std::size_t Streams>
void copy(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [x = args.array<const Word>(0), out = args.array<Word>(1)](Range slice) {
    walk<Streams>(
        slice, [=](std::size_t i, std::size_t) { store<Kind>(out + i, load(x + i)); },
        [=](std::size_t i) { out[i] = x[i]; });
    finish_stores<Kind>();
  });
}

void library_copy(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [x = args.array<const Word>(0), out = args.array<Word>(1)](Range slice) {
    std::memcpy(out + slice.begin, x + slice.begin, slice.size() * sizeof(Word));
  });
}

template <Stores Kind>
void write(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [out = args.array<Word>(0)](Range slice) {
    walk<1>(
        slice, [=](std::size_t i, std::size_t) { store<Kind>(out + i, Batch<Word>(written_word)); },
        [=](std::size_t i) { out[i] = written_word; });
    finish_stores<Kind>();
  });
}

/// A store to a line that was just read costs no second read, so in a cache this can beat the copy.
template <std::size_t Streams>
void update(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [x = args.array<Word>(0)](Range slice) {
    walk<Streams>(
        slice, [=](std::size_t i, std::size_t) { store<Stores::cached>(x + i, load(x + i) + written_word); },
        [=](std::size_t i) { x[i] += written_word; });
  });
}

/// Twelve independent chains hide an fma's latency on two ports, and leave two of sixteen registers for the
/// constants.
template <class T>
void multiply_add(const Arguments& args, const Context& context) {
  static constexpr std::size_t chains = 12;
  for_slices(context, args.n, [&args](Range slice) {
    const Batch<T> one(static_cast<T>(args.parameter));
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
    for (; i + rest.size() <= slice.end; i += rest.size())
      take_rounds(args.array<T>(0) + i, args.array<T>(1) + i);
    std::copy_n(args.array<T>(0) + i, slice.end - i, rest.data());
    take_rounds(rest.data(), rest.data());
    std::copy_n(rest.data(), slice.end - i, args.array<T>(1) + i);
  });
}

}  // namespace

void offer_probes(Kernels& kernels) {
  if constexpr (vectorised) {
    const auto way = [&](std::string_view probe, Function run, std::string_view name) {
      offer(kernels, {probe, "limit", {.i32 = run}, name});
    };
    way("probe/read", read<1>, "one stream");
    way("probe/read", read<4>, "four streams");
    way("probe/copy", copy<Stores::cached, 1>, "cached stores");
    way("probe/copy", copy<Stores::streaming, 1>, "streaming stores");
    way("probe/copy", copy<Stores::streaming, 4>, "streaming stores, four streams");
    way("probe/copy", library_copy, "memcpy");
    way("probe/write", write<Stores::cached>, "cached stores");
    way("probe/write", write<Stores::streaming>, "streaming stores");
    way("probe/update", update<1>, "one stream");
    way("probe/update", update<4>, "four streams");
    way("probe/latency", write<Stores::cached>, "");
    offer(kernels, {"probe/fma", "limit", {multiply_add<float>, multiply_add<double>}});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
