#include "benchmarks/measure/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "benchmarks/cli/process.hpp"
#include "benchmarks/measure/statistics.hpp"

namespace lanewarp {

Runner::Runner(const Plan& plan, const Machine& machine, const Method& method, double time_limit)
    : plan_(plan),
      machine_(machine),
      method_(method),
      time_limit_(time_limit),
      forecast_(method),
      progress_(plan.case_count()) {}

double Runner::seconds_left() const {
  return time_limit_ > 0 ? time_limit_ - method_.clock.seconds() : never;
}

double Runner::scheduled_seconds(int pass) const {
  double seconds = 0;
  for (const Admitted& one : admitted_) seconds += one.schedule.seconds_from(pass);
  return seconds;
}

void Runner::tick() {
  stop_if_interrupted();
  progress_.refresh();
  if (load_.is_due(method_.clock.seconds())) read_load();
}

void Runner::read_load() {
  const double now = method_.clock.seconds();
  load_.add({now, others_busy_seconds(machine_.host, now)});
}

void Runner::omit(const Omission& omission) {
  progress_.clear();
  say_left_out(omission);
  on_omission(omission);
}

Group Runner::without_slow_cases(Group group) {
  std::erase_if(group.cases, [&](const Case& one) {
    const bool stops = one.may_stop && forecast_.is_too_slow(one);
    if (stops) omit({one.name(), "one call would take well over 100 ms; --size runs it"});
    return stops;
  });
  return group;
}

void Runner::admit(Group group, double spare_seconds) {
  const Clock clock;
  Admitted& one = admitted_.emplace_back(std::move(group), machine_, method_, [this] { tick(); });
  Measurement& measurement = one.measurement;
  for (const Outcome& outcome : measurement.outcomes()) {
    if (!outcome.skipped.empty()) omit({outcome.subject->name(), outcome.skipped});
    if (outcome.fault.empty()) continue;
    progress_.clear();
    say(fmt::format("WRONG RESULT from {}: {}", outcome.subject->name(), outcome.fault));
    ++wrong;
  }
  one.cases = measurement.standing();
  right += one.cases.size();
  if (method_.repetitions > 0 && !one.cases.empty()) {
    const double round_seconds = seconds_of([&] { measurement.take_round(0, one.cases); });
    one.seconds_of_a_visit = measurement.setup_seconds() + round_seconds;
    one.schedule =
        schedule_for(method_.repetitions, measurement.setup_seconds(), round_seconds, spare_seconds);
  }
  for (Outcome& outcome : measurement.outcomes()) outcome.counters["passes"] = one.schedule.visits;
  const std::size_t first_rounds = std::max<std::size_t>(1, one.schedule.rounds_in(0).end);
  visit(one, {1, first_rounds}, 0);
  const double later_rounds = std::max(0.0, method_.repetitions - static_cast<double>(first_rounds));
  forecast_.learn(one.group, measurement.outcomes(),
                  clock.seconds() + (later_rounds * one.schedule.round_seconds));
}

void Runner::visit(Admitted& one, Range rounds, int first_round) {
  for (std::size_t round = rounds.begin; round < rounds.end; ++round) {
    on_outcomes(one.measurement.outcomes());
    one.measurement.take_round(first_round + static_cast<int>(round), one.cases);
  }
  one.measurement.free_arrays();
  on_outcomes(one.measurement.outcomes());
}

void Runner::go_over_groups(int first_pass, int first_round, double end_seconds) {
  const char* purpose = first_round > 0 ? " for open cases" : "";
  int passes = 0;
  for (const Admitted& one : admitted_) passes = std::max(passes, passes_for(one.schedule.rounds));
  for (int pass = first_pass; pass < passes; ++pass) {
    std::size_t done = 0;
    double seconds = scheduled_seconds(pass);
    for (Admitted& one : admitted_) {
      const Range rounds = one.schedule.rounds_in(pass);
      const double cost = one.schedule.seconds_from(pass) - one.schedule.seconds_from(pass + 1);
      if (rounds.size() > 0 && method_.clock.seconds() + cost <= end_seconds) {
        progress_.begin(
            done,
            fmt::format("pass {} of {}{}, {}", pass + 1, passes, purpose, group_name(one.group.problem)),
            seconds);
        visit(one, rounds, first_round);
      }
      seconds -= cost;
      done += one.group.cases.size();
    }
  }
  progress_.clear();
}

void Runner::run_passes() {
  catch_interrupts();
  std::size_t done = 0;
  for (std::span<const Group> left = plan_.groups; !left.empty(); left = left.subspan(1)) {
    const double scheduled = scheduled_seconds(1);
    const double free = seconds_left() - scheduled;
    Group group = without_slow_cases(left.front());
    if (done > 0 && forecast_.seconds(group) > free) {
      omit({group_name(group.problem),
            fmt::format("it would pass the time limit of {:g} s; --time-limit 0 lifts it", time_limit_)});
    } else if (!group.cases.empty()) {
      const double needed = forecast_.seconds(left);
      progress_.begin(done, group_name(group.problem), scheduled + std::min(free, needed));
      admit(std::move(group), free - needed);
    }
    done += left.front().cases.size();
  }
  go_over_groups(1, 0, never);
}

void Runner::add_rounds(double end_seconds) {
  double free = end_seconds - method_.clock.seconds();
  std::vector<std::pair<Open, Schedule>> wanted;
  for (Admitted& one : admitted_) {
    wanted.emplace_back(open_cases(one.measurement.outcomes()), std::exchange(one.schedule, {}));
    one.cases.clear();
  }
  for (const auto kind : {&Open::verdicts, &Open::all}) {
    for (std::size_t k = 0; k < admitted_.size(); ++k) {
      Admitted& one = admitted_[k];
      const std::vector<std::size_t>& cases = wanted[k].first.*kind;
      if (cases.empty()) continue;
      Schedule more = wanted[k].second;
      more.rounds *= 2;
      more.round_seconds *=
          static_cast<double>(cases.size()) / static_cast<double>(one.measurement.standing().size());
      const double cost = more.seconds_from(0) - one.schedule.seconds_from(0);
      if (cost > free) continue;
      free -= cost;
      one.schedule = more;
      one.cases = cases;
    }
  }
  go_over_groups(0, method_.repetitions, end_seconds);
}

/// The load round a sample is known only some time after it.
Usual Runner::note_conditions() {
  read_load();
  std::vector<const Outcome*> all;
  for (Admitted& one : admitted_) {
    for (Outcome& outcome : one.measurement.outcomes()) {
      for (Sample& sample : outcome.samples)
        sample.seen["other_load"] = std::round(100 * load_.around(sample.at)) / 100;
      all.push_back(&outcome);
    }
  }
  return usual_conditions(all, machine_.host);
}

void Runner::repeat_disturbed_rounds() {
  const Usual usual = note_conditions();
  for (Admitted& one : admitted_) {
    for (const int round : disturbed_rounds(one.measurement.outcomes(), usual) | std::views::keys) {
      const bool fits = one.seconds_of_a_visit < seconds_left();
      if (!fits || load_.around(method_.clock.seconds()) > usual.most_load ||
          !one.repeated.insert(round).second)
        continue;
      std::vector<std::size_t> cases = one.measurement.standing();
      std::erase_if(cases, [&](std::size_t k) {
        return std::ranges::count(one.measurement.outcomes()[k].samples, round, &Sample::round) == 0;
      });
      progress_.begin(plan_.case_count(), "a disturbed round again, " + group_name(one.group.problem), 0);
      one.measurement.take_round(round, cases);
    }
    one.measurement.free_arrays();
  }
  progress_.clear();
}

void Runner::measure_energy(EnergyMeters& meters, bool every_type,
                            const std::function<void(const Case*, const Window&)>& on_window) {
  std::vector<std::span<const Outcome>> groups;
  for (Admitted& one : admitted_) groups.emplace_back(one.measurement.outcomes());
  std::vector<CasePlace> places = cases_for_energy(groups, every_type);
  std::erase_if(places, [&](CasePlace at) {
    return !meters.why_not(groups[at.group][at.place].subject->side).empty();
  });
  if (places.empty()) return;

  std::size_t windows_left = 1 + (energy_windows * places.size());
  const auto announce = [&](const std::string& what) {
    const double each = meters.lead_seconds + meters.window_seconds;
    progress_.begin(plan_.case_count(), "energy, " + what, static_cast<double>(windows_left--) * each);
  };
  announce("idle");
  on_window(nullptr, meters.idle(stop_if_interrupted));
  std::vector<std::vector<Window>> windows(places.size());
  for (int pass = 0; pass < energy_windows; ++pass) {
    for (std::size_t k = 0; k < places.size(); ++k) {
      Measurement& measurement = admitted_[places[k].group].measurement;
      Outcome& outcome = measurement.outcomes()[places[k].place];
      announce(outcome.subject->name());
      if (const std::optional<BoundCall> call = measurement.untimed_call(places[k].place)) {
        // However few calls a sample had, so many that the loop round them does not count.
        const double calls = std::ceil(std::max<double>(outcome.calls, 0.002 / median_of(outcome.seconds())));
        const auto make_calls = [&] {
          stop_if_interrupted();
          call->repeat(static_cast<std::int64_t>(calls));
        };
        on_window(outcome.subject,
                  windows[k].emplace_back(meters.during(outcome.subject->side, make_calls, calls)));
        count_energy(outcome, windows[k]);
      } else {
        outcome.warnings.emplace_back(
            "the system would not pin the memory again, so some cases lack their energy");
      }
      on_outcomes(measurement.outcomes());
      if (k + 1 == places.size() || places[k + 1].group != places[k].group) measurement.free_arrays();
    }
  }
  progress_.clear();
}

Disturbances Runner::disturbances() {
  const Usual usual = note_conditions();
  Disturbances found;
  for (Admitted& one : admitted_) {
    const std::map<int, std::string> causes = disturbed_rounds(one.measurement.outcomes(), usual);
    for (Outcome& outcome : one.measurement.outcomes()) {
      std::map<std::string, int> counts;
      for (Sample& sample : outcome.samples) {
        if (!causes.contains(sample.round)) continue;
        sample.seen["disturbed"] = 1;
        ++counts[causes.at(sample.round)];
      }
      const auto was_busy = [&](const Sample& sample) {
        return sample.seen.at("other_load") > usual.most_load;
      };
      if (!counts.empty()) {
        const auto& [cause, count] =
            *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
        found.remaining.push_back(
            {outcome.subject->name(), cause, fmt::format("{} of {} rounds", count, outcome.samples.size())});
      } else if (std::ranges::any_of(outcome.replaced, was_busy)) {
        found.mended.push_back(outcome.subject->name());
      }
    }
    on_outcomes(one.measurement.outcomes());
  }
  return found;
}

}  // namespace lanewarp
