#include "benchmarks/measure/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <ranges>
#include <set>

#include "benchmarks/cli/process.hpp"
#include "benchmarks/measure/runner.hpp"
#include "benchmarks/output/console.hpp"
#include "benchmarks/output/progress.hpp"
#include "benchmarks/output/result_file.hpp"
#include "benchmarks/output/standard_output.hpp"
#include "common/error.hpp"

namespace lanewarp {
namespace {

Method method_for(const Options& options, const Preset& preset) {
  if (options.dry_run) return {.seed = options.seed, .repetitions = 1, .calls = 1};
  return {.seed = options.seed,
          .repetitions = options.repetitions.value_or(preset.repetitions),
          .min_seconds = options.calls ? 0 : options.min_seconds.value_or(preset.min_seconds),
          .calls = options.calls};
}

/// A preset's limit is for the preset as it stands: whoever names sizes, files or repetitions gets them all.
double time_limit_for(const Options& options, const Preset& preset) {
  const bool named =
      options.selection.replaces_an_axis() || options.repetitions || options.min_seconds || options.calls;
  return options.time_limit.value_or(named ? 0 : preset.time_limit);
}

Json describe_run(const Options& options, const Method& method, const Registry& registry,
                  const Machine& machine) {
  const std::string hardware = machine.host.model + (machine.device ? " + " + machine.device->name : "");
  return {{"label", options.label.empty() ? hardware : options.label},
          {"command", options.command_line},
          {"notes", registry.notes},
          {"preset", options.selection.preset},
          {"seed", method.seed},
          {"repetitions", method.repetitions},
          {"min_seconds", method.min_seconds},
          {"dry_run", options.dry_run},
          {"machine", describe_machine(machine)},
          {"build", describe_build()},
          {"workloads", describe_workloads(registry)},
          {"variants", describe_variants(registry)}};
}

/// Probes come last, since nobody asked for them.
std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t shown = 3;
  std::ranges::stable_partition(names, [](const std::string& name) { return !name.starts_with("probe/"); });
  return fmt::format("{}{}", fmt::join(names | std::views::take(shown), ", "),
                     names.size() > shown ? fmt::format(" and {} more", names.size() - shown) : "");
}

void take_all_rounds(Runner& runner, const Options& options, const Preset& preset) {
  runner.run_passes();
  if (options.dry_run) return;
  runner.repeat_disturbed_rounds();
  if (options.repetitions) return;
  // The rest is left for disturbed rounds.
  const double end = 0.85 * options.time_limit.value_or(preset.time_limit);
  runner.add_rounds(end > 0 ? end : never);
  runner.repeat_disturbed_rounds();
}

void warn(ResultFile& result, const std::string& warning) {
  if (result.warn(warning)) say("warning: " + warning);
}

/// Says what `--energy` will lack before the run, while it can still be stopped.
Json describe_meters(const EnergyMeters& meters, const Plan& plan, ResultFile& result) {
  const bool uses_gpu = std::ranges::any_of(plan.groups, &Group::uses_gpu);
  if (const std::string& why = meters.why_not(Side::cpu); !why.empty()) {
    warn(result, fmt::format("the CPU's energy is not measured{}: {}",
                             uses_gpu ? ", so the GPU's lacks the waiting host" : "", why));
  }
  if (const std::string& why = meters.why_not(Side::gpu); uses_gpu && !why.empty())
    warn(result, "the GPU's energy is not measured: " + why);
  return {{"cpu_zones", meters.cpu_zones()}, {"windows", Json::array()}};
}

Json describe_window(const Case* subject, const Window& window) {
  Json row{{"name", subject != nullptr ? subject->name() : "idle"},
           {"seconds", window.seconds},
           {"calls", window.calls}};
  if (window.cpu_joules) row["cpu_joules"] = *window.cpu_joules;
  if (window.gpu_joules) row["gpu_joules"] = *window.gpu_joules;
  return row;
}

void report(const Disturbances& found, const Throttling& throttling, ResultFile& result) {
  for (const std::string& warning : throttling.warnings()) warn(result, warning);
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const auto& [name, cause, rounds] : found.remaining) {
    result.note_disturbed({name, fmt::format("{} in {}", cause, rounds)});
    by_cause[cause].push_back(name);
  }
  for (const auto& [cause, names] : by_cause)
    warn(result, fmt::format("{} during rounds of {}", cause, first_few(names)));
  if (!found.mended.empty())
    warn(result, fmt::format("another process was busy for a while, so rounds were taken again for {}",
                             first_few(found.mended)));
}

}  // namespace

int run_benchmarks(const Options& options, const Plan& plan, const Registry& registry, const Machine& machine,
                   std::optional<OutputFile> file) {
  const Method method = method_for(options, plan.preset);
  const Clock& clock = method.clock;
  Json context = describe_context(machine);
  for (const auto& [key, value] : options.context) {
    if (context.contains(key))
      throw UsageError(fmt::format("--benchmark_context: the program sets '{}' itself", key));
    context[key] = value;
  }
  ResultFile result(context, describe_run(options, method, registry, machine), std::move(file));
  for (const Omission& omission : plan.omitted) result.omit(omission);
  for (const std::string& warning : plan.warnings) result.warn(warning);
  for (const std::string& warning : collect_warnings(machine)) warn(result, warning);
  std::optional<EnergyMeters> meters;
  Json energy;
  if (options.energy) energy = describe_meters(meters.emplace(machine), plan, result);

  Runner runner(plan, machine, method, time_limit_for(options, plan.preset));
  std::mutex saving;  // against the deadline's thread, which keeps it once it has it
  runner.on_omission = [&](const Omission& omission) {
    const std::scoped_lock lock(saving);
    result.omit(omission);
  };
  runner.on_outcomes = [&](std::span<const Outcome> outcomes) {
    const std::scoped_lock lock(saving);
    for (const Outcome& outcome : outcomes) {
      for (const std::string& warning : outcome.warnings) {
        if (!result.warn(warning)) continue;
        runner.clear_progress();
        say("warning: " + warning);
      }
    }
    result.update(outcomes);
  };
  std::optional<DiscardedOutput> discarded(std::in_place);
  const auto finish = [&](bool complete) {
    discarded.reset();
    result.finish(complete, clock.seconds(), options.report_aggregates_only);
    print_result(result, options.format, options.report_aggregates_only || options.display_aggregates_only);
  };
  const auto break_off = [&] {
    finish(false);
    const std::size_t cases = result.timed().size();
    say(fmt::format("interrupted after {} cases{}", cases,
                    options.out.empty() || options.prints_the_file() || cases == 0
                        ? ""
                        : "; their rounds so far are in " + options.out.string()));
  };

  const auto last_words = [&] {
    saving.lock();
    break_off();
  };

  bool is_timed = false;
  try {
    {
      const Deadline deadline(last_words);
      for (const gpu::Observer& observer : plan.observers)
        result.observe(observer.claim, observer.observe(*machine.device));
      take_all_rounds(runner, options, plan.preset);
    }
    is_timed = true;
    if (!options.dry_run) report(runner.disturbances(), *method.throttling, result);
    if (meters) {
      const Deadline deadline(last_words);
      const auto keep = [&](const Case* subject, const Window& window) {
        const std::scoped_lock lock(saving);
        energy["windows"].push_back(describe_window(subject, window));
        result.set("energy", energy);
      };
      runner.measure_energy(*meters, !options.selection.types.empty(), keep);
    }
  } catch (const Interrupted& interrupt) {
    runner.clear_progress();
    if (!is_timed) report(runner.disturbances(), *method.throttling, result);
    break_off();
    return 128 + interrupt.signal;
  } catch (...) {
    runner.clear_progress();
    finish(false);
    throw;
  }
  if (meters && energy["windows"].empty()) {
    warn(result,
         "--energy measured nothing: it takes a meter, and a hot case outside scope:kernel that needs no "
         "fresh input for each call");
  }
  finish(true);
  say(fmt::format("{} case{} measured in {:.0f} s{}{}", runner.right, runner.right == 1 ? "" : "s",
                  clock.seconds(), runner.wrong == 0 ? "" : fmt::format(", {} WRONG", runner.wrong),
                  options.out.empty() ? "; --out FILE would keep them" : ""));
  return runner.wrong == 0 ? 0 : 1;
}

int run_checks(const Options& options, const Plan& plan, const Machine& machine) {
  Runner runner(plan, machine, {.seed = options.seed}, 0);
  std::map<std::string, std::set<std::string>> variants;
  runner.on_outcomes = [&](std::span<const Outcome> outcomes) {
    for (const Outcome& outcome : outcomes) {
      if (outcome.skipped.empty())
        variants[outcome.subject->problem.workload->name()].insert(outcome.subject->variant);
    }
  };
  try {
    const Deadline deadline([] { say("interrupted"); });
    const DiscardedOutput discarded;
    runner.run_passes();
  } catch (const Interrupted& interrupt) {
    runner.clear_progress();
    say("interrupted");
    return 128 + interrupt.signal;
  }
  for (const auto& [workload, checked] : variants) print_out("{}: {}\n", workload, fmt::join(checked, " "));
  print_out("{} cases right, {} wrong (seed {})\n", runner.right, runner.wrong, options.seed);
  return runner.wrong == 0 && runner.right > 0 ? 0 : 1;
}

}  // namespace lanewarp
