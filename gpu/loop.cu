// The GPU's variants of the loops that LANEWARP_LOOP_HEADER lists.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include "common/loop/call.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/primitives/map_reduce.cuh"
#include "gpu/primitives/vendor_sum.cuh"
#include LANEWARP_LOOP_HEADER

namespace lanewarp::gpu {
namespace {

/// That of `add` and `cond_add`.
using Shape = TileShape<256, 1>;

template <class L, class T>
void tuned(const loop::View<L, T>& a, const Launch& on) {
  a.with_inputs([&](const auto*... in) {
    if constexpr (loop::is_sum<L>) {
      map_reduce<Plus>(on, a.element, a.out, in...);
    } else {
      map<Shape>(on, a.element, a.out, in...);
    }
  });
}

template <class L, class T>
void strided(const loop::View<L, T>& a, const Launch& on) {
  a.with_inputs([&](const auto*... in) { map_at_any_geometry(on, a.element, a.out, in...); });
}

/// Term `i` of the sum, for CUB.
template <class L, class T, std::size_t... K>
struct Term {
  loop::Element<L> element;
  const T* in[sizeof...(K)];  // NOLINT(*-avoid-c-arrays)

  template <class Count>
  __device__ Wrapping<T> operator()(Count i) const {
    return element(in[K][i]...);
  }
};

template <class L, class T>
auto terms_from(const loop::View<L, T>& a, std::size_t first) {
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    return Term<L, T, K...>{a.element, {(a.in[K] + first)...}};
  }(std::make_index_sequence<loop::input_count<L>>{});
}

template <class L, class T>
cudaError_t cub_sum(void* scratch, std::size_t& bytes, const loop::View<L, T>& a, Range range, T* sum,
                    cudaStream_t stream) {
  using W = Wrapping<T>;
  return with_narrowest<T>(range.size(), [&](auto count) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<decltype(count)>(0),
                                              reinterpret_cast<W*>(sum), count, ::cuda::std::plus<>{},
                                              terms_from(a, range.begin), W{0}, stream);
  });
}

#if CUB_VERSION >= 300200
template <class L, class T>
void vendor_with_atomics(const loop::View<L, T>& a, const Launch& on) {
  const thrust::counting_iterator<std::size_t> positions(0);
  cub_atomic_sum(on, thrust::make_transform_iterator(positions, terms_from(a, on.range.begin)), a.out);
}
#endif

template <class L, class T>
void vendor(const loop::View<L, T>& a, const Launch& on) {
  if constexpr (loop::is_sum<L>) {
    continue_sum(on, a.out, [&](void* scratch, std::size_t bytes, T* sum) {
      return cub_sum(scratch, bytes, a, on.range, sum, on.stream);
    });
  } else {
    a.with_inputs([&](const auto*... in) { cub_transform(on, a.element, a.out, in...); });
  }
}

template <class L, class T>
std::size_t vendor_scratch(const loop::View<L, T>& a, const Device& /*device*/) {
  return continued_sum_bytes(
      [&](std::size_t& bytes) { return cub_sum<L, T>(nullptr, bytes, a, {0, a.n}, nullptr, nullptr); });
}

template <class L>
void offer_loop(Catalog& catalog, const char* name) {
  Kernel ours{name, "tuned", loop::by_type<L, Function>([]<class T>(T) { return &tuned<L, T>; })};
  Kernel peer{name, "vendor", loop::by_type<L, Function>([]<class T>(T) { return &vendor<L, T>; })};
  if constexpr (loop::is_sum<L>) {
    ours.scratch = loop::by_type<L, ScratchSize>([]<class T>(T) { return &map_reduce_scratch<T>; });
    peer.scratch = loop::by_type<L, ScratchSize>([]<class T>(T) { return &vendor_scratch<L, T>; });
    ours.stores_result = peer.stores_result = true;
    peer.implementation = "cub::DeviceReduce";
#if CUB_VERSION >= 300200
    catalog.offer({name, "vendor",
                   loop::by_type<L, Function>([]<class T>(T) { return &vendor_with_atomics<L, T>; }),
                   Takes::nothing, peer.scratch, "cub::DeviceReduce, not deterministic"});
#endif
  } else {
    catalog.offer({name, "strided", loop::by_type<L, Function>([]<class T>(T) { return &strided<L, T>; }),
                   Takes::any_block_and_grid});
    peer.implementation = "cub::DeviceTransform";
  }
  catalog.offer(ours);
  catalog.offer(peer);
}

}  // namespace

void LANEWARP_JOIN(offer_, LANEWARP_LOOP)(Catalog& catalog) {
#define LANEWARP_OFFER(L, name, file, sha256) offer_loop<::L>(catalog, name);
  LANEWARP_LOOPS(LANEWARP_OFFER)
}

}  // namespace lanewarp::gpu
