#include "benchmarks/measure/throttling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lanewarp {
namespace {

/// The pauses double from here, so a card gets 0.75 s in all to recover.
constexpr double first_pause_seconds = 0.05;
constexpr int most_pauses = 4;

/// Of the run so far, beyond its first second.
constexpr double most_paused_share = 0.1;

constexpr double wake_seconds = 0.3;
constexpr int most_vain_wakes = 2;

bool is_low(const std::optional<gpu::Clocks>& clocks, const gpu::Device& device) {
  return clocks && clocks->sm_hz < Throttling::threshold * device.clock_hz;
}

}  // namespace

/// A card lowers its clock while the CPU's cases run. If load does not raise it, the clock is locked.
void Throttling::wake(gpu::Gpu& gpu) {
  const auto sleeps = [&] {
    const std::optional<gpu::Clocks> now = gpu.clocks();
    return is_low(now, gpu.device()) && now->limit().empty();
  };
  if (vain_wakes_ == most_vain_wakes || !sleeps()) return;
  for (const Clock waking; waking.seconds() < wake_seconds && sleeps();) gpu.flush();
  vain_wakes_ = sleeps() ? vain_wakes_ + 1 : 0;
}

Sample Throttling::sample(gpu::Gpu& gpu, const std::function<Taken()>& take, std::vector<Sample>& discarded) {
  const gpu::Device& device = gpu.device();
  for (int pauses = 0;; ++pauses) {
    wake(gpu);
    auto [sample, before, after] = take();
    if (!before || !after) return sample;
    sample.seen["sm_clock_hz"] = after->sm_hz;
    sample.seen["sm_clock_before_hz"] = before->sm_hz;
    double share = 1;  // of the rated clock, while it was throttled
    for (const gpu::Clocks& seen : {*before, *after}) {
      if (!is_low(seen, device) || seen.limit().empty()) continue;
      share = std::min(share, seen.sm_hz / device.clock_hz);
      limits_.insert(seen.limit());
    }
    const bool throttled = share < 1;
    if (throttled) sample.seen["throttled"] = 1;
    stays_throttled_ = throttled && (stays_throttled_ || pauses == most_pauses);
    const double seconds = first_pause_seconds * (1 << pauses);
    if (!throttled || stays_throttled_ ||
        paused_seconds_ + seconds > 1 + (most_paused_share * clock_.seconds())) {
      ++kept_;
      lowest_share_ = std::min(lowest_share_, share);
      kept_throttled_ += throttled ? 1 : 0;
      kept_slow_ += !throttled && is_low(before, device) && is_low(after, device) ? 1 : 0;
      return sample;
    }
    discarded.push_back(std::move(sample));
    ++discarded_;
    paused_seconds_ += seconds;
    pause(seconds);
  }
}

std::vector<std::string> Throttling::warnings() const {
  std::vector<std::string> found;
  if (discarded_ > 0) {
    found.push_back(fmt::format("the GPU was throttled by {}: {} sample{} discarded and taken again",
                                fmt::join(limits_, " and "), discarded_,
                                discarded_ == 1 ? " was" : "s were"));
  }
  if (kept_throttled_ > 0) {
    found.push_back(fmt::format(
        "the GPU stayed throttled by {}, so {} of its {} samples are measured as it was, at clocks down to "
        "{:.0f}% of the rated one",
        fmt::join(limits_, " and "), kept_throttled_, kept_, 100 * lowest_share_));
  }
  if (kept_slow_ > 0) {
    found.push_back(fmt::format(
        "in {} of its {} samples the GPU ran under {:.0f}% of its rated clock without being throttled: its "
        "clocks may be locked, or set to save power",
        kept_slow_, kept_, 100 * threshold));
  }
  return found;
}

}  // namespace lanewarp
