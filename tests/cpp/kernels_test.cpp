// Every CPU variant against the reference.
#include <cmath>
#include <set>

#include "benchmarks/measure/fixture.hpp"
#include "benchmarks/output/build_info.hpp"
#include "common/check.hpp"
#include "common/host/team.hpp"
#include "common/workloads/spmv.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/workloads/gather/plan.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

/// Runs each tuned kernel directly, so that the test chooses the context.
void expect_right_in(const Problem& problem, cpu::Context context, Team team) {
  HostArrays arrays(problem, 1);
  HostArrays before(problem);
  for (const std::string& variant : simd_variants()) {
    for (std::size_t k = 0; k < arrays.size(); ++k) arrays[k].poison();
    for (HostArrays* set : {&arrays, &before})
      problem.workload->fill(problem, Data::revealing, 3, set->arguments());
    const std::vector implementations = case_of(problem, Side::cpu, variant).implementations;
    if (implementations.empty() && problem.type == Type::f16) continue;
    const cpu::Kernel& kernel = *implementations.at(0).cpu;
    const cpu::ScratchSize scratch_size = kernel.scratch[problem.type];
    HostBuffer scratch(scratch_size ? scratch_size(arrays.arguments(), context) : 0);
    context.scratch = scratch.bytes().data();
    ASSERT_EQ(team::use(context.threads), context.threads);
    BoundCall{context, kernel.run[problem.type].bind(arrays.arguments()), {}, team == Team::kept}.repeat(1);
    EXPECT_TRUE(scratch.check_guards());
    if (problem.workload->name() == "gather") {  // the sliced one must have been chosen
      EXPECT_EQ(!holds_only(scratch.bytes(), 0), problem.n > 400'000 && size_of(problem.type) == 4);
    }
    EXPECT_EQ(problem.workload->check(problem, Data::revealing, before.arguments(), arrays.arguments()).fault,
              "")
        << variant << " " << problem.name();
    for (std::size_t k = 0; k < arrays.size(); ++k) EXPECT_TRUE(arrays[k].check_guards());
  }
}

class CpuKernels : public WorkloadTest {};

TEST_P(CpuKernels, AreRightAtAwkwardSizes) {
  for (const std::size_t n : {0, 1, 3, 17, 1023, 1025, 1000003})
    expect_right(cpu_cases(problem(n), {1, all_threads}));
}

TEST_P(CpuKernels, AreRightRoundEveryVectorBlockAndThreadBoundary) {
  std::set<std::size_t> sizes;
  for (std::size_t n = 0; n <= 34; ++n) sizes.insert(n);
  for (std::size_t edge = 64; edge <= 4096; edge *= 2)
    sizes.insert({edge - 1, edge, edge + 1, (3 * edge / 2) - 1, 3 * edge / 2, (3 * edge / 2) + 1});
  for (const std::size_t n : sizes) expect_right(cpu_cases(problem(n), {1, 2, 3}));
}

TEST_P(CpuKernels, AreRightAtAnyAlignment) {
  for (std::size_t skew = 1; skew < 16; ++skew) {
    const Group group{problem(2500 + skew), cpu_cases(problem(2500 + skew), {1, 2})};
    Fixture fixture(group, machine(), skew);
    fixture.fill(Data::revealing, skew);
    for (const Case& one : group.cases) {
      for (const Implementation& implementation : one.implementations)
        EXPECT_EQ(fixture.check(one, implementation).verdict.fault, "") << one.name() << " skew " << skew;
    }
  }
}

/// Tiny caches bring on non-temporal stores, the sliced gather, and many rounds of the scan.
TEST_P(CpuKernels, AreRightWithTheStrategiesForLargeArrays) {
  for (const auto& [threads, team] : {std::pair(1, Team::forked), {3, Team::forked}, {2, Team::kept}}) {
    for (const std::size_t n : {5, 767, 768, 769, 60'001, 458'767}) {
      expect_right_in(
          problem(n),
          {.threads = threads, .core_cache_bytes = 4096, .cache_bytes = 1, .last_cache_bytes = 1 << 18},
          team);
    }
  }
}

TEST_P(CpuKernels, AreRightAlongTheWorkloadsAxes) {
  for (const Problem& one : along_axes(20'011)) expect_right(cpu_cases(one, {2}));
}

INSTANTIATE_TEST_SUITE_P(All, CpuKernels, WorkloadTest::all(), WorkloadTest::name);

/// Streams of a mebibyte are shortened, which leaves more than a step at the slice's end.
TEST(CpuStreams, AreRightWhereTheyAreShortened) {
  for (const char* workload : {"reduce", "add"}) {
    for (const Type type : {Type::f16, Type::f32, Type::f64, Type::i32}) {
      const std::size_t n = (std::size_t{4} << 20U) / size_of(type);
      for (const std::size_t more : {0, 37'003})
        expect_right_in(problem_of(workload, type, n + more), {.cache_bytes = 1}, Team::forked);
    }
  }
  for (const char* probe : {"probe/read", "probe/copy", "probe/update"})
    expect_right({case_of(problem_of(probe, Type::i32, (1U << 20U) + 3), Side::cpu, "limit")});
}

/// The long inputs are sampled: skewed keys then get interleaved copies, and the large table is prefetched.
TEST(CpuScatters, AreRightWithEitherInnerLoop) {
  for (const bool early : {false, true}) {
    const cpu::Context context{.core_cache_bytes = 1 << 16,
                               .cache_bytes = 1,
                               .last_cache_bytes = 1 << 19,
                               .loads_keys_early = early};
    for (const std::size_t n : {7, 8, 15, 16, 17, 24, 70'003}) {
      for (const Problem& problem :
           {problem_of("histogram", Type::u8, n), problem_of("histogram", Type::u8, n, {{"skew", "zipf"}}),
            problem_of("histogram", Type::i32, n, {{"skew", "zipf"}}),
            problem_of("scatter_add", Type::f32, n)})
        expect_right_in(problem, context, Team::forked);
    }
  }
}

/// Local keys get owners, and the others are sorted, in several rounds.
TEST(CpuScatters, AreRightOnTablesPastTheCaches) {
  const cpu::Context small{
      .threads = 3, .core_cache_bytes = 4096, .cache_bytes = 1, .last_cache_bytes = 1 << 14};
  for (const char* pattern : {"sequential", "window-1024", "stride-16"})
    expect_right_in(problem_of("scatter_add", Type::f32, 50'021, {{"pattern", pattern}}), small,
                    Team::forked);
  for (const char* skew : {"uniform", "zipf", "constant"})
    expect_right_in(problem_of("histogram", Type::i32, 50'021, {{"bins", "30011"}, {"skew", skew}}), small,
                    Team::forked);
}

/// Nine threads filter all of these. Three take copies, by a shorter path up to 16 KiB.
TEST(CpuScatters, AreRightRoundTheLargestSmallTable) {
  for (const int threads : {3, 9}) {
    for (const std::size_t size : {2048, 4096, 4097})
      expect_right_in(problem_of("scatter_add", Type::f32, 2 * size, {{"table-size", std::to_string(size)}}),
                      cpu::context_for(machine().host, threads), Team::forked);
  }
}

/// Uniform keys are filtered. Skewed ones get copies of the small tables, and are filtered for the large one.
TEST(CpuScatters, AreRightOnShortInputsInATeam) {
  for (const auto& [threads, team] : {std::pair(2, Team::kept), {9, Team::forked}}) {
    const cpu::Context context = cpu::context_for(machine().host, threads);
    for (const std::size_t n : {1, 63, 128, 571, 4097}) {
      for (const char* skew : {"uniform", "zipf"}) {
        expect_right_in(problem_of("histogram", Type::u8, n, {{"skew", skew}}), context, team);
        for (const char* bins : {"250", "4096", "300007"})
          expect_right_in(problem_of("histogram", Type::i32, n, {{"bins", bins}, {"skew", skew}}), context,
                          team);
      }
      expect_right_in(problem_of("scatter_add", Type::f64, n, {{"table-size", "9001"}}), context, team);
    }
  }
}

/// Merged copies would round otherwise.
TEST(CpuScatters, AddShortInputsInThePlainLoopsOrder) {
  for (const auto& [n, size, team] : {std::tuple(2000, 1000, 9), {20'000, 20'000, 2}}) {
    const Problem problem = problem_of("scatter_add", Type::f32, n, {{"table-size", std::to_string(size)}});
    const auto table_after = [&](const std::string& variant, int threads) {
      const HostArrays arrays(problem);
      fill_inputs(problem, Data::timed, 3, arrays.arguments());
      run_on_cpu(problem, variant, arrays.arguments(), threads);
      const float* table = arrays.arguments().array<float>("table");
      return std::vector(table, table + size);
    };
    const std::vector<float> in_order = table_after("scalar", 1);
    EXPECT_NE(table_after("scalar", team), in_order) << n;
    for (const std::string& variant : simd_variants())
      EXPECT_EQ(table_after(variant, team), in_order) << variant << ", " << n;
  }
}

/// The sample sees only local keys. A third of the others stray to one owner, whose queues fill many times.
TEST(CpuScatters, AreRightWhereTheSampleMisleads) {
  constexpr std::size_t n = 64'000;
  const UserArray keys =
      made_up_array(n, [](std::size_t i) { return i % 1000 != 0 && i % 3 == 0 ? i % 7 : i; });
  expect_right(cpu_cases(with_input(problem_of("scatter_add", Type::f64, n), "indices", keys), {2, 3}));
  expect_right(cpu_cases(with_input(problem_of("histogram", Type::i32, n), "keys", keys), {2, 3}));
}

TEST(CpuGather, UsesTheInstructionOnlyWhereItIsFast) {
  using cpu::Loads;
  EXPECT_EQ(cpu::choose_loads(1.6, 0.95), Loads::plain);                // Zen 3 in L2
  EXPECT_EQ(cpu::choose_loads(1.3, 0.67), Loads::gather_instructions);  // slow in L1 alone
  EXPECT_EQ(cpu::choose_loads(0.6, 1.0), Loads::gather_instructions);
  EXPECT_EQ(cpu::choose_loads(1.0, 1.0), Loads::gather_instructions);
  EXPECT_EQ(cpu::choose_loads(3.0, 3.0), Loads::plain);
}

TEST(CpuGather, TimesItsLoadsOnIndicesWithoutAStride) {
  constexpr Index table_size = 24576;
  const std::vector<Index> indices = cpu::indices_to_time(table_size);
  std::set<Index> strides;
  for (std::size_t i = 1; i < indices.size(); ++i) strides.insert(indices[i] - indices[i - 1]);
  EXPECT_GT(strides.size(), indices.size() / 2);
  EXPECT_GE(std::ranges::min(indices), 0);
  EXPECT_LT(std::ranges::max(indices), table_size);
}

/// With x past L2 the matrix is prefetched, and with x past the last cache so is x.
TEST(CpuSpmv, IsRightWithScatteredColumnsPastEachCache) {
  for (const char* structure : {"uniform", "power-law"}) {
    for (const Type type : {Type::f32, Type::f64}) {
      for (const std::size_t last_cache : {1U << 14U, 1U << 24U}) {
        expect_right_in(problem_of("spmv", type, 400'003, {{"structure", structure}}),
                        {.threads = 2, .core_cache_bytes = 4096, .last_cache_bytes = last_cache},
                        Team::forked);
      }
    }
  }
}

/// The tables lie past the last cache, and within and beyond `far_prefetch_bytes`.
TEST(CpuScatteredAccesses, AreRightWherePrefetchedFar) {
  for (const int threads : {1, 2, 3}) {
    for (const std::size_t last_cache : {1U << 15U, 1U << 19U}) {
      const cpu::Context context{.threads = threads,
                                 .core_cache_bytes = 4096,
                                 .cache_bytes = 1,
                                 .last_cache_bytes = last_cache,
                                 .l1_bytes = 1024,
                                 .prefetches_far = true};
      for (const Problem& problem :
           {problem_of("gather", Type::f64, 100'003), problem_of("scatter_add", Type::f32, 200'003),
            problem_of("histogram", Type::i32, 200'003, {{"bins", "100003"}}),
            problem_of("spmv", Type::f64, 100'003, {{"structure", "uniform"}})})
        expect_right_in(problem, context, Team::forked);
    }
  }
}

/// A masked tail also loads the next rows' entries, and must drop their products even if they are infinite.
TEST(CpuSpmv, KeepsAnInfinityToItsRowWhereLengthsVary) {
  std::vector<std::size_t> lengths;
  for (std::size_t row = 0; row < 256; ++row) lengths.push_back(row * 7 % 61);  // medium rows
  for (std::size_t row = 0; row < 500; ++row) lengths.push_back(row * 7 % 11);  // short ones, up to the end
  for (const Type type : {Type::f32, Type::f64}) {
    const Problem problem = problem_with_rows(type, lengths, 99);
    expect_right(cpu_cases(problem, {1, 3}));
    const HostArrays arrays(problem);
    fill_inputs(problem, Data::timed, 3, arrays.arguments());
    FloatTypes::with(type, [&]<class T>(T) {
      T* values = arrays.arguments().array<T>("matrix");
      const Spmv<T> a(arrays.arguments());
      for (Index row = 0; row < a.rows; ++row)
        std::fill_n(values + a.indptr[row], lengths[row], row % 2 == 0 ? T{INFINITY} : T{1});
      for (const std::string& variant : simd_variants()) {
        run_on_cpu(problem, variant, arrays.arguments());
        for (Index row = 0; row < a.rows; ++row)
          ASSERT_EQ(std::isfinite(a.y[row]), row % 2 == 1 || lengths[row] == 0) << variant << " " << row;
      }
    });
  }
}

TEST(CpuSpmv, GeneratesNoMoreEntriesThanItsMatrixHasPlaces) {
  for (const char* structure : {"five-point", "uniform", "power-law"}) {
    for (std::size_t n = 1; n < 300; ++n) {
      const Arguments args = problem_of("spmv", Type::f32, n, {{"structure", structure}}).arguments();
      ASSERT_LE(n, args.length("x") * args.length("y")) << structure;
    }
  }
}

/// Long enough for the sample of the keys, which then finds them repeating.
TEST(CpuScatters, AreRightWithInterleavedCopies) {
  for (const char* skew : {"zipf", "constant"})
    expect_right(cpu_cases(problem_of("histogram", Type::u8, 150'001, {{"skew", skew}}), {1, 2}));
  expect_right(cpu_cases(problem_of("scatter_add", Type::f64, 150'001, {{"table-size", "5"}}), {1, 2}));
}

TEST(CpuIrregularWorkloads, AreRightOnAwkwardInputs) {
  for (const Problem& problem : awkward_problems()) {
    std::vector cases = cpu_cases(problem, {1, 3});
    std::ranges::copy(back_to_back(cpu_cases(problem, {2})), std::back_inserter(cases));
    expect_right(cases);
  }
}

/// Few enough pass that the tuned kernel skips lines, and the last mask of lines is a short one.
TEST(CpuCondAdd, IsRightWhereItSkipsLines) {
  for (const Type type : all_types) {
    for (const std::size_t n : {31, 32, 33, 1000, 4096, 4097, 5000, 70'001, 400'003}) {
      const Problem problem = problem_of("cond_add", type, n, {{"selectivity", "0.01"}});
      for (const auto& [threads, by_branches] : {std::pair(1, true), {1, false}, {3, true}, {3, false}}) {
        cpu::Context context = cpu::context_for(machine().host, threads);
        context.skips_by_branches = by_branches;
        expect_right_in(problem, context, Team::forked);
      }
    }
  }
}

TEST(CpuPeers, AreEveryBuildOfThePlainLoop) {
  if (!std::set<std::string>{"avx2", "avx512", "neon"}.contains(simd_variants().back()))
    GTEST_SKIP() << "the plain loops have further builds from AVX2 on";
  std::set<std::string> expected{"GCC"};
  if (build_info().optimization != "0") expected.emplace("GCC unrolled");
  if (!build_info().peer_compiler.empty()) expected.emplace("Clang");
  for (const Workload* workload : complete_workloads()) {
    std::set<std::string> builds;
    std::set<std::string> labels;
    const Case peer =
        case_of(problem_of(workload->name(), workload->definition().types.front(), 1), Side::cpu, "auto");
    for (const Implementation& one : peer.implementations) {
      builds.emplace(one.cpu->build);
      EXPECT_TRUE(labels.insert(one.name()).second) << peer.name();
    }
    EXPECT_EQ(builds, expected) << peer.name();
  }
}

/// Equal terms round the same way every time, which is the worst case for a long sum.
TEST(CpuSums, StayWithinTheBoundOnConstantData) {
  for (const char* workload : {"reduce", "scan"}) {
    for (const Type type : {Type::f32, Type::f64}) {
      const Problem problem = problem_of(workload, type, (std::size_t{1} << 22U) + 77);
      const HostArrays arrays(problem);
      with_type(type, [&]<class T>(T) {
        std::fill_n(arrays.arguments().array<T>(0), problem.n, static_cast<T>(0.1));
      });
      for (const std::string& variant : simd_variants()) {
        run_on_cpu(problem, variant, arrays.arguments());
        const Verdict verdict =
            problem.workload->check(problem, Data::timed, arrays.arguments(), arrays.arguments());
        EXPECT_EQ(verdict.fault, "");
        EXPECT_LE(verdict.rel_error, error_bound(type)) << workload << " " << variant;
      }
    }
  }
}

/// Half of the terms fit the type and all do not, so the overflow comes in the last addition across lanes.
TEST(CpuSums, WrapInIntegers) {
  const auto expect_wrapped = []<class T>(Type type, T term, T sum) {
    const Problem problem = problem_of("reduce", type, 64);
    const HostArrays arrays(problem);
    std::fill_n(arrays.arguments().array<T>(0), problem.n, term);
    for (const Case& one : cpu_cases(problem, {1})) {
      *arrays.arguments().array<T>(1) = 0;
      run_on_cpu(problem, one.variant, arrays.arguments());
      EXPECT_EQ(*arrays.arguments().array<T>(1), sum) << one.name();
    }
  };
  expect_wrapped(Type::i32, 3 << 24, -(1 << 30));
  expect_wrapped(Type::i64, std::int64_t{3} << 56, -(std::int64_t{1} << 62));
}

TEST(CpuSums, KeepAnInfinity) {
  const Problem problem = problem_of("reduce", Type::f64, 5000);
  const HostArrays arrays(problem);
  std::fill_n(arrays.arguments().array<double>(0), problem.n, 1.0);
  arrays.arguments().array<double>(0)[1234] = INFINITY;
  for (const std::string& variant : simd_variants()) {
    run_on_cpu(problem, variant, arrays.arguments());
    EXPECT_EQ(*arrays.arguments().array<double>(1), INFINITY) << variant;
  }
}

TEST(CpuSums, StayInfiniteOnceAScanOverflows) {
  const Problem problem = problem_of("scan", Type::f32, 5000);
  const HostArrays arrays(problem);
  auto* x = arrays.arguments().array<float>(0);
  std::fill_n(x, problem.n, 1.0F);
  x[0] = x[700] = 3e38F;
  for (const std::string& variant : simd_variants()) {
    run_on_cpu(problem, variant, arrays.arguments());
    const float* out = arrays.arguments().array<float>(1);
    EXPECT_EQ(std::count(out, out + problem.n, INFINITY), 4300) << variant;
  }
}

TEST(CpuProbesAndExperiments, AreRight) {
  std::set<std::tuple<std::string_view, std::string, Type>> others;
  for (const cpu::Kernel& kernel : registry().cpu) {
    for (const Type type : all_types) {
      if (registry().find_variant(kernel.variant.name) == nullptr && kernel.run[type])
        others.emplace(kernel.workload, kernel.variant.name, type);
    }
  }
  ASSERT_GE(others.size(), 10U);
  for (const auto& [workload, variant, type] : others) {
    for (const std::size_t n : {1, 17, 1023, 70'001}) {
      std::vector cases(2, case_of(problem_of(workload, type, n), Side::cpu, variant));
      cases.back().threads = 2;
      std::ranges::copy(back_to_back({cases.back()}), std::back_inserter(cases));
      expect_right(cases);
    }
  }
}

}  // namespace
}  // namespace lanewarp::test
