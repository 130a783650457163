// What the user asked for, parsed and valid in itself. An empty list leaves that axis to the preset.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/input/read.hpp"
#include "common/workload.hpp"

namespace lanewarp {

enum class Command : std::uint8_t { bench, verify, list, info, inspect };
enum class Format : std::uint8_t { console, json, csv };

constexpr std::array<std::string_view, 5> names(Command) {
  return {"bench", "verify", "list", "info", "inspect"};
}
constexpr std::array<std::string_view, 3> names(Format) { return {"console", "json", "csv"}; }

using AxisLists = std::map<std::string, std::vector<std::string>, std::less<>>;

struct Input {
  std::string role;  ///< empty when it was left out
  std::filesystem::path file;
  std::string member{};  ///< as in FILE:MEMBER
};

struct Selection {
  std::string preset = "quick";
  std::vector<const Workload*> workloads{};
  std::vector<Side> sides{};
  std::vector<std::string> variants{};
  std::vector<Type> types{};
  std::vector<std::size_t> sizes{};
  std::vector<int> threads{};
  std::vector<Team> teams{};
  std::vector<Cache> caches{};
  std::vector<Scope> scopes{};
  std::vector<Transfer> transfers{};
  std::vector<unsigned> blocks{};
  std::vector<unsigned> grids{};
  AxisLists axes{};
  std::vector<Input> inputs{};
  std::vector<std::string> columns{};              ///< each `[ROLE=]COLUMN`
  std::map<std::string, std::string> raw_types{};  ///< by role; the empty one is for the rest
  ReadOptions reading{};
  std::optional<int> index_base{};
  std::string filter{};
  std::optional<int> device{};

  bool includes(Side side) const;

  /// Whether any axis but the side is replaced.
  bool replaces_an_axis() const;
};

struct Options {
  Command command = Command::bench;
  Selection selection{};
  std::uint64_t seed = 1;
  std::optional<int> repetitions{};
  std::optional<double> min_seconds{};
  std::optional<std::int64_t> calls{};  ///< for each repetition, in place of `min_seconds`
  std::optional<double> time_limit{};
  bool dry_run = false;
  bool energy = false;
  bool report_aggregates_only = false;   ///< in the file and on standard output
  bool display_aggregates_only = false;  ///< on standard output
  std::map<std::string, std::string> context{};
  Format format = Format::console;
  std::filesystem::path out{};
  std::string label{};
  std::string command_line{};  ///< with files by their base names, to be recorded

  bool prints_the_file() const { return out == "-" || out == "/dev/stdout"; }
};

}  // namespace lanewarp
