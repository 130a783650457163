// Keeps the GPU's samples clear of a low clock: it wakes an idle card, and waits for a throttled one.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/measure/outcome.hpp"
#include "common/host/clock.hpp"
#include "gpu/gpu.hpp"

namespace lanewarp {

/// One for a whole run.
class Throttling {
 public:
  /// As in nvbench, a clock is low under this share of the card's rated one.
  static constexpr double threshold = 0.75;

  /// Tests need not wait.
  std::function<void(double)> pause = sleep_for;

  /// What `take` saw of the clock, right before and after its timed calls.
  struct Taken {
    Sample sample;
    std::optional<gpu::Clocks> before;
    std::optional<gpu::Clocks> after;
  };

  /// A throttled sample goes to `discarded`, and is taken again after a pause. It is kept, and marked, if the
  /// pauses do not help or have had their share of the run.
  Sample sample(gpu::Gpu& gpu, const std::function<Taken()>& take, std::vector<Sample>& discarded);

  /// How many samples were discarded, and how many were kept in spite of their clock.
  std::vector<std::string> warnings() const;

 private:
  void wake(gpu::Gpu& gpu);

  Clock clock_;
  double paused_seconds_ = 0;
  bool stays_throttled_ = false;
  int vain_wakes_ = 0;  ///< in a row

  std::size_t kept_ = 0;
  std::size_t kept_throttled_ = 0;
  std::size_t kept_slow_ = 0;  ///< at a low clock that no limit explains
  std::size_t discarded_ = 0;
  double lowest_share_ = 1;
  std::set<std::string_view> limits_;
};

}  // namespace lanewarp
