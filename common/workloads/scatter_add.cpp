#include "common/workloads/scatter_add.hpp"

#include "common/workloads/indices.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

template <class T>
Judge judge_table(const ScatterAdd<T>& in, Data data) {
  const auto sums = std::make_shared<std::vector<UnorderedSum<T>>>(in.table_size);
  for (std::size_t k = 0; k < in.table_size; ++k) (*sums)[k].add(ReferenceSum<T>::of(in.table[k]));
  for (std::size_t i = 0; i < in.n; ++i) (*sums)[in.indices[i]].add(ReferenceSum<T>::of(in.x[i]));
  return [=](const Arguments& after) {
    return check_sums("table", after.array<T>("table"), sums->size(), data,
                      [&](std::size_t k) { return (*sums)[k]; });
  };
}

class ScatterAddWorkload final : public Workload {
 public:
  ScatterAddWorkload()
      : Workload({.name = "scatter_add",
                  .formula = "table[indices[i]] += x[i]",
                  .arrays = {{"x"},
                             {.role = "indices", .holds_indices = true},
                             {.role = "table",
                              .access = Access::in_out,
                              .extent = Extent::whole,
                              .length = table_size_of,
                              .is_never_mapped = true}},
                  .axes = index_axes({"256", "4096", "1048576"}),
                  .has_revealing_data = true,
                  .is_default = false,
                  .adds_in_any_order = true}) {}

  /// A revealing table is not zero, which shows a kernel that overwrites it.
  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    with_type(problem.type, [&]<class T>(T) {
      fill_summands(arrays.array<T>("x"), arrays.n, data, {seed, "x"});
      team::generate(arrays.array<T>("table"), arrays.length("table"),
                     [=, random = Random(seed, "table")](std::size_t k) {
                       return static_cast<T>(data == Data::timed ? 0 : revealing_summand(random, k));
                     });
    });
    fill_indices(problem, seed, arrays);
  }

  Judge judge(const Problem& problem, Data data, const Arguments& before) const override {
    return with_type(problem.type, [&]<class T>(T) { return judge_table(ScatterAdd<T>(before), data); });
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return judge(problem, data, before)(after);
  }

  std::size_t judge_bytes(const Problem& problem) const override {
    return table_size_of(problem) *
           with_type(problem.type, []<class T>(T) { return sizeof(UnorderedSum<T>); });
  }

  std::optional<double> checksum(const Arguments& after) const override {
    return with_type(after.arrays.back().type, [&]<class T>(T) {
      return sum_of_squares(after.array<T>("table"), after.length("table"));
    });
  }

  /// All of x and the indices, but of the table only the lines that some index reaches.
  Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const override {
    const std::size_t reached = reached_bytes(input, "table", line_bytes);
    const std::size_t read = reached + round_up(input.n * sizeof(Index), line_bytes) +
                             round_up(input.n * size_of(problem.type), line_bytes);
    return {.read_bytes = read, .written_bytes = reached, .working_set = read};
  }

  Counters describe(const Problem& /*problem*/, const Arguments& input) const override {
    return describe_indices(input);
  }
};

}  // namespace

void define_scatter_add(Workloads& workloads) { workloads.push_back(std::make_unique<ScatterAddWorkload>()); }

}  // namespace lanewarp
