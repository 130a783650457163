#include "benchmarks/measure/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "benchmarks/cli/process.hpp"
#include "benchmarks/measure/forecast.hpp"
#include "benchmarks/output/console.hpp"
#include "benchmarks/output/progress.hpp"
#include "benchmarks/output/result_file.hpp"

namespace lanewarp {
namespace {

/// Measures the groups in order, with progress. A group that would pass the time limit is left out, and so is
/// a case that has grown too slow.
class Runner {
 public:
  std::function<void(const Omission&)> on_omission = [](const Omission&) {};
  std::function<void(std::span<const Outcome>)> on_group = [](std::span<const Outcome>) {};
  std::size_t right = 0;
  std::size_t wrong = 0;

  Runner(const Plan& plan, const Machine& machine, const Method& method, double time_limit)
      : plan_(plan),
        machine_(machine),
        method_(method),
        time_limit_(time_limit),
        forecast_(method),
        progress_(plan.case_count()) {}

  void run() {
    catch_interrupts();
    std::size_t done = 0;
    for (std::span<const Group> left = plan_.groups; !left.empty(); left = left.subspan(1)) {
      const double remaining =
          time_limit_ > 0 ? time_limit_ - clock_.seconds() : std::numeric_limits<double>::max();
      const Group group = without_slow_cases(left.front());
      if (done > 0 && forecast_.seconds(group) > remaining) {
        omit({group_name(group.problem),
              fmt::format("it would pass the time limit of {:g} s; --time-limit 0 lifts it", time_limit_)});
      } else if (!group.cases.empty()) {
        progress_.begin(done, group_name(group.problem), std::min(remaining, forecast_.seconds(left)));
        run_group(group);
      }
      done += left.front().cases.size();
    }
    progress_.clear();
  }

  void clear_progress() { progress_.clear(); }

 private:
  void omit(const Omission& omission) {
    progress_.clear();
    say_left_out(omission);
    on_omission(omission);
  }

  Group without_slow_cases(Group group) {
    std::erase_if(group.cases, [&](const Case& one) {
      const bool stops = one.may_stop && forecast_.is_too_slow(one);
      if (stops) omit({one.name(), "one call would take well over 100 ms; --size runs it"});
      return stops;
    });
    return group;
  }

  void run_group(const Group& group) {
    const Clock clock;
    const std::vector<Outcome> outcomes = measure(group, machine_, method_, [&] {
      stop_if_interrupted();
      progress_.refresh();
    });
    progress_.clear();
    for (const Outcome& outcome : outcomes) {
      if (!outcome.skipped.empty()) omit({outcome.subject->name(), outcome.skipped});
      if (!outcome.fault.empty())
        say(fmt::format("WRONG RESULT from {}: {}", outcome.subject->name(), outcome.fault));
      right += outcome.stands() ? 1 : 0;
      wrong += outcome.fault.empty() ? 0 : 1;
    }
    on_group(outcomes);
    forecast_.learn(group, outcomes, clock.seconds());
  }

  const Plan& plan_;
  const Machine& machine_;
  Method method_;
  double time_limit_;
  Clock clock_;
  Forecast forecast_;
  Progress progress_;
};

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

}  // namespace

int run_benchmarks(const Options& options, const Plan& plan, const Registry& registry, const Machine& machine,
                   std::optional<OutputFile> file) {
  const Clock clock;
  const Method method = method_for(options, plan.preset);
  ResultFile result(describe_context(machine), describe_run(options, method, registry, machine),
                    std::move(file));
  for (const Omission& omission : plan.omitted) result.omit(omission);
  for (const std::string& warning : plan.warnings) result.warn(warning);
  for (const std::string& warning : collect_warnings(machine)) {
    say("warning: " + warning);
    result.warn(warning);
  }

  Console console(options.format, plan.groups);
  Runner runner(plan, machine, method, time_limit_for(options, plan.preset));
  std::mutex saving;  // against the deadline's thread, which keeps it once it has it
  runner.on_omission = [&](const Omission& omission) {
    const std::scoped_lock lock(saving);
    result.omit(omission);
  };
  runner.on_group = [&](std::span<const Outcome> outcomes) {
    const std::scoped_lock lock(saving);
    for (const Outcome& outcome : outcomes) {
      for (const std::string& warning : outcome.warnings) {
        if (result.warn(warning)) say("warning: " + warning);
      }
    }
    result.add(outcomes);
    console.print(outcomes);
  };
  const auto finish = [&](bool complete) {
    const std::string text = result.finish(complete, clock.seconds());
    if (options.format == Format::json) fmt::print("{}", text);
  };
  const auto break_off = [&] {
    finish(false);
    say(fmt::format(
        "interrupted after {} cases{}", result.cases(),
        options.out.empty() || result.cases() == 0 ? "" : "; they are in " + options.out.string()));
  };

  try {
    const Deadline deadline([&] {
      saving.lock();
      break_off();
    });
    for (const gpu::Observer& observer : plan.observers)
      result.observe(observer.claim, observer.observe(*machine.device));
    runner.run();
  } catch (const Interrupted& interrupt) {
    runner.clear_progress();
    break_off();
    return 128 + interrupt.signal;
  }
  finish(true);
  say(fmt::format("{} cases measured in {:.0f} s{}{}", runner.right, clock.seconds(),
                  runner.wrong == 0 ? "" : fmt::format(", {} WRONG", runner.wrong),
                  options.out.empty() ? "; --out FILE would keep them" : ""));
  return runner.wrong == 0 ? 0 : 1;
}

int run_checks(const Options& options, const Plan& plan, const Machine& machine) {
  Runner runner(plan, machine, {.seed = options.seed}, 0);
  std::map<std::string, std::set<std::string>> variants;
  runner.on_group = [&](std::span<const Outcome> outcomes) {
    for (const Outcome& outcome : outcomes) {
      if (outcome.skipped.empty())
        variants[outcome.subject->problem.workload->name()].insert(outcome.subject->variant);
    }
  };
  try {
    const Deadline deadline([] { say("interrupted"); });
    runner.run();
  } catch (const Interrupted& interrupt) {
    runner.clear_progress();
    say("interrupted");
    return 128 + interrupt.signal;
  }
  for (const auto& [workload, checked] : variants) fmt::print("{}: {}\n", workload, fmt::join(checked, " "));
  fmt::print("{} cases right, {} wrong (seed {})\n", runner.right, runner.wrong, options.seed);
  return runner.wrong == 0 && runner.right > 0 ? 0 : 1;
}

}  // namespace lanewarp
