// Every variant, and the checks, on the values that users' arrays may hold.
#include <cmath>

#include "common/input/values.hpp"
#include "common/workloads/sums.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

/// Ordinary values, with `planted` spread among them, in every role but indices and a matrix.
template <class T>
Problem problem_with(std::string_view workload, std::size_t n, const std::vector<T>& planted, T scale = 1) {
  std::vector<T> values(n);
  for (std::size_t i = 0; i < n; ++i) values[i] = scale * 8 * (Random(n, "").value<T>(i) - T{0.4});
  for (std::size_t k = 0; k < planted.size(); ++k) values[(k + 1) * n / (planted.size() + 1)] = planted[k];
  Problem problem = problem_of(workload, type_of<T>, n);
  Source source{.name = "made up"};
  for (const ArraySpec& array : problem.workload->arrays()) {
    if (array.takes_a_file() && !array.holds_indices && array.role != "matrix")
      source.arrays.emplace(array.role, std::make_shared<const UserArray>(array_of(values)));
  }
  problem.source = std::make_shared<const Source>(std::move(source));
  return problem;
}

template <class T, class Cases>
void expect_right_on_special_values(Cases cases_of) {
  using Limits = std::numeric_limits<T>;
  constexpr T inf = Limits::infinity();
  constexpr T max = Limits::max();
  for (const Workload* workload : complete_workloads()) {
    if (workload->name() == "histogram") continue;  // it has only keys
    for (const std::size_t n : {7, 5003}) {
      for (const auto& planted : std::vector<std::vector<T>>{{Limits::quiet_NaN()},
                                                             {inf},
                                                             {-inf, inf},
                                                             {max, max, -max, -max},
                                                             {max / 8, -max / 8},
                                                             {max, -inf}})
        expect_right(cases_of(problem_with<T>(workload->name(), n, planted)));
      expect_right(cases_of(problem_with<T>(workload->name(), n, {}, Limits::min() / 1024)));
      expect_right(cases_of(problem_with<T>(workload->name(), n, {-T{0}}, 0)));
    }
  }
}

TEST(UserData, MayHoldSpecialValuesOnTheCpu) {
  const auto cases = [](const Problem& problem) { return cpu_cases(problem, {1, 2}); };
  expect_right_on_special_values<float>(cases);
  expect_right_on_special_values<double>(cases);
}

TEST(UserData, MayHoldSpecialValuesOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_right_on_special_values<float>(gpu_cases);
  expect_right_on_special_values<double>(gpu_cases);
}

TEST(UserData, DoesNotBlindTheCheckOfASum) {
  constexpr float inf = INFINITY;
  const auto accepts = [](const std::vector<float>& terms, float got) {
    ReferenceSum<float> sum;
    for (const float term : terms) sum += ReferenceSum<float>::of(term);
    return sum.error_of(got, Data::timed) <= error_bound(Type::f32);
  };
  EXPECT_TRUE(accepts({1, inf}, inf));
  EXPECT_TRUE(accepts({-inf, inf}, NAN));
  EXPECT_TRUE(accepts({3e38F, 3e38F, -3e38F}, inf));
  for (const float got : {1.0F, -inf, NAN}) EXPECT_FALSE(accepts({1, inf}, got));
  for (const float got : {1.0F, inf}) EXPECT_FALSE(accepts({1, NAN}, got));
  for (const float got : {inf, NAN}) EXPECT_FALSE(accepts({1e38F, 1e38F}, got));
  EXPECT_FALSE(accepts({3e38F, 3e38F, -3e38F}, 1e38F));
  EXPECT_FALSE(accepts({1e-44F, 1e-44F}, 0));
}

}  // namespace
}  // namespace lanewarp::test
