// What each command does, and the exit status.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmarks/cli/command_line.hpp"
#include "benchmarks/cli/info.hpp"
#include "benchmarks/cli/inspect.hpp"
#include "benchmarks/cli/process.hpp"
#include "benchmarks/measure/run.hpp"
#include "benchmarks/output/progress.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "benchmarks/tried/manifest.hpp"
#include "benchmarks/tried/trial.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

std::optional<OutputFile> open_output(const Options& options) {
  if (options.out.empty() || options.command == Command::list) return std::nullopt;
  if (options.command != Command::bench) throw UsageError("--out: only bench writes a result file");
  if (options.prints_the_file()) return std::nullopt;
  for (const Input& input : options.selection.inputs) {
    std::error_code absent;
    if (std::filesystem::equivalent(input.file, options.out, absent)) {
      throw UsageError(fmt::format("--out: {} is also an input, and would be lost", options.out.string()));
    }
  }
  return OutputFile(options.out);
}

/// Whether there is code of the user's that is still to be compiled.
bool has_own_code(const std::vector<std::string>& arguments) {
  return (!arguments.empty() && arguments.front() == "try") ||
         std::ranges::any_of(arguments, [](const std::string& word) {
           return word == "--with" || word.starts_with("--with=");
         });
}

int run_command(const std::vector<std::string>& arguments, const Registry& registry,
                const Manifest& manifest) {
  if (!arguments.empty() && std::ranges::find(python_commands, arguments.front()) != python_commands.end()) {
    hand_over_to_python(arguments);
  }
  if (has_own_code(arguments)) hand_over_to_try(arguments);
  const std::optional<Options> options = parse_command_line(arguments, registry);
  if (!options) return 0;
  if (!manifest.trial().is_null()) {
    run_trial(manifest, *options, registry);
    return 0;
  }
  restart_unless_openmp_is_set(arguments, options->command == Command::bench && !options->dry_run);
  std::optional<OutputFile> file = open_output(*options);

  const bool wants_gpu = options->selection.includes(Side::gpu) && options->command != Command::inspect;
  const Machine machine =
      open_machine(wants_gpu ? std::optional(options->selection.device.value_or(0)) : std::nullopt);
  if (options->command == Command::info) {
    print_info(machine, options->format);
    return 0;
  }

  if (options->command == Command::inspect) {
    inspect(*options, registry, machine);
    return 0;
  }

  const Plan plan = make_plan(options->selection, registry, machine, options->command != Command::verify);
  if (wants_gpu && !machine.device) say("the GPU is left out: " + machine.why_no_gpu);
  for (const std::string& note : plan.notes) say(note);
  for (const std::string& warning : plan.warnings) say("warning: " + warning);
  for (const Omission& omission : plan.omitted) say_left_out(omission);

  if (options->command == Command::verify) return run_checks(*options, plan, machine);
  if (options->command == Command::bench)
    return run_benchmarks(*options, plan, registry, machine, std::move(file));
  for (const Group& group : plan.groups) {
    for (const Case& one : group.cases) print_out("{}\n", one.name());
  }
  return 0;
}

}  // namespace

int run_main(int argc, char** argv, const std::vector<Module>& own) {
  occupy_closed_streams();
  try {
    const Manifest manifest;
    Registry registry(manifest.with_its_module(own));
    if (!own.empty()) registry.command = shell_quoted(std::filesystem::path(argv[0]).filename().string());
    manifest.add_to(registry);
    const int status = run_command({argv + 1, argv + argc}, registry, manifest);
    flush_out();
    return status;
  } catch (const UsageError& error) {
    say(error.what());
    return 2;
  } catch (const std::exception& error) {
    say(error.what());
    return 1;
  }
}

}  // namespace lanewarp
