// The checks can fail: each kind of broken kernel is caught, gets no time, and leaves the others standing.
#include <cstring>

#include "benchmarks/cli/commands.hpp"
#include "common/host/arrays.hpp"
#include "common/workloads/cond_add.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

/// What the broken kernels are made from.
struct Original {
  Problem problem;
  cpu::Function run = nullptr;
};

Original& original() {
  static Original one;
  return one;
}

void does_nothing(const Arguments& /*args*/, const cpu::Context& /*context*/) {}

void drops_the_last(const Arguments& args, const cpu::Context& context) {
  Arguments shorter = args;
  --shorter.n;
  original().run(shorter, context);
}

void writes_past_the_end(const Arguments& args, const cpu::Context& context) {
  original().run(args, context);
  const auto& specs = original().problem.workload->arrays();
  for (std::size_t k = 0; k < specs.size(); ++k) {
    if (specs[k].is_written())
      std::memset(args.array<char>(k) + original().problem.bytes(specs[k]), 0,
                  size_of(original().problem.type));
  }
}

/// Runs with the last input element doubled, as a sum that took it twice would.
void counts_one_twice(const Arguments& args, const cpu::Context& context) {
  with_type(original().problem.type, [&]<class T>(T) {
    T& last = args.array<T>(0)[args.n - 1];
    const T kept = std::exchange(last, add(last, last));
    original().run(args, context);
    last = kept;
  });
}

void adds_twice(const Arguments& args, const cpu::Context& context) {
  original().run(args, context);
  original().run(args, context);
}

template <class Passes, bool AddsZero = false>
void cond_add_with(const Arguments& args, const cpu::Context& /*context*/) {
  with_type(original().problem.type, [&]<class T>(T) {
    const CondAdd<T> a(args);
    for (std::size_t i = 0; i < args.n; ++i) {
      const volatile T zero = 0;
      if (Passes{}(a.x[i], a.threshold)) {
        a.y[i] = add(a.y[i], a.z[i]);
      } else if (AddsZero) {
        a.y[i] = add(a.y[i], T{zero});
      }
    }
  });
}

struct NotAtMost {
  bool operator()(auto x, auto threshold) const { return !(x <= threshold); }
};

/// The broken kernel runs after the right one, whose output it could leave in place.
Outcome outcome_of(const Problem& problem, cpu::Function broken, const char* variant = "scalar") {
  const Case right = case_of(problem, Side::cpu, "scalar");
  original() = {problem, right.ways.front().cpu};
  Group group{problem, {right, right}};
  group.cases.back().variant = variant;
  group.cases.back().ways = {{.cpu = broken}};
  std::vector<Outcome> outcomes = measure(group, machine(), {.repetitions = 2, .calls = 3}, [] {});
  EXPECT_EQ(outcomes.front().fault, "");
  EXPECT_EQ(outcomes.front().seconds.size(), 2U);
  outcomes.back().subject = nullptr;
  return outcomes.back();
}

void expect_caught(const Problem& problem, cpu::Function broken) {
  const Outcome outcome = outcome_of(problem, broken);
  EXPECT_NE(outcome.fault, "") << problem.workload->name() << "/" << problem.name();
  EXPECT_TRUE(outcome.seconds.empty());
}

TEST(Checks, CatchAKernelThatDoesNothingDropsAnElementOrOverruns) {
  for (const Workload* workload : registry().offered_workloads()) {
    for (const Type type : workload->definition().types) {
      for (const std::size_t n : {1, 2, 1000, 200'003}) {
        for (const cpu::Function broken : {does_nothing, drops_the_last, writes_past_the_end}) {
          // Rounded terms allow no exact check, and one of so many is less than a baseline's drift.
          if (workload->name() == "power_sum" && type == Type::f32 && n > 1000 && broken == drops_the_last)
            continue;
          expect_caught(problem_of(workload->name(), type, n), broken);
        }
      }
    }
  }
}

/// At this size one element is far below any tolerance for rounding.
TEST(Checks, CatchOneElementCountedTwiceInALongSum) {
  for (const char* workload : {"reduce", "scan", "dot"}) {
    for (const Type type : all_types) expect_caught(problem_of(workload, type, 4'000'001), counts_one_twice);
  }
}

TEST(Checks, CatchAWrongConditionAtAnySelectivity) {
  for (const char* selectivity : {"0", "0.5", "1"}) {
    for (const Type type : all_types) {
      const Problem problem = problem_of("cond_add", type, 1000, {{"selectivity", selectivity}});
      EXPECT_EQ(outcome_of(problem, cond_add_with<std::greater<>>).fault, "");
      for (const cpu::Function broken : {does_nothing, adds_twice, cond_add_with<std::greater_equal<>>})
        expect_caught(problem, broken);
      if (type == Type::i32) continue;
      expect_caught(problem, cond_add_with<NotAtMost>);
      expect_caught(problem, cond_add_with<std::greater<>, true>);
    }
  }
}

TEST(Checks, MarkADriftingBaselineAndFailADriftingTunedSum) {
  const Problem problem = problem_of("reduce", Type::f32, 8'000'000);
  const cpu::Function serial = case_of(problem, Side::cpu, "scalar").ways.front().cpu;
  const Outcome baseline = outcome_of(problem, serial);
  EXPECT_EQ(baseline.fault, "");
  EXPECT_GT(baseline.counters.at("rel_error"), 1e-6);
  EXPECT_EQ(baseline.counters.at("inaccurate"), 1);
  EXPECT_TRUE(contains(outcome_of(problem, serial, "sse2").fault, "past the bound"));
}

TEST(Checks, MakeTheExitStatusOneAndNameTheCase) {
  Registry broken = Registry::built_in();
  cpu::offer(broken.cpu, {"reduce", "scalar", {.f32 = does_nothing}});
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::vector<std::string> selection{"--workload=reduce", "--variant=scalar,auto", "--type=f32",
                                           "--size=100",        "--threads=1",           "--side=cpu"};
  for (const char* command : {"verify", "--benchmark_dry_run"}) {
    std::vector<std::string> arguments{command};
    arguments.insert(arguments.end(), selection.begin(), selection.end());
    EXPECT_EXIT(std::_Exit(run_program(arguments, broken)), testing::ExitedWithCode(1),
                "WRONG RESULT from reduce/cpu/scalar/f32/n:100/");
  }
}

}  // namespace
}  // namespace lanewarp::test
