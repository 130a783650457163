#include "common/workloads/scan.hpp"

#include <utility>

#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

template <class T>
Verdict check_prefixes(const T* x, const T* got, std::size_t n, Data data) {
  using Sum = ReferenceSum<T>;
  std::vector<Sum> before_block = team::map_blocks(n, [x](Range block) {
    Sum sum;
    for (std::size_t i = block.begin; i < block.end; ++i) sum += Sum::of(x[i]);
    return sum;
  });
  Sum running;
  for (Sum& entry : before_block) running += std::exchange(entry, running);

  const auto check_block = [&](Range block) {
    Sum prefix = before_block[block.begin / team::block_elements];
    double worst = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) {
      prefix += Sum::of(x[i]);
      worst = std::max(worst, prefix.error_of(got[i], data));
      if (std::isinf(worst))
        return Verdict{.fault = fmt::format("out[{}] is {}, not {}", i, got[i], prefix.rounded())};
    }
    return Verdict{.rel_error = worst};
  };
  return worst_of(team::map_blocks(n, check_block));
}

class ScanWorkload final : public SumWorkload {
 public:
  ScanWorkload()
      : SumWorkload({.name = "scan",
                     .formula = "out[i] = x[0] + ... + x[i]",
                     .arrays = {{"x"}, {"out", Access::out}},
                     .has_revealing_data = true}) {}

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return WithI64::with(problem.type, [&]<class T>(T) {
      return check_prefixes(Scan<T>(before).x, Scan<T>(after).out, before.n, data);
    });
  }
};

}  // namespace

void define_scan(Workloads& workloads) { workloads.push_back(std::make_unique<ScanWorkload>()); }

}  // namespace lanewarp
