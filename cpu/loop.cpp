// The CPU's variants of the loops that LANEWARP_LOOP_HEADER lists, compiled for each instruction set.
#include <limits>
#include <numbers>
#include <type_traits>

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

/// xsimd's functions are accurate on ordinary arguments. A vector with any other, and a function that xsimd
/// has only roughly, go lane by lane through the C library.
template <class T, class Arch>
struct lanewarp::loop::Library<xsimd::batch<T, Arch>> {
  using Batch = xsimd::batch<T, Arch>;

  template <class Function, class... Rest>
  static Batch call(Batch first, Rest... rest) {
    if constexpr (Function::is_vectorised) {
      const Batch result = Function::of(first, rest...);
      const auto is_ordinary = [](Batch x) { return abs(x) > T(0x1p-60) && abs(x) < T(0x1p60); };
      const auto is_small = [&](Batch x) { return is_ordinary(x) && abs(x) < T(0x1p20); };
      // Far below its domain, xsimd 14.2's acosh can round its way to a finite result.
      const bool is_in_domain = !std::is_same_v<Function, acosh_function> || all(first >= T{1});
      if (is_in_domain && all((is_small(first) && ... && is_small(rest))) &&
          (Function::tolerance == Tolerance::none || all(is_ordinary(result))))
        return result;
    }
    return by_lanes<Function>(lanes_of(first), lanes_of(rest)...);
  }

 private:
  using Lanes = std::array<T, Batch::size>;

  static Lanes lanes_of(Batch x) {
    Lanes lanes;
    x.store_unaligned(lanes.data());
    return lanes;
  }

  template <class Function, class... Rest>
  static Batch by_lanes(Lanes first, const Rest&... rest) {
    for (std::size_t k = 0; k < first.size(); ++k) first[k] = Function::of(first[k], rest[k]...);
    return Batch::load_unaligned(first.data());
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

template <class Element, class T, class... In>
void plain_map(Element element, Range slice, T* out, const In*... in) {
#pragma omp simd if (vectorised)
  for (std::size_t i = slice.begin; i < slice.end; ++i) out[i] = element(in[i]...);
}

template <class L, class T>
void plain(const loop::View<L, T>& a, const Context& context) {
  if constexpr (loop::is_sum<L>) {
    reduce_slices<Wrapping<T>>(context, a.n, a.out, [&a](Range slice) {
      return a.with_inputs([&](const auto*... in) { return plain_sum<T>(a.element, slice, in...); });
    });
  } else {
    for_slices(context, a.n, [&a](Range slice) {
      a.with_inputs([&](const auto*... in) { plain_map(a.element, slice, a.out, in...); });
    });
  }
}

/// The same operation, which the skeletons may also hand several vectors at once.
template <class L>
struct InterleavedElement : loop::Element<L> {
  static constexpr bool is_interleaved = true;
  template <class T, class... Rest>
  [[gnu::flatten]] Several<T> on_several(const Several<T>& first, const Rest&... rest) const {
    using Values = loop::Value<Batch<T>, interleaved_vectors>;
    const auto wrapped = [](const Several<T>& parts) { return Values::of([&](int k) { return parts[k]; }); };
    return std::to_array(loop::evaluate<L>(this->parameter, wrapped(first), wrapped(rest)...).at);
  }
};

/// A core overlaps short loops' vectors by itself, and interleaving would only cost them registers.
constexpr std::size_t least_interleaved_operations = 12;

template <class L, class T>
void tuned(const loop::View<L, T>& a, const Context& context) {
  a.with_inputs([&](const auto*... in) {
    const auto run = [&](auto op) {
      if constexpr (loop::is_sum<L>) {
        map_reduce<Plus>(context, a.n, op, a.out, in...);
      } else {
        map(context, a.n, op, a.out, in...);
      }
    };
    loop::arithmetic_of<L>(a.element.parameter).operations < least_interleaved_operations
        ? run(a.element)
        : run(InterleavedElement<L>{a.element});
  });
}

template <class L>
void offer_loop(Kernels& kernels, const char* name) {
  offer_for_any_team(kernels,
                     {name, plain_name, loop::by_type<L, Function>([]<class T>(T) { return &plain<L, T>; })});
  if constexpr (has_xsimd_kernels)
    offer_for_any_team(kernels,
                       {name, isa_name, loop::by_type<L, Function>([]<class T>(T) { return &tuned<L, T>; })});
}

}  // namespace

void LANEWARP_JOIN(offer_, LANEWARP_LOOP)(Kernels& kernels) {
#define LANEWARP_OFFER(L, name, file, sha256) offer_loop<::L>(kernels, name);
  LANEWARP_LOOPS(LANEWARP_OFFER)
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
