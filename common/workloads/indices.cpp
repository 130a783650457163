#include "common/workloads/indices.hpp"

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

void fill_pattern(Index* indices, std::size_t n, std::size_t table, const Pattern& pattern, Random random) {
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

}  // namespace

std::vector<Axis> index_axes(std::vector<std::string> table_size_samples) {
  return {{.name = "pattern",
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
           .samples = std::move(table_size_samples),
           .canonical = canonical_table_size}};
}

std::size_t table_size_of(const Problem& problem) {
  if (const UserArray* table = problem.given("table")) return table->count;
  if (const std::string& size = problem.axis("table-size"); size != "n") return parse_count(size);
  const UserArray* indices = problem.given("indices");
  return indices != nullptr ? least_table_size(*indices)
                            : std::clamp<std::size_t>(problem.n, 1, max_table_size);
}

void fill_indices(const Problem& problem, std::uint64_t seed, const Arguments& arrays) {
  fill_pattern(arrays.array<Index>("indices"), arrays.n, arrays.length("table"),
               pattern_of(problem.axis("pattern")), {seed, "indices"});
}

Counters describe_indices(const Arguments& input) {
  const Index* indices = input.array<Index>("indices");
  const auto sum = team::sum(input.n, [=](std::size_t i) { return static_cast<std::uint64_t>(indices[i]); });
  return {{"table_size", static_cast<double>(input.length("table"))},
          {"index_sum", static_cast<double>(sum)}};
}

std::size_t reached_bytes(const Arguments& input, std::string_view table, std::size_t line_bytes) {
  const std::size_t per_line = line_bytes / size_of(input.arrays[input.position(table)].type);
  const auto shift = static_cast<unsigned>(std::countr_zero(per_line));
  const Index* indices = input.array<Index>("indices");
  std::vector<std::uint8_t> reached(ceil_div(input.length(table), per_line));
  team::for_blocks(input.n, [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::atomic_ref mark(reached[static_cast<std::size_t>(indices[i]) >> shift]);
      if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
    }
  });
  return line_bytes * team::sum(reached.size(), [&](std::size_t i) -> std::size_t { return reached[i]; });
}

}  // namespace lanewarp
