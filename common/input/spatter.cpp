#include "common/input/spatter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "common/error.hpp"
#include "common/input/spatter_pattern.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

using Json = nlohmann::json;

constexpr int max_depth = 16;

/// Gathers `table[offsets[j] + delta * i]` for each i below `count`, with j running fastest.
struct SpatterEntry {
  std::vector<std::uint64_t> offsets;
  std::uint64_t delta = 0;
  std::uint64_t count = 0;
};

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
  for (const char* known : {"gather", "scatter", "gs", "multigather", "multiscatter"}) {
    if (kernel == known) return known;
  }
  throw UsageError(fmt::format("{} is not a kernel; valid: gather, scatter, gs, multigather, multiscatter",
                               value.dump(-1, ' ', true).substr(0, 40)));
}

SpatterEntry read_entry(const Json& object, bool indirect) {
  SpatterPattern pattern = required_pattern(object, "pattern");
  SpatterEntry entry{.offsets = std::move(pattern.offsets),
                     .delta = pattern.delta.value_or(field(object, "delta", whole_number).value_or(8)),
                     .count = field(object, "count", whole_number).value_or(1024)};
  if (entry.count == 0) throw UsageError("\"count\" is 0");
  if (const std::uint64_t size = field(object, "pattern-size", whole_number).value_or(0); size > 0) {
    if (size > entry.offsets.size()) {
      throw UsageError(
          fmt::format("\"pattern-size\" is {}, but the pattern has {} entries", size, entry.offsets.size()));
    }
    entry.offsets.resize(size);
  }
  const auto positive = [](const Json& value) {
    return value.is_number() && value < 0 ? 0 : whole_number(value);
  };
  if (const std::uint64_t boundary = field(object, "boundary", positive).value_or(0); boundary > 0) {
    for (std::uint64_t& offset : entry.offsets) offset %= boundary;
  }
  if (indirect) {
    std::vector<std::uint64_t> picks = required_pattern(object, "pattern-gather").offsets;
    for (std::uint64_t& pick : picks) {
      if (pick >= entry.offsets.size()) {
        throw UsageError(fmt::format("\"pattern-gather\" has {}, past the pattern's {} entries", pick,
                                     entry.offsets.size()));
      }
      pick = entry.offsets[pick];
    }
    entry.offsets = std::move(picks);
  }
  return entry;
}

/// Of the indices' definition rather than the file's bytes, so that line ends and spacing rename no case.
std::uint32_t short_hash(const SpatterEntry& entry) {
  std::uint64_t hash = mix(mix(entry.count) + entry.delta);
  for (const std::uint64_t offset : entry.offsets) hash = mix(hash + offset + 1);
  return static_cast<std::uint32_t>(hash);
}

void compute_indices(const SpatterEntry& entry, Range block, double* out) {
  const std::size_t length = entry.offsets.size();
  for (std::size_t k = block.begin; k < block.end; ++k)
    *out++ = static_cast<Index>(entry.offsets[k % length] + (entry.delta * (k / length)));
}

/// Returns the length of the pattern that it read.
std::size_t add_entry(const Json& object, std::string_view base_name, std::size_t number, InputFile& file) {
  const std::string name = fmt::format("{}:{}", printable(base_name), number);
  if (!object.is_object()) throw UsageError(fmt::format("expected an object, found {}", object.type_name()));
  const std::string kernel = field(object, "kernel", kernel_of).value_or("gather");
  if (!kernel.ends_with("gather")) {
    file.omitted.push_back({name, fmt::format("its kernel is {}, which scatters", kernel)});
    return 0;
  }
  SpatterEntry entry = read_entry(object, kernel == "multigather");
  const std::size_t length = entry.offsets.size();
  const std::uint64_t count = saturating_multiply_add(length, entry.count, 0);
  const std::uint64_t last =
      saturating_multiply_add(entry.delta, entry.count - 1, std::ranges::max(entry.offsets));
  if (last >= max_table_size) {
    file.omitted.push_back({name, "too large: its table is past the 2^31 entries that 32-bit indices reach"});
  } else if (count > max_count) {
    file.omitted.push_back({name, "too large for memory: it has more than 2^56 indices"});
  } else {
    UserArray& array = file.arrays.emplace_back(UserArray{.entry = std::to_string(number),
                                                          .format = "Spatter " + kernel,
                                                          .count = count,
                                                          .table_size = last + 1,
                                                          .hash = short_hash(entry)});
    array.read = [entry = std::move(entry)](Range block, double* out) { compute_indices(entry, block, out); };
  }
  return length;
}

Json parse_json(std::string_view text) {
  if (trim(text).empty()) throw UsageError("the file is empty");
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > max_depth) throw UsageError("not a Spatter pattern file: the JSON is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, shallow, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.ID] cause"
    throw UsageError(
        fmt::format("not a Spatter pattern file (JSON): {}", cause.substr(cause.find("] ") + 2, 200)));
  }
}

}  // namespace

InputFile parse_spatter(std::string_view json, std::string_view base_name) {
  Json entries = parse_json(json);
  if (entries.is_object() && entries.contains("pattern")) entries = Json::array({entries});
  if (!entries.is_array() || entries.empty()) {
    throw UsageError("not a Spatter pattern file: expected an array of one or more entries");
  }
  InputFile file;
  std::size_t total_length = 0;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    try {
      total_length += add_entry(entries[k], base_name, k, file);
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
