#include "common/workloads/stencil.hpp"

#include "common/text.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp {
namespace {

/// The least width that gives whole rows and is at least the height, unless that is over four times the
/// height. Then the grid is square, with a short last row.
std::size_t squarest_width(std::size_t n) {
  const auto side = std::max<std::size_t>(1, std::llround(std::ceil(std::sqrt(n))));
  for (std::size_t width = side; width <= std::min(2 * side, side + (1U << 20U)); ++width) {
    if (n % width == 0) return width;
  }
  return side;
}

std::size_t width_of(const Problem& problem) {
  if (const std::string& width = problem.axis("width"); width != "square")
    return std::min(parse_count(width), std::max<std::size_t>(1, problem.n));
  const UserArray* x = problem.given("x");
  return x != nullptr && x->shape.size() == 2 ? x->shape[1] : squarest_width(problem.n);
}

/// Another order of the three additions is right too.
template <class T>
Verdict check_cells(const Stencil<T>& in, const T* got, Data data) {
  const auto check_block = [&](Range block) {
    Verdict verdict;
    for (std::size_t i = block.begin, column = i % in.width; i < block.end;
         ++i, column = column + 1 < in.width ? column + 1 : 0) {
      const T expected = in.result_at(i, column);
      if (same_bits(got[i], expected)) continue;
      double error = std::numeric_limits<double>::infinity();
      if (in.is_inner(i, column)) {
        UnorderedSum<T> mean;
        for (const std::size_t at : {i - in.width, i + in.width, i - 1, i + 1})
          mean.add(ReferenceSum<T>::of_product(in.x[at], 0.25));
        error = same_computed(got[i], expected) ? 0 : mean.error_of(got[i], data);
      }
      if (std::isinf(error))
        return Verdict{.fault = fmt::format("out[{}] is {}, not {}", i, got[i], expected)};
      verdict.rel_error = std::max(verdict.rel_error, error);
    }
    return verdict;
  };
  return worst_of(team::map_blocks(in.n, check_block));
}

class StencilWorkload final : public Workload {
 public:
  StencilWorkload()
      : Workload({.name = "stencil",
                  .formula = "out[i] = the mean of the four neighbours of x[i]",
                  .arrays = {{.role = "x", .halo = width_of}, {"out", Access::out}},
                  .axes = {{.name = "width",
                            .help = "cells in a row of the grid",
                            .fallback = "square",
                            .canonical =
                                [](auto text) {
                                  return text == "square" ? "square" : std::to_string(parse_count(text));
                                }}},
                  .types = {Type::f32, Type::f64},
                  .is_default = false,
                  .dimensions = 2}) {}

  std::string refusal(const Problem& problem) const override {
    const UserArray* x = problem.given("x");
    if (x == nullptr || problem.axis("width") != "square" || x->shape.size() == 2) return "";
    return fmt::format("stencil takes a 2-D array, which {} is not; give the length of its rows with --width",
                       x->name());
  }

  Parameters parameters(const Problem& problem) const override {
    return {{"width", std::uint64_t{width_of(problem)}}};
  }

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    FloatTypes::with(problem.type,
                     [&]<class T>(T) { fill_random(arrays.array<T>("x"), arrays.n, {seed, "x"}); });
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return FloatTypes::with(problem.type, [&]<class T>(T) {
      return check_cells(Stencil<T>(before), Stencil<T>(after).out, data);
    });
  }

  Counters describe(const Problem& problem, const Arguments& /*input*/) const override {
    return {{"width", static_cast<double>(width_of(problem))}};
  }

  std::vector<std::string> warnings(const Problem& problem) const override {
    const std::size_t width = width_of(problem);
    const bool was_chosen = problem.source || !problem.axes.empty();
    if (!was_chosen || (width > 2 && problem.n > (2 * width) + 1)) return {};
    return {fmt::format("a grid of {} cells that is {} wide has no inner cell, so it is only copied",
                        problem.n, width)};
  }
};

}  // namespace

void define_stencil(Workloads& workloads) { workloads.push_back(std::make_unique<StencilWorkload>()); }

}  // namespace lanewarp
