// How the kernels and the reference call a user's loop `L`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <utility>

#include "common/arguments.hpp"
#include "common/loop.hpp"
#include "common/types.hpp"

/// `offer_` and the loop's identifier, for example, as one name.
#define LANEWARP_JOIN(first, second) LANEWARP_JOIN_EXPANDED(first, second)
#define LANEWARP_JOIN_EXPANDED(first, second) first##second

namespace lanewarp::loop {

template <class L>
inline constexpr bool is_sum = std::derived_from<L, Sum>;

template <class L>
inline constexpr bool has_axis = !std::string_view(L::axis.name).empty();

constexpr std::size_t count_names(std::string_view list) {
  return std::count(list.begin(), list.end(), ',') + 1;
}

template <class L>
inline constexpr std::size_t input_count = count_names(L::inputs);

template <class L, class V, std::same_as<V>... Rest>
LANEWARP_PORTABLE V evaluate([[maybe_unused]] int parameter, V first, Rest... rest) {
  if constexpr (has_axis<L>) {
    return L::element(first, rest..., parameter);
  } else {
    return L::element(first, rest...);
  }
}

/// The loop as an operation of the skeletons, on scalars or batches. It is flattened so that no part of it is
/// left as a call, which the linker could send to another instruction set's copy.
template <class L>
struct Element {
  int parameter;

  template <class B, class... Rest>
  [[gnu::flatten]] LANEWARP_PORTABLE B operator()(B first, Rest... rest) const {
    const auto wrapped = [](B part) { return Value<B>::of([&](int) { return part; }); };
    return evaluate<L>(parameter, wrapped(first), wrapped(rest)...).at[0];
  }
};

/// The view of a loop's arguments.
template <class L, class T>
struct View {
  std::size_t n;
  Element<L> element;
  T* out;
  std::array<const T*, input_count<L>> in{};

  explicit View(const Arguments& args)
      : n(args.n), element{args.value<int>("axis")}, out(args.output<T>(L::output)) {
    for (std::size_t k = 0; k < in.size(); ++k) in[k] = args.array<T>(k);
  }

  /// Calls `body(inputs...)`.
  template <class Body>
  decltype(auto) with_inputs(Body body) const {
    return std::apply(body, in);
  }
};

/// What `make(T{})` gives for each type that the loop runs in.
template <class L, class Value, class Make>
ByType<Value> by_type(Make make) {
  ByType<Value> found{make(float{}), make(double{})};
  if constexpr (L::integers) found.i32 = make(std::int32_t{});
  return found;
}

}  // namespace lanewarp::loop
