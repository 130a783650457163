// ++counts[keys[i]] on the CPU: simple, then tuned, then the loops that are left to the compiler.
#include "common/workloads/histogram.hpp"

#include "cpu/primitives/scatter.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class Key>
void count_vectors(const Key* keys, Range slice, Count* counts) {
  using Vector = xsimd::batch<Key>;
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    if (xsimd::all(Vector::load_unaligned(keys + i) == keys[i])) {
      counts[keys[i]] += Vector::size;
    } else {  // two lanes may have one key, so a scatter instruction would lose a count
      for (std::size_t k = i; k < i + Vector::size; ++k) ++counts[keys[k]];
    }
  }
  for (; i < slice.end; ++i) ++counts[keys[i]];  // the tail
}

template <class Key>
void simple_histogram(const Histogram<Key>& a, const Context& context) {
  textbook_scatter(context, a.as_scatter(),
                   [&a](Range slice, Count* counts) { count_vectors(a.keys, slice, counts); });
}

template <class Key>
void tuned_histogram(const Histogram<Key>& a, const Context& context) {
  scatter(context, a.as_scatter());
}

template <class Key>
std::size_t tuned_histogram_scratch(const Histogram<Key>& a, const Context& context) {
  return scatter_scratch(context, a.as_scatter());
}

template <class Key>
void plain_histogram(const Histogram<Key>& a, const Context& context) {
  textbook_scatter(context, a.as_scatter(),
                   [&a](Range slice, Count* counts) { add_each(a.keys, Ones{}, slice, counts); });
}

template <class Key>
std::size_t plain_histogram_scratch(const Histogram<Key>& a, const Context& context) {
  return textbook_scatter_scratch<Count>(context, a.bins);
}

template <class Key>
void atomic_histogram(const Histogram<Key>& a, const Context& context) {
  scatter_by_atomics(context, a.as_scatter());
}

}  // namespace

void offer_histogram(Kernels& kernels) {
  const ByType<ScratchSize> copies = LANEWARP_EACH_OF(KeyTypes, plain_histogram_scratch);
  offer_plain_scatters(kernels,
                       {"histogram", plain_name, LANEWARP_EACH_OF(KeyTypes, plain_histogram), {}, copies},
                       LANEWARP_EACH_OF(KeyTypes, atomic_histogram));
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"histogram", "simple", LANEWARP_EACH_OF(KeyTypes, simple_histogram), {}, copies});
    offer_for_any_team(kernels, {"histogram",
                                 isa_name,
                                 LANEWARP_EACH_OF(KeyTypes, tuned_histogram),
                                 {},
                                 LANEWARP_EACH_OF(KeyTypes, tuned_histogram_scratch)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
