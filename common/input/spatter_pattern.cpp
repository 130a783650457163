#include "common/input/spatter_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <string>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

using Fields = std::vector<std::string>;

std::uint64_t number(std::string_view text) {
  if (const auto value = to_unsigned(text)) return *value;
  throw UsageError(fmt::format("'{}' is not a whole number of 0 or more", excerpt(text)));
}

std::vector<std::uint64_t> numbers(std::string_view list) {
  std::vector<std::uint64_t> values;
  for (const std::string& item : split(list, ',')) values.push_back(number(item));
  return values;
}

std::uint64_t checked_length(std::uint64_t length) {
  if (length == 0 || length > max_pattern_length) {
    throw UsageError(fmt::format("a pattern has 1 to {} entries, not {}", max_pattern_length, length));
  }
  return length;
}

SpatterPattern uniform(const Fields& fields) {
  if (fields.size() != 3 && fields.size() != 4) throw UsageError("write UNIFORM:length:stride[:delta|NR]");
  const std::uint64_t length = checked_length(number(fields[1]));
  const std::uint64_t stride = number(fields[2]);
  SpatterPattern pattern;
  for (std::uint64_t j = 0; j < length; ++j) pattern.offsets.push_back(saturating_multiply_add(j, stride, 0));
  if (fields.size() == 4) {
    const bool no_reuse = lower_case(fields[3]) == "nr";
    pattern.delta = no_reuse ? saturating_multiply_add(length, stride, 0) : number(fields[3]);
  }
  return pattern;
}

SpatterPattern mostly_stride_one(const Fields& fields) {
  if (fields.size() != 4) throw UsageError("write MS1:length:positions:gaps");
  const std::uint64_t length = checked_length(number(fields[1]));
  const std::vector<std::uint64_t> positions = numbers(fields[2]);
  const std::vector<std::uint64_t> gaps = numbers(fields[3]);
  if (gaps.size() != 1 && gaps.size() != positions.size()) {
    throw UsageError(fmt::format("MS1 has {} positions and {} gaps; give one gap, or one for each position",
                                 positions.size(), gaps.size()));
  }
  std::map<std::uint64_t, std::uint64_t> gap_at;
  for (std::size_t k = 0; k < positions.size(); ++k) {
    if (positions[k] >= length) {
      throw UsageError(fmt::format("MS1 position {} is past the pattern's {} entries", positions[k], length));
    }
    gap_at[positions[k]] = gaps[gaps.size() == 1 ? 0 : k];
  }
  SpatterPattern pattern;
  std::uint64_t after = 0;  // one past the previous offset
  for (std::uint64_t j = 0; j < length; ++j) {
    const auto gap = gap_at.find(j);
    after = saturating_multiply_add(1, after, gap == gap_at.end() ? 1 : gap->second);
    if (after == 0) throw UsageError("an MS1 gap of 0 at position 0 gives a negative index");
    pattern.offsets.push_back(after - 1);
  }
  return pattern;
}

SpatterPattern laplacian(const Fields& fields) {
  if (fields.size() != 4) throw UsageError("write LAPLACIAN:dimensions:order:size");
  const std::uint64_t dimensions = number(fields[1]);
  const std::uint64_t order = number(fields[2]);
  const std::uint64_t size = number(fields[3]);
  if (dimensions == 0 || order == 0 || size == 0) throw UsageError("LAPLACIAN takes three numbers above 0");
  checked_length(saturating_multiply_add(saturating_multiply_add(dimensions, order, 0), 2, 1));

  std::vector<std::uint64_t> arm;  // the distances from the centre, axis by axis
  std::uint64_t step = 1;
  for (std::uint64_t axis = 0; axis < dimensions; ++axis) {
    for (std::uint64_t k = 1; k <= order; ++k) arm.push_back(saturating_multiply_add(k, step, 0));
    step = saturating_multiply_add(step, size, 0);
  }
  const std::uint64_t centre = arm.back();
  SpatterPattern pattern{.offsets = {}, .delta = 1};
  for (const std::uint64_t distance : arm | std::views::reverse) pattern.offsets.push_back(centre - distance);
  pattern.offsets.push_back(centre);
  for (const std::uint64_t distance : arm)
    pattern.offsets.push_back(saturating_multiply_add(1, centre, distance));
  return pattern;
}

}  // namespace

std::uint64_t saturating_multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const __uint128_t exact = (static_cast<__uint128_t>(a) * b) + c;
  return static_cast<std::uint64_t>(std::min<__uint128_t>(exact, std::numeric_limits<std::uint64_t>::max()));
}

SpatterPattern parse_spatter_pattern(std::string_view text) {
  const Fields fields = split(text, ':');
  const std::string kind = lower_case(fields.front());
  if (kind == "uniform") return uniform(fields);
  if (kind == "ms1") return mostly_stride_one(fields);
  if (kind == "laplacian") return laplacian(fields);
  if (fields.size() == 1) return {.offsets = numbers(text), .delta = std::nullopt};
  throw UsageError(
      fmt::format("'{}' is not a kind of pattern; valid: UNIFORM, MS1, LAPLACIAN", excerpt(fields.front())));
}

}  // namespace lanewarp
