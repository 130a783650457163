#include "benchmarks/cli/inspect.hpp"

#include <fmt/format.h>

#include <cmath>

#include "benchmarks/output/description.hpp"
#include "benchmarks/output/progress.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "benchmarks/plan/inputs.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// Null if it is not finite, which JSON cannot say.
Json number(long double value, Type type) {
  if (type == Type::i32 && std::abs(value) < 0x1p63) return static_cast<std::int64_t>(value);
  return std::isfinite(static_cast<double>(value)) ? Json(static_cast<double>(value)) : Json();
}

std::string shown(long double value, Type type) {
  if (type == Type::i32) return fmt::format("{:.0f}", value);
  return type == Type::f32 ? fmt::format("{}", static_cast<float>(value))
                           : fmt::format("{}", static_cast<double>(value));
}

std::string explanation(const Locality& locality, const Host& host) {
  const char* where = "scattered, so most accesses fetch a line for one value";
  if (locality.near_share >= 0.5) where = "partly local";
  if (locality.near_share >= 0.85) where = "local, so a gather runs much as a copy does";
  const auto holds = [&](const CacheLevel& cache) { return cache.bytes >= locality.touched_bytes; };
  const auto cache = std::ranges::find_if(host.caches, holds);
  return fmt::format("{}; what they touch {}", where,
                     cache == host.caches.end() ? "outgrows this CPU's caches"
                                                : fmt::format("fits this CPU's L{}", cache->level));
}

struct Findings {
  explicit Findings(const FileArray& read) : array(read) {
    if (array.survey) {
      std::tie(summary, locality) = array.survey();
    } else {
      summary = *array.summary;
      if (summary.changed.i32 == 0 && summary.min >= 0) locality = locality_of(array);
    }
  }

  const FileArray& array;
  Summary summary;
  std::optional<Locality> locality;

  Json json() const {
    Json entry{{"name", fmt::format("{}:{:08x}", array.name(), array.hash)},
               {"format", array.format},
               {"count", array.count},
               {"type", name_of(array.type)},
               {"min", number(summary.min, array.type)},
               {"max", number(summary.max, array.type)},
               {"sum", number(summary.sum, array.type)},
               {"nan", summary.nans},
               {"infinite", summary.infinities},
               {"denormal", summary.denormals[array.type]}};
    if (!locality) return entry;
    entry["table_size"] = least_table_size(array);
    entry["locality"] = {{"near_share", locality->near_share},
                         {"sectors_per_warp", locality->sectors_per_warp},
                         {"touched_bytes", locality->touched_bytes}};
    return entry;
  }

  void print(const Host& host) const {
    const auto line = [](std::string_view topic, const std::string& text) {
      print_out("  {:<12}{}\n", topic, printable(text));
    };
    const bool only_nans = summary.nans == array.count;
    print_out("{}:{:08x}\n", array.name(), array.hash);
    line("format", array.format);
    line("count", std::to_string(array.count));
    line("type", std::string(name_of(array.type)));
    line("min", only_nans ? "nan" : shown(summary.min, array.type));
    line("max", only_nans ? "nan" : shown(summary.max, array.type));
    line("sum", shown(summary.sum, array.type == Type::i32 ? Type::i32 : Type::f64));
    if (const std::size_t denormals = summary.denormals[array.type];
        summary.nans + summary.infinities + denormals > 0)
      line("special",
           fmt::format("{} NaN, {} infinite, {} denormal", summary.nans, summary.infinities, denormals));
    if (!locality) return;
    line("as indices", fmt::format("into {} entries, of which they touch {} as f32", least_table_size(array),
                                   format_bytes(static_cast<double>(locality->touched_bytes))));
    line("", fmt::format("{:.0f}% find their line among the last 32 KiB; a warp reaches {:.1f} sectors (4 in "
                         "sequence, at most 32)",
                         100 * locality->near_share, locality->sectors_per_warp));
    line("", explanation(*locality, host));
  }
};

}  // namespace

void inspect(const Options& options, const Registry& registry, const Machine& machine) {
  Selection selection = options.selection;
  selection.reading.all_columns = true;
  Inputs inputs = read_inputs(selection, machine.host_bytes, registry.offered_workloads(), {});
  Json entries = Json::array();
  for (auto& [role, array] : inputs.arrays) {
    if (role.empty() && selection.index_base)
      static_cast<UserArray&>(array) = as_indices(array, *selection.index_base);
    const Findings findings{array};
    options.format == Format::json ? entries.push_back(findings.json()) : findings.print(machine.host);
  }
  if (options.format == Format::json) print_out("{}\n", to_text(entries, 2));
  for (const std::string& warning : inputs.warnings) say("warning: " + warning);
  for (const Omission& omission : inputs.omitted) say_left_out(omission);
}

}  // namespace lanewarp
