// What the fastest cases of a run draw, apart from their timing.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/outcome.hpp"
#include "benchmarks/plan/machine.hpp"
#include "common/host/clock.hpp"
#include "common/host/rapl.hpp"

namespace lanewarp {

/// Each chosen case gets so many, in passes over all of them.
inline constexpr int energy_windows = 2;

/// A stretch of steady work. A meter that was not read has no value.
struct Window {
  double seconds = 0;
  double calls = 0;  ///< with the fractions of those that its ends cut
  std::optional<double> cpu_joules{};
  std::optional<double> gpu_joules{};
};

class EnergyMeters {
 public:
  /// NVML's counter moves ten times a second, and a shorter window scatters by several percent.
  double window_seconds = 2;
  /// For the power to settle before a window begins.
  double lead_seconds = 0.25;

  explicit EnergyMeters(const Machine& machine);

  /// Empty if that side has a meter.
  const std::string& why_not(Side side) const { return side == Side::cpu ? rapl_.why_not() : why_not_gpu_; }
  std::vector<std::string> cpu_zones() const { return rapl_.zones(); }

  /// Repeats `work`, which makes `calls` calls, through one window. The CPU's meter is read for either side,
  /// since the host waits for the GPU.
  Window during(Side side, const std::function<void()>& work, double calls);

  /// Both meters, while this process sleeps. `tick` may throw, as `work` may, to abandon the window.
  Window idle(const std::function<void()>& tick);

 private:
  struct Reading {
    double at = 0;
    std::optional<double> cpu_joules{};
    std::optional<double> gpu_joules{};
  };

  Reading read(const Clock& clock, bool with_gpu);
  Window meter(double lead, bool with_gpu, const std::function<void()>& work, double calls);

  Rapl rapl_;
  gpu::Gpu* gpu_;
  std::string why_not_gpu_;
};

/// A case by its place among the groups, and in its group.
struct CasePlace {
  std::size_t group;
  std::size_t place;

  bool operator==(const CasePlace&) const = default;
};

/// For each workload at up to three sizes: the fastest case on the CPU, on the GPU with its data there, and
/// on the GPU with its data on the host. Only cases count whose calls follow each other with nothing between.
/// Without `every_type`, a workload is taken in its first type alone.
std::vector<CasePlace> cases_for_energy(std::span<const std::span<const Outcome>> groups, bool every_type);

/// Sets `joules` and its two parts, for one call.
void count_energy(Outcome& outcome, std::span<const Window> windows);

}  // namespace lanewarp
