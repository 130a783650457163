#include "common/input/spatter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "common/error.hpp"
#include "common/input/spatter_indices.hpp"
#include "common/input/spatter_pattern.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

using Json = nlohmann::json;

constexpr int max_depth = 16;

/// Spatter shares 65 GB among the file's entries, for two arrays of doubles each.
std::uint64_t default_boundary(std::size_t entries) {
  return (65'000'000'000U - 1) / sizeof(double) / entries / 2;
}

/// Tools that rewrite JSON also spell 1024 as 1024.0 or "1024".
std::uint64_t whole_number(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (number >= 0 && number < 0x1p64 && number == std::floor(number))
      return static_cast<std::uint64_t>(number);
  }
  if (value.is_string()) {
    if (const auto number = to_unsigned(trim(value.get_ref<const std::string&>()))) return *number;
  }
  throw UsageError(
      fmt::format("{} is not a whole number of 0 or more", value.dump(-1, ' ', true).substr(0, 40)));
}

SpatterPattern pattern_of(const Json& value) {
  if (value.is_string()) return parse_spatter_pattern(value.get_ref<const std::string&>());
  if (!value.is_array() || value.empty()) throw UsageError("expected a string or an array of whole numbers");
  SpatterPattern pattern;
  for (const Json& item : value) pattern.offsets.push_back(whole_number(item));
  return pattern;
}

/// `read` of the value under `key`, if there is one. An error names the key.
template <class Read>
auto field(const Json& object, const char* key, Read read) -> std::optional<decltype(read(object))> {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return std::nullopt;
  try {
    return read(*found);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("\"{}\": {}", key, error.what()));
  }
}

SpatterPattern required_pattern(const Json& object, const char* key) {
  if (auto pattern = field(object, key, pattern_of)) return std::move(*pattern);
  throw UsageError(fmt::format("\"{}\" is missing", key));
}

std::string kernel_of(const Json& value) {
  const std::string kernel = value.is_string() ? lower_case(trim(value.get_ref<const std::string&>())) : "";
  for (const char* known : {"gather", "scatter", "gs", "sg", "multigather", "multiscatter"}) {
    if (kernel == known) return known;
  }
  throw UsageError(fmt::format("{} is not a kernel; valid: gather, scatter, gs, multigather, multiscatter",
                               value.dump(-1, ' ', true).substr(0, 40)));
}

/// Cut to `pattern-size` and taken modulo `boundary`, as Spatter does with each of an entry's patterns.
SpatterPattern fitted_pattern(const Json& object, const char* key, std::size_t entries) {
  SpatterPattern pattern = required_pattern(object, key);
  if (const std::uint64_t size = field(object, "pattern-size", whole_number).value_or(0); size > 0) {
    if (size > pattern.offsets.size()) {
      throw UsageError(fmt::format("\"pattern-size\" is {}, but \"{}\" has {} entries", size, key,
                                   pattern.offsets.size()));
    }
    pattern.offsets.resize(size);
  }
  const auto positive = [](const Json& value) {
    return value.is_number() && value < 0 ? 0 : whole_number(value);
  };
  const std::uint64_t boundary = field(object, "boundary", positive).value_or(0);
  for (std::uint64_t& offset : pattern.offsets) {
    if (offset == std::numeric_limits<std::uint64_t>::max())
      throw UsageError(fmt::format("\"{}\" goes past the range of 64 bits", key));
    offset %= boundary > 0 ? boundary : default_boundary(entries);
  }
  return pattern;
}

SpatterEntry read_entry(const Json& object, const std::string& kernel, std::size_t entries) {
  SpatterPattern pattern = fitted_pattern(object, "pattern", entries);
  SpatterEntry entry{.offsets = std::move(pattern.offsets),
                     .delta = pattern.delta.value_or(field(object, "delta", whole_number).value_or(8)),
                     .count = field(object, "count", whole_number).value_or(1024)};
  if (entry.count == 0) throw UsageError("\"count\" is 0");
  if (kernel.starts_with("multi")) {
    const char* key = kernel == "multigather" ? "pattern-gather" : "pattern-scatter";
    std::vector<std::uint64_t> picks = fitted_pattern(object, key, entries).offsets;
    for (std::uint64_t& pick : picks) {
      if (pick >= entry.offsets.size()) {
        throw UsageError(
            fmt::format("\"{}\" has {}, past the pattern's {} entries", key, pick, entry.offsets.size()));
      }
      pick = entry.offsets[pick];
    }
    entry.offsets = std::move(picks);
  }
  return entry;
}

/// Returns the length of the pattern that it read.
std::size_t add_entry(const std::vector<Json>& entries, std::size_t number, const ReadOptions& options,
                      InputFile& file) {
  const Json& object = entries[number];
  const std::string name = std::to_string(number);
  if (!object.is_object()) throw UsageError(fmt::format("expected an object, found {}", object.type_name()));
  const std::string kernel = field(object, "kernel", kernel_of).value_or("gather");
  const bool scatters = kernel.ends_with("scatter");
  if (!scatters && !kernel.ends_with("gather")) {
    file.omitted.push_back({name, fmt::format("its kernel is {}, which scatters what it gathers", kernel)});
    return 0;
  }
  if (!(scatters ? options.takes_scatters : options.takes_gathers)) {
    file.omitted.push_back({name, fmt::format("its kernel is {}, which {}", kernel,
                                              scatters ? "scatters; --workload scatter_add runs it"
                                                       : "gathers; --workload gather runs it")});
    return 0;
  }
  SpatterEntry entry = read_entry(object, kernel, entries.size());
  const std::size_t length = entry.offsets.size();
  if (entry.last_index() >= max_table_size) {
    file.omitted.push_back({name, "too large: its table is past the 2^31 entries that 32-bit indices reach"});
  } else if (saturating_multiply_add(length, entry.count, 0) > max_count) {
    file.omitted.push_back({name, "too large for memory: it has more than 2^56 indices"});
  } else {
    FileArray& array = file.arrays.emplace_back(indices_of_entry(std::move(entry)));
    array.entry = name;
    array.format = "Spatter " + kernel;
    array.scatters = scatters;
  }
  return length;
}

std::vector<Json> parse_entries(std::string_view text) {
  using Event = Json::parse_event_t;
  if (trim(text).empty()) throw UsageError("the file is empty");
  std::vector<Json> entries;
  bool is_array = false;
  // With a callback, the library searches the whole array after each object. So the array is kept empty.
  const auto take = [&](int depth, Event event, Json& value) {
    if (depth > max_depth) throw UsageError("not a Spatter pattern file: the JSON is nested too deeply");
    is_array = is_array || (depth == 0 && event == Event::array_start);
    if (!is_array || depth != 1 || event == Event::object_start || event == Event::array_start) return true;
    entries.push_back(std::move(value));
    return false;
  };
  try {
    Json rest = Json::parse(text, take, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (rest.is_object() && rest.contains("pattern")) entries.push_back(std::move(rest));
    return entries;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.ID] cause"
    throw UsageError(
        fmt::format("not a Spatter pattern file (JSON): {}", cause.substr(cause.find("] ") + 2, 200)));
  }
}

}  // namespace

InputFile parse_spatter(std::string_view json, const ReadOptions& options) {
  const std::string& member = options.member;
  const std::vector<Json> entries = parse_entries(json);
  if (entries.empty())
    throw UsageError("not a Spatter pattern file: expected an array of one or more entries");
  const auto only = to_unsigned(member);
  if (!member.empty() && (!only || *only >= entries.size()))
    throw UsageError(
        fmt::format("it has no entry '{}'; valid: 0 to {}", excerpt(member), entries.size() - 1));
  InputFile file;
  std::size_t total_length = 0;
  for (std::size_t k = only.value_or(0); k <= only.value_or(entries.size() - 1); ++k) {
    try {
      total_length += add_entry(entries, k, options, file);
      if (total_length > max_pattern_length) {
        throw UsageError(
            fmt::format("the patterns so far pass the limit of {} entries in all", max_pattern_length));
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("entry {}: {}", k, error.what()));
    }
  }
  return file;
}

}  // namespace lanewarp
