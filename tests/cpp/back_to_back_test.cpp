// Calls that follow each other without a fork or a wait: kept teams, queued launches and graphs.
#include <omp.h>

#include <atomic>
#include <bit>

#include "common/host/region.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

TEST(Barrier, HandsEveryThreadsValueToAllInRegionsOfAnySize) {
  for (const int threads : {3, 1, 5, 2, 5}) {
    ASSERT_EQ(team::use(threads), threads);
    std::atomic<int> right = 0;
    team::in_parallel(threads, [&](team::Member& me) {
      for (int round = 0; round < 41; ++round) {
        int next = 0;
        me.exchange((100 * round) + me.thread(), [&](int thread, int value) {
          if (thread == next++ && value == (100 * round) + thread) ++right;
        });
      }
    });
    EXPECT_EQ(right, 41 * threads * threads);
  }
}

TEST(KeptTeam, IsRightForEveryWorkloadAndLoop) {
  for (const Workload* workload : complete_workloads()) {
    for (const Type type : workload->definition().types) {
      for (const std::size_t n : {0, 17, 5003}) {
        const Problem problem = problem_of(workload->name(), type, n);
        if (!workload->needs_fresh_input(problem)) expect_right(back_to_back(cpu_cases(problem, {2, 3})));
      }
    }
  }
}

std::atomic<int> calls_in_a_region;  // NOLINT(*-non-const-global-variables)
cpu::Function kept_kernel;           // NOLINT(*-non-const-global-variables)

/// The tuned add in a kept team of two, with `kernel` in its place.
Outcome kept_outcome(const cpu::Function& kernel, const Method& method) {
  Case one =
      back_to_back({case_of(problem_of("add", Type::f32, 1000), Side::cpu, simd_variants().back())}).at(0);
  one.threads = 2;
  cpu::Kernel replaced = *one.implementations.front().cpu;
  kept_kernel = std::exchange(replaced.run.f32, kernel);
  one.implementations = {{.cpu = &replaced}};
  calls_in_a_region = 0;
  return measure({one.problem, {one}}, machine(), method, [] {}).front();
}

TEST(KeptTeam, MakesEveryCallInEveryThreadOfOneRegion) {
  const auto counting = [](const Arguments& args, const cpu::Context& context) {
    const std::uint64_t before = context.member->barriers();
    kept_kernel(args, context);
    if (omp_get_level() == 1 && context.member->barriers() == before + 1) ++calls_in_a_region;
  };
  ASSERT_EQ(kept_outcome(counting, {}).fault, "");
  const int in_checks = calls_in_a_region;
  const Outcome outcome = kept_outcome(counting, {.repetitions = 1, .calls = 40});
  EXPECT_EQ(outcome.counters.at("cpu_threads"), 2);
  EXPECT_GE(calls_in_a_region - in_checks, 2 * 40);
  EXPECT_LE(calls_in_a_region - in_checks, 2 * (40 + 10));  // the warm-up
}

TEST(KeptTeam, CatchesAKernelThatWorksOnlyOnceOnEachInput) {
  const auto once = [](const Arguments& args, const cpu::Context& context) {
    thread_local std::uint32_t last_input = 0;
    const std::uint32_t input = std::bit_cast<std::uint32_t>(args.input<float>("x")[999]) | 1U;
    if (std::exchange(last_input, input) != input) kept_kernel(args, context);
  };
  EXPECT_NE(kept_outcome(once, {}).fault, "");
}

TEST(GpuBackToBack, IsRightForEveryWorkloadAndLoop) {
  SKIP_WITHOUT_GPU();
  for (const Workload* workload : complete_workloads()) {
    for (const Type type : workload->definition().types) {
      for (const std::size_t n : {0, 17, 100'003}) {
        const Problem problem = problem_of(workload->name(), type, n);
        if (!workload->needs_fresh_input(problem)) expect_right(back_to_back(gpu_cases(problem)));
      }
    }
  }
}

/// In place, each call leaves its mark.
TEST(GpuBackToBack, MakesExactlyAsManyCallsAsAsked) {
  SKIP_WITHOUT_GPU();
  const Problem problem = problem_of("plus_four", Type::i32, 1000);
  for (const Case& one : back_to_back({case_of(problem, Side::gpu, "tuned")})) {
    HostArrays arrays(problem);
    const auto device = machine().gpu->allocate(problem);
    const gpu::BoundCalls call =
        device->bind({.kernel = one.implementations.front().gpu, .scope = one.scope});
    int total = 0;
    for (const int calls : {1, 2, 63, 64, 65, 1000}) {
      call(calls);
      device->download(0, arrays[0], 1);
      EXPECT_EQ(arrays.arguments().array<std::int32_t>(0)[999], 4 * (total += calls)) << one.name();
    }
  }
}

/// The tuned sum and scan tag what they publish with a count of launches. One that a graph had frozen would
/// let a block take an earlier replay's sums, which shows only when the input changes.
TEST(GpuBackToBack, LongGraphsAreRightWhenReplayedOnNewData) {
  SKIP_WITHOUT_GPU();
  for (const char* workload : {"reduce", "scan"}) {
    for (const std::size_t n : {70'001, 3'000'017}) {
      const Problem problem = problem_of(workload, Type::i32, n);
      HostArrays arrays(problem);
      const auto device = machine().gpu->allocate(problem);
      const gpu::Kernel* tuned = case_of(problem, Side::gpu, "tuned").implementations.front().gpu;
      const gpu::BoundCalls call = device->bind({.kernel = tuned, .scope = Scope::graph});
      for (std::uint64_t seed = 0; const int calls : {1, 1, 64, 64, 127, 1}) {
        problem.workload->fill(problem, Data::timed, ++seed, arrays.arguments());
        device->upload(0, arrays[0], 1);
        call(calls);
        device->download(1, arrays[1], 1);
        EXPECT_EQ(problem.workload->check(problem, Data::timed, arrays.arguments(), arrays.arguments()).fault,
                  "");
      }
    }
  }
}

}  // namespace
}  // namespace lanewarp::test
