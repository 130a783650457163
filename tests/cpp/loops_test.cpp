// Users' loops: the examples and those of tests/loops, in every variant, and the check that they get.
#include <cmath>
#include <numbers>
#include <set>

#include "benchmarks/measure/fixture.hpp"
#include "common/check.hpp"
#include "common/input/values.hpp"
#include "common/loop/workload.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

using Range32 = loop::Interval<float>;

constexpr int last_library_function = 37;

std::vector<Problem> loop_problems(std::size_t n) {
  std::vector<Problem> problems;
  for (const Type type : all_types) {
    for (const char* name : {"plus_four", "dot"}) problems.push_back(problem_of(name, type, n));
    if (type == Type::i32) continue;
    for (const char* degree : {"0", "1", "5", "6", "100"})
      problems.push_back(problem_of("polynomial", type, n, {{"degree", degree}}));
    for (const char* power : {"2", "16"})
      problems.push_back(problem_of("power_sum", type, n, {{"power", power}}));
    for (int which = 0; which < 9; ++which)
      problems.push_back(problem_of("vocabulary", type, n, {{"which", std::to_string(which)}}));
  }
  return problems;
}

TEST(Loops, AreRightOnTheCpu) {
  for (const std::size_t n : {0, 1, 17, 1025, 9001}) {
    for (const Problem& problem : loop_problems(n)) expect_right(cpu_cases(problem, {1, 3}));
  }
}

/// Any bits at all, and the places where a function is hard: round 1, round multiples of pi, and where exp
/// ends.
template <class T>
std::vector<T> hard_arguments() {
  std::vector<T> values;
  const Random random(1, "");
  const T exp_ends = std::log(std::numeric_limits<T>::max());
  for (std::size_t i = 0; i < 10'000; ++i) {
    const T unit = random.value<T>(i);
    const T sign = i % 2 == 0 ? 1 : -1;
    values.insert(
        values.end(),
        {std::bit_cast<T>(static_cast<Bits<T>>(random.bits(i))),
         1 + (sign * std::ldexp(unit, -static_cast<int>(i % 50))),
         sign * static_cast<T>(std::numbers::pi / 2 * static_cast<double>(i << (i % 16))),
         sign * exp_ends * (T{0.98} + (unit / 4)), sign * std::ldexp(unit, static_cast<int>(i % 24))});
  }
  return values;
}

/// One unusual lane sends its whole vector to the C library. Here all lanes are alike, so xsimd is used.
template <class T>
std::vector<T> uniform_vectors() {
  constexpr std::size_t run = 32;               // holds a whole vector of any width, wherever it starts
  std::vector<T> values(run, -12186.23828125);  // xsimd 14.2 has a finite acosh of it in f32
  const std::vector<T> hard = hard_arguments<T>();
  for (std::size_t i = 0; i < hard.size(); i += 499) values.insert(values.end(), run, hard[i]);
  return values;
}

template <class Cases>
void expect_within_tolerance(Cases cases_of, const std::vector<float>& floats = hard_arguments<float>(),
                             const std::vector<double>& doubles = hard_arguments<double>()) {
  for (const UserArray& x : {array_of(floats), array_of(doubles)}) {
    for (const char* which : {"2", "3", "4", "5"}) {
      const Problem problem = problem_of("vocabulary", x.type, x.count, {{"which", which}});
      expect_right(cases_of(with_input(problem, "x", x)));
    }
    for (int function = 0; function <= last_library_function; ++function) {
      for (const int within_one : {0, 64}) {
        const Problem problem =
            problem_of("library", x.type, x.count, {{"function", std::to_string(function + within_one)}});
        expect_right(cases_of(within_one == 0 ? with_input(problem, "x", x) : problem));
      }
    }
  }
}

TEST(Loops, KeepTheFunctionsToleranceOnTheCpu) {
  expect_within_tolerance([](const Problem& problem) { return cpu_cases(problem, {1}); });
}

TEST(Loops, KeepTheFunctionsToleranceOnUniformVectors) {
  expect_within_tolerance([](const Problem& problem) { return cpu_cases(problem, {1}); },
                          uniform_vectors<float>(), uniform_vectors<double>());
}

TEST(Loops, KeepTheFunctionsToleranceOnTheGpu) {
  SKIP_WITHOUT_GPU();
  expect_within_tolerance(gpu_cases);
}

TEST(Loops, AreRightOnTheCpuAtAnyAlignment) {
  for (const Problem& problem : loop_problems(700)) {
    const Group group{problem, cpu_cases(problem, {2})};
    Fixture fixture(group, machine(), 3);
    fixture.fill(Data::timed, 1);
    for (const Case& one : group.cases)
      EXPECT_EQ(fixture.check(one, one.implementations.at(0)).verdict.fault, "") << one.name();
  }
}

TEST(Loops, AreRightOnTheGpuInEveryScope) {
  SKIP_WITHOUT_GPU();
  for (const std::size_t n : {0, 1, 17, 1025, 1'000'003}) {
    for (const Problem& problem : loop_problems(n)) {
      expect_right(gpu_cases(problem));
      if (n == 17 || n > 1025) expect_right(in_host_scopes(gpu_cases(problem)));
    }
  }
}

/// The kernels and their reference share the user's text and its `V`, so these values come from neither.
TEST(Loops, ComputeWhatTheirTextSays) {
  const auto result = [](const char* name, decltype(Problem::axes) axes, double x, double y) {
    const Problem problem = problem_of(name, Type::f64, 300, std::move(axes));
    const HostArrays arrays(problem);
    const auto& specs = problem.workload->arrays();
    for (std::size_t k = 0; k < specs.size() && specs[k].is_read(); ++k)
      std::fill_n(arrays.arguments().array<double>(k), problem.n, k == 0 ? x : y);
    run_on_cpu(problem, simd_variants().back(), arrays.arguments());
    return arrays.arguments().array<double>(specs.size() - 1)[0];
  };
  const auto word = [&](const char* which, double x, double y) {
    return result("vocabulary", {{"which", which}}, x, y);
  };
  EXPECT_EQ(result("plus_four", {}, 1.5, 0), 5.5);
  EXPECT_EQ(result("dot", {}, 1.5, -2), -900);
  EXPECT_EQ(result("polynomial", {{"degree", "20"}}, 2, 0), (1 << 21) - 1);
  EXPECT_EQ(word("0", 10, 6), 7.0 / 16);
  EXPECT_EQ(word("1", 5, 0), 2);
  EXPECT_EQ(word("1", 3, 0), 3);
  EXPECT_EQ(word("1", -7, 0), 7);
  EXPECT_EQ(word("1", -7, 1), -7);
  EXPECT_EQ(word("2", 9, 0), 3);
  EXPECT_EQ(word("7", -1, 0), -INFINITY);
  EXPECT_DOUBLE_EQ(word("3", 1, 0), std::numbers::e);
  EXPECT_DOUBLE_EQ(word("4", 2, 0), std::numbers::ln2);
  EXPECT_DOUBLE_EQ(word("5", std::numbers::pi / 6, 0), 0.5);
  EXPECT_DOUBLE_EQ(result("library", {{"function", "0"}}, std::numbers::pi / 3, 0), 0.5);
  EXPECT_DOUBLE_EQ(result("library", {{"function", "7"}}, std::numbers::ln2, 0), 0.6);
  EXPECT_NEAR(result("library", {{"function", "28"}}, 2, 10), 1024, 1e-11);
}

TEST(Loops, CountTheirArithmetic) {
  const auto each = [](const Problem& problem) { return problem.workload->flops(problem) / 10; };
  EXPECT_EQ(each(problem_of("plus_four", Type::f32, 10)), 1);
  EXPECT_EQ(each(problem_of("dot", Type::f32, 10)), 2);
  EXPECT_EQ(each(problem_of("polynomial", Type::f32, 10, {{"degree", "100"}})), 200);
}

TEST(Loops, FailWhenOneElementIsOffByMoreThanItsTolerance) {
  for (const auto& [which, steps] : {std::pair("0", 1), {"2", 1}, {"3", 14}, {"4", 14}}) {
    const Problem problem = problem_of("vocabulary", Type::f32, 70'000, {{"which", which}});
    const HostArrays arrays(problem);
    const Arguments& args = arrays.arguments();
    fill_inputs(problem, Data::timed, 1, args);
    const Judge judge = problem.workload->judge(problem, Data::timed, args);
    run_on_cpu(problem, "scalar", args);
    ASSERT_EQ(judge(args).fault, "");
    std::size_t i = problem.n - 1;
    while (args.array<float>(0)[i] < 1 || args.array<float>(0)[i] > 50) --i;
    for (int step = 0; step < steps; ++step)
      args.array<float>(2)[i] = std::nextafter(args.array<float>(2)[i], INFINITY);
    EXPECT_TRUE(contains(judge(args).fault, "out[" + std::to_string(i) + "]"));
  }
}

TEST(Loops, SayWhenTheirCheckIsLoose) {
  const auto warnings = [](const char* which) {
    const Problem problem = problem_of("vocabulary", Type::f32, 10, {{"which", which}});
    return problem.workload->warnings(problem);
  };
  for (const char* which : {"0", "4", "5"}) EXPECT_TRUE(warnings(which).empty()) << which;
  EXPECT_TRUE(contains(warnings("8").at(0), "the check is loose"));
}

/// Fed its own output, a loop could drift to arguments that take a function many times longer.
TEST(Loops, WithAFunctionInPlaceAreTimedOnFreshInput) {
  static std::set<float> seen;
  loop::Description description{
      .name = "drift", .file = "drift.hpp", .inputs = "x", .output = "x", .high = 1};
  for (const bool varies : {false, true}) {
    description.arithmetic = varies ? +[](int) { return loop::Arithmetic{1, true}; }
                                    : +[](int) { return loop::Arithmetic{1, false}; };
    std::get<0>(description.references) = [](const Arguments&, const std::size_t&) { return Range32(0); };
    const auto workload = loop::make_workload(description);
    const cpu::Kernel kernel{"drift", "scalar", {[](const Arguments& args, const cpu::Context&) {
                               seen.insert(args.array<float>(0)[args.n - 1]++);
                             }}};
    const Case one{.problem = {workload.get(), Type::f32, 1001},
                   .variant = "scalar",
                   .implementations = {{&kernel}},
                   .threads = 2};
    Fixture fixture({one.problem, {one}}, machine());
    fixture.fill(Data::timed, 1);
    seen.clear();
    fixture.time(one, fixture.bind(one, {&kernel}), 5);
    EXPECT_EQ(seen.size(), varies ? 1U : 5U);
  }
  const Problem with_sin = problem_of("vocabulary", Type::f32, 1, {{"which", "5"}});
  EXPECT_FALSE(with_sin.workload->needs_fresh_input(with_sin));
}

TEST(Intervals, StaySingleValuesThroughExactOperations) {
  const Range32 sum = add(mul(Range32(0.1F), Range32(3)), sqrt(Range32(2)) / Range32(7));
  EXPECT_TRUE(sum.is_point());
  EXPECT_TRUE(sum.contains((0.1F * 3) + (std::sqrt(2.0F) / 7)));
  EXPECT_FALSE(sum.contains(NAN));
  EXPECT_FALSE(sub(Range32(-0.0F), Range32(0)).contains(0.0F));
  EXPECT_FALSE(log(Range32(-1)).contains(0));
  EXPECT_TRUE(log(Range32(-1)).contains(NAN));
}

TEST(Intervals, HoldWhatAnyValuesWithinThemGive) {
  const std::vector<float> ends{-INFINITY, -3e38F, -2,   -1e-44F, -0.0F, 0,
                                0.1F,      1,      1.5F, 100,     3e38F, INFINITY};
  std::vector<Range32> intervals{Range32(NAN)};
  for (std::size_t low = 0; low < ends.size(); ++low) {
    for (std::size_t high = low; high < ends.size(); ++high)
      intervals.push_back(Range32(ends[low]).include(ends[high]));
  }
  const auto members = [&](const Range32& interval) {
    std::vector<float> found(interval.may_be_nan ? 1 : 0, NAN);
    std::ranges::copy_if(ends, std::back_inserter(found),
                         [&](float value) { return interval.contains(value); });
    return found;
  };
  const auto allows = [](loop::Outcomes outcomes, bool held) {
    return held ? outcomes.may_hold : outcomes.may_fail;
  };
  for (const Range32& a : intervals) {
    for (const float x : members(a)) {
      ASSERT_TRUE(sqrt(a).contains(std::sqrt(x)) && exp(a).contains(std::exp(x))) << x;
      ASSERT_TRUE(log(a).contains(std::log(x)) && sin(a).contains(std::sin(x))) << x;
      for (const Range32& b : intervals) {
        for (const float y : members(b)) {
          ASSERT_TRUE(add(a, b).contains(x + y) && sub(a, b).contains(x - y)) << x << " " << y;
          ASSERT_TRUE(mul(a, b).contains(x * y) && (a / b).contains(x / y)) << x << " " << y;
          ASSERT_TRUE(fma(a, b, a).contains(std::fma(x, y, x)) && fma(a, b, a).contains((x * y) + x))
              << x << " " << y;
          ASSERT_TRUE(allows(a < b, x < y) && allows(a <= b, x <= y) && allows(a == b, x == y))
              << x << " " << y;
        }
      }
    }
  }
}

}  // namespace
}  // namespace lanewarp::test
