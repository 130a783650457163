#include "common/probes/experiments.hpp"

#include <utility>

#include "common/check.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

Axis count_axis(std::string name, std::string fallback, std::size_t most) {
  return {.name = std::move(name),
          .help = {},
          .fallback = std::move(fallback),
          .always_named = true,
          .canonical = [most](std::string_view text) { return std::to_string(parse_count(text, most)); }};
}

/// One link more than asked for: n and the count are both powers of two, and a walk that ended where it began
/// could not be told from none.
std::size_t chase_length(const Problem& problem) {
  return (parse_count(problem.axis("links")) + 1) * Chase::link_spacing;
}

class ChaseWorkload final : public Workload {
 public:
  ChaseWorkload()
      : Workload(
            {.name = "chase",
             .formula = "position = next[position], n times",
             .arrays =
                 {{.role = "next", .extent = Extent::whole, .holds_indices = true, .length = chase_length},
                  {"position", Access::in_out, Extent::scalar, true}},
             .axes = {count_axis("links", "1024", max_table_size / Chase::link_spacing)},
             .internal = true}) {}

  /// Sattolo's shuffle, which gives a single cycle.
  void fill(const Problem& /*problem*/, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    auto* next = arrays.array<Index>("next");
    team::generate(next, arrays.length("next"), [](std::size_t i) { return static_cast<Index>(i); });
    const Random random(seed, "next");
    for (std::size_t link = (arrays.length("next") / Chase::link_spacing) - 1; link > 0; --link) {
      std::swap(next[link * Chase::link_spacing], next[random.below(link, link) * Chase::link_spacing]);
    }
    *Chase(arrays).position = 0;
  }

  Verdict check(const Problem& /*problem*/, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    const Index expected = Chase(before).follow();
    return check_bits("position", Chase(after).position, 1, [=](std::size_t) { return expected; });
  }
};

class PathsWorkload final : public Workload {
 public:
  PathsWorkload()
      : Workload({.name = "paths",
                  .formula = "out[i] = routine[x[i] % 32](x[i]), with neighbours on different routines",
                  .arrays = {{"x"}, {"out", Access::out}},
                  .axes = {count_axis("paths", "1", Paths::most), count_axis("rounds", "1", 4096)},
                  .internal = true}) {}

  Parameters parameters(const Problem& problem) const override {
    return {{"rounds", static_cast<std::int32_t>(parse_count(problem.axis("rounds")))}};
  }

  /// Each warp takes `paths` routines. The next warp takes the next ones, so that all 32 are always used
  /// equally and only their mixing within a warp varies.
  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    const std::size_t paths = parse_count(problem.axis("paths"));
    team::generate(arrays.array<std::int32_t>("x"), arrays.n,
                   [paths, random = Random(seed, "x")](std::size_t i) {
                     const std::size_t path = ((i / Paths::most * paths) + (i % paths)) % Paths::most;
                     return static_cast<std::int32_t>((random.bits(i) * Paths::most) + path);
                   });
  }

  Verdict check(const Problem& /*problem*/, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    const Paths in(before);
    return check_bits("out", Paths(after).out, before.n, [&](std::size_t i) {
      std::uint32_t value = in.x[i];
      for (unsigned round = 0; round < in.rounds; ++round)
        value = Paths::scramble(value, in.x[i] % Paths::most);
      return static_cast<std::int32_t>(value);
    });
  }
};

}  // namespace

void define_experiments(Workloads& workloads) {
  workloads.push_back(std::make_unique<ChaseWorkload>());
  workloads.push_back(std::make_unique<PathsWorkload>());
}

}  // namespace lanewarp
