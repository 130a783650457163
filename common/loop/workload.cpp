#include "common/loop/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/error.hpp"
#include "common/host/arrays.hpp"
#include "common/loop/judge.hpp"
#include "common/text.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp::loop {
namespace {

constexpr std::uint64_t max_parameter = 1'000'000;

int parameter_of(std::string_view text) {
  return text == "0" ? 0 : static_cast<int>(parse_count(text, max_parameter));
}

void require_name(const Description& loop, std::string_view what, std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto may_follow = [&](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  if (name.empty() || !is_letter(name.front()) || !std::ranges::all_of(name, may_follow))
    throw UsageError(fmt::format("{}: '{}' cannot name {}; use a letter, then letters, digits or _",
                                 loop.file, name, what));
}

/// The roles' names, which the arrays refer to.
std::vector<std::string> roles_of(const Description& loop) {
  std::vector<std::string> roles = split(loop.inputs, ',');
  if (loop.is_sum || std::ranges::count(roles, loop.output) == 0) roles.push_back(loop.output);
  for (const std::string& role : roles) {
    require_name(loop, "an array", role);
    if (std::ranges::count(roles, role) > 1)
      throw UsageError(fmt::format("{}: two arrays are named '{}'", loop.file, role));
  }
  return roles;
}

Axis axis_of(const Description& loop) {
  const auto& [name, fallback, first, last] = loop.axis;
  require_name(loop, "an axis", name);
  if (fallback < 0 || first < 1 || std::max(fallback, last) > static_cast<int>(max_parameter))
    throw UsageError(fmt::format("{}: the axis takes 0 to {}, and its range starts at 1 or more", loop.file,
                                 max_parameter));
  Axis axis{.name = name,
            .help = "a whole number",
            .fallback = std::to_string(fallback),
            .always_named = true,
            .canonical = [](std::string_view text) { return std::to_string(parameter_of(text)); }};
  for (int value = first; value <= last; value *= 2) axis.samples.push_back(std::to_string(value));
  return axis;
}

Workload::Definition definition_of(const Description& loop, const std::vector<std::string>& roles) {
  Workload::Definition definition{.name = loop.name,
                                  .formula = loop.formula,
                                  .arrays = {},
                                  .has_revealing_data = true,
                                  .loop_file = loop.file,
                                  .loop_sha256 = loop.sha256};
  const std::size_t inputs = count_names(loop.inputs);
  for (std::size_t k = 0; k < roles.size(); ++k) {
    const Access access = k == inputs ? Access::out : (roles[k] == loop.output ? Access::in_out : Access::in);
    definition.arrays.push_back(
        {roles[k], access, k == inputs && loop.is_sum ? Extent::scalar : Extent::streamed});
  }
  if (*loop.axis.name != '\0') definition.axes.push_back(axis_of(loop));
  if (!std::get<Reference<std::int32_t>>(loop.references)) std::erase(definition.types, Type::i32);
  if (loop.formula.empty()) {
    definition.formula = fmt::format(
        "{}{} element({}[i])", loop.output,
        loop.is_sum ? " = the sum of" : "[i] =", fmt::join(std::span(roles).first(inputs), "[i], "));
  }
  return definition;
}

class LoopWorkload final : public Workload {
 public:
  /// Moving a vector leaves its strings where they are.
  LoopWorkload(Description loop, std::vector<std::string> roles)
      : Workload(definition_of(loop, roles)), loop_(std::move(loop)), roles_(std::move(roles)) {}

  Parameters parameters(const Problem& problem) const override { return {{"axis", axis_value(problem)}}; }

  double flops(const Problem& problem) const override {
    return static_cast<double>(arithmetic(problem).operations) * static_cast<double>(problem.n);
  }

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& args) const override {
    const std::size_t period = period_of(problem, Data::revealing);
    for (std::size_t k = 0; k < arrays().size() && arrays()[k].is_read(); ++k) {
      with_type(problem.type, [&]<class T>(T) {
        T* values = args.array<T>(k);
        fill_period(values, period, data, {seed, arrays()[k].role});
        team::generate(values + period, args.n - period, [=](std::size_t i) { return values[i % period]; });
      });
    }
  }

  Judge judge(const Problem& problem, Data data, const Arguments& before) const override {
    return with_type(problem.type, [&]<class T>(T) {
      std::vector<Interval<T>> expected(period_of(problem, data));
      team::generate(expected.data(), expected.size(), std::get<Reference<T>>(loop_.references).bind(before));
      const std::size_t output = before.position(loop_.output);
      return loop_.is_sum ? judge_sum(expected, before.n, data, output)
                          : judge_elements(std::move(expected), loop_.output, output);
    });
  }

  std::size_t judge_bytes(const Problem& problem) const override {
    return period_of(problem, Data::timed) *
           with_type(problem.type, []<class T>(T) { return sizeof(Interval<T>); });
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return judge(problem, data, before)(after);
  }

  bool needs_fresh_input(const Problem& problem) const override {
    return arithmetic(problem).varies_in_time &&
           std::ranges::count(arrays(), Access::in_out, &ArraySpec::access) > 0;
  }

  /// Intervals can grow far faster than real errors do, as in an iteration that corrects itself.
  std::vector<std::string> warnings(const Problem& problem) const override {
    constexpr double loose = 1e-3;
    Problem sample = problem;
    sample.n = 64;
    sample.source = nullptr;
    const HostArrays arrays(sample);
    fill(sample, Data::timed, 1, arrays.arguments());
    const std::size_t wide = with_type(problem.type, [&]<class T>(T) {
      return team::sum(sample.n, [&](std::size_t i) -> std::size_t {
        const Interval<T> expected = std::get<Reference<T>>(loop_.references)(arrays.arguments(), i);
        const double width = static_cast<double>(expected.high) - expected.low;
        const bool is_narrow = width < loose * std::abs(static_cast<double>(expected.low));
        return is_narrow || expected.is_empty() || expected.is_point() ? 0 : 1;
      });
    });
    if (2 * wide <= sample.n) return {};
    return {
        fmt::format("the check is loose in {}: the tolerances of this loop's operations add up to over {:g}% "
                    "of most results",
                    name_of(problem.type), 100 * loose)};
  }

 private:
  int axis_value(const Problem& problem) const {
    return definition().axes.empty() ? 0 : parameter_of(problem.axis(loop_.axis.name));
  }

  Arithmetic arithmetic(const Problem& problem) const { return loop_.arithmetic(axis_value(problem)); }

  /// The reference is some hundred times slower than a kernel, so generated inputs repeat, the sooner the
  /// longer the loop. Every element is still checked. A prime meets each lane, tile and slice at another
  /// place.
  std::size_t period_of(const Problem& problem, Data data) const {
    if (problem.source && data == Data::timed) return problem.n;
    const std::size_t each = arithmetic(problem).operations;
    return std::min<std::size_t>(problem.n, each <= 4 ? 1'048'573 : (each <= 64 ? 65'521 : 4093));
  }

  template <class T>
  void fill_period(T* values, std::size_t period, Data data, Random random) const {
    if (data == Data::revealing && loop_.is_sum) {
      return team::generate(values, period,
                            [=](std::size_t i) { return static_cast<T>(revealing_summand(random, i)); });
    }
    fill_operand(values, period, data, random);
    if constexpr (std::is_floating_point_v<T>) {
      if (loop_.low == 0 && loop_.high == 1) return;
      team::generate(values, period, [&](std::size_t i) {
        const bool is_awkward = !(values[i] >= std::numeric_limits<T>::min() && values[i] <= 1);
        return is_awkward ? values[i] : static_cast<T>(loop_.low + (values[i] * (loop_.high - loop_.low)));
      });
    }
  }

  Description loop_;
  std::vector<std::string> roles_;
};

}  // namespace

std::unique_ptr<const Workload> make_workload(Description description) {
  std::vector<std::string> roles = roles_of(description);
  return std::make_unique<LoopWorkload>(std::move(description), std::move(roles));
}

}  // namespace lanewarp::loop
