// Sizes at which 32-bit counts and f32 sums give out. Most take many GiB, so they wait for LANEWARP_LARGE=1.
#include <cstdlib>

#include "benchmarks/measure/fixture.hpp"
#include "common/random.hpp"
#include "common/text.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

constexpr std::size_t power(unsigned exponent) { return std::size_t{1} << exponent; }

/// The checks walk the arrays in blocks, so they need no memory beside them.
void expect_right_if_it_fits(const std::vector<Case>& cases) {
  if (std::getenv("LANEWARP_LARGE") == nullptr) GTEST_SKIP() << "LANEWARP_LARGE=1 runs it";
  if (cases.empty() || (cases.front().side == Side::gpu && !machine().gpu))
    GTEST_SKIP() << "no GPU: " << machine().why_no_gpu;
  const Group group{cases.front().problem, cases};
  const std::size_t on_host = group.host_bytes(machine().host) + power(30);
  if (on_host > available_host_bytes())
    GTEST_SKIP() << "it needs " << format_bytes(static_cast<double>(on_host));
  if (machine().device && group.device_bytes(*machine().device) > machine().device_bytes)
    GTEST_SKIP() << "the GPU is too small";
  expect_right(cases);
}

std::vector<Case> best_and_peer(const Problem& problem, Side side) {
  if (side == Side::gpu && !machine().gpu) return {};
  std::vector cases{case_of(problem, side, side == Side::cpu ? simd_variants().back() : "tuned"),
                    case_of(problem, side, side == Side::cpu ? "auto" : "vendor")};
  cases.front().threads = cases.back().threads = all_threads;
  cases.push_back(cases.front());
  // One slice that long on the CPU, and on the GPU ranges that start past 2^32.
  cases.back().threads = 1;
  cases.back().scope = Scope::pageable;
  cases.back().transfer = Transfer::pipelined;
  return cases;
}

class Large : public testing::TestWithParam<const char*> {
 protected:
  static Problem problem(std::size_t n) {
    return problem_of(GetParam(), Type::f32, n, {{"table-size", "1000003"}});
  }
};

TEST_P(Large, CountsWorkOnTheCpu) {
  expect_right_if_it_fits(best_and_peer(problem(power(31) + 5), Side::cpu));
}
TEST_P(Large, CountsWorkOnTheGpu) {
  expect_right_if_it_fits(best_and_peer(problem(power(32) + 5), Side::gpu));
}

INSTANTIATE_TEST_SUITE_P(All, Large,
                         testing::Values("reduce", "cond_add", "gather", "add", "scan", "compact",
                                         "scatter_add", "stencil"),
                         [](const auto& info) { return info.param; });

/// Enough random indices that the tuned kernels sort them, and the last entry among them.
Problem gather_from_the_largest_table() {
  const Problem problem = problem_of("gather", Type::f32, power(28));
  const UserArray indices{
      .count = problem.n, .table_size = max_table_size, .read = [](Range block, double* out) {
        for (std::size_t i = block.begin; i < block.end; ++i)
          *out++ = static_cast<double>(i % 1000 == 0 ? max_table_size - 1
                                                     : Random(1, "").below(i, max_table_size));
      }};
  return with_input(problem, "indices", indices);
}

TEST(LargeTables, WorkOnTheCpu) {
  expect_right_if_it_fits(best_and_peer(gather_from_the_largest_table(), Side::cpu));
}
TEST(LargeTables, WorkOnTheGpu) {
  expect_right_if_it_fits(best_and_peer(gather_from_the_largest_table(), Side::gpu));
}

/// A serial f32 sum stalls at 2^24.
TEST(LongSums, OfOnesAreExactFromEveryTunedVariantAtAnyThreadCount) {
  Problem problem = problem_of("reduce", Type::f32, power(28));
  if (available_host_bytes() < power(31)) GTEST_SKIP() << "it needs 2 GiB";
  const UserArray ones{.count = problem.n,
                       .read = [](Range block, double* out) { std::fill_n(out, block.size(), 1); }};
  problem = with_input(problem, "x", ones);
  Group group{problem, cpu_cases(problem, {1, 2, 3, 7, 64})};
  if (machine().gpu) group.cases.push_back(case_of(problem, Side::gpu, "tuned"));
  std::erase_if(group.cases, [](const Case& one) { return one.role != Role::ours; });
  Fixture fixture(group, machine());
  fixture.fill(Data::timed, 1);
  for (const Case& one : group.cases)
    EXPECT_EQ(fixture.check(one, one.implementations.at(0)).checksum, 268'435'456) << one.name();
}

}  // namespace
}  // namespace lanewarp::test
