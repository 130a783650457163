#include "benchmarks/cli/option_values.hpp"

#include <ranges>

#include "benchmarks/plan/case.hpp"
#include "common/host/team.hpp"
#include "common/text.hpp"
#include "cpu/dispatch.hpp"

namespace lanewarp {

std::string parse_variant(std::string_view text) {
  const VariantInfo* known = find_variant(text);
  if (known == nullptr) refuse_unknown(text, known_variants() | std::views::transform(&VariantInfo::name));
  if (known->side == Side::gpu || known->role != Role::ours) return std::string(text);
  const auto sets = cpu::instruction_sets();
  const auto set = std::ranges::find(sets, text, &cpu::InstructionSet::name);
  if (set != sets.end() && set->missing_feature.empty()) return std::string(text);
  std::vector<std::string_view> valid{"auto"};
  for (const auto& other : sets) {
    if (other.missing_feature.empty()) valid.push_back(other.name);
  }
  throw UsageError(fmt::format("this CPU cannot run {}: it lacks {}; valid on it: {}", text,
                               set != sets.end() ? set->missing_feature : text, fmt::join(valid, ", ")));
}

int parse_threads(std::string_view text) {
  if (text == "all") return all_threads;
  if (!to_finite(text) && text.find('^') == std::string_view::npos) {
    throw UsageError(
        fmt::format("'{}' is not known; valid: all, or a number from 1 to {}", text, team::max_threads));
  }
  return static_cast<int>(parse_count(text, team::max_threads));
}

std::uint64_t parse_whole(std::string_view text, std::uint64_t most) {
  const auto value = to_unsigned(text);
  if (!value || *value > most)
    throw UsageError(fmt::format("'{}' is not a whole number from 0 to {}", text, most));
  return *value;
}

char parse_character(std::string_view text, std::span<const std::pair<std::string_view, char>> valid) {
  for (const auto& [name, character] : valid) {
    if (text == name || text == std::string_view(&character, 1)) return character;
  }
  refuse_unknown(text, valid | std::views::keys);
}

Input parse_input(const std::string& text) {
  const std::size_t equals = text.find('=');
  std::error_code unreadable;
  if (equals == std::string::npos || text.find('/') < equals || std::filesystem::exists(text, unreadable))
    return {"", text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace lanewarp
