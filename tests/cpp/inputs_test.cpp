// Generated inputs, their footprints, and numbers as users type them.
#include <cstring>
#include <set>

#include "common/host/arrays.hpp"
#include "common/host/team.hpp"
#include "common/text.hpp"
#include "common/workloads/cond_add.hpp"
#include "common/workloads/gather.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

HostArrays filled(const Problem& problem, std::uint64_t seed = 1) {
  HostArrays arrays(problem);
  problem.workload->fill(problem, Data::timed, seed, arrays.arguments());
  return arrays;
}

std::vector<Index> indices_of(std::size_t n, decltype(Problem::axes) axes) {
  const HostArrays arrays = filled(problem_of("gather", Type::f32, n, std::move(axes)));
  const Index* indices = Gather<float>(arrays.arguments()).indices;
  return {indices, indices + n};
}

Footprint footprint_of(const Problem& problem, std::size_t line_bytes) {
  return problem.workload->footprint(problem, filled(problem).arguments(), line_bytes);
}

TEST(Inputs, DependOnTheSeedAndNotOnTheThreads) {
  for (const Workload* workload : complete_workloads()) {
    const Problem problem = problem_of(workload->name(), workload->definition().types.front(), 300'001,
                                       {{"structure", "power-law"}});
    team::configure(machine().host.processors, 3);
    const HostArrays by_three = filled(problem);
    team::configure(machine().host.processors, 1);
    const HostArrays by_one = filled(problem);
    const HostArrays reseeded = filled(problem, 2);
    for (std::size_t k = 0; k < by_one.size(); ++k) {
      if (!workload->arrays()[k].is_read()) continue;
      EXPECT_TRUE(std::ranges::equal(by_one[k].bytes(), by_three[k].bytes())) << workload->name();
      const bool starts_at_zero = workload->name() == "scatter_add" && workload->arrays()[k].role == "table";
      EXPECT_EQ(std::ranges::equal(by_one[k].bytes(), reseeded[k].bytes()), starts_at_zero)
          << workload->name();
    }
  }
  team::configure(machine().host.processors, machine().host.all_threads);
}

TEST(Inputs, HaveExactlyTheSelectivityAtAnyThreshold) {
  for (const Type type : all_types) {
    for (const char* threshold : {"3", "-2.5", "0", "1e9", "-1e9"}) {
      for (const char* share : {"0", "0.01", "0.5", "1"}) {
        const Problem problem =
            problem_of("cond_add", type, 100'000, {{"selectivity", share}, {"threshold", threshold}});
        EXPECT_EQ(problem.workload->describe(problem, filled(problem).arguments()).at("selectivity"),
                  std::stod(share))
            << problem.name();
      }
    }
  }
}

TEST(Inputs, PassTheConditionAtRandomPositionsUnlessSorted) {
  const auto changes = [](const char* order) {
    const HostArrays arrays = filled(problem_of("cond_add", Type::f32, 100'000, {{"order", order}}));
    const CondAdd<float> a(arrays.arguments());
    return team::sum(99'999, [&](std::size_t i) { return (a.x[i] > 3) != (a.x[i + 1] > 3) ? 1 : 0; });
  };
  EXPECT_NEAR(changes("random"), 50'000, 1000);
  EXPECT_EQ(changes("sorted"), 1);
}

TEST(Inputs, FollowTheirPattern) {
  EXPECT_EQ(indices_of(6, {{"pattern", "sequential"}, {"table-size", "4"}}),
            (std::vector<Index>{0, 1, 2, 3, 0, 1}));
  EXPECT_EQ(indices_of(6, {{"pattern", "stride-3"}, {"table-size", "10"}}),
            (std::vector<Index>{0, 3, 6, 9, 2, 5}));

  const std::vector<Index> window = indices_of(1000, {{"pattern", "window-8"}, {"table-size", "2000"}});
  std::set<Index> distances;
  for (Index i = 0; i < 1000; ++i) distances.insert(window[i] - i);
  EXPECT_EQ(distances, (std::set<Index>{0, 1, 2, 3, 4, 5, 6, 7}));

  const std::vector<Index> random = indices_of(10'000, {{"table-size", "100"}});
  const std::set<Index> reached(random.begin(), random.end());
  EXPECT_EQ(reached.size(), 100U);
  EXPECT_EQ(*reached.rbegin(), 99);
}

TEST(Footprints, CountEachLineOnce) {
  const Footprint strided =
      footprint_of(problem_of("gather", Type::f32, 1024, {{"pattern", "stride-32"}}), 64);
  EXPECT_EQ(strided.read_bytes, (32U * 64) + 4096);
  EXPECT_EQ(strided.written_bytes, 4096U);
  EXPECT_EQ(footprint_of(problem_of("gather", Type::f32, 1024, {{"pattern", "stride-32"}}), 32).read_bytes,
            (32U * 32) + 4096);

  const Footprint none = footprint_of(problem_of("cond_add", Type::f64, 1024, {{"selectivity", "0"}}), 64);
  EXPECT_EQ(std::tuple(none.read_bytes, none.written_bytes), std::tuple(8192U, 0U));
  const Footprint half = footprint_of(problem_of("cond_add", Type::f64, 1024, {{"order", "sorted"}}), 64);
  EXPECT_EQ(std::tuple(half.read_bytes, half.written_bytes, half.working_set),
            std::tuple(16384U, 4096U, 16384U));
}

TEST(Footprints, NominalBytesAreThoseOfTheDocs) {
  for (const auto& [name, bytes] : std::map<std::string, std::size_t>{
           {"reduce", 4}, {"cond_add", 16}, {"gather", 12}, {"add", 12}, {"scan", 8}}) {
    const Problem problem = problem_of(name, Type::f32, 1000);
    EXPECT_EQ(problem.workload->nominal_bytes(problem), bytes * 1000) << name;
  }
}

TEST(Counts, AreReadInEverySpelling) {
  for (const auto& [text, value] : std::map<std::string, std::size_t>{{"1000003", 1000003},
                                                                      {"1e6", 1000000},
                                                                      {"2^20", 1048576},
                                                                      {"64M", 64000000},
                                                                      {"1.1M", 1100000},
                                                                      {"4k", 4000},
                                                                      {" 2^50 ", std::size_t{1} << 50U}}) {
    EXPECT_EQ(parse_count(text), value) << text;
  }
  EXPECT_EQ(parse_counts("2^10:2^12"), (std::vector<std::size_t>{1024, 2048, 4096}));
  EXPECT_EQ(parse_counts("3:13"), (std::vector<std::size_t>{3, 6, 12}));
}

TEST(Counts, AreRefusedWithTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{{"0", "too small"},
                                                                      {"-1", "too small"},
                                                                      {"1.5", "not a whole"},
                                                                      {"1e30", "too large"},
                                                                      {"2^9999", "too large"},
                                                                      {"nan", "not a count"},
                                                                      {"", "not a count"},
                                                                      {"M", "not a count"},
                                                                      {"12x", "not a count"},
                                                                      {"8:4", "is empty"},
                                                                      {"1:2:3", "not a range"}}) {
    EXPECT_TRUE(contains(refusal_of([&] { parse_counts(text); }), cause));
  }
}

}  // namespace
}  // namespace lanewarp::test
