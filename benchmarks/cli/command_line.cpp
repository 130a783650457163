#include "benchmarks/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>
#include <ranges>
#include <set>
#include <sstream>

#include "benchmarks/cli/option_group.hpp"
#include "benchmarks/cli/process.hpp"
#include "benchmarks/output/build_info.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "benchmarks/plan/presets.hpp"
#include "common/error.hpp"
#include "common/input/binary.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr const char* introduction =
    R"(Runs the same loops on CPU SIMD and on the GPU, checks every answer and records the times.

Commands:
  bench [options]            measure (the default)
  try FILE [options]         measure your own C or C++ function on both sides; see try --help
  verify [options]           check every variant without timing
  list [options]             name the cases that bench would measure
  info                       describe this machine
  inspect FILE... [--json]   say what is read from an input file
  report FILE... --out DIR   charts, tables and a page, from result files
  plot | table FILE... ...   one figure or one table of your choosing; see plot --help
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

/// `FILE[:MEMBER]`, if that file is there. A name may have colons of its own.
std::optional<Input> existing_input(const std::string& text) {
  for (std::size_t end = text.size(); end != 0 && end != std::string::npos; end = text.rfind(':', end - 1)) {
    std::error_code unreadable;
    const auto status = std::filesystem::status(text.substr(0, end), unreadable);
    if (exists(status) && (end == text.size() || !is_directory(status)))
      return Input{"", text.substr(0, end), text.substr(std::min(end + 1, text.size()))};
  }
  return std::nullopt;
}

/// `ROLE=FILE[:MEMBER]`, unless the whole names a file.
Input parse_input(const std::string& text) {
  if (const auto whole = existing_input(text)) return *whole;
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || text.find('/') < equals) return {"", text};
  Input input = existing_input(text.substr(equals + 1)).value_or(Input{"", text.substr(equals + 1)});
  input.role = text.substr(0, equals);
  return input;
}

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
              given.file.filename().string() + (given.member.empty() ? "" : ":" + given.member);
    }
    line += " " + shell_quoted(shown);
    previous = argument;
  }
  return line;
}

/// An instruction set must be one that this CPU runs.
void require_runnable(const ListedVariant& variant) {
  if (!variant.is_standard || variant.side == Side::gpu || variant.role != Role::ours) return;
  const std::vector<std::string> present = simd_variants();
  if (std::ranges::count(present, variant.name) > 0) return;
  const auto sets = cpu::instruction_sets();
  const auto set = std::ranges::find(sets, variant.name, &cpu::InstructionSet::name);
  throw UsageError(fmt::format("this CPU cannot run {}: it lacks {}; valid on it: scalar, auto, simple, {}",
                               variant.name, set != sets.end() ? set->missing_feature : variant.name,
                               listed(present)));
}

int parse_threads(std::string_view text) {
  if (text == "all") return all_threads;
  if (!to_finite(text) && text.find('^') == std::string_view::npos)
    throw UsageError(
        unknown(text, std::array{fmt::format("all, or a number from 1 to {}", team::max_threads)}));
  return static_cast<int>(parse_count(text, team::max_threads));
}

std::vector<std::string_view> offered_types(const Registry& registry) {
  std::set<Type> types;
  for (const Workload* workload : registry.offered_workloads())
    std::ranges::copy(registry.types_of(*workload), std::inserter(types, types.end()));
  std::vector<std::string_view> spelled;
  for (const Type type : types) spelled.push_back(name_of(type));
  return spelled;
}

void add_case_options(CLI::App& app, Selection& chosen, const Registry& registry) {
  const OptionGroup group{app, "Cases"};
  group
      .value("--preset", "NAME",
             "quick (a minute; the default), full (all workloads, in up to 20 minutes), claims, "
             "calls (back to back, and mapped) or peers (for targets)")
      ->check(one_of(preset_names))
      ->each([&](const std::string& text) { chosen.preset = text; });
  group.list("--workload", listed(registry.offered_names()))
      ->check(one_of(registry.offered_names()))
      ->each([&](const std::string& text) { chosen.workloads.push_back(registry.find_workload(text)); });
  group.names_of("--side", chosen.sides);
  const auto variants = registry.variants | std::views::transform(&Variant::name);
  group.list("--variant", listed(variants))
      ->check(one_of(variants))
      ->check(stored_by([&](const std::string& text) {
        require_runnable(*registry.find_variant(text));
        chosen.variants.push_back(text);
      }));
  group.names_of("--type", chosen.types, offered_types(registry));
  group.counts("--size", "elements: 1000003, 1e6, 2^20, 64M, or the doubling range 2^10:2^28", chosen.sizes);
  group.list("--threads", "numbers, or all")->check(stored_by([&](const std::string& text) {
    chosen.threads.push_back(parse_threads(text));
  }));
  const auto has_own_team = [](const Workload* workload) { return workload->find_axis("team") != nullptr; };
  if (std::ranges::none_of(registry.offered_workloads(), has_own_team))
    group.names_of("--team", chosen.teams);
  group.names_of("--cache", chosen.caches);
  group.names_of("--scope", chosen.scopes);
  group.names_of("--transfer", chosen.transfers);
  group.counts("--block", "threads in a GPU block; numbers or doubling ranges", chosen.blocks);
  group.value("--with", "FILE", "your own version of the workload, in C, C++ or CUDA; repeatable");
  group.counts("--grid", "blocks in the grid of the strided variant", chosen.grids);
}

void add_input_options(CLI::App& app, Options& options) {
  static constexpr std::array<std::pair<std::string_view, char>, 2> marks{{{"point", '.'}, {"comma", ','}}};
  const OptionGroup group{app, "Your own data"};
  Selection& chosen = options.selection;
  group
      .value("--input", "[ROLE=]FILE[:MEMBER]",
             "an array: .npy, .npz, .mtx, text or CSV, raw binary, or Spatter's JSON; it may be compressed "
             "or in an archive; repeatable")
      ->each([&](const std::string& text) { chosen.inputs.push_back(parse_input(text)); });
  group
      .value("--column", "[ROLE=]COLUMN",
             "of a table or a 2-D array: its name, or its number from 1; repeatable")
      ->each([&](const std::string& text) { chosen.columns.push_back(text); });
  group
      .value("--missing", "NAME",
             "what a cell without a value is: refuse (the default), skip (its row) or nan")
      ->check(one_of(names(Missing{})))
      ->each([&](const std::string& text) { chosen.reading.missing = named<Missing>(text); });
  group.whole("--index-base", "0|1", "what a file's indices count from (default 0)", 1, chosen.index_base);
  group.character("--delimiter", "of a table, where it cannot be told: ", delimiters,
                  chosen.reading.delimiter);
  group.character("--decimal", "likewise: ", marks, chosen.reading.decimal);
  group.whole("--skip-lines", "N", "likewise: the lines above the values", 1000, chosen.reading.skip_lines);
  group.flag("--wrapped", "a text file is one array that wraps over lines, as Fortran prints it",
             chosen.reading.wrapped);
  group.value("--raw-type", "[ROLE=]NAME", "of a raw file, in place of --type: " + listed(raw_types))
      ->check(stored_by([&](const std::string& text) {
        const std::size_t start = text.find('=') + 1;
        if (const std::string fault = one_of(raw_types)(text.substr(start)); !fault.empty())
          throw UsageError(fault);
        chosen.raw_types[text.substr(0, start == 0 ? 0 : start - 1)] = text.substr(start);
      }));
  group.flag("--json", "the same as --benchmark_format=json", [&](bool on) {
    if (on) options.format = Format::json;
  });
}

void add_run_options(CLI::App& app, Options& options) {
  const OptionGroup group{app, "The run"};
  group
      .value("--out,--benchmark_out", "FILE",
             "the result file; gzipped if it ends in .gz; - for standard output")
      ->check(stored_by([&](const std::string& text) {
        if (text.empty()) throw UsageError("the file's name is empty");
        options.out = text;
      }));
  group.value("--label", "TEXT", "names the run in charts and tables")->each([&](const std::string& text) {
    options.label = text;
  });
  group.whole("--device", "N", "which GPU (default 0)", std::numeric_limits<int>::max(),
              options.selection.device);
  group.whole("--seed", "N", "of the generated data (default 1)", std::numeric_limits<std::uint64_t>::max(),
              options.seed);
  group.value("--time-limit", "SECONDS", "drop the largest sizes to stay within it; 0 for none")
      ->check(stored_by([&](const std::string& text) { options.time_limit = parse_number(text, 0, 1e9); }));
  group.flag("--energy", "afterwards meter the fastest cases at three sizes, for 5 s each", options.energy);
}

void add_google_benchmark_options(CLI::App& app, Options& options) {
  const OptionGroup group{app, "As in Google Benchmark"};
  group.value("--benchmark_filter", "REGEX", "only names that match; with a leading -, that do not")
      ->each([&](const std::string& text) { options.selection.filter = text; });
  group.value("--benchmark_repetitions", "N", "under 6 there is no interval")
      ->check(stored_by([&](const std::string& text) {
        options.repetitions = static_cast<int>(parse_count(text, 100'000));
      }));
  group.value("--benchmark_min_time", "TIME", "of one repetition: 0.1s, or 20x for that many calls")
      ->check(stored_by([&](const std::string& text) {
        const std::string number = text.substr(0, text.size() - 1);
        if (text.ends_with('x')) {
          options.calls = static_cast<std::int64_t>(parse_count(number, 1'000'000'000));
        } else {
          options.calls.reset();
          options.min_seconds = parse_number(text.ends_with('s') ? number : text, 0, 3600);
        }
      }));
  group.value("--benchmark_format", "NAME", "of standard output: console, json or csv")
      ->check(one_of(names(Format{})))
      ->each([&](const std::string& text) { options.format = named<Format>(text); });
  group.value("--benchmark_out_format", "NAME", "json")->check(one_of(std::array{"json"}));
  group.flag("--benchmark_report_aggregates_only", "mean, median, stddev and cv in place of the repetitions",
             options.report_aggregates_only);
  group.flag("--benchmark_display_aggregates_only", "the same, on standard output alone",
             options.display_aggregates_only);
  group.list("--benchmark_context", "KEY=VALUE pairs for the file's context")
      ->check(stored_by([&](const std::string& text) {
        const std::size_t equals = text.find('=');
        if (equals == 0 || equals == std::string::npos)
          throw UsageError(fmt::format("'{}' is not KEY=VALUE", text));
        options.context[text.substr(0, equals)] = text.substr(equals + 1);
      }));
  group.value("--benchmark_color", "WHEN", "the output has none")
      ->check(one_of(std::array{"auto", "false", "no", "0"}));
  group.flag("--benchmark_list_tests", "the same as list",
             [&, command = options.command](bool on) { options.command = on ? Command::list : command; });
  group.flag("--benchmark_dry_run", "one call of each case", options.dry_run);
}

/// As in Google Benchmark, BENCHMARK_FILTER gives the default of --benchmark_filter, and so on. Returns the
/// arguments that the variables stand for.
std::vector<std::string> parse_variables(CLI::App& app) {
  std::vector<std::string> arguments;
  for (const std::string flag :
       {"color", "context", "counters_tabular", "display_aggregates_only", "dry_run",
        "enable_random_interleaving", "filter", "format", "list_tests", "min_time", "min_warmup_time", "out",
        "out_format", "perf_counters", "repetitions", "report_aggregates_only", "time_unit"}) {
    std::string variable = "BENCHMARK_" + flag;
    std::ranges::transform(variable, variable.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || *value == '\0') continue;
    if (app.get_option_no_throw("--benchmark_" + flag) == nullptr)
      throw UsageError(
          fmt::format("{} is set, and there is no --benchmark_{} here; unset it", variable, flag));
    try {
      app.parse(std::vector{arguments.emplace_back(fmt::format("--benchmark_{}={}", flag, value))});
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}: {}", variable, error.what()));
    }
  }
  return arguments;
}

void add_axis_options(CLI::App& app, Selection& chosen, const Registry& registry) {
  const OptionGroup group{app, "Workloads' own axes"};
  std::map<std::string, std::function<void(const std::string&)>> axes;
  for (const Workload* workload : registry.offered_workloads()) {
    for (const Axis& axis : workload->definition().axes) {
      const auto store = [&](const std::string& text) {
        chosen.axes[axis.name].push_back(axis.canonical(text));
      };
      // A loop's axis may have the name of an option; then only --axis reaches it.
      if (!axes.emplace(axis.name, store).second || app.get_option_no_throw("--" + axis.name) != nullptr)
        continue;
      group
          .list("--" + axis.name,
                fmt::format("{}: {} (default {})", workload->name(), axis.help, axis.fallback))
          ->check(stored_by(store));
    }
  }
  group.value("--axis", "NAME=LIST", "any of the above")->check(stored_by([axes](const std::string& text) {
    const std::size_t equals = text.find('=');
    const auto found = axes.find(text.substr(0, equals));
    if (found == axes.end()) throw UsageError(unknown(text.substr(0, equals), axes | std::views::keys));
    if (equals == std::string::npos) throw UsageError(fmt::format("write {}=LIST", text));
    for (const std::string& item : split(text.substr(equals + 1), ',')) found->second(item);
  }));
}

/// Removes it from the front of `arguments`, if it is there.
Command take_command(std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.front().starts_with('-')) return Command::bench;
  const std::string word = arguments.front();
  if (std::ranges::count(names(Command{}), word) == 0) {
    throw UsageError(fmt::format("'{}' is not a command; valid: {}, {}, try", word, listed(names(Command{})),
                                 listed(python_commands)));
  }
  arguments.erase(arguments.begin());
  return named<Command>(word);
}

}  // namespace

std::optional<Options> parse_command_line(std::vector<std::string> arguments, const Registry& registry) {
  Options options;
  Selection& chosen = options.selection;
  std::vector<std::string> recorded = arguments;
  options.command = take_command(arguments);
  const bool inspects = options.command == Command::inspect;
  if (options.command == Command::verify) chosen.preset = "verify";

  CLI::App app(introduction, "lanewarp");
  app.footer(examples)->allow_extras();
  app.get_formatter()->enable_description_formatting(false);
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version",
                       fmt::format("lanewarp {} ({})", build_info().version, build_info().commit));
  add_case_options(app, chosen, registry);
  add_input_options(app, options);
  add_run_options(app, options);
  add_google_benchmark_options(app, options);
  add_axis_options(app, chosen, registry);
  if (options.command == Command::bench || options.command == Command::list) {
    const std::vector<std::string> defaults = parse_variables(app);
    recorded.insert(recorded.end() - std::ssize(arguments), defaults.begin(), defaults.end());
  }
  options.command_line = without_folders(registry.command, recorded);
  try {
    std::ranges::reverse(arguments);  // as CLI11 takes them
    app.parse(arguments);
  } catch (const CLI::Success& done) {
    std::ostringstream text;
    app.exit(done, text);
    write_out(text.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  for (const std::string& word : app.remaining()) {
    if (!inspects || word.starts_with('-')) {
      const auto name = [](const CLI::Option* option) { return option->get_name(); };
      const std::vector<CLI::Option*> all = app.get_options();  // from --help and --version on
      throw UsageError(fmt::format("'{}' is not an option; valid: {}", word,
                                   listed(all | std::views::drop(2) | std::views::transform(name))));
    }
    chosen.inputs.push_back(parse_input(word));
  }
  if (chosen.inputs.empty() && inspects) throw UsageError("inspect needs a file");
  if (chosen.inputs.empty() && (!chosen.columns.empty() || chosen.index_base))
    throw UsageError("--column and --index-base need an input file");
  if (chosen.reading.wrapped && !chosen.columns.empty())
    throw UsageError("--wrapped reads every column; leave out --column");
  if (options.prints_the_file()) {
    if (options.format == Format::csv)
      throw UsageError("--out - and --benchmark_format=csv both want standard output");
    options.format = Format::json;
    options.display_aggregates_only = false;
  }
  if (options.energy && (options.dry_run || options.command == Command::verify))
    throw UsageError("--energy needs a timed run, to know the fastest cases");
  return options;
}

}  // namespace lanewarp
