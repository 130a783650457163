#include "benchmarks/measure/measure.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "benchmarks/measure/fixture.hpp"
#include "common/check.hpp"
#include "common/host/clock.hpp"
#include "gpu/runtime/steps.hpp"

namespace lanewarp {
namespace {

/// The unit in which the GPU's memory is fetched.
constexpr std::size_t sector_bytes = 32;

/// A call this long needs no warming up: it sweeps the caches and wakes the clocks by itself.
constexpr double long_call_seconds = 0.02;

constexpr std::int64_t max_calls = 1'000'000'000;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// How often so far the system has taken a processor from one of our threads.
long preemptions() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nivcsw;
}

/// A case on its way through the group.
struct Entry {
  Outcome outcome;
  std::vector<Checked> checked;  ///< on the timed data, for each implementation
  std::size_t chosen = 0;
  double call_seconds = 0;  ///< by the wall, with any flush

  const Case& subject() const { return *outcome.subject; }
};

/// Google Benchmark's reports come back in the order of registration.
class Collector final : public benchmark::BenchmarkReporter {
 public:
  std::vector<Run> runs;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& report) override {
    runs.insert(runs.end(), report.begin(), report.end());
  }
};

/// The library also takes its flags from BENCHMARK_* variables; these are the ones that would change a
/// result.
void initialise_google_benchmark() {
  static std::array<std::string, 7> words{"lanewarp",
                                          "--benchmark_out=",
                                          "--benchmark_dry_run=false",
                                          "--benchmark_list_tests=false",
                                          "--benchmark_enable_random_interleaving=false",
                                          "--benchmark_min_warmup_time=0",
                                          "--benchmark_perf_counters="};
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

class Measurement {
 public:
  Measurement(const Group& group, const Machine& machine, const Method& method,
              const std::function<void()>& tick)
      : problem_(group.problem), machine_(machine), method_(method), tick_(tick), fixture_(group, machine) {
    for (const Case& one : group.cases) {
      entries_.push_back(
          {.outcome = {.subject = &one,
                       .skipped = fixture_.can_run(one) ? "" : "the system would not pin the memory"}});
    }
  }

  std::vector<Outcome> run() {
    if (problem_.workload->definition().has_revealing_data) check_all(Data::revealing);
    check_all(Data::timed);
    if (method_.repetitions > 0) {
      for (Entry* entry : standing()) calibrate(*entry);
      repeat_in_turn();
      for (Entry* entry : standing()) count(*entry);
      if (problem_.workload->is_loop() && !problem_.workload->needs_fresh_input(problem_) &&
          fixture_.has_decayed()) {
        entries_.front().outcome.warnings.push_back(
            problem_.workload->name() +
            ": called again and again in place, it turns its values denormal, which slows a CPU; give it an "
            "output array of its own");
      }
    }
    std::vector<Outcome> outcomes;
    for (Entry& entry : entries_) outcomes.push_back(std::move(entry.outcome));
    return outcomes;
  }

 private:
  std::vector<Entry*> standing() {
    std::vector<Entry*> found;
    for (Entry& entry : entries_) {
      if (entry.outcome.stands()) found.push_back(&entry);
    }
    return found;
  }

  void check_all(Data data) {
    tick_();
    fixture_.fill(data, method_.seed);
    for (Entry* entry : standing()) {
      for (const Implementation& implementation : entry->subject().implementations) {
        tick_();
        Checked checked = fixture_.check(entry->subject(), implementation);
        std::string& fault = checked.verdict.fault;
        if (fault.empty() && entry->subject().role == Role::ours && is_inaccurate(checked)) {
          fault = fmt::format("its error of {:.2g} is past the bound of {:g}", checked.verdict.rel_error,
                              error_bound(problem_.type));
        }
        if (!fault.empty())
          entry->outcome.fault =
              implementation.name().empty() ? fault : fmt::format("{} ({})", fault, implementation.name());
        if (data == Data::timed) entry->checked.push_back(std::move(checked));
      }
    }
  }

  bool is_inaccurate(const Checked& checked) const {
    return checked.verdict.rel_error > error_bound(problem_.type);
  }

  /// Another case ran last, so the caches, the clocks and the threads are first brought back to this one's
  /// state.
  BoundCall warmed_up(const Entry& entry, std::size_t implementation) {
    tick_();
    const Case& one = entry.subject();
    BoundCall call = fixture_.bind(one, one.implementations[implementation]);
    if (entry.call_seconds < long_call_seconds)
      fixture_.time(one, call,
                    one.cache == Cache::hot ? std::max<std::int64_t>(2, entry.outcome.calls / 4) : 1);
    return call;
  }

  /// Counts by the wall, not by the case's clock: a flush or an event can cost a hundred times the call.
  void choose_calls(Entry& entry) {
    std::int64_t& calls = entry.outcome.calls;
    entry.call_seconds = entry.checked[entry.chosen].seconds;
    if (method_.calls) {
      calls = *method_.calls;
      return;
    }
    // A first call also loads code, so only one that is long by far is taken at its word.
    if (entry.call_seconds >= std::max(method_.min_seconds, 4 * long_call_seconds)) return;
    const BoundCall call = fixture_.bind(entry.subject(), entry.subject().implementations[entry.chosen]);
    for (calls = 1;; calls *= 4) {
      tick_();
      const double wall = seconds_of([&] { fixture_.time(entry.subject(), call, calls); });
      entry.call_seconds = wall / static_cast<double>(calls);
      const bool settled = calls > 1 || wall >= method_.min_seconds;
      if ((settled && wall >= method_.min_seconds / 4) || calls > max_calls) break;
    }
    calls = std::clamp<std::int64_t>(std::llround(std::ceil(method_.min_seconds / entry.call_seconds)), 1,
                                     max_calls);
  }

  /// Of several implementations, the one with the least median in a few alternating trials.
  void calibrate(Entry& entry) {
    choose_calls(entry);
    std::vector<std::vector<double>> trials(entry.subject().implementations.size());
    if (trials.size() == 1) return;
    for (int trial = 0; trial < implementation_trials; ++trial) {
      for (std::size_t k = 0; k < trials.size(); ++k)
        trials[k].push_back(fixture_.time(entry.subject(), warmed_up(entry, k), entry.outcome.calls));
    }
    entry.chosen = static_cast<std::size_t>(std::ranges::min_element(trials, {}, median_of) - trials.begin());
    if (entry.chosen != 0) choose_calls(entry);
  }

  /// Starting the library's clock takes about a microsecond, so it times only repetitions that are known to
  /// be long.
  bool needs_manual_time(const Case& one) const {
    return fixture_.needs_manual_time(one) || method_.calls || method_.min_seconds < 0.001;
  }

  void take_sample(Entry& entry, int round, benchmark::State& state) {
    const Case& one = entry.subject();
    const BoundCall call = warmed_up(entry, entry.chosen);
    const long preemptions_before = preemptions();
    if (needs_manual_time(one)) {
      const std::int64_t calls = entry.outcome.calls;
      while (state.KeepRunningBatch(calls)) state.SetIterationTime(fixture_.time(one, call, calls));
    } else {
      for ([[maybe_unused]] auto iteration : state) call();
    }
    Counters seen = one.side == Side::gpu ? machine_.gpu->conditions() : Counters{};
    seen["preemptions"] = static_cast<double>(preemptions() - preemptions_before);
    entry.outcome.samples.push_back({.round = round, .seen = std::move(seen)});
  }

  /// Each repetition is a benchmark of its own, so that the cases alternate and share the machine's drift.
  /// Every other round runs backwards, so that no case always follows the same one.
  void repeat_in_turn() {
    std::vector<Entry*> members = standing();
    if (members.empty()) return;
    std::vector<std::pair<Entry*, int>> order;
    for (int round = 0; round < method_.repetitions; ++round) {
      for (Entry* entry : members) order.emplace_back(entry, round);
      std::ranges::reverse(members);
    }
    std::exception_ptr failure;
    for (const auto& [entry, round] : order) {
      const auto body = [&, entry, round](benchmark::State& state) {
        try {
          if (!failure) return take_sample(*entry, round, state);
        } catch (...) {
          failure = std::current_exception();
        }
        state.SkipWithError("abandoned");
      };
      auto* sample = benchmark::RegisterBenchmark(entry->subject().name(), body)
                         ->Iterations(entry->outcome.calls)
                         ->Repetitions(1);
      needs_manual_time(entry->subject()) ? sample->UseManualTime() : sample->UseRealTime();
    }
    Collector collector;
    initialise_google_benchmark();
    benchmark::RunSpecifiedBenchmarks(&collector, "all");
    benchmark::ClearRegisteredBenchmarks();
    if (failure) std::rethrow_exception(failure);
    for (std::size_t k = 0; k < order.size(); ++k) {
      const auto& run = collector.runs.at(k);
      order[k].first->outcome.samples[order[k].second].seconds =
          run.real_accumulated_time / static_cast<double>(run.iterations);
    }
  }

  const Footprint& footprint_on(Side side) {
    if (!footprints_.contains(side)) {
      const std::size_t line_bytes = side == Side::cpu ? machine_.host.line_bytes : sector_bytes;
      footprints_[side] = problem_.workload->footprint(problem_, fixture_.input(), line_bytes);
    }
    return footprints_[side];
  }

  void count(Entry& entry) {
    if (!facts_) facts_ = problem_.workload->describe(problem_, fixture_.input());
    const Checked& checked = entry.checked[entry.chosen];
    const Footprint& footprint = footprint_on(entry.subject().side);
    Counters& counters = entry.outcome.counters = *facts_;
    const auto set = [&](const char* name, auto value) { counters[name] = static_cast<double>(value); };
    set("elements", problem_.n);
    set("bytes", problem_.workload->nominal_bytes(problem_) + checked.counted_bytes);
    set("read_bytes", footprint.read_bytes);
    set("written_bytes", footprint.written_bytes + checked.counted_bytes);
    set("working_set", footprint.working_set + checked.counted_bytes);
    set("upload_bytes", gpu::upload_bytes(problem_));
    set("download_bytes", gpu::download_bytes(problem_) + checked.counted_bytes);
    if (const double flops = problem_.workload->flops(problem_); flops > 0) set("flops", flops);
    set("cpu_threads", fixture_.wake(entry.subject()));
    if (!team::pinning_failure().empty()) {
      entry.outcome.warnings.push_back(fmt::format(
          "a thread could not be pinned to {}, so it may move or share a core", team::pinning_failure()));
    }
    set("rel_error", checked.verdict.rel_error);
    if (is_inaccurate(checked)) set("inaccurate", 1);
    if (std::isfinite(checked.checksum)) set("checksum", checked.checksum);
    entry.outcome.implementation = entry.subject().implementations[entry.chosen].name();
  }

  const Problem& problem_;
  const Machine& machine_;
  const Method& method_;
  const std::function<void()>& tick_;
  Fixture fixture_;
  std::vector<Entry> entries_;
  std::optional<Counters> facts_;
  std::map<Side, Footprint> footprints_;
};

}  // namespace

double Outcome::median_seconds() const {
  std::vector<double> seconds;
  for (const Sample& sample : samples) seconds.push_back(sample.seconds);
  return median_of(seconds);
}

std::vector<Outcome> measure(const Group& group, const Machine& machine, const Method& method,
                             const std::function<void()>& tick) {
  return Measurement(group, machine, method, tick).run();
}

}  // namespace lanewarp
