// Inputs of the irregular workloads that their generators do not make, for the tests of both sides.
#include <fmt/format.h>

#include <numeric>

#include "tests/cpp/support.hpp"

namespace lanewarp::test {

Problem problem_with_rows(Type type, const std::vector<std::size_t>& lengths, std::size_t columns) {
  std::vector<std::size_t> starts{0};
  std::partial_sum(lengths.begin(), lengths.end(), std::back_inserter(starts));
  const std::size_t n = starts.back();
  const Random random(n, "matrix");
  UserArray indices = made_up_array(n, [&](std::size_t k) { return random.below(k, columns); });
  indices.table_size = columns;
  const auto shared = [](UserArray array) { return std::make_shared<const UserArray>(std::move(array)); };
  Problem problem = problem_of("spmv", type, n);
  problem.source = std::make_shared<const Source>(
      Source{fmt::format("{} rows", lengths.size()),
             {{"indptr", shared(made_up_array(starts.size(), [&](std::size_t row) { return starts[row]; }))},
              {"indices", shared(indices)},
              {"matrix",
               shared(made_up_array(n, [&](std::size_t k) { return random.value<float>(n + k) - 0.5; }))}}});
  return problem;
}

static std::vector<std::vector<std::size_t>> awkward_rows() {
  std::vector<std::vector<std::size_t>> matrices{{60'001}, {0, 0, 1, 0}};
  // A huge row with thousands of empty ones on both sides.
  matrices.emplace_back(9001, 0)[4000] = 60'001;
  // Runs of rows of one length, which end anywhere in a vector or a tile.
  Draws draws(5);
  std::vector<std::size_t>& mixed = matrices.emplace_back();
  for (int run = 0; run < 120; ++run) {
    const std::size_t length = run % 12 == 0 ? draws.one_of(183, 184, 192, 193, 511, 512, 513, 1024, 4000)
                                             : draws() % (run % 2 == 0 ? 11 : 70);
    mixed.insert(mixed.end(), length > 100 ? 1 : 1 + (draws() % 30), length);
  }
  return matrices;
}

std::vector<Problem> awkward_problems() {
  using enum Type;
  std::vector<Problem> problems;
  for (const std::vector<std::size_t>& lengths : awkward_rows()) {
    problems.push_back(problem_with_rows(f32, lengths, 777));
    problems.push_back(problem_with_rows(f64, lengths, 1));
  }
  for (const char* bins : {"1", "255", "70001"})
    problems.push_back(problem_of("histogram", i32, 20'011, {{"bins", bins}}));
  problems.push_back(problem_of("histogram", u8, 20'011, {{"bins", "1"}}));
  for (const Type type : all_types)
    problems.push_back(problem_of("scatter_add", type, 20'011, {{"table-size", "1"}}));
  for (const char* selectivity : {"0", "1"})
    problems.push_back(problem_of("compact", f32, 70'001, {{"selectivity", selectivity}}));
  problems.push_back(problem_of("compact", f64, 70'001, {{"order", "sorted"}}));
  for (const char* width :
       {"1", "2", "3", "4", "5", "7", "8", "9", "15", "16", "17", "33", "1000", "2000", "4000"}) {
    problems.push_back(problem_of("stencil", f32, 4000, {{"width", width}}));
    problems.push_back(problem_of("stencil", f64, 4001, {{"width", width}}));
  }
  return problems;
}

}  // namespace lanewarp::test
