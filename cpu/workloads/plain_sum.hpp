// The sum as a user writes it, for the baselines of `reduce` and `scan`.
#pragma once

#include "cpu/primitives/simd.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {

template <class T>
Wrapping<T> plain_sum(const T* x, Range slice) {
  Wrapping<T> sum = 0;
  if constexpr (vectorised) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += x[i];
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) sum += x[i];
  }
  return sum;
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
