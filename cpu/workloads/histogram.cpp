// ++counts[keys[i]] on the CPU: the simple kernel. The others are those of the scatter-add, with terms of 1.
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

}  // namespace

void offer_histogram(Kernels& kernels) {
  using Shared = ScatterKernels<Histogram>;
  const ByType<ScratchSize> copies = LANEWARP_EACH_OF(KeyTypes, Shared::plain_scratch);
  offer_plain_scatters(kernels,
                       {"histogram", plain_name, LANEWARP_EACH_OF(KeyTypes, Shared::plain), {}, copies},
                       LANEWARP_EACH_OF(KeyTypes, Shared::atomic));
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"histogram", "simple", LANEWARP_EACH_OF(KeyTypes, simple_histogram), {}, copies});
    offer_for_any_team(kernels, {"histogram",
                                 isa_name,
                                 LANEWARP_EACH_OF(KeyTypes, Shared::tuned),
                                 {},
                                 LANEWARP_EACH_OF(KeyTypes, Shared::tuned_scratch)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
