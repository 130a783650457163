// The kinds of option that the command line has, on top of CLI11: lists, flags, counts and names.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <span>

#include "benchmarks/cli/command_line.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {

std::string listed(auto&& items) { return fmt::format("{}", fmt::join(items, ", ")); }

std::string unknown(std::string_view text, auto&& valid) {
  return fmt::format("'{}' is not known; valid: {}", text, listed(valid));
}

/// CLI11's test of membership, with a message like our others.
CLI::Validator one_of(auto&& range) {
  const std::vector<std::string> valid(range.begin(), range.end());
  return {[valid, is_member = CLI::IsMember(valid)](std::string& text) {
            return is_member(text).empty() ? "" : unknown(text, valid);
          },
          ""};
}

/// Hands each value to `store`, whose UsageError then gets the option's name.
inline CLI::Validator stored_by(std::function<void(const std::string&)> store) {
  const auto attempt = [store = std::move(store)](const std::string& text) -> std::string {
    try {
      store(text);
      return "";
    } catch (const UsageError& error) {
      return error.what();
    }
  };
  return {attempt, ""};
}

/// The options under one heading of the help. Their values are checked and stored by validators.
struct OptionGroup {
  CLI::App& app;
  const char* heading;

  CLI::Option* value(const std::string& name, const char* kind, const std::string& help) const {
    return app.add_option(name)->description(help)->type_name(kind)->take_all()->group(heading);
  }

  CLI::Option* list(const std::string& name, const std::string& help) const {
    return value(name, "LIST", help)->delimiter(',')->transform([](const std::string& text) {
      return std::string(trim(text));
    });
  }

  /// `--name=false` takes it back.
  void flag(const std::string& name, const std::string& help, std::function<void(bool)> set) const {
    app.add_flag_function(
           name, [set = std::move(set)](std::int64_t value) { set(value > 0); }, help)
        ->take_last()
        ->check(CLI::TypeValidator<bool>("true or false").description(""))
        ->group(heading);
  }

  void flag(const std::string& name, const std::string& help, bool& into) const {
    flag(name, help, [&into](bool on) { into = on; });
  }

  /// In decimal, whereas CLI11 would read 010 as octal.
  template <class T>
  void whole(const std::string& name, const char* kind, const std::string& help, std::uint64_t most,
             T& into) const {
    const auto decimal = [](const std::string& text) {
      if (const auto number = to_unsigned(text)) return std::to_string(*number);
      throw CLI::ValidationError(fmt::format("'{}' is not a whole number of 0 or more", text));
    };
    value(name, kind, help)
        ->transform(decimal)
        ->check(CLI::Range(std::uint64_t{0}, most).description(""))
        ->each([&into](const std::string& text) { into = std::stoull(text); });
  }

  void counts(const std::string& name, const std::string& help, auto& into) const {
    using T = typename std::remove_reference_t<decltype(into)>::value_type;
    list(name, help)->check(stored_by([&into](const std::string& text) {
      for (const std::size_t count :
           parse_counts(text, std::min<std::size_t>(max_count, std::numeric_limits<T>::max())))
        into.push_back(static_cast<T>(count));
    }));
  }

  template <class Enum>
  void names_of(const std::string& name, std::vector<Enum>& into,
                const std::vector<std::string_view>& valid) const {
    list(name, listed(valid))->check(one_of(valid))->each([&into](const std::string& text) {
      into.push_back(named<Enum>(text));
    });
  }

  template <class Enum>
  void names_of(const std::string& name, std::vector<Enum>& into) const {
    constexpr auto all = names(Enum{});
    names_of(name, into, {all.begin(), all.end()});
  }

  /// By its name, or as itself.
  void character(const std::string& name, const std::string& help,
                 std::span<const std::pair<std::string_view, char>> valid, std::optional<char>& into) const {
    std::map<std::string, std::string> name_of_character;
    for (const auto& [word, character] : valid) name_of_character[{character}] = word;
    value(name, "NAME", help + listed(valid | std::views::keys))
        ->transform(CLI::Transformer(name_of_character).description(""))
        ->check(one_of(valid | std::views::keys))
        ->each([valid, &into](const std::string& text) {
          into = std::ranges::find(valid, text, [](const auto& entry) { return entry.first; })->second;
        });
  }
};

}  // namespace lanewarp
