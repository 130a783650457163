// One repetition under Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>

namespace lanewarp {

/// Each repetition is a benchmark of its own with a fixed count, so that the harness decides which case comes
/// next. Returns the seconds of one call.
double run_repetition(std::int64_t calls, bool manual_time,
                      const std::function<void(benchmark::State&)>& body);

}  // namespace lanewarp
