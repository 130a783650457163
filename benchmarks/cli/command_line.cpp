#include "benchmarks/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "benchmarks/cli/option_parser.hpp"
#include "benchmarks/cli/option_values.hpp"
#include "benchmarks/cli/process.hpp"
#include "benchmarks/output/build_info.hpp"
#include "benchmarks/plan/presets.hpp"
#include "common/input/binary.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr const char* introduction =
    R"(Runs the same loops on CPU SIMD and on the GPU, checks every answer and records the times.

Commands:
  bench [options]            measure (the default)
  verify [options]           check every variant without timing
  list [options]             name the cases that bench would measure
  info                       describe this machine
  inspect FILE... [--json]   say what is read from an input file
  report FILE... --out DIR   charts, tables and a page, from result files
  claims | targets FILE      verdicts on GPU and SIMD folklore; our kernels against their peers
  advise FILE ...            which side to use for a loop of a given size
  compare OLD NEW            what changed between two runs)";

constexpr const char* examples = R"(Examples:
  lanewarp --out quick.json
  lanewarp bench --preset full --out full.json.gz
  lanewarp bench --workload reduce --type f32 --size 2^10:2^28 --threads 1,all
  lanewarp bench --workload gather --pattern random,stride-16 --table-size 1e6 --size 64M
  lanewarp bench --workload add --size 2^20 --block 32:1024 --grid 1,132
  lanewarp bench --input amg.json --type f64 --out amg-result.json
  lanewarp bench --workload add --input x=a.npy --input y=table.csv --column price
  lanewarp verify --side gpu --size 1000003

A LIST is comma-separated and replaces its axis in every sweep of the preset.
Exit status: 0 done; 1 a wrong result or a failure while running; 2 a wrong call or bad input.)";

/// The call as the result file records it: it must hold no path of this machine.
std::string without_folders(std::string line, const std::vector<std::string>& arguments) {
  std::string_view previous;
  for (const std::string& argument : arguments) {
    const auto takes_file = [](std::string_view name) {
      return name == "--out" || name == "--benchmark_out" || name == "--input";
    };
    const std::size_t equals = argument.find('=');
    const bool joined =
        equals != std::string::npos && takes_file(std::string_view(argument).substr(0, equals));
    std::string shown = argument;
    if (joined || takes_file(previous)) {
      const Input given = parse_input(joined ? argument.substr(equals + 1) : argument);
      shown = (joined ? argument.substr(0, equals + 1) : "") + (given.role.empty() ? "" : given.role + "=") +
              given.file.filename().string();
    }
    line += " " + shell_quoted(shown);
    previous = argument;
  }
  return line;
}

/// Appends what `parse` makes of a text.
template <class T>
OptionParser::Take into(std::vector<T>& values, auto parse) {
  return [&values, parse](const std::string& text) { values.push_back(parse(text)); };
}

/// Appends a count, or a doubling range of them.
template <class T>
OptionParser::Take counts_into(std::vector<T>& values) {
  return [&values](const std::string& text) {
    const std::size_t most = std::min<std::size_t>(max_count, std::numeric_limits<T>::max());
    for (const std::size_t count : parse_counts(text, most)) values.push_back(static_cast<T>(count));
  };
}

std::string listed(auto&& items) { return fmt::format("{}", fmt::join(items, ", ")); }

template <class Enum>
void add_named_list(OptionParser& parser, const std::string& name, std::vector<Enum>& values) {
  parser.list(name, listed(names(Enum{})), into(values, parse_name<Enum>));
}

void add_case_options(OptionParser& parser, Selection& chosen, const Registry& registry) {
  parser.begin_group("Cases");
  parser.value(
      "--preset", "NAME", "quick (a minute; the default), full (up to 8 minutes) or claims",
      [&](const std::string& text) { chosen.preset = preset_names[require_one_of(text, preset_names)]; });
  parser.list("--workload", listed(registry.offered_names()), [&](const std::string& text) {
    require_one_of(text, registry.offered_names());
    chosen.workloads.push_back(registry.find_workload(text));
  });
  add_named_list(parser, "--side", chosen.sides);
  parser.list("--variant", listed(known_variants() | std::views::transform(&VariantInfo::name)),
              into(chosen.variants, parse_variant));
  add_named_list(parser, "--type", chosen.types);
  parser.list("--size", "elements: 1000003, 1e6, 2^20, 64M, or the doubling range 2^10:2^28",
              counts_into(chosen.sizes));
  parser.list("--threads", "numbers, or all", into(chosen.threads, parse_threads));
  add_named_list(parser, "--cache", chosen.caches);
  add_named_list(parser, "--scope", chosen.scopes);
  add_named_list(parser, "--transfer", chosen.transfers);
  parser.list("--block", "threads in a GPU block; numbers or doubling ranges", counts_into(chosen.blocks));
  parser.list("--grid", "blocks in the grid of the strided variant", counts_into(chosen.grids));
}

void add_input_options(OptionParser& parser, Options& options) {
  parser.begin_group("Your own data");
  Selection& chosen = options.selection;
  parser.value("--input", "[ROLE=]FILE",
               "an array: .npy, .mtx, text or CSV, raw binary, or Spatter's JSON; repeatable",
               into(chosen.inputs, parse_input));
  parser.value("--column", "[ROLE=]COLUMN", "of a table: its name, or its number from 1; repeatable",
               [&](const std::string& text) { chosen.columns.push_back(text); });
  parser.value("--index-base", "0|1", "what a file's indices count from (default 0)",
               [&](const std::string& text) { chosen.index_base = static_cast<int>(parse_whole(text, 1)); });
  parser.value(
      "--delimiter", "NAME", "of a table, where it cannot be told: " + listed(delimiters | std::views::keys),
      [&](const std::string& text) { chosen.reading.delimiter = parse_character(text, delimiters); });
  parser.value("--decimal", "NAME", "likewise: point or comma", [&](const std::string& text) {
    constexpr std::array<std::pair<std::string_view, char>, 2> marks{{{"point", '.'}, {"comma", ','}}};
    chosen.reading.decimal = parse_character(text, marks);
  });
  parser.value("--skip-lines", "N", "likewise: the lines above the values",
               [&](const std::string& text) { chosen.reading.skip_lines = parse_whole(text, 1000); });
  parser.flag("--wrapped", "a text file is one array that wraps over lines, as Fortran prints it",
              [&] { chosen.reading.wrapped = true; });
  parser.value("--raw-type", "[ROLE=]NAME", "of a raw file, in place of --type: " + listed(raw_types),
               [&](const std::string& text) {
                 const std::size_t start = text.find('=') + 1;
                 require_one_of(text.substr(start), raw_types);
                 chosen.raw_types[text.substr(0, start == 0 ? 0 : start - 1)] = text.substr(start);
               });
  parser.flag("--json", "the same as --benchmark_format=json", [&] { options.format = Format::json; });
}

void add_run_options(OptionParser& parser, Options& options) {
  parser.begin_group("The run");
  for (const char* name : {"--out", "--benchmark_out"}) {
    parser.value(name, "FILE", "the result file; gzipped if it ends in .gz", [&](const std::string& text) {
      if (text.empty()) throw UsageError("the file's name is empty");
      options.out = text;
    });
  }
  parser.value("--label", "TEXT", "names the run in charts and tables",
               [&](const std::string& text) { options.label = text; });
  parser.value("--device", "N", "which GPU (default 0)", [&](const std::string& text) {
    options.device = static_cast<int>(parse_whole(text, std::numeric_limits<int>::max()));
  });
  parser.value("--seed", "N", "of the generated data (default 1)", [&](const std::string& text) {
    options.seed = parse_whole(text, std::numeric_limits<std::uint64_t>::max());
  });
  parser.value("--time-limit", "SECONDS", "drop the largest sizes to stay within it; 0 for none",
               [&](const std::string& text) { options.time_limit = parse_number(text, 0, 1e9); });
}

void add_google_benchmark_options(OptionParser& parser, Options& options) {
  parser.begin_group("As in Google Benchmark");
  parser.value("--benchmark_filter", "REGEX", "only names that match; with a leading -, that do not",
               [&](const std::string& text) { options.selection.filter = text; });
  parser.value("--benchmark_repetitions", "N", "under 6 there is no interval", [&](const std::string& text) {
    options.repetitions = static_cast<int>(parse_count(text, 100'000));
  });
  parser.value("--benchmark_min_time", "TIME", "of one repetition: 0.1s, or 20x for that many calls",
               [&](const std::string& text) {
                 const std::string number = text.substr(0, text.size() - 1);
                 if (text.ends_with('x')) {
                   options.calls = static_cast<std::int64_t>(parse_count(number, 1'000'000'000));
                 } else {
                   options.min_seconds = parse_number(text.ends_with('s') ? number : text, 0, 3600);
                 }
               });
  parser.value("--benchmark_format", "NAME", "of standard output: console, json or csv",
               [&](const std::string& text) { options.format = parse_name<Format>(text); });
  parser.value("--benchmark_out_format", "NAME", "json",
               [](const std::string& text) { require_one_of(text, std::array{"json"}); });
  parser.flag("--benchmark_list_tests", "the same as list", [&] { options.command = Command::list; });
  parser.flag("--benchmark_dry_run", "one call of each case", [&] { options.dry_run = true; });
}

void add_axis_options(OptionParser& parser, Selection& chosen, const Registry& registry) {
  parser.begin_group("Workloads' own axes");
  std::map<std::string, OptionParser::Take> axes;
  for (const Workload* workload : registry.offered_workloads()) {
    for (const Axis& axis : workload->definition().axes) {
      const auto take = [&](const std::string& text) {
        chosen.axes[axis.name].push_back(axis.canonical(text));
      };
      // A loop's axis may have the name of an option; then only --axis reaches it.
      if (!axes.emplace(axis.name, take).second || parser.has("--" + axis.name)) continue;
      parser.list("--" + axis.name,
                  fmt::format("{}: {} (default {})", workload->name(), axis.help, axis.fallback), take);
    }
  }
  parser.value("--axis", "NAME=LIST", "any of the above", [axes](const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto found = axes.find(text.substr(0, equals));
    if (found == axes.end()) refuse_unknown(text.substr(0, equals), axes | std::views::keys);
    if (equals == std::string::npos) throw UsageError(fmt::format("write {}=LIST", text));
    for (const std::string& item : split(text.substr(equals + 1), ',')) found->second(item);
  });
}

/// Removes it from the front of `arguments`, if it is there.
Command take_command(std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.front().starts_with('-')) return Command::bench;
  const std::string word = arguments.front();
  if (std::ranges::count(names(Command{}), word) == 0) {
    throw UsageError(fmt::format("'{}' is not a command; valid: {}, {}", word, listed(names(Command{})),
                                 listed(python_commands)));
  }
  arguments.erase(arguments.begin());
  return parse_name<Command>(word);
}

}  // namespace

std::optional<Options> parse_command_line(std::vector<std::string> arguments, const Registry& registry) {
  Options options{.command_line = without_folders(registry.command, arguments)};
  Selection& chosen = options.selection;
  options.command = take_command(arguments);
  const bool inspects = options.command == Command::inspect;
  if (options.command == Command::verify) chosen.preset = "verify";

  OptionParser parser(introduction, examples,
                      fmt::format("lanewarp {} ({})", build_info().version, build_info().commit));
  add_case_options(parser, chosen, registry);
  add_input_options(parser, options);
  add_run_options(parser, options);
  add_google_benchmark_options(parser, options);
  add_axis_options(parser, chosen, registry);
  const auto words = parser.parse(std::move(arguments));
  if (!words) return std::nullopt;

  for (const std::string& word : *words) {
    if (!inspects || word.starts_with('-'))
      throw UsageError(fmt::format("'{}' is not an option; valid: {}", word, listed(parser.names())));
    chosen.inputs.push_back(parse_input(word));
  }
  if (chosen.inputs.empty() && inspects) throw UsageError("inspect needs a file");
  if (chosen.inputs.empty() && (!chosen.columns.empty() || chosen.index_base))
    throw UsageError("--column and --index-base need an input file");
  if (chosen.reading.wrapped && !chosen.columns.empty())
    throw UsageError("--wrapped reads every column; leave out --column");
  return options;
}

}  // namespace lanewarp
