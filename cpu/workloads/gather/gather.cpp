#include "common/workloads/gather.hpp"

#include "cpu/primitives/gather_vector.hpp"
#include "cpu/threads.hpp"
#include "cpu/workloads/gather/sliced.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void plain(const Arguments& args, const Context& context) {
  for_slices(context, args.n, [&args](Range slice) {
    const Gather<T> a(args);
#pragma omp simd if (vectorised)
    for (std::size_t i = slice.begin; i < slice.end; ++i) a.out[i] = a.table[a.indices[i]];
  });
}

#if XSIMD_WITH_AVX2
/// Tuned for no CPU in particular, GCC avoids the gather instructions; with -march=native on Intel it uses
/// them.
template <class T>
[[gnu::target("tune=sapphirerapids,prefer-vector-width=512")]] void plain_slice_for_intel(
    const T* table, const Index* indices, T* out, Range slice) {
#pragma omp simd
  for (std::size_t i = slice.begin; i < slice.end; ++i) out[i] = table[indices[i]];
}

template <class T>
void plain_for_intel(const Arguments& args, const Context& context) {
  for_slices(context, args.n,
             [a = Gather<T>(args)](Range slice) { plain_slice_for_intel(a.table, a.indices, a.out, slice); });
}
#endif

template <Stores Kind, class T>
void gather_slice(Gather<T> a, Range slice) {
  std::size_t i = slice.begin;
  for (const std::size_t aligned = std::min(slice.end, i + until_line(a.out + i)); i < aligned; ++i)
    a.out[i] = a.table[a.indices[i]];
  for (; i + lanes<T> <= slice.end; i += lanes<T>)
    store<Kind>(a.out + i, gather_vector(a.table, a.indices + i));
  for (; i < slice.end; ++i) a.out[i] = a.table[a.indices[i]];
  finish_stores<Kind>();
}

template <class T>
void tuned(const Arguments& args, const Context& context) {
  const Gather<T> a(args);
  if (const auto sliced = SlicedGather<T>::plan(args, context);
      sliced && context.scratch != nullptr && sliced->is_scattered()) {
    const Range done = sliced->run(context);
    gather_slice<Stores::cached>(a, {0, done.begin});
    gather_slice<Stores::cached>(a, {done.end, args.n});
  } else if (outgrows_cache(context, args.n * (sizeof(Index) + sizeof(T)))) {
    for_slices(context, args.n, [a](Range slice) { gather_slice<Stores::streaming>(a, slice); });
  } else {
    for_slices(context, args.n, [a](Range slice) { gather_slice<Stores::cached>(a, slice); });
  }
}

template <class T>
std::size_t tuned_scratch(const Arguments& args, const Context& context) {
  const auto sliced = SlicedGather<T>::plan(args, context);
  return sliced ? sliced->scratch_bytes(context.threads) : 0;
}

}  // namespace

void offer_gather(Kernels& kernels) {
  offer(kernels, {"gather", vectorised ? "auto" : "scalar", LANEWARP_EACH_TYPE(plain)});
#if XSIMD_WITH_AVX2
  offer(kernels, {"gather", "auto", LANEWARP_EACH_TYPE(plain_for_intel), "gather instructions"});
#endif
  if constexpr (vectorised)
    offer(kernels, {"gather", isa_name, LANEWARP_EACH_TYPE(tuned), {}, LANEWARP_EACH_TYPE(tuned_scratch)});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
