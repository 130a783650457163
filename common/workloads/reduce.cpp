#include "common/workloads/reduce.hpp"

#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

class ReduceWorkload final : public SumWorkload {
 public:
  ReduceWorkload()
      : SumWorkload(
            {.name = "reduce",
             .formula = "s = x[0] + ... + x[n-1]",
             .arrays = {{"x"},
                        {.role = "s", .access = Access::out, .extent = Extent::scalar, .is_sum = true}},
             .has_revealing_data = true}) {}

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return WithI64AndF16::with(problem.type, [&]<class T>(T) -> Verdict {
      const T* x = Reduce<T>(before).x;
      const SumOf<T> got = *Reduce<T>(after).sum;
      const auto reference =
          team::sum(before.n, [x](std::size_t i) { return ReferenceSum<SumOf<T>>::of(x[i]); });
      const double error = reference.error_of(got, data);
      if (std::isinf(error)) return {.fault = fmt::format("the sum is {}, not {}", got, reference.rounded())};
      return {.rel_error = error};
    });
  }
};

}  // namespace

void define_reduce(Workloads& workloads) { workloads.push_back(std::make_unique<ReduceWorkload>()); }

}  // namespace lanewarp
