#include "common/workloads/gather.hpp"

#include "common/check.hpp"
#include "common/workloads/indices.hpp"

namespace lanewarp {
namespace {

class GatherWorkload final : public Workload {
 public:
  GatherWorkload()
      : Workload({.name = "gather",
                  .formula = "out[i] = table[indices[i]]",
                  .arrays = {{.role = "table", .extent = Extent::whole, .length = table_size_of},
                             {.role = "indices", .holds_indices = true},
                             {"out", Access::out}},
                  .axes = index_axes({"4096", "1048576"})}) {}

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    WithI64AndF16::with(problem.type, [&]<class T>(T) {
      fill_random(arrays.array<T>("table"), arrays.length("table"), {seed, "table"});
    });
    fill_indices(problem, seed, arrays);
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return WithI64AndF16::with(problem.type, [&]<class T>(T) {
      const Gather<T> in(before);
      return check_bits("out", Gather<T>(after).out, before.n,
                        [&](std::size_t i) { return in.table[in.indices[i]]; });
    });
  }

  /// All of the indices and the output, but of the table only the lines that some index reaches.
  Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const override {
    const std::size_t read =
        reached_bytes(input, "table", line_bytes) + round_up(input.n * sizeof(Index), line_bytes);
    const std::size_t written = round_up(input.n * size_of(problem.type), line_bytes);
    return {.read_bytes = read, .written_bytes = written, .working_set = read + written};
  }

  Counters describe(const Problem& /*problem*/, const Arguments& input) const override {
    return describe_indices(input);
  }
};

}  // namespace

void define_gather(Workloads& workloads) { workloads.push_back(std::make_unique<GatherWorkload>()); }

}  // namespace lanewarp
