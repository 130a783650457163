// The energy meters. No test machine has RAPL, so a folder stands in for its files.
#include "benchmarks/measure/energy.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>

#include "benchmarks/measure/runner.hpp"
#include "tests/cpp/profiles.hpp"
#include "tests/cpp/stand_in_gpu.hpp"

namespace lanewarp::test {
namespace {

constexpr std::uint64_t rapl_range = 262'143'328'850;

struct Powercap {
  TemporaryFolder root;

  /// Through a rename, since another thread reads it.
  void set(const std::string& zone, std::uint64_t microjoules) const {
    const std::filesystem::path next =
        root.write("sys/class/powercap/" + zone + "/next", std::to_string(microjoules));
    std::filesystem::rename(next, next.parent_path() / "energy_uj");
  }

  void add_zone(const std::string& zone, const std::string& name, std::uint64_t microjoules) const {
    root.write("sys/class/powercap/" + zone + "/name", name + "\n");
    root.write("sys/class/powercap/" + zone + "/max_energy_range_uj", fmt::format("{}\n", rapl_range));
    set(zone, microjoules);
  }
};

TEST(Rapl, AddsPackagesAndDramOnceEachAcrossTheWrap) {
  const Powercap files;
  const std::map<std::string, std::string> zones{
      {"intel-rapl:0", "package-0"}, {"intel-rapl:0:0", "core"}, {"intel-rapl:0:1", "dram"},
      {"intel-rapl:1", "package-1"}, {"intel-rapl:2", "psys"},   {"intel-rapl-mmio:0", "package-0"}};
  for (const auto& [zone, name] : zones) files.add_zone(zone, name, rapl_range - 3'000'000);
  Rapl rapl(files.root.path());
  EXPECT_EQ(rapl.zones(), (std::vector<std::string>{"package-0", "dram", "package-1"}));
  for (const auto& [zone, name] : zones) files.set(zone, rapl_range - 1'000'000);
  EXPECT_EQ(rapl.joules(), 6);
  files.set("intel-rapl:1", 4'000'000);
  EXPECT_EQ(rapl.joules(), 11);
  EXPECT_EQ(rapl.joules(), 11);
}

TEST(Rapl, SaysWhyItCannotBeRead) {
  const Powercap files;
  EXPECT_TRUE(contains(Rapl(files.root.path()).why_not(), "has no RAPL"));
  files.add_zone("intel-rapl:0", "package-0", 1);
  files.add_zone("intel-rapl:1", "package-1", 1);
  std::filesystem::remove(files.root.path() / "sys/class/powercap/intel-rapl:1/energy_uj");
  const Rapl rapl(files.root.path());
  EXPECT_TRUE(contains(rapl.why_not(), "chmod a+r"));
  EXPECT_TRUE(rapl.zones().empty());  // half a machine would flatter the CPU
}

EnergyMeters brief_meters(const Machine& machine) {
  EnergyMeters meters(machine);
  meters.window_seconds = 0.2;
  meters.lead_seconds = 0.01;
  return meters;
}

/// The counters grow with the calls and not with the time, so the machine's speed does not matter.
TEST(Energy, CountsTheWaitingHostWithTheGpuAndNoGpuWithTheCpu) {
  const Powercap files;
  files.add_zone("intel-rapl:0", "package-0", rapl_range - 50'000'000);
  std::atomic<std::uint64_t> batches = 0;
  const auto gpu = std::make_shared<StandInGpu>();
  gpu->on_joules = [&] { return 3.0 * static_cast<double>(batches - (batches % 50)); };  // it moves in steps
  EnergyMeters meters = brief_meters({.gpu = gpu, .root = files.root.path()});
  meters.window_seconds = 0.5;
  const auto work = [&] {
    sleep_for(0.001);
    files.set("intel-rapl:0", (rapl_range - 50'000'000 + (1'000'000 * ++batches)) % rapl_range);
  };
  for (const Side side : {Side::gpu, Side::cpu}) {
    const Case one{.side = side};
    Outcome outcome{.subject = &one};
    count_energy(outcome, std::vector{meters.during(side, work, 10)});
    EXPECT_NEAR(outcome.counters.at("cpu_joules"), 0.1, 0.02);
    EXPECT_EQ(outcome.counters.contains("gpu_joules"), side == Side::gpu);
    EXPECT_NEAR(outcome.counters.at("joules"), side == Side::gpu ? 0.4 : 0.1,
                side == Side::gpu ? 0.08 : 0.02);
  }
}

TEST(Energy, LeavesAWindowAtOnceWhenItsWorkIsInterrupted) {
  EnergyMeters meters(Machine{});
  meters.lead_seconds = meters.window_seconds = 1e6;  // to wait for either would hang the test
  const auto interrupted = [] { throw std::runtime_error("interrupted"); };
  EXPECT_THROW(meters.during(Side::cpu, interrupted, 1), std::runtime_error);
  EXPECT_THROW(meters.idle(interrupted), std::runtime_error);
}

TEST(Energy, OfACounterThatStandsStillIsNoneAndNotZero) {
  const Powercap files;
  files.add_zone("intel-rapl:0", "package-0", 7);
  const Case one{};
  Outcome outcome{.subject = &one, .counters = {{"joules", 1}, {"cpu_joules", 1}}};  // from its first window
  count_energy(outcome, std::vector{brief_meters({.root = files.root.path()}).during(Side::cpu, [] {}, 1)});
  EXPECT_TRUE(outcome.counters.empty());
  EXPECT_TRUE(contains(outcome.warnings.at(0), "stood still"));
}

/// The names of those chosen from a plan in which a case is the faster, the later it comes.
std::vector<std::string> chosen_for_energy(const std::string& line, bool every_type = false) {
  const Plan plan = plan_of(line, workstation(), true);
  std::vector<std::vector<Outcome>> outcomes;
  for (const Group& group : plan.groups) {
    std::vector<Outcome>& some = outcomes.emplace_back();
    for (const Case& one : group.cases)
      some.push_back({.subject = &one, .samples = {{1 / (1.0 + some.size())}}});
  }
  std::vector<std::string> names;
  const std::vector<std::span<const Outcome>> groups(outcomes.begin(), outcomes.end());
  for (const auto [group, place] : cases_for_energy(groups, every_type))
    names.push_back(groups[group][place].subject->name());
  return names;
}

TEST(Energy, TakesTheFastestOfEachSideAtThreeSizes) {
  const std::string add =
      "--side cpu --workload add --variant auto --threads 1,2 --team forked --cache hot,cold";
  EXPECT_EQ(chosen_for_energy(add + " --size 2^10:2^19"),
            (std::vector<std::string>{"add/cpu/auto/f32/n:8192/threads:2/cache:hot",
                                      "add/cpu/auto/f32/n:65536/threads:2/cache:hot",
                                      "add/cpu/auto/f32/n:524288/threads:2/cache:hot"}));
  EXPECT_EQ(chosen_for_energy(add + " --size 1,2,3").size(), 3U);
  EXPECT_EQ(chosen_for_energy(add + " --size 1,2 --type f64,i32", true).size(), 4U);
  EXPECT_TRUE(chosen_for_energy("--workload add --size 9 --cache cold").empty());
  SKIP_WITHOUT_CUDA();
  EXPECT_EQ(chosen_for_energy("--preset quick").size(), 5U * 3 * 3);
  EXPECT_EQ(chosen_for_energy("--preset full").size(), 10U * 3 * 3);
}

std::vector<Outcome> metered(const Plan& plan, const Machine& on, EnergyMeters meters,
                             std::vector<std::string>& windows) {
  Runner runner(plan, on, {.repetitions = 1, .min_seconds = 1e-3}, 0);
  runner.run_passes();
  std::vector<Outcome> outcomes;
  runner.on_outcomes = [&](std::span<const Outcome> all) { outcomes.assign(all.begin(), all.end()); };
  runner.measure_energy(meters, false, [&](const Case* one, const Window&) {
    windows.push_back(one != nullptr ? one->variant : "idle");
  });
  return outcomes;
}

TEST(Energy, IsMeteredAfterTheTimingForTheFastestCaseAlone) {
  const Powercap files;
  files.add_zone("intel-rapl:0", "package-0", 0);
  const std::jthread counter([&](const std::stop_token& stop) {
    for (std::uint64_t microjoules = 0; !stop.stop_requested(); sleep_for(0.002))
      files.set("intel-rapl:0", ++microjoules);
  });
  Machine here = machine();
  here.root = files.root.path();
  std::vector<std::string> windows;
  const std::vector<Outcome> outcomes = metered(
      plan_of("--side cpu --workload add --variant scalar,auto --type f32 --threads 1 --size 999", here),
      here, brief_meters(here), windows);
  const Outcome& fastest = *std::ranges::min_element(outcomes, {}, &Outcome::seconds);
  ASSERT_EQ(windows.size(), 3U);
  EXPECT_EQ(windows[0], "idle");
  EXPECT_EQ(windows[1], windows[2]);
  for (const Outcome& outcome : outcomes) {
    EXPECT_EQ(outcome.samples.size(), 1U);
    EXPECT_EQ(outcome.counters.contains("joules"), &outcome == &fastest);
  }
}

}  // namespace
}  // namespace lanewarp::test
