#include "common/workloads/cond_add.hpp"

#include "common/workloads/condition.hpp"

namespace lanewarp {
namespace {

class CondAddWorkload final : public ConditionWorkload {
 public:
  CondAddWorkload()
      : ConditionWorkload({.name = "cond_add",
                           .formula = "if (x[i] > threshold) y[i] += z[i]",
                           .arrays = {{"x"}, {"y", Access::in_out}, {"z"}},
                           .axes = condition_axes({"0", "0.01", "0.1", "1"}),
                           .has_revealing_data = true}) {}

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    ConditionWorkload::fill(problem, data, seed, arrays);
    WithI64::with(problem.type, [&]<class T>(T) {
      fill_operand(arrays.array<T>("y"), arrays.n, data, {seed, "y"});
      fill_operand(arrays.array<T>("z"), arrays.n, data, {seed, "z"});
      if (data == Data::revealing) plant_edge_cases<T>(arrays, CondAdd<T>(arrays).threshold);
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return WithI64::with(problem.type, [&]<class T>(T) {
      const CondAdd<T> in(before);
      const T* got = CondAdd<T>(after).y;
      const auto expected = [&](std::size_t i) {
        return in.x[i] > in.threshold ? add(in.y[i], in.z[i]) : in.y[i];
      };
      // Without a branch on the condition, which would be mispredicted for every other element.
      return check_elements("y", got, before.n, expected, [&](std::size_t i) {
        const std::array<bool, 2> right{same_bits(got[i], in.y[i]),
                                        same_computed(got[i], add(in.y[i], in.z[i]))};
        return right[in.x[i] > in.threshold ? 1 : 0];
      });
    });
  }

  /// All of x, but of y and z only the lines in which some element passes.
  Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const override {
    const std::size_t per_line = line_bytes / size_of(problem.type);
    const std::size_t lines = ceil_div(input.n, per_line);
    const std::size_t needed = WithI64::with(problem.type, [&]<class T>(T) {
      const CondAdd<T> in(input);
      return team::sum(lines, [&](std::size_t line) -> std::size_t {
        const T* end = in.x + std::min(input.n, (line + 1) * per_line);
        return std::count_if(in.x + (line * per_line), end, [&](T x) { return x > in.threshold; }) > 0 ? 1
                                                                                                       : 0;
      });
    });
    const std::size_t touched = (lines + (2 * needed)) * line_bytes;
    return {.read_bytes = touched, .written_bytes = needed * line_bytes, .working_set = touched};
  }

  std::vector<std::string> warnings(const Problem& problem) const override {
    std::vector<std::string> found = wrapping_warning(problem, "y", "z");
    std::ranges::move(ConditionWorkload::warnings(problem), std::back_inserter(found));
    return found;
  }

 private:
  /// What must not be left to chance, each with a z that visibly changes y. An x equal to the threshold shows
  /// `>=`; a NaN shows `!(x <= threshold)`; a y of -0.0 shows adding zero; the ends show a dropped element.
  template <class T>
  static void plant_edge_cases(const Arguments& arrays, T threshold) {
    const auto plant = [&](std::size_t i, T x, T y) {
      if (i >= arrays.n) return;
      arrays.array<T>("x")[i] = x;
      arrays.array<T>("y")[i] = y;
      arrays.array<T>("z")[i] = 2;
    };
    for (std::size_t i = 1; i < arrays.n; i += 1021) {
      plant(i, threshold, -T{0});
      if constexpr (std::is_floating_point_v<T>) plant(i + 1, std::numeric_limits<T>::quiet_NaN(), 1);
    }
    for (const std::size_t end : {std::size_t{0}, arrays.n - 1})
      plant(end, operand_for(true, threshold, 0), 1);
  }
};

}  // namespace

void define_cond_add(Workloads& workloads) { workloads.push_back(std::make_unique<CondAddWorkload>()); }

}  // namespace lanewarp
