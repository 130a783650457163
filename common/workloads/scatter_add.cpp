#include "common/workloads/scatter_add.hpp"

#include "common/host/memory.hpp"
#include "common/workloads/indices.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

/// The reference of some entries of the table. It reads all indices, so each entry's terms keep their order.
template <class T>
void sum_entries(const ScatterAdd<T>& in, Range entries, UnorderedSum<T>* sums) {
  for (std::size_t k = entries.begin; k < entries.end; ++k)
    std::construct_at(sums + k)->add(ReferenceSum<T>::of(in.table[k]));
  // Terms are picked without a branch, whose mispredictions would keep the cache misses from overlapping.
  std::array<std::size_t, 1024> picked{};
  for (std::size_t begin = 0; begin < in.n; begin += picked.size()) {
    std::size_t count = 0;
    for (std::size_t i = begin; i < std::min(in.n, begin + picked.size()); ++i) {
      picked[count] = i;
      count += static_cast<std::size_t>(in.indices[i]) - entries.begin < entries.size() ? 1 : 0;
    }
    for (const std::size_t i : std::span(picked).first(count))
      sums[in.indices[i]].add(ReferenceSum<T>::of(in.x[i]));
  }
}

template <class T>
Judge judge_table(const ScatterAdd<T>& in, Data data) {
  const auto buffer = std::make_shared<HostBuffer>(in.table_size * sizeof(UnorderedSum<T>));
  auto* const sums = reinterpret_cast<UnorderedSum<T>*>(buffer->bytes().data());
  team::for_parts(in.table_size, [&](Range entries) { sum_entries(in, entries, sums); });
  return [buffer, sums, size = in.table_size, data](const Arguments& after) {
    return check_sums("table", after.array<T>("table"), size, data, [&](std::size_t k) { return sums[k]; });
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
