// table[keys[i]] += terms[i]: what the histogram and the scatter-add both are to their kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/ops.hpp"

namespace lanewarp {

/// A histogram's terms.
struct Ones {
  LANEWARP_PORTABLE constexpr std::int32_t operator[](std::size_t /*i*/) const { return 1; }
};

/// `Terms` is a pointer, or `Ones`.
template <class T, class Key, class Terms>
struct Scatter {
  std::size_t n;
  std::size_t size;  ///< of the table
  const Key* keys;
  Terms terms;
  T* table;
  bool clears;  ///< the table starts at zero, whatever it holds
};

}  // namespace lanewarp
