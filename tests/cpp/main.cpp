#include <unistd.h>

#include <fstream>

#include "tests/cpp/support.hpp"

namespace lanewarp {
#define LANEWARP_DECLARE(loop) void add_##loop(Registry& registry);
LANEWARP_LOOPS(LANEWARP_DECLARE)
}  // namespace lanewarp

namespace lanewarp::test {

const Registry& registry() {
  static const Registry with_loops = [] {
    Registry all = Registry::built_in();
#define LANEWARP_ADD(loop) add_##loop(all);
    LANEWARP_LOOPS(LANEWARP_ADD)
    return all;
  }();
  return with_loops;
}

const Machine& machine() {
  static const Machine here = open_machine(0);
  return here;
}

gpu::Device made_up_device() {
  return {.name = "made up",
          .major = 9,
          .sm_count = 132,
          .max_threads_per_sm = 2048,
          .max_blocks_per_sm = 32,
          .max_block = 1024,
          .max_grid = 2147483647,
          .max_shared_bytes = 232448,
          .l2_bytes = std::size_t{50} << 20U,
          .memory_bytes = std::size_t{80} << 30U};
}

Problem problem_of(std::string_view workload, Type type, std::size_t n, decltype(Problem::axes) axes) {
  return {.workload = registry().find_workload(workload), .type = type, .n = n, .axes = std::move(axes)};
}

Problem with_input(Problem problem, const std::string& role, UserArray array) {
  problem.source = std::make_shared<const Source>(
      Source{"made up", {{role, std::make_shared<const UserArray>(std::move(array))}}});
  return problem;
}

Case case_of(const Problem& problem, Side side, const std::string& variant) {
  return {
      .problem = problem, .side = side, .variant = variant, .ways = registry().ways(problem, side, variant)};
}

std::vector<std::string> cpu_variants() {
  std::vector<std::string> variants = simd_variants();
  variants.insert(variants.end(), {"scalar", "auto"});
  return variants;
}

std::vector<Case> cpu_cases(const Problem& problem, const std::vector<int>& thread_counts) {
  std::vector<Case> cases;
  for (const int threads : thread_counts) {
    for (const std::string& variant : cpu_variants()) {
      cases.push_back(case_of(problem, Side::cpu, variant));
      cases.back().threads = threads;
    }
  }
  return cases;
}

std::vector<Case> gpu_cases(const Problem& problem) {
  std::vector<Case> cases;
  for (const VariantInfo& variant : known_variants()) {
    Case one = case_of(problem, Side::gpu, std::string(variant.name));
    if (!one.ways.empty()) cases.push_back(std::move(one));
  }
  return cases;
}

std::vector<Case> in_host_scopes(const std::vector<Case>& cases) {
  std::vector<Case> placed;
  for (const Scope scope : {Scope::pinned, Scope::pageable}) {
    for (const Transfer transfer : {Transfer::copy, Transfer::pipelined}) {
      for (Case one : cases) {
        one.scope = scope;
        one.transfer = transfer;
        placed.push_back(std::move(one));
      }
    }
  }
  return placed;
}

void expect_right(const std::vector<Case>& cases) {
  ASSERT_FALSE(cases.empty());
  const Group group{cases.front().problem, cases};
  for (const Outcome& outcome : measure(group, machine(), {.seed = 7 + group.problem.n}, [] {})) {
    EXPECT_FALSE(outcome.subject->ways.empty()) << outcome.subject->name();
    EXPECT_EQ(outcome.fault + outcome.skipped, "") << outcome.subject->name();
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "lanewarp-XXXXXX").string();
  path_ = mkdtemp(pattern.data());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

}  // namespace lanewarp::test

int main(int argc, char** argv) {
  // A death test starts argv[0] again, and does not look for it on PATH.
  std::string program = std::filesystem::read_symlink("/proc/self/exe").string();
  argv[0] = program.data();
  testing::InitGoogleTest(&argc, argv);
  lanewarp::test::machine();  // while the affinity mask is whole
  return RUN_ALL_TESTS();
}
