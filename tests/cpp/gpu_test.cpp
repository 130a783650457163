// Every GPU variant against the reference, in every scope. These skip where there is no GPU.
#include <bit>
#include <set>

#include "benchmarks/measure/fixture.hpp"
#include "benchmarks/plan/gpu_profile.hpp"
#include "gpu/runtime/cards.hpp"
#include "gpu/runtime/steps.hpp"
#include "tests/cpp/profiles.hpp"

namespace lanewarp::test {
namespace {

class GpuKernels : public WorkloadTest {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

TEST_P(GpuKernels, AreRightAtAwkwardSizes) {
  for (const std::size_t n : {0, 1, 3, 17, 1023, 1025, 1000003}) expect_right(gpu_cases(problem(n)));
}

TEST_P(GpuKernels, AreRightRoundEveryWarpBlockAndTileBoundary) {
  for (std::size_t edge = 32; edge <= 262'144; edge *= 2) {
    for (const std::size_t n : {edge - 1, edge, edge + 1}) expect_right(gpu_cases(problem(n)));
  }
}

TEST_P(GpuKernels, AreRightInTheHostScopes) {
  const std::size_t large = std::max<std::size_t>(1, 4 / size_of(std::get<1>(GetParam()))) * 1000003;
  ASSERT_GT(gpu::plan_steps(problem(large), false).size(), 2U);
  for (const std::size_t n : {std::size_t{0}, std::size_t{17}, large})
    expect_right(in_host_scopes(gpu_cases(problem(n))));
}

TEST_P(GpuKernels, AreRightAtTheGeometriesThatTheyTake) {
  std::vector<Case> cases;
  for (Case one : gpu_cases(problem(5003))) {
    for (const gpu::Geometry geometry : {gpu::Geometry{1, 1},
                                         {3, 1},
                                         {1, 33},
                                         {7, 1000},
                                         {4096, 1024},
                                         {0, 1},
                                         {0, 32},
                                         {0, 100},
                                         {0, 1024}}) {
      one.geometry = geometry;
      if (gpu::refusal(geometry, one.implementations.front().gpu->takes, *machine().device).empty())
        cases.push_back(one);
    }
  }
  EXPECT_GE(cases.size(), 6U);
  expect_right(cases);
}

TEST_P(GpuKernels, AreRightAlongTheWorkloadsAxes) {
  for (const Problem& one : along_axes(20'011)) expect_right(gpu_cases(one));
}

/// Past the L2 cache the gather sorts its indices, and the scan's blocks take many tiles each.
TEST_P(GpuKernels, TunedIsRightPastTheCache) {
  const std::size_t n = (5 * machine().device->l2_bytes / 2 / size_of(std::get<1>(GetParam()))) + 12'345;
  const Case tuned = case_of(problem(n), Side::gpu, "tuned");
  std::vector cases = back_to_back({tuned});
  cases.push_back(tuned);
  std::ranges::copy_if(in_host_scopes({tuned}), std::back_inserter(cases),
                       [](const Case& one) { return one.transfer != Transfer::copy; });
  expect_right(cases);
  if (tuned.problem.workload->find_axis("pattern") != nullptr) {
    expect_right({case_of(problem(n, {{"pattern", "window-64"}}), Side::gpu, "tuned")});
  }
}

/// Checks as if the card had little cache and at most this much shared memory, which brings on the strategies
/// for large arrays at a size that a race checker can follow.
void expect_right_on_a_small_card(const Problem& problem, std::size_t shared_bytes) {
  auto& device = const_cast<gpu::Device&>(machine().gpu->device());
  const gpu::Device real = device;
  device.l2_bytes = std::size_t{512} << 10U;
  device.sm_count = std::min(real.sm_count, 5U);
  device.max_shared_bytes = std::min(real.max_shared_bytes, shared_bytes);
  device.shared_bytes_per_sm = std::min(real.shared_bytes_per_sm, shared_bytes);
  expect_right({case_of(problem, Side::gpu, "tuned")});
  expect_right(back_to_back({case_of(problem, Side::gpu, "tuned")}));
  device = real;
}

TEST_P(GpuKernels, TunedIsRightWithASmallCache) {
  for (const std::size_t shared_bytes : {1U << 16U, 1U << 17U, 1U << 20U})
    expect_right_on_a_small_card(problem(300'007), shared_bytes);
}

/// With its SMs and its cache too, as far as this card has as many.
TEST_P(GpuKernels, TunedIsRightWithinEveryProfilesLimits) {
  auto& device = const_cast<gpu::Device&>(machine().gpu->device());
  const gpu::Device real = device;
  for (const auto& [name, profile] : profiles("gpus")) {
    SCOPED_TRACE(name);
    const gpu::Device card = device_of(profile);
    device = gpu::within_limits_of(card, real);
    device.sm_count = std::min(real.sm_count, card.sm_count);
    device.l2_bytes = std::min(card.l2_bytes, std::size_t{5} << 20U);  // or the test would take minutes
    gpu::shared_memory_limit() = device.max_shared_bytes;
    for (const std::size_t n : {70'001, 3'000'017}) expect_right({case_of(problem(n), Side::gpu, "tuned")});
  }
  device = real;
  gpu::shared_memory_limit() = real.max_shared_bytes;
}

/// Some tiles have nearly all of their indices in one slice, where the sample that is judged does not look.
TEST(GpuSlicing, IsRightWithASmallCacheWhereRunsAreTooLongToSort) {
  SKIP_WITHOUT_GPU();
  constexpr std::size_t table = 400'003;
  const UserArray indices{
      .count = 1'000'003, .table_size = table, .read = [](Range block, double* out) {
        for (std::size_t i = block.begin; i < block.end; ++i) {
          const bool crowded = i > 30'000 && i < 200'000 && i % 5 != 0;
          *out++ = static_cast<double>(table - 1 - Random(1, "").below(i, crowded ? 100 : table));
        }
      }};
  for (const char* workload : {"gather", "scatter_add"}) {
    for (const Type type : all_types) {
      const Problem problem = with_input(problem_of(workload, type, indices.count), "indices", indices);
      for (const std::size_t shared_bytes : {1U << 16U, 1U << 17U, 1U << 20U})
        expect_right_on_a_small_card(problem, shared_bytes);
    }
  }
}

/// Keys within the window, partly outside it, in sequence and far apart; in a table that fits the cache, and
/// in one that brings on the sample.
TEST(GpuIrregularWorkloads, ScatterIsRightWithASmallCacheInWindowsOfTheTable) {
  SKIP_WITHOUT_GPU();
  for (const Type type : all_types) {
    for (const char* pattern : {"window-64", "window-3000", "sequential", "stride-16"}) {
      for (const char* size : {"30011", "400009"}) {
        expect_right_on_a_small_card(
            problem_of("scatter_add", type, 300'007, {{"pattern", pattern}, {"table-size", size}}),
            1U << 16U);
      }
    }
  }
  for (const char* skew : {"zipf", "constant"}) {
    expect_right_on_a_small_card(
        problem_of("histogram", Type::i32, 300'007, {{"bins", "70001"}, {"skew", skew}}), 1U << 16U);
  }
}

TEST(GpuIrregularWorkloads, ProductIsRightWithASmallCacheInBandsOfColumns) {
  SKIP_WITHOUT_GPU();
  std::vector<std::size_t> lengths(20'000, 9);
  lengths[77] = 0;
  lengths[12'345] = 50'001;
  for (const Type type : {Type::f32, Type::f64}) {
    expect_right_on_a_small_card(problem_with_rows(type, lengths, 100'003), 1U << 16U);
    expect_right_on_a_small_card(problem_of("spmv", type, 1'200'007, {{"structure", "power-law"}}),
                                 1U << 16U);
  }
}

TEST(GpuIrregularWorkloads, ProductIsRightInManyWaves) {
  SKIP_WITHOUT_GPU();
  for (const Type type : {Type::f32, Type::f64})
    expect_right_on_a_small_card(problem_of("spmv", type, 3'000'017), 1U << 16U);
}

TEST(GpuIrregularWorkloads, CompactIsRightWithASmallCacheOnALongArray) {
  SKIP_WITHOUT_GPU();
  for (const char* selectivity : {"0.5", "0", "0.01", "1"})  // racecheck may take only the first
    expect_right_on_a_small_card(problem_of("compact", Type::f32, 600'011, {{"selectivity", selectivity}}),
                                 1U << 20U);
}

TEST(GpuIrregularWorkloads, AreRightOnAwkwardInputs) {
  SKIP_WITHOUT_GPU();
  for (const Problem& problem : awkward_problems()) {
    std::vector cases = gpu_cases(problem);
    std::ranges::copy(back_to_back({case_of(problem, Side::gpu, "tuned")}), std::back_inserter(cases));
    expect_right(cases);
  }
}

/// The pipeline's ranges end within a row, so each needs its halo.
TEST(GpuIrregularWorkloads, StencilIsRightInRangesOfAlignedRows) {
  SKIP_WITHOUT_GPU();
  expect_right(in_host_scopes(gpu_cases(problem_of("stencil", Type::f32, 1'001'000, {{"width", "1000"}}))));
}

TEST(GpuGather, CannotLaunchPastALoweredLimit) {
  SKIP_WITHOUT_GPU();
  const Problem problem = problem_of("gather", Type::f32, 1000, {{"table-size", "10000"}});
  gpu::shared_memory_limit() = 39'999;
  EXPECT_THROW(expect_right({case_of(problem, Side::gpu, "shared")}), std::runtime_error);
  gpu::shared_memory_limit() = machine().device->max_shared_bytes;
}

INSTANTIATE_TEST_SUITE_P(All, GpuKernels, WorkloadTest::all(), WorkloadTest::name);

TEST(GpuSums, GiveTheSameBitsOnEveryRun) {
  SKIP_WITHOUT_GPU();
  for (const char* workload : {"reduce", "scan", "spmv"}) {
    for (const std::size_t n : {200'003, 3'000'017, 20'000'003}) {
      Problem problem = problem_of(workload, Type::f64, n);
      if (problem.workload->find_axis("structure") != nullptr) problem.axes["structure"] = "power-law";
      const std::size_t out = problem.workload->arrays().size() - 1;
      const Case tuned = case_of(problem, Side::gpu, "tuned");
      HostArrays arrays(problem);
      problem.workload->fill(problem, Data::timed, 1, arrays.arguments());
      const auto device = machine().gpu->allocate(problem);
      for (std::size_t k = 0; k < out; ++k) device->upload(k, arrays[k], 1);
      std::set<std::size_t> hashes;
      for (int run = 0; run < 5; ++run) {
        device->poison(out);
        device->bind({.kernel = tuned.implementations.front().gpu, .checking = true})(1);
        device->download(out, arrays[out], 1);
        hashes.insert(std::hash<std::string_view>{}(
            {reinterpret_cast<const char*>(arrays[out].bytes().data()), arrays[out].bytes().size()}));
      }
      EXPECT_EQ(hashes.size(), 1U) << problem.name();
      EXPECT_EQ(problem.workload->check(problem, Data::timed, arrays.arguments(), arrays.arguments()).fault,
                "");
    }
  }
}

template <class Value>
Case tuned_on(std::string_view workload, Type type, std::size_t n, Value value) {
  const UserArray x{.count = n, .read = [value](Range block, double* out) {
                      for (std::size_t i = block.begin; i < block.end; ++i) *out++ = value(i);
                    }};
  return case_of(with_input(problem_of(workload, type, n), "x", x), Side::gpu, "tuned");
}

/// Equal terms round the same way in each of the 258 ranges.
TEST(GpuSums, StayWithinTheBoundOverManyRanges) {
  SKIP_WITHOUT_GPU();
  if (machine().device_bytes < std::size_t{3} << 30U) GTEST_SKIP() << "the GPU is too small";
  Case scan = tuned_on("scan", Type::f64, std::size_t{1} << 27U, [](std::size_t) { return 0.1; });
  scan.scope = Scope::pageable;
  scan.transfer = Transfer::pipelined;
  expect_right({scan});
}

/// Each addition in a lane's vectors, a warp and a block meets a term that it rounds away.
TEST(GpuSums, StayWithinTheBoundWhereEveryAdditionLosesItsTerm) {
  SKIP_WITHOUT_GPU();
  expect_right({tuned_on("scan", Type::f32, std::size_t{1} << 22U, [](std::size_t i) {
    const bool is_lost = i < 4 || (i < 32 ? i % 4 == 0 : i <= 2048 && std::has_single_bit(i));
    return i == 0 ? 1 : (is_lost ? 0x1p-24 : 0);
  })});
}

/// The same for the sum: each level of its tree adds one term to the first element.
TEST(GpuSums, StayWithinTheBoundWhereEveryLevelLosesItsTerm) {
  SKIP_WITHOUT_GPU();
  for (const std::size_t n : {1U << 14U, 1U << 18U, 1U << 24U}) {
    expect_right({tuned_on("reduce", Type::f32, n, [](std::size_t i) {
      return i == 0 ? 1 : (std::has_single_bit(i) ? 0x1p-24 : 0);
    })});
  }
}

TEST(GpuProbesAndExperiments, AreRight) {
  SKIP_WITHOUT_GPU();
  for (const gpu::Kernel& kernel : registry().gpu.kernels) {
    if (registry().find_variant(kernel.variant.name) != nullptr) continue;
    for (const std::size_t n : {1, 17, 1023, 70'001}) {
      Case one = case_of(problem_of(kernel.workload, kernel.run.f32 ? Type::f32 : Type::i32, n), Side::gpu,
                         std::string(kernel.variant.name));
      if (kernel.pcie) one.scope = Scope::pinned;
      expect_right({one});
    }
  }
}

gpu::Observation observed(std::string_view claim) {
  const gpu::Observation seen =
      std::ranges::find(registry().gpu.observers, claim, &gpu::Observer::claim)->observe(*machine().device);
  for (const auto& [column, values] : seen) EXPECT_EQ(values.size(), seen.begin()->second.size()) << column;
  return seen;
}

TEST(GpuProbesAndExperiments, ObserveEveryBlockOnAnSmForItsWholeStay) {
  SKIP_WITHOUT_GPU();
  const gpu::Observation seen = observed("block-placement");
  std::map<double, double> missing_blocks;
  std::set<double> sms;
  for (std::size_t k = 0; k < seen.at("sm").size(); ++k) {
    --missing_blocks.emplace(seen.at("launch")[k], seen.at("grid")[k]).first->second;
    sms.insert(seen.at("sm")[k]);
    EXPECT_GT(seen.at("end_ns")[k], seen.at("start_ns")[k]);
  }
  EXPECT_EQ(missing_blocks, (std::map<double, double>{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}}));
  EXPECT_EQ(sms.size(), machine().device->sm_count);  // the last grid is more than one wave
}

TEST(GpuProbesAndExperiments, ObserveEveryThreadInAWholeWarp) {
  SKIP_WITHOUT_GPU();
  const gpu::Observation seen = observed("warp-order");
  ASSERT_EQ(seen.at("threads").size(), 1000U);
  for (std::size_t k = 0; k < 1000; ++k) {
    const double threads = seen.at("grid")[k] * seen.at("block")[k];
    ASSERT_EQ(seen.at("threads")[k], threads);
    ASSERT_EQ(seen.at("full_warps")[k], threads / 32);
    ASSERT_LT(seen.at("last_warp")[k], threads / 32);
  }
}

TEST(GpuProbesAndExperiments, ObserveDivergenceAndExactSubRanges) {
  SKIP_WITHOUT_GPU();
  ASSERT_EQ(registry().gpu.observers.size(), 4U);
  EXPECT_EQ(observed("divergence"),
            (gpu::Observation{{"paths", {1, 2, 4, 8, 16, 32}}, {"lanes_together", {32, 16, 8, 4, 2, 1}}}));
  const gpu::Observation ranges = observed("any-size");
  EXPECT_EQ(ranges.at("begin"), (std::vector<double>{0, 1, 31, 255, 4099, 100'002}));
  for (const char* column : {"wrong_inside", "changed_outside"})
    EXPECT_EQ(ranges.at(column), std::vector<double>(6, 0));
}

/// Not under a sanitizer, where launches block.
TEST(GpuTiming, GivesEveryScopeAndCacheStateItsRepetitions) {
  SKIP_WITHOUT_GPU();
  const Problem problem = problem_of("reduce", Type::f32, 100'003);
  Group group{problem, {}};
  for (const Cache cache : {Cache::hot, Cache::cold}) {
    for (const Scope scope : {Scope::kernel, Scope::call, Scope::pinned, Scope::pageable}) {
      Case& one = group.cases.emplace_back(case_of(problem, Side::gpu, "tuned"));
      one.cache = cache;
      one.scope = scope;
    }
  }
  std::ranges::copy(back_to_back({group.cases[1]}), std::back_inserter(group.cases));
  for (const Outcome& outcome : measure(group, machine(), {.repetitions = 3, .calls = 2}, [] {})) {
    ASSERT_EQ(outcome.samples.size(), 3U) << outcome.subject->name();
    EXPECT_GT(std::ranges::min(outcome.seconds()), 0);
    EXPECT_GT(outcome.samples.back().seen.at("sm_clock_hz"), 1e8);
    EXPECT_GT(outcome.samples.back().seen.at("latency_ns"), 0);
    EXPECT_EQ(outcome.counters.contains("clock_error_ns"), outcome.subject->scope == Scope::kernel);
  }
}

}  // namespace
}  // namespace lanewarp::test
