#include "benchmarks/measure/repetition.hpp"

#include <array>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

namespace lanewarp {
namespace {

class Collector final : public benchmark::BenchmarkReporter {
 public:
  double seconds = 0;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    seconds = runs.front().real_accumulated_time / static_cast<double>(runs.front().iterations);
  }
};

/// The library takes its flags' defaults from BENCHMARK_* variables, which the command line has dealt with.
void initialise_google_benchmark() {
  static std::array<std::string, 12> words{"lanewarp",
                                           "--benchmark_out=",
                                           "--benchmark_format=console",
                                           "--benchmark_out_format=json",
                                           "--benchmark_color=false",
                                           "--benchmark_time_unit=ns",
                                           "--benchmark_dry_run=false",
                                           "--benchmark_list_tests=false",
                                           "--benchmark_enable_random_interleaving=false",
                                           "--benchmark_min_warmup_time=0",
                                           "--benchmark_perf_counters=",
                                           "--v=0"};
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

}  // namespace

double run_repetition(std::int64_t calls, bool manual_time,
                      const std::function<void(benchmark::State&)>& body) {
  static std::once_flag initialised;
  std::call_once(initialised, initialise_google_benchmark);
  std::exception_ptr failure;
  const auto guarded = [&](benchmark::State& state) {
    try {
      body(state);
    } catch (...) {
      failure = std::current_exception();
      state.SkipWithError("abandoned");
    }
  };
  auto* repetition = benchmark::RegisterBenchmark("repetition", guarded)->Iterations(calls)->Repetitions(1);
  manual_time ? repetition->UseManualTime() : repetition->UseRealTime();
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return collector.seconds;
}

}  // namespace lanewarp
