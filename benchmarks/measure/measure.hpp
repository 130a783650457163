// One group: its inputs, its checks, and rounds in which its cases take a sample each.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/fixture.hpp"
#include "benchmarks/measure/outcome.hpp"
#include "benchmarks/measure/throttling.hpp"
#include "common/host/clock.hpp"

namespace lanewarp {

/// How often each of several implementations is timed at most before the fastest is chosen.
inline constexpr int implementation_trials = 7;

struct Method {
  std::uint64_t seed = 1;
  int repetitions = 0;  ///< with none, the cases are only checked
  double min_seconds = 0;
  std::optional<std::int64_t> calls{};  ///< in a repetition, in place of `min_seconds`
  Clock clock{};                        ///< of the run
  std::shared_ptr<Throttling> throttling = std::make_shared<Throttling>();
};

/// Called between any two pieces of work. It may throw to abandon them.
using Tick = std::function<void()>;

class Measurement {
 public:
  /// Checks every case, and finds how many calls make a sample of those that are right.
  Measurement(const Group& group, const Machine& machine, const Method& method, Tick tick);

  /// In the order of the group's cases.
  std::span<Outcome> outcomes() { return outcomes_; }

  /// The places of the cases that can be timed.
  std::vector<std::size_t> standing() const;

  /// A sample of each of these cases. One that they have of this round is replaced.
  void take_round(int round, std::span<const std::size_t> cases);

  /// A case's call, warmed up and good until the next round. Empty if the system would not pin its memory
  /// again.
  std::optional<BoundCall> untimed_call(std::size_t k);

  /// Frees the arrays. The next round makes them again, with the same values at other addresses.
  void free_arrays();

  /// How long it takes to make the arrays.
  double setup_seconds() const { return setup_seconds_; }

 private:
  /// How a case is timed.
  struct Timing {
    std::vector<Checked> checked;       ///< on the timed data, for each implementation
    std::set<std::size_t> passed_over;  ///< the optional ones that failed a check
    std::size_t chosen = 0;
    double call_seconds = 0;  ///< by the wall, with any flush
  };

  void fill(Data data);
  void check_all(Data data);
  bool is_inaccurate(const Checked& checked) const;
  BoundCall warmed_up(std::size_t k, std::size_t implementation, std::int64_t calls);
  void choose_calls(std::size_t k);
  void calibrate(std::size_t k);
  void count(std::size_t k, const Counters& facts, const Footprint& footprint);
  Throttling::Taken time_sample(std::size_t k, int round);
  Sample take_sample(std::size_t k, int round);

  const Group& group_;
  const Problem& problem_;
  const Machine& machine_;
  Method method_;
  Tick tick_;
  std::optional<Fixture> fixture_;
  std::vector<Outcome> outcomes_;
  std::vector<Timing> timings_;
  double setup_seconds_ = 0;
};

/// The checks, and then all the rounds at once.
std::vector<Outcome> measure(const Group& group, const Machine& machine, const Method& method,
                             const Tick& tick);

}  // namespace lanewarp
