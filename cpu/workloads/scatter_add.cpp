// table[indices[i]] += x[i] on the CPU: the simple kernel. The others are in cpu/primitives/scatter.hpp.
#include "common/workloads/scatter_add.hpp"

#include "cpu/primitives/scatter.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void scatter_vectors(ScatterAdd<T> a, Range slice, T* table) {
  using Vector = xsimd::batch<T>;
  using Indices = xsimd::batch<xsimd::as_integer_t<T>>;  // as many lanes as the values
  std::size_t i = slice.begin;
  for (; i + Vector::size <= slice.end; i += Vector::size) {
    if (xsimd::all(Indices::load_unaligned(a.indices + i) == a.indices[i])) {
      table[a.indices[i]] = add(table[a.indices[i]], add_lanes(Vector::load_unaligned(a.x + i)));
    } else {  // two lanes may have one index, so a scatter instruction would lose a term
      add_each(a.indices, a.x, {i, i + Vector::size}, table);
    }
  }
  add_each(a.indices, a.x, {i, slice.end}, table);  // the tail
}

template <class T>
void simple_scatter_add(const ScatterAdd<T>& a, const Context& context) {
  textbook_scatter(context, a.as_scatter(),
                   [&a](Range slice, T* table) { scatter_vectors(a, slice, table); });
}

}  // namespace

void offer_scatter_add(Kernels& kernels) {
  using Shared = ScatterKernels<ScatterAdd>;
  const ByType<ScratchSize> copies LANEWARP_EACH_TYPE(Shared::plain_scratch);
  offer_plain_scatters(kernels, {"scatter_add", plain_name, LANEWARP_EACH_TYPE(Shared::plain), {}, copies},
                       LANEWARP_EACH_TYPE(Shared::atomic));
  if constexpr (has_xsimd_kernels) {
    offer(kernels, {"scatter_add", "simple", LANEWARP_EACH_TYPE(simple_scatter_add), {}, copies});
    offer_for_any_team(kernels, {"scatter_add",
                                 isa_name,
                                 LANEWARP_EACH_TYPE(Shared::tuned),
                                 {},
                                 LANEWARP_EACH_TYPE(Shared::tuned_scratch)});
  }
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
