// From a command line to cases, on a made-up machine with 16 threads and a GPU.
#include "benchmarks/plan/plan.hpp"

#include <set>

#include "benchmarks/measure/forecast.hpp"
#include "benchmarks/plan/feeding.hpp"
#include "common/input/values.hpp"
#include "tests/cpp/profiles.hpp"

namespace lanewarp::test {
namespace {

std::set<std::string> names_of(const Plan& plan) {
  std::set<std::string> found;
  for (const Group& group : plan.groups) {
    for (const Case& one : group.cases)
      EXPECT_TRUE(found.insert(one.name()).second) << one.name() << " twice";
  }
  return found;
}

TEST(Plan, AnOptionReplacesItsAxisInEverySweep) {
  EXPECT_EQ(names_of(plan_of("--preset full --side cpu --workload cond_add --variant auto --type f64 --size "
                             "1e3,1000 --threads 3 --cache cold --selectivity 0.50 --threshold 3.0,-1")),
            (std::set<std::string>{
                "cond_add/cpu/auto/f64/n:1000/selectivity:0.5/threads:3/cache:cold",
                "cond_add/cpu/auto/f64/n:1000/selectivity:0.5/threshold:-1/threads:3/cache:cold"}));
}

TEST(Plan, NamesGpuCasesAsTheContractSays) {
  SKIP_WITHOUT_CUDA();
  EXPECT_EQ(names_of(plan_of("--workload gather --variant tuned --type f32 --size 2^26 --cache cold --scope "
                             "kernel,pinned --transfer copy")),
            (std::set<std::string>{
                "gather/gpu/tuned/f32/n:67108864/pattern:random/cache:cold/scope:kernel",
                "gather/gpu/tuned/f32/n:67108864/pattern:random/cache:cold/scope:pinned/transfer:copy"}));
}

TEST(Plan, NamesAKeptTeamAndGivesItProbesOfItsOwn) {
  const std::string add =
      "--side cpu --workload add --variant auto --type f32 --size 1024 --threads 1,4 --team forked,kept";
  EXPECT_EQ(names_of(plan_of(add)),
            (std::set<std::string>{"add/cpu/auto/f32/n:1024/threads:1/cache:hot",
                                   "add/cpu/auto/f32/n:1024/threads:4/cache:hot",
                                   "add/cpu/auto/f32/n:1024/threads:4/team:kept/cache:hot"}));
  EXPECT_TRUE(names_of(plan_of(add, workstation(), true))
                  .contains("probe/latency/cpu/limit/i32/n:1/threads:4/team:kept/cache:hot"));
}

TEST(Plan, NamesQueuedAndMappedCallsAndProbesTheirLatency) {
  SKIP_WITHOUT_CUDA();
  const std::string add =
      "--side gpu --workload add --variant tuned --type f32 --size 1024 --cache hot --scope "
      "queued,graph,pinned,pageable --transfer mapped";
  EXPECT_EQ(names_of(plan_of(add)),
            (std::set<std::string>{"add/gpu/tuned/f32/n:1024/cache:hot/scope:queued",
                                   "add/gpu/tuned/f32/n:1024/cache:hot/scope:graph",
                                   "add/gpu/tuned/f32/n:1024/cache:hot/scope:pinned/transfer:mapped"}));
  const std::set<std::string> with_probes = names_of(plan_of(add, workstation(), true));
  for (const std::string scope : {"queued", "graph"})
    EXPECT_TRUE(with_probes.contains("probe/latency/gpu/limit/i32/n:1/cache:hot/scope:" + scope));
  EXPECT_TRUE(contains(refusal_of([] { plan_of("--side gpu --scope pageable --transfer mapped"); }),
                       "only in scope:pinned"));
  EXPECT_TRUE(contains(refusal_of([] { plan_of("--side gpu --scope graph --cache cold"); }),
                       "scope:graph has no cache:cold"));
}

TEST(Plan, SaysWhatAKeptTeamCannotRun) {
  const std::string kept = "--side cpu --workload add --threads 4 --team kept";
  EXPECT_TRUE(contains(refusal_of([&] { plan_of(kept + " --cache cold"); }), "team:kept has no cache:cold"));
  EXPECT_EQ(
      plan_of(kept + " --variant simple,auto").notes,
      std::vector<std::string>{"team:kept cannot run add's simple, which opens its own parallel region"});
  EXPECT_TRUE(plan_of("--side cpu --workload add --variant simple").notes.empty());
}

/// Each half is recorded as a file of its own, in under ten minutes.
TEST(Plan, FullHasTwoHalvesOfAtMost2500CasesAndAllFifteenExperiments) {
  SKIP_WITHOUT_CUDA();
  const Plan plan = plan_of("--preset full", workstation(), true);
  const std::size_t irregular =
      plan_of("--preset full --workload histogram,compact,scatter_add,spmv,stencil", workstation())
          .case_count();
  EXPECT_GT(irregular, 1000U);
  EXPECT_LE(irregular, 2500U);
  EXPECT_LE(
      plan_of("--preset full --workload reduce,cond_add,gather,add,scan", workstation(), true).case_count() +
          plan_of("--preset claims", workstation(), true).case_count(),
      2500U);
  EXPECT_GE(plan.case_count(), 2 * irregular);
  RecordProperty("cases", static_cast<int>(plan.case_count()));
  std::set<std::string> claims;
  for (const gpu::Observer& observer : plan.observers) claims.emplace(observer.claim);
  for (const Group& group : plan.groups) {
    for (const Case& one : group.cases) claims.insert(one.claim);
  }
  claims.erase("");
  EXPECT_EQ(claims.size(), 15U);
  EXPECT_EQ(plan.groups.back().problem.n, 1U << 28U);
}

TEST(Plan, PresetsKeepSevenRepetitions) {
  for (const std::string_view name : preset_names) EXPECT_GE(make_preset(name, workstation()).repetitions, 7);
}

TEST(Plan, AddsTheProbesThatBoundItsCases) {
  const std::set<std::string> names = names_of(
      plan_of("--workload add --variant auto --type f32 --size 2^16 --threads 2", workstation(), true));
  for (const char* probe : {"probe/read/cpu/limit/i32/n:131072", "probe/read/cpu/limit/i32/n:262144",
                            "probe/copy/cpu/limit/i32/n:65536", "probe/write/cpu/limit/i32/n:262144",
                            "probe/latency/cpu/limit/i32/n:1"}) {
    EXPECT_TRUE(names.contains(probe + std::string("/threads:2/cache:hot"))) << probe;
  }
}

/// The scatter-add's reference comes on top, and has a bound of its own.
TEST(Plan, StaysWithinThreeTimesTheLargestArrays) {
  for (const char* line : {"--preset full", "--preset quick", "--workload cond_add --size 5e7"}) {
    std::size_t arrays = 0;
    std::size_t needed = 0;
    for (const Group& group : plan_of(line, workstation(), true).groups) {
      if (!group.problem.workload->definition().internal)
        arrays = std::max(arrays, group.problem.array_bytes());
      const Problem& problem = group.problem;
      const std::size_t reference =
          problem.workload->name() == "scatter_add" ? problem.workload->judge_bytes(problem) : 0;
      if (reference > 0) {
        EXPECT_LE(reference, 32 * problem.arguments().length("table"));
      }
      needed = std::max(needed, group.host_bytes(workstation().host) - reference);
    }
    EXPECT_LE(needed, 3 * arrays) << line;
  }
}

TEST(Plan, LeavesOutPresetSizesThatDoNotFitAndRefusesNamedOnes) {
  Machine small = workstation();
  small.host_bytes = std::size_t{1} << 30U;
  const Plan plan = plan_of("--preset full --side cpu", small);
  EXPECT_TRUE(contains(plan.omitted.at(0).reason, "too large for memory"));
  for (const Group& group : plan.groups) EXPECT_LT(group.host_bytes(small.host), small.host_bytes);
  EXPECT_TRUE(
      contains(refusal_of([&] { plan_of("--side cpu --workload reduce --type f32 --size 2^50", small); }),
               "PiB on the host, and 1 GiB is available"));
}

TEST(Plan, KeepsTheCpuCasesOfASizeThatTheGpuCannotHold) {
  SKIP_WITHOUT_CUDA();
  Machine small = workstation();
  small.device_bytes = std::size_t{1} << 29U;
  const Plan plan = plan_of("--preset full --workload reduce --type f32", small);
  EXPECT_FALSE(plan.groups.back().uses_gpu());
  EXPECT_EQ(plan.groups.back().problem.n, 1U << 28U);
  EXPECT_TRUE(contains(plan.omitted.at(0).reason, "on the GPU"));
}

TEST(Plan, RunsStridedAtEachGeometryAndShortensSlowOnes) {
  SKIP_WITHOUT_CUDA();
  const Plan plan = plan_of(
      "--side gpu --workload add --type f32 --size 2^24 --cache hot --scope kernel --block 1,512:1024 --grid "
      "1");
  EXPECT_EQ(names_of(plan), (std::set<std::string>{
                                "add/gpu/strided/f32/n:1048576/cache:hot/scope:kernel/block:1/grid:1",
                                "add/gpu/strided/f32/n:16777216/cache:hot/scope:kernel/block:512/grid:1",
                                "add/gpu/strided/f32/n:16777216/cache:hot/scope:kernel/block:1024/grid:1"}));
  EXPECT_TRUE(contains(plan.notes.at(0), "half a second"));
  EXPECT_TRUE(contains(refusal_of([] { plan_of("--block 2048"); }), "limit of 1024"));
  EXPECT_TRUE(contains(refusal_of([] { plan_of("--variant vendor --block 128"); }), "no --block"));
}

TEST(Plan, SaysWhyTheGpuIsMissingWhenItIsAskedFor) {
  const Machine no_gpu{
      .host = workstation().host, .host_bytes = workstation().host_bytes, .why_no_gpu = "no driver here"};
  for (const char* line : {"--side gpu", "--variant tuned", "--benchmark_filter=/gpu/"}) {
    EXPECT_TRUE(contains(refusal_of([&] { plan_of(line, no_gpu); }), "no driver here")) << line;
  }
  EXPECT_GT(plan_of("--preset claims", no_gpu).case_count(), 0U);
}

TEST(Plan, SaysWhichOptionsReachNoCase) {
  const auto notes = [](const std::string& line) {
    return plan_of("--workload add --size 9 " + line, workstation(), true).notes;
  };
  using Notes = std::vector<std::string>;
  EXPECT_EQ(notes("--side cpu --scope pinned --transfer copy --block 64 --grid 2 --device 0"),
            Notes{"--scope, --transfer, --block, --grid, --device have no effect: no GPU case runs"});
  EXPECT_EQ(notes("--scope call --benchmark_filter=/cpu/"), Notes{"--scope has no effect: no GPU case runs"});
  EXPECT_EQ(notes("--side cpu --variant auto,tuned"),
            Notes{"--variant tuned has no effect: no GPU case runs"});
  SKIP_WITHOUT_CUDA();
  EXPECT_EQ(notes("--side gpu --threads 2"), Notes{"--threads has no effect: no CPU case runs"});
  EXPECT_TRUE(
      contains(notes("--scope call --transfer copy").at(0), "--transfer has no effect: no case is in"));
  EXPECT_EQ(notes("--scope pinned --transfer copy --threads 2 --device 0 --variant auto,tuned"), Notes{});
}

TEST(Plan, WarnsOfMoreThreadsThanProcessors) {
  Machine machine = workstation();
  EXPECT_TRUE(plan_of("--side cpu --size 9 --threads 16,all", machine).warnings.empty());
  EXPECT_TRUE(contains(plan_of("--side cpu --size 9 --threads 2,17,32", machine).warnings.at(0),
                       "--threads 17,32 is more than the 16 hardware threads"));
  machine.host.quota = 3.5;
  EXPECT_TRUE(
      contains(plan_of("--side cpu --size 9 --threads 4,5", machine).warnings.at(0), "5 is more than the 4"));
}

TEST(Feeding, PassesOverAWorkloadThatReadsNothing) {
  const Workload* reduce = registry().find_workload("reduce");
  const Inputs inputs{.arrays = {{"", array_of(std::vector<float>{1, 2})}}};
  std::vector<std::string> notes;
  const auto subjects = feed_workloads(inputs, {registry().find_workload("probe/write"), reduce}, {}, notes);
  ASSERT_EQ(subjects.size(), 1U);
  EXPECT_EQ(subjects.front().workload, reduce);
}

TEST(Forecast, StopsACaseThatWouldTakeTooLong) {
  const auto at = [](std::size_t n) {
    return case_of(problem_of("reduce", Type::f32, n), Side::cpu, "scalar");
  };
  const Group measured{at(1000).problem, {at(1000)}};
  Forecast forecast({.repetitions = 7});
  EXPECT_FALSE(forecast.is_too_slow(at(1'000'000)));
  forecast.learn(measured, std::vector<Outcome>{{.subject = measured.cases.data(), .samples = {{0.03}}}}, 1);
  EXPECT_FALSE(forecast.is_too_slow(at(4000)));
  EXPECT_TRUE(forecast.is_too_slow(at(8000)));
}

}  // namespace
}  // namespace lanewarp::test
