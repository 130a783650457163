// Passes, open verdicts and disturbed rounds, from made-up samples.
#include <numeric>
#include <ranges>
#include <set>

#include "benchmarks/measure/disturbance.hpp"
#include "benchmarks/measure/schedule.hpp"
#include "benchmarks/measure/statistics.hpp"
#include "common/hash.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

using Places = std::vector<std::size_t>;

TEST(Schedule, TakesEveryRoundOnceAndSpansTheRun) {
  for (int rounds = 1; rounds <= 40; ++rounds) {
    const int passes = passes_for(rounds);
    for (int visits = 1; visits <= passes; ++visits) {
      const Schedule schedule{rounds, visits, 10, 1};
      std::size_t next = 0;
      for (int pass = 0; pass < passes; ++pass) {
        const Range taken = schedule.rounds_in(pass);
        if (taken.size() == 0) continue;
        EXPECT_EQ(std::exchange(next, taken.end), taken.begin);
      }
      EXPECT_EQ(next, rounds);
      EXPECT_GT(schedule.rounds_in(0).size(), 0U);
      EXPECT_EQ(schedule.rounds_in(passes - 1).size() > 0, visits > 1 || passes == 1);
      EXPECT_EQ(schedule.seconds_from(0), (10 * visits) + rounds);
    }
  }
}

TEST(Schedule, GivesUpVisitsBeforeItGivesUpSizes) {
  EXPECT_EQ(schedule_for(7, 0.001, 0.01, 5).visits, 7);
  EXPECT_EQ(schedule_for(7, 0.001, 0.01, -5).visits, 3);
  EXPECT_EQ(schedule_for(7, 2, 1, 5).visits, 3);
  EXPECT_EQ(schedule_for(7, 2, 1, 3).visits, 1);
  EXPECT_EQ(schedule_for(2, 2, 1, 5).visits, 2);
}

TEST(Statistics, HaveTheSignTestsInterval) {
  const auto ends = [](std::size_t count) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Bounds bounds = median_bounds(values).value_or(Bounds{0, 0});
    return std::pair<int, int>(bounds.low, bounds.high);
  };
  EXPECT_EQ(ends(5), std::pair(0, 0));
  EXPECT_EQ(ends(6), std::pair(1, 6));
  EXPECT_EQ(ends(9), std::pair(2, 8));
  EXPECT_EQ(ends(20), std::pair(6, 15));
}

Outcome outcome_with(const Case& one, const std::vector<double>& seconds) {
  Outcome outcome{.subject = &one, .counters = {{"cpu_threads", 1}}};
  for (const double time : seconds) {
    outcome.samples.push_back({.seconds = time,
                               .round = static_cast<int>(outcome.samples.size()),
                               .seen = {{"reference_ns", 100}, {"latency_ns", 50}, {"other_load", 0}}});
  }
  return outcome;
}

TEST(OpenCases, AreRivalsWhoseRatioHoldsOneOrTimesThatAreLoose) {
  const Case ours{.role = Role::ours};
  const Case peer{.role = Role::peer};
  const Case on_gpu{.side = Side::gpu, .role = Role::ours};
  const Case kernel{.side = Side::gpu, .role = Role::ours, .scope = Scope::kernel};
  const std::vector<double> level(7, 1.0);
  const std::vector<double> wavering{0.95, 1.05, 1, 1, 1, 1, 1};
  const auto open = [](const std::vector<Outcome>& outcomes) { return open_cases(outcomes); };
  EXPECT_EQ(open({outcome_with(ours, level), outcome_with(peer, wavering)}).verdicts, (Places{0, 1}));
  EXPECT_EQ(open({outcome_with(ours, level), outcome_with(on_gpu, wavering)}).verdicts, (Places{0, 1}));
  EXPECT_EQ(open({outcome_with(ours, level), outcome_with(kernel, wavering)}).all, Places{});
  EXPECT_EQ(open({outcome_with(ours, level), outcome_with(peer, level)}).all, Places{});

  // The two drift together, so the verdict stands though neither time is steady.
  const Open drifting = open(
      {outcome_with(ours, {1, 2, 3, 1, 2, 3, 1}), outcome_with(peer, {1.1, 2.4, 3.3, 1.1, 2.2, 3.3, 1.1})});
  EXPECT_EQ(drifting.verdicts, Places{});
  EXPECT_EQ(drifting.all, (Places{0, 1}));
}

TEST(Disturbance, IsSeenInTheConditionsAndNeverInTheTimes) {
  const Case on_gpu{.side = Side::gpu};
  std::vector group{outcome_with(on_gpu, {1, 1, 1, 1, 99, 1, 1})};
  group[0].samples[1].seen["other_load"] = 0.5;
  group[0].samples[2].seen["reference_ns"] = 200;
  group[0].samples[3].seen["latency_ns"] = 150;
  Host host{.processors = {0, 1, 2, 3}};
  const auto causes = [&] {
    return disturbed_rounds(group, usual_conditions(std::array<const Outcome*, 1>{group.data()}, host));
  };
  EXPECT_EQ(causes(), (std::map<int, std::string>{{1, "another process was busy"},
                                                  {2, "the CPU's reference was slow"},
                                                  {3, "the GPU's empty launch was slow"}}));
  host.quota = 2;  // the other two processors are not ours
  EXPECT_FALSE(causes().contains(1));
}

TEST(Disturbance, LoadIsThatRoundTheSample) {
  OtherLoad load;
  load.add({0, 0});
  load.add({0.1, 0.1});
  EXPECT_EQ(load.around(0.05), 0);
  for (int tenth = 2; tenth <= 40; ++tenth) load.add({tenth / 10.0, 0.1 + (std::max(0, tenth - 20) / 10.0)});
  EXPECT_NEAR(load.around(1), 0, 1e-9);
  EXPECT_NEAR(load.around(3), 1, 1e-9);
  EXPECT_NEAR(load.around(4), 1, 1e-9);
}

TEST(Disturbance, LoadCountsOurProcessorsOnly) {
  const TemporaryFolder root;
  const auto busy = [&](double now, const char* lines) {
    root.write("proc/stat", lines);
    return others_busy_seconds({.processors = {1, 2, 10}}, now, root.path());
  };
  const double before = busy(0,
                             "cpu  0 0 0 3 0 0 0 0\ncpu0 0 0 0 1 0 0 0 0\ncpu1 0 0 0 1 0 0 0 0\ncpu2 0 0 0 0 "
                             "0 0 0 0\ncpu10 0 0 0 1 0 0 0 0\nintr 5\n");
  const double after = busy(100,
                            "cpu  0 0 0 3 0 0 0 0\ncpu0 0 0 0 1 0 0 0 0\ncpu1 0 0 0 5000 1000 0 0 1000\ncpu2 "
                            "0 0 0 0 0 0 0 0\ncpu10 0 0 0 9000 0 0 0 0\n");
  EXPECT_NEAR(after - before, 30 + 10, 1);
}

std::set<std::uint64_t>& inputs_seen() {
  static std::set<std::uint64_t> hashes;
  return hashes;
}

TEST(Rounds, TimeTheCheckedInputInEveryPassAndKeepWhatTheyReplace) {
  const Problem problem = problem_of("gather", Type::f32, 1000);
  const cpu::Function noting = [](const Arguments& args, const cpu::Context& /*context*/) {
    std::uint64_t hash = 0;
    for (const std::span<const std::byte> bytes : {args.arrays[0].bytes(), args.arrays[1].bytes()}) {
      for (std::size_t i = 0; i < words_in(bytes.size()); ++i)
        hash += word_hash(bytes.data(), bytes.size(), i);
    }
    inputs_seen().insert(hash);
    run_on_cpu(problem_of("gather", Type::f32, 1000), "scalar", args);
  };
  const cpu::Kernel kernel{"gather", "noting", {noting}};
  const Group group{problem, {{.problem = problem, .implementations = {{.cpu = &kernel}}}}};
  Measurement measurement(group, machine(), {.repetitions = 2, .calls = 1}, [] {});
  const std::set<std::uint64_t> checked = inputs_seen();
  for (const int round : {0, 1, 0}) {
    measurement.take_round(round, measurement.standing());
    measurement.free_arrays();
  }
  EXPECT_EQ(inputs_seen(), checked);
  const Outcome& outcome = measurement.outcomes()[0];
  ASSERT_EQ(outcome.samples.size(), 2U);
  ASSERT_EQ(outcome.replaced.size(), 1U);
  EXPECT_LT(outcome.replaced[0].at, outcome.samples[1].at);
  EXPECT_LT(outcome.samples[1].at, outcome.samples[0].at);
}

}  // namespace
}  // namespace lanewarp::test
