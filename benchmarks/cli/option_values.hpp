// One value of an option, from its text. Each function throws UsageError with what would be valid.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "benchmarks/plan/options.hpp"
#include "common/error.hpp"

namespace lanewarp {

[[noreturn]] void refuse_unknown(std::string_view text, const auto& valid) {
  throw UsageError(fmt::format("'{}' is not known; valid: {}", text, fmt::join(valid, ", ")));
}

/// The position of `text` among `valid`.
std::size_t require_one_of(std::string_view text, const auto& valid) {
  const auto found = std::ranges::find(valid, text);
  if (found == valid.end()) refuse_unknown(text, valid);
  return found - valid.begin();
}

template <class Enum>
Enum parse_name(std::string_view text) {
  return static_cast<Enum>(require_one_of(text, names(Enum{})));
}

/// An instruction set must be one that this CPU runs.
std::string parse_variant(std::string_view text);

int parse_threads(std::string_view text);

/// From 0 to `most`, in plain digits.
std::uint64_t parse_whole(std::string_view text, std::uint64_t most);

/// By its name, or as itself.
char parse_character(std::string_view text, std::span<const std::pair<std::string_view, char>> valid);

/// `ROLE=FILE`, unless the whole names a file.
Input parse_input(const std::string& text);

}  // namespace lanewarp
