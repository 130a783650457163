// ++counts[keys[i]], from counts of zero
#pragma once

#include "common/arguments.hpp"
#include "common/scatter.hpp"

namespace lanewarp {

using Count = std::int32_t;
using KeyTypes = TypeList<std::int32_t, std::uint8_t>;

template <class Key>
struct Histogram {
  std::size_t n;
  std::size_t bins;
  const Key* keys;
  Count* counts;

  explicit Histogram(const Arguments& args)
      : n(args.n),
        bins(args.length("counts")),
        keys(args.input<Key>("keys")),
        counts(args.output<Count>("counts")) {}

  Scatter<Count, Key, Ones> as_scatter() const {
    return {.n = n, .size = bins, .keys = keys, .terms = {}, .table = counts, .clears = true};
  }
};

}  // namespace lanewarp
