#include "common/workloads/cond_add.hpp"

#include "common/check.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr double max_threshold = 1e9;  // leaves room on both sides in an i32

double selectivity_of(std::string_view text) { return parse_number(text, 0, 1); }
double threshold_of(std::string_view text) { return parse_number(text, -max_threshold, max_threshold); }

std::string order_of(std::string_view text) {
  if (text == "random" || text == "sorted") return std::string(text);
  throw UsageError(fmt::format("'{}' is not an order; valid: random, sorted", text));
}

/// A value on the chosen side of the threshold. One in eight of those that fail equals it, which shows `>=`.
template <class T>
T operand_for(bool passes, T threshold, std::uint64_t bits) {
  const auto steps = static_cast<int>(bits % 8) + (passes ? 1 : 0);
  T step = 1;
  if constexpr (std::is_floating_point_v<T>) step = std::max(T{1}, std::abs(threshold)) / 8;
  return threshold + (static_cast<T>(passes ? steps : -steps) * step);
}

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

class CondAddWorkload final : public Workload {
 public:
  CondAddWorkload()
      : Workload({.name = "cond_add",
                  .formula = "if (x[i] > threshold) y[i] += z[i]",
                  .arrays = {{"x"}, {"y", Access::in_out}, {"z"}},
                  .axes = {{.name = "selectivity",
                            .help = "share of elements that pass the condition, 0 to 1",
                            .fallback = "0.5",
                            .always_named = true,
                            .shapes = "x",
                            .samples = {"0", "0.01", "0.1", "1"},
                            .canonical = [](auto text) { return fmt::format("{}", selectivity_of(text)); }},
                           {.name = "threshold",
                            .help = "what x must exceed",
                            .fallback = "3",
                            .canonical = [](auto text) { return fmt::format("{}", threshold_of(text)); }},
                           {.name = "order",
                            .help = "where the passing elements lie: random or sorted",
                            .fallback = "random",
                            .shapes = "x",
                            .canonical = order_of}},
                  .has_revealing_data = true}) {}

  /// An integer is above 2.5 exactly when it is above 2.
  Parameters parameters(const Problem& problem) const override {
    const double threshold = threshold_of(problem.axis("threshold"));
    return WithI64::with(problem.type, [=]<class T>(T) -> Parameters {
      return {{"threshold", static_cast<T>(std::is_integral_v<T> ? std::floor(threshold) : threshold)}};
    });
  }

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    WithI64::with(problem.type, [&]<class T>(T) {
      // Revealing data takes both branches whatever the selectivity, so a kernel that does nothing fails at
      // 0.
      const bool timed = data == Data::timed;
      const double share = timed ? selectivity_of(problem.axis("selectivity")) : 0.5;
      const T threshold = CondAdd<T>(arrays).threshold;
      T* x = arrays.array<T>("x");
      fill_condition(x, arrays.n, threshold, share, timed && problem.axis("order") == "sorted", {seed, "x"});
      fill_operand(arrays.array<T>("y"), arrays.n, data, {seed, "y"});
      fill_operand(arrays.array<T>("z"), arrays.n, data, {seed, "z"});
      if (!timed) plant_edge_cases<T>(arrays, threshold);
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return WithI64::with(problem.type, [&]<class T>(T) {
      const CondAdd<T> in(before);
      const T* got = CondAdd<T>(after).y;
      const auto expected = [&](std::size_t i) {
        return in.x[i] > in.threshold ? add(in.y[i], in.z[i]) : in.y[i];
      };
      // Without a branch on the condition, which would be mispredicted for every other element.
      return check_elements("y", got, before.n, expected, [&](std::size_t i) {
        const std::array<bool, 2> right{same_bits(got[i], in.y[i]),
                                        same_computed(got[i], add(in.y[i], in.z[i]))};
        return right[in.x[i] > in.threshold ? 1 : 0];
      });
    });
  }

  /// All of x, but of y and z only the lines in which some element passes.
  Footprint footprint(const Problem& problem, const Arguments& input, std::size_t line_bytes) const override {
    const std::size_t per_line = line_bytes / size_of(problem.type);
    const std::size_t lines = ceil_div(input.n, per_line);
    const std::size_t needed = WithI64::with(problem.type, [&]<class T>(T) {
      const CondAdd<T> in(input);
      return team::sum(lines, [&](std::size_t line) -> std::size_t {
        const T* end = in.x + std::min(input.n, (line + 1) * per_line);
        return std::count_if(in.x + (line * per_line), end, [&](T x) { return x > in.threshold; }) > 0 ? 1
                                                                                                       : 0;
      });
    });
    const std::size_t touched = (lines + (2 * needed)) * line_bytes;
    return {.read_bytes = touched, .written_bytes = needed * line_bytes, .working_set = touched};
  }

  Counters describe(const Problem& problem, const Arguments& input) const override {
    const std::size_t passing = WithI64::with(problem.type, [&]<class T>(T) {
      const CondAdd<T> in(input);
      return team::sum(input.n, [&](std::size_t i) -> std::size_t { return in.x[i] > in.threshold ? 1 : 0; });
    });
    return {{"selectivity", static_cast<double>(passing) / static_cast<double>(input.n)}};
  }

  std::vector<std::string> warnings(const Problem& problem) const override {
    std::vector<std::string> found = wrapping_warning(problem, "y", "z");
    const UserArray* x = problem.given("x");
    if (x == nullptr) return found;
    const auto [some, all] = WithI64::with(problem.type, [&]<class T>(T) {
      const T threshold = problem.arguments().value<T>("threshold");
      const auto passes = [=](double value) { return static_cast<T>(value) > threshold; };
      return std::pair(passes(x->summary->max), passes(x->summary->min) && x->summary->nans == 0);
    });
    if (some && !all) return found;
    found.push_back(
        fmt::format("the selectivity is {}: {} x is above the threshold of {}, so only one branch is "
                    "measured; --threshold moves it",
                    all ? 1 : 0, all ? "every" : "no", problem.axis("threshold")));
    return found;
  }

 private:
  /// What must not be left to chance, each with a z that visibly changes y. An x equal to the threshold shows
  /// `>=`; a NaN shows `!(x <= threshold)`; a y of -0.0 shows adding zero; the ends show a dropped element.
  template <class T>
  static void plant_edge_cases(const Arguments& arrays, T threshold) {
    const auto plant = [&](std::size_t i, T x, T y) {
      if (i >= arrays.n) return;
      arrays.array<T>("x")[i] = x;
      arrays.array<T>("y")[i] = y;
      arrays.array<T>("z")[i] = 2;
    };
    for (std::size_t i = 1; i < arrays.n; i += 1021) {
      plant(i, threshold, -T{0});
      if constexpr (std::is_floating_point_v<T>) plant(i + 1, std::numeric_limits<T>::quiet_NaN(), 1);
    }
    for (const std::size_t end : {std::size_t{0}, arrays.n - 1})
      plant(end, operand_for(true, threshold, 0), 1);
  }
};

}  // namespace

void define_cond_add(Workloads& workloads) { workloads.push_back(std::make_unique<CondAddWorkload>()); }

}  // namespace lanewarp
