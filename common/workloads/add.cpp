#include "common/workloads/add.hpp"

#include "common/check.hpp"

namespace lanewarp {
namespace {

class AddWorkload final : public Workload {
 public:
  AddWorkload()
      : Workload({.name = "add",
                  .formula = "out[i] = x[i] + y[i]",
                  .arrays = {{"x"}, {"y"}, {"out", Access::out}},
                  .has_revealing_data = true}) {}

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    WithI64AndF16::with(problem.type, [&]<class T>(T) {
      fill_operand(arrays.array<T>("x"), arrays.n, data, {seed, "x"});
      fill_operand(arrays.array<T>("y"), arrays.n, data, {seed, "y"});
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return WithI64AndF16::with(problem.type, [&]<class T>(T) {
      const Add<T> in(before);
      const T* got = Add<T>(after).out;
      const auto expected = [&](std::size_t i) { return add(in.x[i], in.y[i]); };
      return check_elements("out", got, before.n, expected,
                            [&](std::size_t i) { return same_computed(got[i], expected(i)); });
    });
  }

  std::vector<std::string> warnings(const Problem& problem) const override {
    return wrapping_warning(problem, "x", "y");
  }
};

}  // namespace

void define_add(Workloads& workloads) { workloads.push_back(std::make_unique<AddWorkload>()); }

}  // namespace lanewarp
