#include "common/workloads/condition.hpp"

#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr double max_threshold = 1e9;  // leaves room on both sides in an i32

double selectivity_of(std::string_view text) { return parse_number(text, 0, 1); }
double threshold_of(std::string_view text) { return parse_number(text, -max_threshold, max_threshold); }

/// Exactly round(share * n) elements pass. Each block draws its part of them by selection sampling.
template <class T>
void fill_condition(T* x, std::size_t n, T threshold, double share, bool sorted, Random random) {
  const auto passing_before = [share](std::size_t i) {
    return static_cast<std::size_t>(std::llround(share * static_cast<double>(i)));
  };
  const std::size_t first_sorted = n - passing_before(n);
  team::for_blocks(n, [&](Range block) {
    std::size_t wanted = passing_before(block.end) - passing_before(block.begin);
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const bool drawn = random.below(i, block.end - i) < wanted;
      wanted -= drawn ? 1 : 0;
      x[i] = operand_for(sorted ? i >= first_sorted : drawn, threshold, random.bits(i));
    }
  });
}

}  // namespace

std::vector<Axis> condition_axes(std::vector<std::string> selectivity_samples) {
  Axis order = one_of_axis("order", "where the passing elements lie", "x", {"random", "sorted"});
  order.always_named = false;
  order.samples = {};
  return {{.name = "selectivity",
           .help = "share of elements that pass the condition, 0 to 1",
           .fallback = "0.5",
           .always_named = true,
           .shapes = "x",
           .samples = std::move(selectivity_samples),
           .canonical = [](auto text) { return fmt::format("{}", selectivity_of(text)); }},
          {.name = "threshold",
           .help = "what x must exceed",
           .fallback = "3",
           .canonical = [](auto text) { return fmt::format("{}", threshold_of(text)); }},
          order};
}

/// An integer is above 2.5 exactly when it is above 2.
Parameters ConditionWorkload::parameters(const Problem& problem) const {
  const double threshold = threshold_of(problem.axis("threshold"));
  return WithI64::with(problem.type, [=]<class T>(T) -> Parameters {
    return {{"threshold", static_cast<T>(std::is_integral_v<T> ? std::floor(threshold) : threshold)}};
  });
}

/// Revealing data takes both branches whatever the selectivity, so a kernel that does nothing fails at 0.
void ConditionWorkload::fill(const Problem& problem, Data data, std::uint64_t seed,
                             const Arguments& arrays) const {
  const bool timed = data == Data::timed;
  WithI64::with(problem.type, [&]<class T>(T) {
    fill_condition(arrays.array<T>("x"), arrays.n, arrays.value<T>("threshold"),
                   timed ? selectivity_of(problem.axis("selectivity")) : 0.5,
                   timed && problem.axis("order") == "sorted", {seed, "x"});
  });
}

Counters ConditionWorkload::describe(const Problem& problem, const Arguments& input) const {
  const std::size_t passing = WithI64::with(problem.type, [&]<class T>(T) {
    return team::sum(input.n,
                     [x = input.array<T>("x"), threshold = input.value<T>("threshold")](
                         std::size_t i) -> std::size_t { return x[i] > threshold ? 1 : 0; });
  });
  return {{"selectivity", static_cast<double>(passing) / static_cast<double>(input.n)}};
}

std::vector<std::string> ConditionWorkload::warnings(const Problem& problem) const {
  const UserArray* x = problem.given("x");
  if (x == nullptr) return {};
  const auto [some, all] = WithI64::with(problem.type, [&]<class T>(T) {
    const T threshold = problem.arguments().value<T>("threshold");
    const auto passes = [=](double value) { return static_cast<T>(value) > threshold; };
    return std::pair(passes(x->summary->max), passes(x->summary->min) && x->summary->nans == 0);
  });
  if (some && !all) return {};
  return {
      fmt::format("the selectivity is {}: {} x is above the threshold of {}, so only one branch is "
                  "measured; --threshold moves it",
                  all ? 1 : 0, all ? "every" : "no", problem.axis("threshold"))};
}

}  // namespace lanewarp
