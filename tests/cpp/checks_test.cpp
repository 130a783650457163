// The checks can fail: each kind of broken kernel is caught, gets no time, and leaves the others standing.
#include <cstring>

#include "common/host/arrays.hpp"
#include "common/workloads/compact.hpp"
#include "common/workloads/cond_add.hpp"
#include "common/workloads/histogram.hpp"
#include "common/workloads/scatter_add.hpp"
#include "common/workloads/spmv.hpp"
#include "common/workloads/stencil.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

/// What the broken kernels are made from.
struct Original {
  Problem problem;
  cpu::Function run{};
};

Original& original() {
  static Original one;
  return one;
}

void does_nothing(const Arguments& /*args*/, const cpu::Context& /*context*/) {}

void drops_the_last(const Arguments& args, const cpu::Context& context) {
  Arguments shorter = args;
  --shorter.n;
  if (original().problem.workload->name() == "spmv") --shorter.arrays.back().length;  // the last row
  original().run(shorter, context);
}

/// Hidden from AddressSanitizer, so that the guard zones' own check is tested.
[[gnu::no_sanitize_address]] void writes_past_the_end(const Arguments& args, const cpu::Context& context) {
  original().run(args, context);
  for (const ArrayArgument& array : args.arrays) {
    volatile std::byte* end = array.bytes().data() + array.bytes().size();
    if (array.access != Access::in) *end = std::byte{0};
  }
}

/// Its answer is right.
void reads_past_the_end(const Arguments& args, const cpu::Context& context) {
  static_cast<void>(*static_cast<const volatile float*>(args.array<float>(0) + args.n));
  original().run(args, context);
}

/// It flips a bit of one input, before or after it computes. The reference would read the same changed input.
template <bool Before>
void changes_an_input(const Arguments& args, const cpu::Context& context) {
  if (!Before) original().run(args, context);
  std::ranges::find(args.arrays, Access::in, &ArrayArgument::access)->bytes().back() ^= std::byte{0x80};
  if (Before) original().run(args, context);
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

/// The broken kernel runs after the right one, whose output it could leave in place. If the problem is short,
/// or `in_full`, the right one then runs again, and those that stand are timed.
Outcome outcome_of(const Problem& problem, const cpu::Function& broken, Role role = Role::baseline,
                   bool in_full = false) {
  in_full = in_full || problem.n <= 1000;
  const Case right = case_of(problem, Side::cpu, "scalar");
  original() = {problem, right.implementations.front().cpu->run[problem.type]};
  cpu::Kernel kernel{problem.workload->name(), "broken"};
  kernel.run[problem.type] = broken;
  Group group{problem, std::vector(in_full ? 3 : 2, right)};
  group.cases[1].role = role;
  group.cases[1].implementations = {{.cpu = &kernel}};
  const int repetitions = in_full ? 2 : 0;
  std::vector<Outcome> outcomes = measure(group, machine(), {.repetitions = repetitions, .calls = 3}, [] {});
  for (std::size_t other = 0; other < outcomes.size(); other += 2) {
    EXPECT_EQ(outcomes[other].fault, "");
    EXPECT_EQ(outcomes[other].samples.size(), repetitions);
  }
  outcomes[1].subject = nullptr;
  return outcomes[1];
}

void expect_caught(const Problem& problem, const cpu::Function& broken) {
  const Outcome outcome = outcome_of(problem, broken);
  EXPECT_NE(outcome.fault, "") << problem.workload->name() << "/" << problem.name();
  EXPECT_TRUE(outcome.samples.empty());
}

TEST(Checks, CatchAKernelThatDoesNothingDropsAnElementOrOverruns) {
  for (const Workload* workload : complete_workloads()) {
    for (const Type type : workload->definition().types) {
      for (const std::size_t n : {1, 2, 1000, 200'003}) {
        for (const auto broken : {does_nothing, drops_the_last, writes_past_the_end}) {
          // Rounded terms allow no exact check, and one of so many is less than a baseline's drift.
          if (workload->name() == "power_sum" && type == Type::f32 && n > 1000 && broken == drops_the_last)
            continue;
          expect_caught(problem_of(workload->name(), type, n), broken);
        }
      }
    }
  }
}

TEST(Checks, CatchAKernelThatChangesAnInput) {
  for (const char* workload : {"reduce", "cond_add", "gather", "add", "scan", "dot"}) {
    for (const std::size_t n : {1, 7, 600'001}) {
      for (const auto broken : {changes_an_input<false>, changes_an_input<true>})
        EXPECT_TRUE(
            contains(outcome_of(problem_of(workload, Type::f32, n), broken, Role::baseline, true).fault,
                     "changed its input"));
    }
  }
}

TEST(Checks, LetAddressSanitizerSeeAReadPastTheEnd) {
#ifndef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "this build has no AddressSanitizer";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const std::size_t n : {1000, 1001})
    EXPECT_DEATH(outcome_of(problem_of("reduce", Type::f32, n), reads_past_the_end),
                 "AddressSanitizer.*READ of size 4");
}

TEST(Checks, RefuseAKernelThatAsksForTheWrongTypeOrRole) {
  const auto fault = [](const cpu::Function& wrong) {
    return outcome_of(problem_of("cond_add", Type::f32, 10), wrong).fault;
  };
  using Context = cpu::Context;
  EXPECT_EQ(fault([](const CondAdd<double>&, const Context&) {}), "the array 'x' holds f32, not f64");
  EXPECT_EQ(fault([](const Arguments& args, const Context&) { args.array<Index>(2); }),
            "the array 'z' holds f32, not i32");
  EXPECT_EQ(fault([](const Arguments& args, const Context&) { args.array<float>(3); }),
            "the workload has no array 3");
  EXPECT_EQ(fault([](const Arguments& args, const Context&) { args.input<float>("w"); }),
            "the workload has no array 'w'");
  EXPECT_EQ(fault([](const Arguments& args, const Context&) { args.output<float>("x"); }),
            "the array 'x' is only an input");
  EXPECT_EQ(fault([](const Arguments& args, const Context&) { args.value<double>("threshold"); }),
            "the workload has no parameter 'threshold' of type f64");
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
      EXPECT_EQ(outcome_of(problem, &cond_add_with<std::greater<>>).fault, "");
      for (const auto broken : {does_nothing, adds_twice, cond_add_with<std::greater_equal<>>})
        expect_caught(problem, broken);
      if (type == Type::i32) continue;
      expect_caught(problem, &cond_add_with<NotAtMost>);
      expect_caught(problem, &cond_add_with<std::greater<>, true>);
    }
  }
}

/// The right kernel, and then `spoil` on its arrays.
template <class View>
cpu::Function spoiled_by(void (*spoil)(const View&)) {
  return cpu::Function::bound_by([spoil](const Arguments& args) -> cpu::Function::Bound {
    return [=](const cpu::Context& context) {
      original().run(args, context);
      spoil(View(args));
    };
  });
}

template <class View>
void expect_all_caught(const Problem& problem, std::initializer_list<void (*)(const View&)> faults) {
  EXPECT_EQ(outcome_of(problem, spoiled_by<View>([](const View&) {})).fault, "");
  for (const auto fault : faults) expect_caught(problem, spoiled_by<View>(fault));
}

TEST(Checks, CatchACountThatIsLostOrInTheWrongBin) {
  using View = Histogram<std::uint8_t>;
  for (const char* skew : {"uniform", "constant"}) {
    expect_all_caught<View>(problem_of("histogram", Type::u8, 200'003, {{"skew", skew}}),
                            {[](const View& a) { --a.counts[a.keys[7]]; },
                             [](const View& a) { --a.counts[a.keys[7]], ++a.counts[a.keys[7] ^ 1U]; }});
  }
}

TEST(Checks, CatchACompactionOutOfOrderOrWithAWrongCondition) {
  using View = Compact<float>;
  static constexpr auto keep = [](const View& a, auto passes) {
    *a.count = std::copy_if(a.x, a.x + a.n, a.out, [&](float x) { return passes(x, a.threshold); }) - a.out;
  };
  for (const char* selectivity : {"0", "0.5", "1"}) {
    expect_all_caught<View>(
        problem_of("compact", Type::f32, 70'001, {{"selectivity", selectivity}}),
        {[](const View& a) { std::swap(a.out[100], a.out[101]); }, [](const View& a) { --*a.count; },
         [](const View& a) { *a.count = static_cast<std::int64_t>(a.n) + 1; },
         [](const View& a) { keep(a, std::greater_equal<>{}); },
         [](const View& a) { keep(a, NotAtMost{}); }});
  }
}

/// Of so many terms in an entry, one is far below the bound for rounding.
TEST(Checks, CatchAScatterThatLosesATermOrOverwritesTheTable) {
  using View = ScatterAdd<float>;
  expect_all_caught<View>(problem_of("scatter_add", Type::f32, 200'003, {{"table-size", "3"}}),
                          {[](const View& a) { a.table[a.indices[9]] -= a.x[9]; },
                           [](const View& a) {
                             std::fill_n(a.table, a.table_size, 0);
                             for (std::size_t i = 0; i < a.n; ++i) a.table[a.indices[i]] += a.x[i];
                           }});
}

/// The threads split the reference of a table this large.
TEST(Checks, CatchAScatterThatLosesATermInAnyPartOfALargeTable) {
  using View = ScatterAdd<float>;
  static constexpr auto lose = [](const View& a, std::size_t i) { a.table[a.indices[i]] -= a.x[i]; };
  team::configure(machine().host.processors, 3);
  expect_all_caught<View>(
      problem_of("scatter_add", Type::f32, (9 * team::block_elements) - 5, {{"pattern", "sequential"}}),
      {[](const View& a) { lose(a, (3 * team::block_elements) - 1); },
       [](const View& a) { lose(a, 3 * team::block_elements); }, [](const View& a) { lose(a, a.n - 1); }});
  team::configure(machine().host.processors, machine().host.all_threads);
}

TEST(Checks, CatchAProductThatLosesAnEntryOrSkipsAnEmptyRow) {
  using View = Spmv<float>;
  expect_all_caught<View>(problem_with_rows(Type::f32, {200'003, 0, 4}, 50),
                          {[](const View& a) { a.y[0] -= a.values[9] * a.x[a.indices[9]]; },
                           [](const View& a) { std::memset(a.y + 1, poison_byte, sizeof(float)); }});
}

/// Small integers survive 16 bits, so only the bound on the timed data shows these.
TEST(Checks, CatchSumsInAnyOrderThatKeepTooFewDigits) {
  static constexpr auto narrow = [](float* values, std::size_t n) {
    for (float& value : std::span(values, n)) value = Half(value);
  };
  expect_all_caught<Spmv<float>>(problem_of("spmv", Type::f32, 1000),
                                 {[](const Spmv<float>& a) { narrow(a.y, a.rows); }});
  expect_all_caught<ScatterAdd<float>>(problem_of("scatter_add", Type::f32, 1000),
                                       {[](const ScatterAdd<float>& a) { narrow(a.table, a.table_size); }});
}

TEST(Checks, CatchAWrongNeighbourOrBorderButAllowAnotherOrder) {
  using View = Stencil<float>;
  const Problem problem = problem_of("stencil", Type::f32, 1000, {{"width", "25"}});
  expect_all_caught<View>(problem, {[](const View& a) { a.out[60] = a.mean_at(61); },
                                    [](const View& a) { a.out[50] = a.mean_at(50); },
                                    [](const View& a) { a.out[49] = a.mean_at(49); }});
  const Outcome reordered =
      outcome_of(problem, spoiled_by<View>([](const View& a) {
                   for (std::size_t i = 0; i < a.n; ++i) {
                     if (a.is_inner(i, i % a.width))
                       a.out[i] = (a.x[i - 1] + a.x[i - a.width] + a.x[i + 1] + a.x[i + a.width]) / 4;
                   }
                 }));
  EXPECT_EQ(reordered.fault, "");
  EXPECT_GT(reordered.counters.at("rel_error"), 0);
}

TEST(Checks, CatchFaultsInTheFurtherTypes) {
  for (const auto& [workload, type] : {std::pair("reduce", Type::f16),
                                       {"add", Type::f16},
                                       {"gather", Type::f16},
                                       {"reduce", Type::i64},
                                       {"cond_add", Type::i64},
                                       {"gather", Type::i64},
                                       {"add", Type::i64},
                                       {"scan", Type::i64}}) {
    for (const auto broken : {does_nothing, drops_the_last, writes_past_the_end})
      expect_caught(problem_of(workload, type, 1001), broken);
  }
  // Only the upper half of the result is wrong.
  expect_all_caught<Arguments>(problem_of("reduce", Type::i64, 1001), {[](const Arguments& args) {
                                 *args.array<std::int64_t>("s") ^= std::int64_t{1} << 40U;
                               }});
}

TEST(Checks, MarkADriftingBaselineAndFailADriftingTunedSum) {
  const Problem problem = problem_of("reduce", Type::f32, 8'000'000);
  const cpu::Function serial = case_of(problem, Side::cpu, "scalar").implementations.front().cpu->run.f32;
  const Outcome baseline = outcome_of(problem, serial, Role::baseline, true);
  EXPECT_EQ(baseline.fault, "");
  EXPECT_GT(baseline.counters.at("rel_error"), 1e-6);
  EXPECT_EQ(baseline.counters.at("inaccurate"), 1);
  EXPECT_TRUE(contains(outcome_of(problem, serial, Role::ours).fault, "past the bound"));
}

TEST(Checks, MakeTheExitStatusOneAndNameTheCase) {
  const auto offer = [](cpu::Kernels& kernels) {
    cpu::offer(kernels, {"reduce", "scalar", {.f32 = does_nothing}});
  };
  const Module broken{"broken", nullptr, {offer}, nullptr};
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const char* command : {"verify", "--benchmark_dry_run"}) {
    std::array arguments{"lanewarp",   command,      "--workload=reduce", "--variant=scalar,auto",
                         "--type=f32", "--size=100", "--threads=1",       "--side=cpu"};
    EXPECT_EXIT(std::_Exit(run_main(arguments.size(), const_cast<char**>(arguments.data()), {broken})),
                testing::ExitedWithCode(1), "WRONG RESULT from reduce/cpu/scalar/f32/n:100/");
  }
}

}  // namespace
}  // namespace lanewarp::test
