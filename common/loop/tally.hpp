// Counts a loop's arithmetic, by running it once on a type that does nothing else.
#pragma once

#include <cstddef>
#include <utility>

#include "common/loop/call.hpp"

namespace lanewarp::loop {

/// Of one element.
struct Arithmetic {
  std::size_t operations = 0;   ///< an fma is two, and any other that computes is one; a condition is none
  bool varies_in_time = false;  ///< with the values, as a division's or a function's does
};
struct Tally {
  using value_type = double;

  static inline thread_local Arithmetic counted{};

  Tally() = default;
  explicit Tally(double /*constant*/) {}

  static Tally count(std::size_t more) { return counted.operations += more, Tally{}; }
  static Tally count_function() { return counted.varies_in_time = true, count(1); }

  friend Tally add(Tally, Tally) { return count(1); }
  friend Tally sub(Tally, Tally) { return count(1); }
  friend Tally mul(Tally, Tally) { return count(1); }
  friend Tally operator/(Tally, Tally) { return count_function(); }
  friend Tally fma(Tally, Tally, Tally) { return count(2); }
  friend Tally sqrt(Tally) { return count_function(); }
  friend Tally exp(Tally) { return count_function(); }
  friend Tally log(Tally) { return count_function(); }
  friend Tally sin(Tally) { return count_function(); }

  friend Tally select(bool, Tally, Tally) { return {}; }
  friend bool operator<(Tally, Tally) { return false; }
  friend bool operator<=(Tally, Tally) { return false; }
  friend bool operator==(Tally, Tally) { return false; }
};

template <>
struct Library<Tally> {
  template <class Function>
  static Tally call(auto... /*arguments*/) {
    return Tally::count_function();
  }
};

template <class L>
Arithmetic arithmetic_of(int parameter) {
  Tally::counted = {.operations = is_sum<L> ? 1U : 0U};
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    Element<L>{parameter}(Tally(K)...);
  }(std::make_index_sequence<input_count<L>>{});
  return Tally::counted;
}

}  // namespace lanewarp::loop
