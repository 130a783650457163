#include "common/workloads/spmv.hpp"

#include <numeric>

#include "common/workloads/indices.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

std::size_t mean_row_length(const Problem& problem) {
  return problem.axis("structure") == "five-point" ? 5 : 16;
}

std::size_t rows_of(const Problem& problem) {
  if (const UserArray* indptr = problem.given("indptr")) return indptr->count - 1;
  return std::max<std::size_t>(1, ceil_div(problem.n, mean_row_length(problem)));
}

std::size_t columns_of(const Problem& problem) {
  if (const UserArray* indices = problem.given("indices")) return indices->table_size;
  const UserArray* x = problem.given("x");
  return x != nullptr ? x->count : std::max(rows_of(problem), mean_row_length(problem));
}

/// The rows' lengths follow a Pareto law: the share of those that are longer than k falls as k^(-4/3), as in
/// graphs of the web. They are its quantiles in random order, since one of so many draws could outweigh all
/// the others. Square roots round alike on every machine.
void fill_power_law_rows(Index* indptr, std::size_t rows, std::size_t n, Random random) {
  std::vector<double> weights(rows);
  const auto count = static_cast<double>(rows);
  for (std::size_t k = 0; k < rows; ++k) {
    const double root = std::sqrt((static_cast<double>(k) + 0.5) / count);
    weights[k] =
        std::min(1 / (root * std::sqrt(root)), count / 16);  // no row is longer than the matrix is wide
    std::swap(weights[k], weights[random.below(k, k + 1)]);
  }
  const double entries_per_weight =
      static_cast<double>(n) / std::accumulate(weights.begin(), weights.end(), 0.0);
  double before = 0;
  for (std::size_t row = 0; row < rows; before += weights[row++])
    indptr[row] = static_cast<Index>(std::min(before * entries_per_weight, static_cast<double>(n)));
}

/// A point and its four neighbours on a square grid whose edges wrap round.
void fill_five_points(std::span<Index> out, std::size_t row, std::size_t rows, std::size_t columns) {
  const auto width = static_cast<std::size_t>(std::sqrt(rows));
  std::array points{row + rows - width, row + rows - 1, row, row + 1, row + width};
  for (std::size_t& point : points) point = point % rows % columns;
  std::ranges::sort(points);
  std::copy_n(points.begin(), out.size(), out.begin());
}

void fill_structure(const Problem& problem, std::uint64_t seed, const Arguments& arrays) {
  const std::string& structure = problem.axis("structure");
  const std::size_t rows = rows_of(problem);
  const std::size_t columns = columns_of(problem);
  auto* indptr = arrays.array<Index>("indptr");
  auto* indices = arrays.array<Index>("indices");
  if (structure == "power-law") {
    fill_power_law_rows(indptr, rows, arrays.n, {seed, "indptr"});
  } else {
    team::generate(indptr, rows, [length = mean_row_length(problem)](std::size_t row) {
      return static_cast<Index>(row * length);
    });
  }
  indptr[rows] = static_cast<Index>(arrays.n);

  const bool is_grid = structure == "five-point";
  team::for_blocks(rows, [&, random = Random(seed, "indices")](Range block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const std::span out(indices + indptr[row], indices + indptr[row + 1]);
      if (is_grid) {
        fill_five_points(out, row, rows, columns);
        continue;
      }
      // One at random from each equal part of the columns, so that they ascend.
      for (std::size_t k = 0; k < out.size(); ++k)
        out[k] = static_cast<Index>(((k * columns) + random.below(indptr[row] + k, columns)) / out.size());
    }
  });
}

class SpmvWorkload final : public Workload {
 public:
  SpmvWorkload()
      : Workload({.name = "spmv",
                  .formula = "y = A x, with A in CSR form",
                  .arrays = {{.role = "indptr",
                              .extent = Extent::whole,
                              .type = type_of<Index>,
                              .length = [](const Problem& problem) { return rows_of(problem) + 1; },
                              .part_of = "matrix"},
                             {.role = "indices", .type = type_of<Index>, .part_of = "matrix"},
                             {"matrix"},
                             {.role = "x", .extent = Extent::whole, .length = columns_of},
                             {.role = "y",
                              .access = Access::out,
                              .extent = Extent::whole,
                              .length = rows_of,
                              .is_never_mapped = true}},
                  .axes = {one_of_axis("structure", "of the matrix", "matrix",
                                       {"five-point", "uniform", "power-law"})},
                  .has_revealing_data = true,
                  .types = {Type::f32, Type::f64},
                  .is_default = false,
                  .adds_in_any_order = true}) {}

  std::string refusal(const Problem& problem) const override {
    const bool fits = std::max({problem.n, rows_of(problem), columns_of(problem)}) < max_table_size;
    return fits ? "" : "spmv has 32-bit indices, so it takes fewer than 2^31 entries, rows and columns";
  }

  /// For a user's version, which gets no lengths.
  Parameters parameters(const Problem& problem) const override {
    return {{"rows", std::uint64_t{rows_of(problem)}}};
  }

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    FloatTypes::with(problem.type, [&]<class T>(T) {
      for (const char* role : {"matrix", "x"})
        fill_summands(arrays.array<T>(role), arrays.length(role), data, {seed, role});
    });
    if (problem.given("matrix") == nullptr) fill_structure(problem, seed, arrays);
  }

  Judge judge(const Problem& problem, Data data, const Arguments& before) const override {
    return FloatTypes::with(problem.type, [&]<class T>(T) -> Judge {
      const Spmv<T> in(before);
      const auto sums = std::make_shared<std::vector<UnorderedSum<T>>>(in.rows);
      team::generate(sums->data(), sums->size(), [&](std::size_t row) {
        UnorderedSum<T> sum;
        for (Index k = in.indptr[row]; k < in.indptr[row + 1]; ++k)
          sum.add(ReferenceSum<T>::of_product(in.values[k], in.x[in.indices[k]]));
        return sum;
      });
      return [=](const Arguments& after) {
        return check_sums("y", after.array<T>("y"), sums->size(), data,
                          [&](std::size_t row) { return (*sums)[row]; });
      };
    });
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return judge(problem, data, before)(after);
  }

  std::size_t judge_bytes(const Problem& problem) const override {
    return rows_of(problem) *
           FloatTypes::with(problem.type, []<class T>(T) { return sizeof(UnorderedSum<T>); });
  }

  std::size_t nominal_bytes(const Problem& problem) const override { return problem.array_bytes(); }

  /// Of x, only the lines that some column reaches.
  Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const override {
    Footprint lines = Workload::footprint(problem, input, line_bytes);
    const std::size_t unread = round_up(input.length("x") * size_of(problem.type), line_bytes) -
                               reached_bytes(input, "x", line_bytes);
    lines.read_bytes -= unread;
    lines.working_set -= unread;
    return lines;
  }

  Counters describe(const Problem& /*problem*/, const Arguments& input) const override {
    const std::span indptr(input.array<Index>("indptr"), input.length("indptr"));
    Index longest = 0;
    for (std::size_t row = 0; row + 1 < indptr.size(); ++row)
      longest = std::max(longest, indptr[row + 1] - indptr[row]);
    return {{"rows", static_cast<double>(input.length("y"))},
            {"columns", static_cast<double>(input.length("x"))},
            {"longest_row", longest}};
  }
};

}  // namespace

void define_spmv(Workloads& workloads) { workloads.push_back(std::make_unique<SpmvWorkload>()); }

}  // namespace lanewarp
