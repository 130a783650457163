// A plan carried out in passes, within its time limit.
#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <set>
#include <span>

#include "benchmarks/measure/disturbance.hpp"
#include "benchmarks/measure/energy.hpp"
#include "benchmarks/measure/forecast.hpp"
#include "benchmarks/measure/schedule.hpp"
#include "benchmarks/output/progress.hpp"
#include "benchmarks/plan/plan.hpp"

namespace lanewarp {

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Disturbances {
  struct Kept {
    std::string name;
    std::string cause;
    std::string rounds;
  };
  std::vector<Kept> remaining;      ///< cases that keep a disturbed round
  std::vector<std::string> mended;  ///< cases that another process disturbed, and that keep no such round
};

class Runner {
 public:
  std::function<void(const Omission&)> on_omission = [](const Omission&) {};
  /// All that is known of one group, whenever that has changed.
  std::function<void(std::span<const Outcome>)> on_outcomes = [](std::span<const Outcome>) {};
  std::size_t right = 0;
  std::size_t wrong = 0;

  /// A time limit of 0 is none.
  Runner(const Plan& plan, const Machine& machine, const Method& method, double time_limit);

  /// The first pass checks each group and takes its first rounds. It leaves out a group that would pass the
  /// time limit, and a case that has grown too slow; what it admits gets all its rounds.
  void run_passes();

  /// Takes disturbed rounds again, once, if the machine is quiet now and there is time.
  void repeat_disturbed_rounds();

  /// Twice as many rounds again for open cases, as far as they fit until the run is `end_seconds` old: first
  /// for open verdicts, and the smallest groups first. It is decided once, so that no verdict is retried
  /// until it comes out.
  void add_rounds(double end_seconds);

  /// Meters the fastest cases, whatever the time limit. `on_window` gets each window, and first an idle one
  /// with no case.
  void measure_energy(EnergyMeters& meters, bool every_type,
                      const std::function<void(const Case*, const Window&)>& on_window);

  /// Marks the samples of disturbed rounds, and says for each case what became of them.
  Disturbances disturbances();

  void clear_progress() { progress_.clear(); }

 private:
  struct Admitted {
    Admitted(Group cases, const Machine& machine, const Method& method, Tick tick)
        : group(std::move(cases)), measurement(group, machine, method, std::move(tick)) {}

    Group group;
    Measurement measurement;
    Schedule schedule{};
    std::vector<std::size_t> cases{};  ///< those that the schedule is for
    double seconds_of_a_visit = 0;     ///< with one round
    std::set<int> repeated{};
  };

  double seconds_left() const;
  double scheduled_seconds(int pass) const;
  void tick();
  void read_load();
  void omit(const Omission& omission);
  Group without_slow_cases(Group group);
  void admit(Group group, double spare_seconds);
  void visit(Admitted& one, Range rounds, int first_round);
  void go_over_groups(int first_pass, int first_round, double end_seconds);
  Usual note_conditions();

  const Plan& plan_;
  const Machine& machine_;
  Method method_;
  double time_limit_;
  Forecast forecast_;
  Progress progress_;
  OtherLoad load_;
  std::deque<Admitted> admitted_;
};

}  // namespace lanewarp
