// The GPU's variants of a user's loop. The build compiles this for each loop.
#include <thrust/iterator/counting_iterator.h>

#include "common/loop/call.hpp"
#include "gpu/primitives/map_reduce.cuh"
#include "gpu/primitives/vendor_sum.cuh"
#include LANEWARP_LOOP_HEADER

namespace lanewarp::gpu {
namespace {

using Own = ::Loop;
using Element = loop::Element<Own>;

/// That of `cond_add`, whose smaller blocks leave a long operation more registers than `add`'s.
using Tuning = MapTuning<256, 1>;

template <class T>
void tuned(const Arguments& args, const Launch& on) {
  loop::with_arrays<Own, T>(args, [&](Element element, T* out, const auto*... in) {
    if constexpr (loop::is_sum<Own>) {
      tuned_sum(on, element, out, in...);
    } else {
      map<Tuning>(on, element, out, in...);
    }
  });
}

template <class T>
void strided(const Arguments& args, const Launch& on) {
  loop::with_arrays<Own, T>(args, [&](Element element, T* out, const auto*... in) {
    map_at_any_geometry(on, element, out, in...);
  });
}

/// Term `i` of the sum, for CUB.
template <class T, std::size_t... K>
struct Term {
  Element element;
  const T* in[sizeof...(K)];  // NOLINT(*-avoid-c-arrays)

  template <class Count>
  __device__ Wrapping<T> operator()(Count i) const {
    return element(in[K][i]...);
  }
};

template <class T, std::size_t... K>
cudaError_t cub_sum(void* scratch, std::size_t& bytes, const Arguments& args, Range range, T* sum,
                    cudaStream_t stream, std::index_sequence<K...> /*inputs*/) {
  using W = Wrapping<T>;
  const Term<T, K...> term{{static_cast<int>(args.parameter)}, {(args.array<const T>(K) + range.begin)...}};
  return with_narrowest(range.size(), [&](auto count) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<decltype(count)>(0),
                                              reinterpret_cast<W*>(sum), count, ::cuda::std::plus<>{}, term,
                                              W{0}, stream);
  });
}

using Inputs = std::make_index_sequence<loop::input_count<Own>>;

template <class T>
void vendor(const Arguments& args, const Launch& on) {
  loop::with_arrays<Own, T>(args, [&](Element element, T* out, const auto*... in) {
    if constexpr (loop::is_sum<Own>) {
      continue_sum(on, out, [&](void* scratch, std::size_t bytes, T* sum) {
        return cub_sum(scratch, bytes, args, on.range, sum, on.stream, Inputs{});
      });
    } else {
      cub_transform(on, element, out, in...);
    }
  });
}

template <class T>
std::size_t vendor_scratch(const Arguments& args, const Device& /*device*/) {
  return continued_sum_bytes([&](std::size_t& bytes) {
    return cub_sum<T>(nullptr, bytes, args, {0, args.n}, nullptr, nullptr, Inputs{});
  });
}

/// A template, so that the branch that is not taken is not compiled.
template <class L>
void offer_variants(Catalog& catalog) {
  Kernel ours{LANEWARP_LOOP_NAME, "tuned", loop::by_type<L>([]<class T>(T) { return &tuned<T>; })};
  Kernel peer{LANEWARP_LOOP_NAME, "vendor", loop::by_type<L>([]<class T>(T) { return &vendor<T>; })};
  if constexpr (loop::is_sum<L>) {
    ours.scratch = loop::by_type<L>([]<class T>(T) { return &tuned_sum_scratch<T>; });
    peer.scratch = loop::by_type<L>([]<class T>(T) { return &vendor_scratch<T>; });
    ours.stores_result = peer.stores_result = true;
    peer.way = "cub::DeviceReduce";
  } else {
    catalog.offer({LANEWARP_LOOP_NAME, "strided", loop::by_type<L>([]<class T>(T) { return &strided<T>; }),
                   Takes::any_block_and_grid});
    peer.way = "cub::DeviceTransform";
  }
  catalog.offer(ours);
  catalog.offer(peer);
}

}  // namespace

void LANEWARP_JOIN(offer_, LANEWARP_LOOP)(Catalog& catalog) { offer_variants<Own>(catalog); }

}  // namespace lanewarp::gpu
