#include "common/workloads/sums.hpp"

namespace lanewarp {

void SumWorkload::fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const {
  WithI64AndF16::with(problem.type, [&]<class T>(T) {
    T* x = arrays.array<T>("x");
    fill_summands(x, arrays.n, data, {seed, "x"});
    // A kernel that answers 0 must not pass.
    if (data == Data::revealing && arrays.n > 0 &&
        team::sum(arrays.n, [x](std::size_t i) { return static_cast<std::int64_t>(x[i]); }) == 0)
      x[0] = add(x[0], x[0]);
  });
}

std::vector<std::string> SumWorkload::warnings(const Problem& problem) const {
  const UserArray* x = problem.given("x");
  if (x == nullptr || !wraps(problem.type)) return {};
  struct Walk {
    double end = 0;
    double least = 0;
    double most = 0;
  };
  const auto walk_block = [](Range /*block*/, std::span<const double> values) {
    Walk walk;
    for (const double value : values)
      walk = {walk.end + value, std::min(walk.least, walk.end + value),
              std::max(walk.most, walk.end + value)};
    return walk;
  };
  Walk whole;
  for (const Walk& part : map_values(*x, walk_block))
    whole = {whole.end + part.end, std::min(whole.least, whole.end + part.least),
             std::max(whole.most, whole.end + part.most)};
  // Where only the total is kept, a partial sum may wrap and come back.
  return arrays().back().extent == Extent::scalar ? wrapping_warning(whole.end, whole.end, problem.type)
                                                  : wrapping_warning(whole.least, whole.most, problem.type);
}

}  // namespace lanewarp
