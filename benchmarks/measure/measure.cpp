#include "benchmarks/measure/measure.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "benchmarks/measure/reference.hpp"
#include "benchmarks/measure/repetition.hpp"
#include "benchmarks/measure/statistics.hpp"
#include "common/check.hpp"
#include "gpu/runtime/steps.hpp"

namespace lanewarp {
namespace {

/// The unit in which the GPU's memory is fetched.
constexpr std::size_t sector_bytes = 32;

/// A call this long needs no warming up: it sweeps the caches and wakes the clocks by itself.
constexpr double long_call_seconds = 0.02;

/// Half the resolution of CUDA's events. It is the same all through a process, so no repetition shows it.
constexpr double event_error_ns = 250;

/// The check of a function, or of sums in any order, allows what rounding can do, which in a long sum of
/// floats is much.
constexpr double notable_error = 1e-3;

constexpr std::int64_t max_calls = 1'000'000'000;

/// How often so far the system has taken a processor from one of our threads.
long preemptions() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nivcsw;
}

}  // namespace

std::vector<double> Outcome::seconds() const {
  const auto all = samples | std::views::transform(&Sample::seconds);
  return {all.begin(), all.end()};
}

Measurement::Measurement(const Group& group, const Machine& machine, const Method& method, Tick tick)
    : group_(group),
      problem_(group.problem),
      machine_(machine),
      method_(method),
      tick_(std::move(tick)),
      timings_(group.cases.size()) {
  const bool reveals = problem_.workload->definition().has_revealing_data;
  fill(reveals ? Data::revealing : Data::timed);
  for (const Case& one : group.cases) {
    outcomes_.push_back(
        {.subject = &one, .skipped = fixture_->can_run(one) ? "" : "the system would not pin the memory"});
  }
  if (reveals) {
    check_all(Data::revealing);
    fill(Data::timed);
  }
  check_all(Data::timed);
  if (method_.repetitions == 0 || standing().empty()) return;

  const Counters facts = problem_.workload->describe(problem_, fixture_->input());
  std::map<Side, Footprint> footprints;
  for (const std::size_t k : standing()) {
    calibrate(k);
    const Side side = group.cases[k].side;
    if (!footprints.contains(side)) {
      const std::size_t line_bytes = side == Side::cpu ? machine_.host.line_bytes : sector_bytes;
      footprints[side] = problem_.workload->footprint(problem_, fixture_->input(), line_bytes);
    }
    count(k, facts, footprints[side]);
  }
}

std::vector<std::size_t> Measurement::standing() const {
  std::vector<std::size_t> found;
  for (std::size_t k = 0; k < outcomes_.size(); ++k) {
    if (outcomes_[k].stands()) found.push_back(k);
  }
  return found;
}

void Measurement::fill(Data data) {
  tick_();
  if (fixture_) return fixture_->fill(data, method_.seed);
  setup_seconds_ = seconds_of([&] { fixture_.emplace(group_, machine_).fill(data, method_.seed); });
}

void Measurement::check_all(Data data) {
  const Workload::Definition& definition = problem_.workload->definition();
  for (const std::size_t k : standing()) {
    const Case& one = group_.cases[k];
    for (std::size_t each = 0; each < one.implementations.size(); ++each) {
      const Implementation& implementation = one.implementations[each];
      tick_();
      Checked checked = fixture_->check(one, implementation);
      std::string& fault = checked.verdict.fault;
      if (fault.empty() && one.role == Role::ours && !definition.adds_in_any_order &&
          is_inaccurate(checked)) {
        fault = fmt::format("its error of {:.2g} is past the bound of {:g}", checked.verdict.rel_error,
                            error_bound(problem_.type));
      }
      if (!fault.empty() && implementation.is_optional()) {
        timings_[k].passed_over.insert(each);
      } else if (!fault.empty()) {
        outcomes_[k].fault =
            implementation.name().empty() ? fault : fmt::format("{} ({})", fault, implementation.name());
      }
      if (data == Data::timed) timings_[k].checked.push_back(std::move(checked));
    }
  }
}

bool Measurement::is_inaccurate(const Checked& checked) const {
  const double most =
      problem_.workload->definition().adds_in_any_order ? notable_error : error_bound(problem_.type);
  return !problem_.workload->is_function() && checked.verdict.rel_error > most;
}

/// Another case ran last, so the caches, the clocks and the threads are first brought back to this one's
/// state.
BoundCall Measurement::warmed_up(std::size_t k, std::size_t implementation, std::int64_t calls) {
  tick_();
  const Case& one = group_.cases[k];
  BoundCall call = fixture_->bind(one, one.implementations[implementation]);
  const double seconds = timings_[k].call_seconds;
  const bool settles = one.cache == Cache::hot && seconds < long_call_seconds / 10;
  if (seconds < long_call_seconds)
    fixture_->time(one, call, settles ? std::max<std::int64_t>(2, calls / 4) : 1);
  return call;
}

/// Counts by the wall, not by the case's clock: a flush or an event can cost a hundred times the call.
void Measurement::choose_calls(std::size_t k) {
  const Case& one = group_.cases[k];
  Timing& timing = timings_[k];
  std::int64_t& calls = outcomes_[k].calls;
  timing.call_seconds = timing.checked[timing.chosen].seconds;
  if (method_.calls) {
    calls = *method_.calls;
    return;
  }
  // A first call also loads code, so only one that is long by far is taken at its word.
  if (timing.call_seconds >= std::max(method_.min_seconds, 4 * long_call_seconds)) return;
  const BoundCall call = fixture_->bind(one, one.implementations[timing.chosen]);
  for (calls = 1;; calls *= 4) {
    tick_();
    const double wall = seconds_of([&] { fixture_->time(one, call, calls); });
    timing.call_seconds = wall / static_cast<double>(calls);
    const bool settled = calls > 1 || wall >= method_.min_seconds;
    if ((settled && wall >= method_.min_seconds / 4) || calls > max_calls) break;
  }
  calls = std::clamp<std::int64_t>(std::llround(std::ceil(method_.min_seconds / timing.call_seconds)), 1,
                                   max_calls);
}

/// Of several implementations, the one whose time is the least share of each trial's best. A trial is a third
/// of a sample. Those that are far behind in every trial so far drop out.
void Measurement::calibrate(std::size_t k) {
  constexpr double far_behind = 1.3;
  choose_calls(k);
  const Case& one = group_.cases[k];
  Timing& timing = timings_[k];
  const bool is_long = timing.call_seconds >= long_call_seconds;
  const std::int64_t calls = (outcomes_[k].calls + 2) / 3;
  std::map<std::size_t, std::vector<double>> shares;
  for (std::size_t each = 0; each < one.implementations.size(); ++each) {
    if (!timing.passed_over.contains(each)) shares[each];
  }
  if (shares.size() == 1) return;
  for (int trial = 0; trial < (is_long ? 3 : implementation_trials) && shares.size() > 1; ++trial) {
    double best = std::numeric_limits<double>::infinity();
    for (auto& [each, times] : shares)
      best = std::min(best, times.emplace_back(fixture_->time(one, warmed_up(k, each, calls), calls)));
    for (std::vector<double>& times : shares | std::views::values) times.back() /= best;
    std::erase_if(shares, [&](const auto& entry) {
      return (is_long || trial > 0) && std::ranges::min(entry.second) > far_behind;
    });
  }
  timing.chosen =
      std::ranges::min_element(shares, {}, [](const auto& entry) { return median_of(entry.second); })->first;
  if (timing.chosen != 0) choose_calls(k);
}

void Measurement::count(std::size_t k, const Counters& facts, const Footprint& footprint) {
  const Case& one = group_.cases[k];
  const Checked& checked = timings_[k].checked[timings_[k].chosen];
  Outcome& outcome = outcomes_[k];
  outcome.counters = facts;
  const auto set = [&](const std::string& name, auto value) {
    outcome.counters[name] = static_cast<double>(value);
  };
  set("elements", problem_.n);
  set("bytes", problem_.workload->nominal_bytes(problem_) + checked.counted_bytes);
  set("read_bytes", footprint.read_bytes);
  set("written_bytes", footprint.written_bytes + checked.counted_bytes);
  set("working_set", footprint.working_set + checked.counted_bytes);
  const auto has_own_length = [](const ArraySpec& array) {
    return array.extent == Extent::whole && array.is_written();
  };
  if (!problem_.workload->is_function() && std::ranges::any_of(problem_.workload->arrays(), has_own_length)) {
    // The totals below do not tell how long such an array is.
    for (const ArraySpec& array : problem_.workload->arrays())
      set(fmt::format("bytes_of_{}", array.role), problem_.bytes(array));
  }
  set("upload_bytes", gpu::upload_bytes(problem_));
  set("download_bytes", gpu::download_bytes(problem_) + checked.counted_bytes);
  if (const double flops = problem_.workload->flops(problem_); flops > 0) set("flops", flops);
  if (one.is_timed_on_device()) set("clock_error_ns", event_error_ns);
  const int threads = fixture_->wake(one);
  set("cpu_threads", threads);
  if (one.side == Side::cpu && threads < one.threads) {
    outcome.warnings.push_back(
        fmt::format("the cases named threads:{} ran on {}, since {}", one.threads, threads,
                    threads == machine_.host.thread_limit ? fmt::format("OMP_THREAD_LIMIT is {}", threads)
                                                          : "OpenMP gave no more"));
  }
  if (!team::pinning_failure().empty()) {
    outcome.warnings.push_back(fmt::format(
        "a thread could not be pinned to {}, so it may move or share a core", team::pinning_failure()));
  }
  set("rel_error", checked.verdict.rel_error);
  if (problem_.workload->is_function() && checked.verdict.rel_error > notable_error) {
    outcome.warnings.push_back(fmt::format(
        "{}: at some sizes rounding leaves {} off by over {:g}%; the accuracy table has the errors, and "
        "--tolerance sets a bound",
        problem_.workload->name(), one.variant, 100 * notable_error));
  }
  if (is_inaccurate(checked)) set("inaccurate", 1);
  if (std::isfinite(checked.checksum)) set("checksum", checked.checksum);
  outcome.implementation = one.implementations[timings_[k].chosen].name();
}

Throttling::Taken Measurement::time_sample(std::size_t k, int round) {
  const Case& one = group_.cases[k];
  const std::int64_t calls = outcomes_[k].calls;
  // Starting the library's clock takes about a microsecond, so it times only repetitions that are known to be
  // long.
  const bool manual = fixture_->needs_manual_time(one) || one.is_back_to_back() || method_.calls ||
                      method_.min_seconds < 0.001;
  gpu::Gpu* const gpu = one.side == Side::gpu ? machine_.gpu.get() : nullptr;
  Throttling::Taken taken{{.round = round}};
  Sample& sample = taken.sample;
  sample.seconds = run_repetition(calls, manual, [&](benchmark::State& state) {
    const BoundCall call = warmed_up(k, timings_[k].chosen, calls);
    if (gpu != nullptr) taken.before = gpu->clocks();
    const long preemptions_before = preemptions();
    if (manual) {
      while (state.KeepRunningBatch(calls)) state.SetIterationTime(fixture_->time(one, call, calls));
    } else {
      for ([[maybe_unused]] auto iteration : state) call();
    }
    const auto preempted = static_cast<double>(preemptions() - preemptions_before);
    if (gpu != nullptr) taken.after = gpu->clocks();
    sample.seen = time_references(gpu, call.context.threads);
    sample.seen["preemptions"] = preempted;
  });
  sample.at = method_.clock.seconds();
  return taken;
}

Sample Measurement::take_sample(std::size_t k, int round) {
  if (group_.cases[k].side == Side::cpu) return time_sample(k, round).sample;
  return method_.throttling->sample(
      *machine_.gpu, [&] { return time_sample(k, round); }, outcomes_[k].throttled);
}

std::optional<BoundCall> Measurement::untimed_call(std::size_t k) {
  if (!fixture_) fill(Data::timed);
  if (!fixture_->can_run(group_.cases[k])) return std::nullopt;
  return warmed_up(k, timings_[k].chosen, outcomes_[k].calls);
}

/// Every other round runs backwards, so that no case always follows the same one.
void Measurement::take_round(int round, std::span<const std::size_t> cases) {
  if (!fixture_ && !cases.empty()) fill(Data::timed);
  std::vector<std::pair<std::size_t, Sample>> taken;
  for (std::size_t place = 0; place < cases.size(); ++place) {
    const std::size_t k = cases[round % 2 == 0 ? place : cases.size() - 1 - place];
    if (fixture_->can_run(group_.cases[k])) taken.emplace_back(k, take_sample(k, round));
  }
  for (auto& [k, sample] : taken) {
    Outcome& outcome = outcomes_[k];
    const auto earlier = std::ranges::find(outcome.samples, round, &Sample::round);
    if (earlier == outcome.samples.end()) {
      outcome.samples.push_back(std::move(sample));
    } else {
      outcome.replaced.push_back(std::exchange(*earlier, std::move(sample)));
    }
  }
}

void Measurement::free_arrays() {
  const Workload& workload = *problem_.workload;
  if (fixture_ && method_.repetitions > 0 && workload.is_loop() && !workload.needs_fresh_input(problem_) &&
      fixture_->has_decayed()) {
    outcomes_.front().warnings.push_back(workload.name() +
                                         ": called again and again in place, it turns its values denormal, "
                                         "which slows a CPU; give it an output "
                                         "array of its own");
  }
  fixture_.reset();
}

std::vector<Outcome> measure(const Group& group, const Machine& machine, const Method& method,
                             const Tick& tick) {
  Measurement measurement(group, machine, method, tick);
  for (int round = 0; round < method.repetitions; ++round)
    measurement.take_round(round, measurement.standing());
  measurement.free_arrays();
  return {measurement.outcomes().begin(), measurement.outcomes().end()};
}

}  // namespace lanewarp
