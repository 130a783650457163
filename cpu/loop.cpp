// The CPU's variants of a user's loop. The build compiles this for each loop and each instruction set.
#include <limits>
#include <numbers>

#include "common/loop/tally.hpp"
#include "cpu/primitives/map.hpp"
#include "cpu/primitives/map_reduce.hpp"
#include LANEWARP_LOOP_HEADER

/// xsimd 14.2's log of a denormal double can be off by 3 ln 2, so it gets none.
template <class Arch>
struct lanewarp::loop::Logarithm<xsimd::batch<double, Arch>> {
  using Batch = xsimd::batch<double, Arch>;

  static Batch of(Batch x) {
    const auto is_tiny = x < std::numeric_limits<double>::min();
    return log(select(is_tiny, x * 0x1p54, x)) - select(is_tiny, Batch(54 * std::numbers::ln2), Batch(0.0));
  }
};

/// On SSE2 xsimd multiplies integers lane by lane, where a signed overflow would be undefined.
template <class Arch>
struct lanewarp::loop::Product<xsimd::batch<std::int32_t, Arch>> {
  using Batch = xsimd::batch<std::int32_t, Arch>;

  static Batch of(Batch a, Batch b) {
    return xsimd::bitwise_cast<std::int32_t>(xsimd::bitwise_cast<std::uint32_t>(a) *
                                             xsimd::bitwise_cast<std::uint32_t>(b));
  }
};

#ifdef __aarch64__
/// On NEON xsimd refines an estimate for these two in f32, which misses the last bit.
template <class Arch>
struct lanewarp::loop::Quotient<xsimd::batch<float, Arch>> {
  using Batch = xsimd::batch<float, Arch>;

  static Batch of(Batch a, Batch b) { return vdivq_f32(a, b); }
};

template <class Arch>
struct lanewarp::loop::SquareRoot<xsimd::batch<float, Arch>> {
  using Batch = xsimd::batch<float, Arch>;

  static Batch of(Batch x) { return vsqrtq_f32(x); }
};
#endif

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

using Own = ::Loop;
using Element = loop::Element<Own>;

template <class T, class... In>
void plain_map(Element element, Range slice, T* out, const In*... in) {
#pragma omp simd if (vectorised)
  for (std::size_t i = slice.begin; i < slice.end; ++i) out[i] = element(in[i]...);
}

template <class T, class... In>
Wrapping<T> plain_map_sum(Element element, Range slice, const In*... in) {
  Wrapping<T> sum = 0;
  if constexpr (vectorised) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += element(in[i]...);
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += element(in[i]...);
  }
  return sum;
}

template <class T>
void plain(const Arguments& args, const Context& context) {
  loop::with_arrays<Own, T>(args, [&](Element element, T* out, const auto*... in) {
    if constexpr (loop::is_sum<Own>) {
      *out = static_cast<T>(combine_slices<Wrapping<T>>(
          context, args.n, [=](Range slice) { return plain_map_sum<T>(element, slice, in...); }));
    } else {
      for_slices(context, args.n, [=](Range slice) { plain_map(element, slice, out, in...); });
    }
  });
}

/// The same operation, which the skeletons may also hand several vectors at once.
struct InterleavedElement : Element {
  static constexpr bool is_interleaved = true;
  template <class T, class... Rest>
  [[gnu::flatten]] Several<T> on_several(const Several<T>& first, const Rest&... rest) const {
    using Values = loop::Value<Batch<T>, interleaved_vectors>;
    const auto wrapped = [](const Several<T>& parts) { return Values::of([&](int k) { return parts[k]; }); };
    return std::to_array(loop::evaluate<Own>(parameter, wrapped(first), wrapped(rest)...).at);
  }
};

/// A core overlaps short loops' vectors by itself, and interleaving would only cost them registers.
constexpr std::size_t least_interleaved_operations = 12;

template <class T>
void tuned(const Arguments& args, const Context& context) {
  loop::with_arrays<Own, T>(args, [&](Element element, T* out, const auto*... in) {
    const auto run = [&](auto op) {
      if constexpr (loop::is_sum<Own>) {
        *out = map_reduce<T>(context, args.n, op, in...);
      } else {
        map(context, args.n, op, out, in...);
      }
    };
    loop::arithmetic_of<Own>(element.parameter).operations < least_interleaved_operations
        ? run(element)
        : run(InterleavedElement{element});
  });
}

}  // namespace

void LANEWARP_JOIN(offer_, LANEWARP_LOOP)(Kernels& kernels) {
  offer(kernels, {LANEWARP_LOOP_NAME, vectorised ? "auto" : "scalar",
                  loop::by_type<Own>([]<class T>(T) { return &plain<T>; })});
  if constexpr (vectorised)
    offer(kernels, {LANEWARP_LOOP_NAME, isa_name, loop::by_type<Own>([]<class T>(T) { return &tuned<T>; })});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
