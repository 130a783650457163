// A user's loop as a workload: its arrays, its data and its check.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <tuple>

#include "common/kernel.hpp"
#include "common/loop/interval.hpp"
#include "common/loop/tally.hpp"
#include "common/workload.hpp"

namespace lanewarp::loop {

/// The plain loop's body, for element `i`.
template <class T>
using Reference = ViewFunction<Interval<T>, std::size_t>;

struct Description {
  std::string name{};
  std::string file{};
  std::string sha256{};
  std::string inputs{};
  std::string output{};
  std::string formula{};
  Parameter axis{};
  double low = 0;
  double high = 0;
  bool is_sum = false;
  Arithmetic (*arithmetic)(int parameter) = nullptr;
  std::tuple<Reference<float>, Reference<double>, Reference<std::int32_t>> references{};
};

/// Throws UsageError for names that cannot be used.
std::unique_ptr<const Workload> make_workload(Description description);

template <class L, class T>
Interval<T> reference(const View<L, T>& a, const std::size_t& i) {
  return a.with_inputs([&](const auto*... in) -> Interval<T> {
    if constexpr (std::is_integral_v<T>) {
      const T exact = a.element(in[i]...);
      return {exact, exact};
    } else {
      return a.element(Interval<T>(in[i])...);
    }
  });
}

template <class L>
Description describe(std::string name, std::string file, std::string sha256) {
  static_assert(std::derived_from<L, ElementWise> != is_sum<L>,
                "a loop derives from lanewarp::ElementWise or lanewarp::Sum");
  static_assert(L::low < L::high, "low must be below high");
  Description description{
      std::move(name), std::move(file), std::move(sha256), L::inputs,
      L::output,       L::formula,      L::axis,           L::low,
      L::high,         is_sum<L>,       arithmetic_of<L>,  {&reference<L, float>, &reference<L, double>, {}}};
  if constexpr (L::integers) std::get<2>(description.references) = &reference<L, std::int32_t>;
  return description;
}

}  // namespace lanewarp::loop
