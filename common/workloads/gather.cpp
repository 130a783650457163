#include "common/workloads/gather.hpp"

#include <atomic>

#include "common/check.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

struct Pattern {
  std::string kind;
  std::size_t k = 0;
};

Pattern pattern_of(std::string_view text) {
  if (text == "sequential" || text == "random") return {std::string(text)};
  for (const std::string_view prefix : {"stride-", "window-"}) {
    if (!text.starts_with(prefix) || text == prefix) continue;
    return {std::string(prefix), parse_count(text.substr(prefix.size()), max_table_size)};
  }
  throw UsageError(fmt::format("'{}' is not a pattern; valid: sequential, stride-K, window-K, random", text));
}

std::string canonical_pattern(std::string_view text) {
  const Pattern pattern = pattern_of(text);
  return pattern.k == 0 ? pattern.kind : fmt::format("{}{}", pattern.kind, pattern.k);
}

std::string canonical_table_size(std::string_view text) {
  return text == "n" ? "n" : std::to_string(parse_count(text, max_table_size));
}

std::size_t table_size_of(const Problem& problem) {
  if (const UserArray* table = problem.given("table")) return table->count;
  if (const std::string& size = problem.axis("table-size"); size != "n") return parse_count(size);
  const UserArray* indices = problem.given("indices");
  return indices != nullptr ? least_table_size(*indices)
                            : std::clamp<std::size_t>(problem.n, 1, max_table_size);
}

void fill_indices(Index* indices, std::size_t n, std::size_t table, const Pattern& pattern, Random random) {
  const auto generate = [&](auto position) {
    team::generate(indices, n, [&](std::size_t i) { return static_cast<Index>(position(i)); });
  };
  const std::size_t k = pattern.k;
  if (pattern.kind == "random") {
    generate([=](std::size_t i) { return random.below(i, table); });
  } else if (pattern.kind == "window-") {
    generate([=](std::size_t i) { return (i + random.below(i, k)) % table; });
  } else if (pattern.kind == "stride-") {
    generate([=](std::size_t i) { return (i % table) * k % table; });
  } else {
    generate([=](std::size_t i) { return i % table; });
  }
}

class GatherWorkload final : public Workload {
 public:
  GatherWorkload()
      : Workload({.name = "gather",
                  .formula = "out[i] = table[indices[i]]",
                  .arrays = {{.role = "table", .extent = Extent::whole, .length = table_size_of},
                             {.role = "indices", .holds_indices = true},
                             {"out", Access::out}},
                  .axes = {{.name = "pattern",
                            .help = "sequential, stride-K, window-K (random within K elements) or random",
                            .fallback = "random",
                            .always_named = true,
                            .shapes = "indices",
                            .samples = {"sequential", "stride-16", "window-1024"},
                            .canonical = canonical_pattern},
                           {.name = "table-size",
                            .help = "entries in the table, up to 2^31",
                            .fallback = "n",
                            .shapes = "table",
                            .samples = {"4096", "1048576"},
                            .canonical = canonical_table_size}}}) {}

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    WithI64AndF16::with(problem.type, [&]<class T>(T) {
      fill_random(arrays.array<T>("table"), arrays.length("table"), {seed, "table"});
    });
    fill_indices(arrays.array<Index>("indices"), arrays.n, arrays.length("table"),
                 pattern_of(problem.axis("pattern")), {seed, "indices"});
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
    const std::size_t per_line = line_bytes / size_of(problem.type);
    const auto shift = static_cast<unsigned>(std::countr_zero(per_line));
    const Index* indices = input.array<Index>("indices");
    std::vector<std::uint8_t> reached(ceil_div(input.length("table"), per_line));
    team::for_blocks(input.n, [&](Range block) {
      for (std::size_t i = block.begin; i < block.end; ++i) {
        const std::atomic_ref mark(reached[static_cast<std::size_t>(indices[i]) >> shift]);
        if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
      }
    });
    const std::size_t lines =
        team::sum(reached.size(), [&](std::size_t i) -> std::size_t { return reached[i]; });
    const std::size_t read = (lines * line_bytes) + round_up(input.n * sizeof(Index), line_bytes);
    const std::size_t written = round_up(input.n * size_of(problem.type), line_bytes);
    return {.read_bytes = read, .written_bytes = written, .working_set = read + written};
  }

  Counters describe(const Problem& /*problem*/, const Arguments& input) const override {
    const Index* indices = input.array<Index>("indices");
    const auto sum =
        team::sum(input.n, [=](std::size_t i) { return static_cast<std::uint64_t>(indices[i]); });
    return {{"table_size", static_cast<double>(input.length("table"))},
            {"index_sum", static_cast<double>(sum)}};
  }
};

}  // namespace

void define_gather(Workloads& workloads) { workloads.push_back(std::make_unique<GatherWorkload>()); }

}  // namespace lanewarp
