// What a workload may declare and a module may add, on the workloads of tests/core and the docs' `twice`.
#include <set>

#include "benchmarks/cli/command_line.hpp"
#include "benchmarks/plan/plan.hpp"
#include "common/host/arrays.hpp"
#include "common/input/values.hpp"
#include "common/text.hpp"
#include "gpu/runtime/steps.hpp"
#include "tests/core/views.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

std::vector<Problem> core_problems(std::size_t n) {
  std::vector problems{problem_of("twice", Type::f32, n), problem_of("blur", Type::f32, n, {{"cutoff", "0"}}),
                       problem_of("blur", Type::f32, n, {{"radius", "700000"}, {"cutoff", "255"}})};
  for (const char* name : {"blur", "minimum", "running_max"}) {
    for (const Type type : all_types) problems.push_back(problem_of(name, type, n));
  }
  return problems;
}

Plan cpu_plan(const std::string& line) {
  const Options options = parse_command_line(split(line + " --side cpu", ' '), registry()).value();
  return make_plan(options.selection, registry(), machine(), false);
}

TEST(Core, WorkloadsAreRightOnTheCpu) {
  for (const std::size_t n : {0, 1, 17, 1025, 70'001}) {
    for (const Problem& problem : core_problems(n)) expect_right(cpu_cases(problem, {1, 3}));
  }
}

TEST(Core, WorkloadsAreRightOnTheGpuInEveryScope) {
  SKIP_WITHOUT_GPU();
  ASSERT_GT(gpu::plan_steps(problem_of("blur", Type::f32, 5'000'011), true).size(), 4U);
  for (const std::size_t n : {0, 1, 17, 70'001, 5'000'011}) {
    for (const Problem& problem : core_problems(n)) {
      std::vector<Case> cases = in_host_scopes(gpu_cases(problem));
      std::ranges::copy(back_to_back(gpu_cases(problem)), std::back_inserter(cases));
      for (const Scope scope : {Scope::kernel, Scope::call})
        cases.emplace_back(gpu_cases(problem).at(0)).scope = scope;
      expect_right(cases);
    }
  }
}

TEST(Core, CountsOnlyWhatIsValidInACountedOutput) {
  const Problem problem = problem_of("blur", Type::f64, 1000);
  const HostArrays arrays(problem);
  fill_inputs(problem, Data::timed, 1, arrays.arguments());
  const Blur<double> a(arrays.arguments());
  double hits = 0;
  double checksum = 0;
  for (std::size_t i = 0; i < a.n; ++i) {
    hits += a.is_hit(i) ? 1 : 0;
    checksum += a.value(i) + static_cast<double>(a.is_hit(i) ? i : 0);
  }
  EXPECT_NEAR(hits, 250, 50);
  const Counters counters =
      measure({problem, cpu_cases(problem, {1})}, machine(), {.repetitions = 1, .calls = 1}, [] {})
          .at(0)
          .counters;
  EXPECT_NEAR(counters.at("checksum"), checksum, 1e-6);
  EXPECT_EQ(counters.at("upload_bytes"), 8000 + 2000 + (256 * 8));
  EXPECT_EQ(counters.at("download_bytes"), 8000 + (4 * hits) + 8);
  EXPECT_EQ(counters.at("written_bytes"), 8000 + (4 * hits));
}

TEST(Core, FailsACountPastItsArray) {
  const cpu::Kernel kernel{
      "blur", "wrong", {[](const Blur<float>& a, const cpu::Context&) { *a.count = 11; }}};
  const Case one{.problem = problem_of("blur", Type::f32, 10), .implementations = {{&kernel}}};
  EXPECT_EQ(measure({one.problem, {one}}, machine(), {}, [] {}).at(0).fault,
            "count is 11, but hits has 10 elements");
}

TEST(Core, NumbersEachSampleByItsRound) {
  const Problem problem = problem_of("add", Type::f32, 100);
  std::vector<Case> cases = cpu_cases(problem, {1});
  cases.back().cache = Cache::cold;
  for (const Outcome& outcome :
       measure({problem, cases}, machine(), {.repetitions = 3, .min_seconds = 0.001}, [] {})) {
    ASSERT_EQ(outcome.samples.size(), 3U);
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(outcome.samples[round].round, round);
      EXPECT_GT(outcome.samples[round].seconds, 0);
    }
  }
}

TEST(Core, RunsAModulesOwnVariantInThePresetsAndByName) {
  for (const char* line : {"--workload blur --size 100", "--variant by-hand --size 100"}) {
    const Case one = cpu_plan(line).groups.at(0).cases.at(0);
    EXPECT_TRUE(one.name().starts_with("blur/cpu/by-hand/f32/n:100/")) << line;
    EXPECT_EQ(one.role, Role::user);
  }
}

TEST(Core, RefusesAVariantOrAModuleThatIsAtOddsWithTheOthers) {
  const auto refusal = [](void (*offer)(cpu::Kernels&)) {
    return refusal_of([&] { Registry({{"mine", nullptr, {offer}, nullptr}}); });
  };
  EXPECT_TRUE(contains(refusal([](cpu::Kernels& kernels) { cpu::offer(kernels, {"add", "tuned", {}}); }),
                       "the side gpu"));
  EXPECT_TRUE(contains(
      refusal([](cpu::Kernels& kernels) { cpu::offer(kernels, {"add", {"auto", Role::ours, "mine"}, {}}); }),
      "the role peer"));
  EXPECT_TRUE(contains(refusal(nullptr), "neither define_mine nor offer_mine"));
}

TEST(Core, NamesATypeThatAKernelLacks) {
  EXPECT_TRUE(contains(refusal_of([] { cpu_plan("--workload twice --type f64"); }),
                       "twice in f64: it has kernels for f32 only"));
  const Plan partly = cpu_plan("--workload twice,add --type i32 --size 10");
  EXPECT_EQ(partly.omitted.at(0).name, "twice in i32");
  EXPECT_EQ(partly.groups.size(), 1U);
  EXPECT_THROW(with_type(Type::u8, [](auto) {}), std::logic_error);
}

TEST(Core, TakesAUsersFileInAnArraysOwnTypeAndLength) {
  const TemporaryFolder folder;
  const auto with_keys = [&](const char* keys) {
    return cpu_plan("--workload blur --input x=" + folder.write("x.txt", "0.5\n1.5\n").string() +
                    " --input keys=" + folder.write("keys.txt", keys).string());
  };
  const Group group = with_keys("0\n1\n255\n99\n").groups.at(0);
  EXPECT_EQ(measure(group, machine(), {.repetitions = 1, .calls = 1}, [] {}).at(0).counters.at("checksum"),
            (2 + 3) + (2 + (3 * 256)));
  EXPECT_TRUE(contains(refusal_of([&] { with_keys("0\n1\n256\n9\n"); }), "256 would change as u8"));
  EXPECT_TRUE(contains(refusal_of([&] { with_keys("0\n1\n"); }),
                       "has 2 values, but at a size of 2 the keys of blur has 4"));
}

}  // namespace
}  // namespace lanewarp::test
