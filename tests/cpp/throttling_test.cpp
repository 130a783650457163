// What becomes of a GPU's samples at a low clock, with NVML's answers from the profiles.
#include "benchmarks/measure/throttling.hpp"

#include <numeric>

#include "benchmarks/output/result_file.hpp"
#include "benchmarks/plan/gpu_profile.hpp"
#include "tests/cpp/profiles.hpp"
#include "tests/cpp/stand_in_gpu.hpp"

namespace lanewarp::test {
namespace {

/// A card that goes from state to state of its profile. Load wakes it.
struct Card {
  explicit Card(const std::string& name) : profile(profiles("gpus").at(name)) {
    gpu.described = device_of(profile);
    gpu.on_clocks = [this]() -> std::optional<gpu::Clocks> {
      if (!profile.at("nvml").contains(state)) return std::nullopt;
      const nlohmann::json& answer = profile.at("nvml").at(state);
      return gpu::Clocks{1e6 * answer.at("sm_mhz").get<double>(), answer.at("reasons")};
    };
    gpu.on_load = [this] { state = state == "idle" ? "loaded" : state; };
    throttling.pause = [this](double seconds) {
      pauses.push_back(seconds);
      if (pauses.size() >= recovers_after) state = "loaded";
    };
  }

  /// A throttled call takes twice as long.
  Sample sample(const std::string& state_afterwards = "") {
    std::string next = state_afterwards;
    const auto take = [&] {
      Throttling::Taken taken{.before = gpu.clocks()};
      if (!next.empty()) state = std::exchange(next, "");
      taken.sample.seconds = state == "throttled" ? 2 : 1;
      taken.after = gpu.clocks();
      return taken;
    };
    return throttling.sample(gpu, take, discarded);
  }

  nlohmann::json profile;
  std::string state = "idle";
  std::size_t recovers_after = 1;
  StandInGpu gpu;
  Throttling throttling;
  std::vector<double> pauses;
  std::vector<Sample> discarded;
};

TEST(Throttling, WakesAnIdleCardAndTakesItsUsualPowerCapAsItIs) {
  for (const auto& [name, profile] : profiles("gpus")) {
    Card card(name);
    const Sample sample = card.sample();
    card.sample("idle");  // it may doze off before the second reading
    EXPECT_EQ(card.throttling.warnings(), std::vector<std::string>{}) << name;
    EXPECT_TRUE(card.discarded.empty()) << name;
    if (!profile.at("nvml").contains("loaded")) continue;
    EXPECT_EQ(sample.seen.at("sm_clock_before_hz"),
              1e6 * profile.at("nvml").at("loaded").at("sm_mhz").get<double>());
  }
}

TEST(Throttling, DiscardsAndRepeatsASampleThatEndsThrottled) {
  for (const auto& [name, profile] : profiles("gpus")) {
    if (!profile.at("nvml").contains("throttled")) continue;
    Card card(name);
    const Sample kept = card.sample("throttled");
    EXPECT_EQ(kept.seconds, 1) << name;
    EXPECT_FALSE(kept.seen.contains("throttled"));
    ASSERT_EQ(card.discarded.size(), 1U) << name;
    EXPECT_EQ(card.discarded[0].seconds, 2);
    ASSERT_EQ(card.throttling.warnings().size(), 1U);
    EXPECT_TRUE(contains(card.throttling.warnings()[0], "1 sample was discarded"));
  }
}

TEST(Throttling, DiscardsASampleThatOnlyBeginsThrottled) {
  Card card("rtx-5090");
  card.state = "throttled";
  card.sample("loaded");
  EXPECT_TRUE(contains(card.throttling.warnings().at(0), "throttled by its power limit: 1 sample"));
}

TEST(Throttling, MeasuresACardThatStaysThrottledAsItIs) {
  Card card("rtx-4060-laptop");
  card.sample("idle");
  card.state = "throttled";
  card.recovers_after = 5;
  for (int k = 0; k < 10; ++k) EXPECT_EQ(card.sample().seen.at("throttled"), 1);
  EXPECT_EQ(card.pauses, (std::vector{0.05, 0.1, 0.2, 0.4}));
  EXPECT_TRUE(
      contains(card.throttling.warnings().at(1),
               "stayed throttled by its temperature, so 10 of its 11 samples are measured as it was, at "
               "clocks down to 43%"));
  card.sample("loaded");
  card.sample();
  EXPECT_EQ(card.sample("throttled").seconds, 1);  // having recovered, it is waited for again
}

TEST(Throttling, GivesThePausesOnlyAShareOfTheRun) {
  Card card("rtx-3080");
  const Clock clock;
  for (int k = 0; k < 1000; ++k) card.sample("throttled");
  EXPECT_LE(std::reduce(card.pauses.begin(), card.pauses.end()), 1.1 + (0.1 * clock.seconds()));
  EXPECT_TRUE(contains(card.throttling.warnings().at(1), "of its 1000 samples"));
}

TEST(Throttling, StopsWakingACardWhoseClockIsLocked) {
  Card card("a100");
  card.gpu.on_load = [] {};
  for (int k = 0; k < 2; ++k) card.sample();
  card.gpu.on_load = [] { ADD_FAILURE() << "it is still being woken"; };
  card.sample();
  EXPECT_TRUE(card.discarded.empty());
  EXPECT_TRUE(contains(card.throttling.warnings().at(0), "in 3 of its 3 samples the GPU ran under 75%"));
}

TEST(GpuTiming, KeepsADiscardedSampleApartInTheFile) {
  SKIP_WITHOUT_GPU();
  const auto gpu = std::make_shared<StandInGpu>();
  gpu->real = machine().gpu;
  gpu->described = *machine().device;
  gpu->on_clocks = [rated = gpu->described.clock_hz, readings = 0]() mutable {
    return ++readings == 3 ? gpu::Clocks{rated / 2, gpu::Clocks::power_cap} : gpu::Clocks{rated};
  };
  Machine hot = machine();
  hot.gpu = gpu;
  const Problem problem = problem_of("add", Type::f32, 1000);
  const Group group{problem, {case_of(problem, Side::gpu, "tuned")}};
  ResultFile file(Json::object(), Json::object(), std::nullopt);
  file.update(measure(group, hot, {.repetitions = 3, .calls = 2}, [] {}));
  const Json written = Json::parse(file.text(false));
  EXPECT_EQ(written.at("benchmarks").size(), 3U);
  ASSERT_EQ(written.at("lanewarp").at("throttled").size(), 1U);
  EXPECT_EQ(written.at("lanewarp").at("throttled")[0].at("sm_clock_hz"), gpu->described.clock_hz / 2);
}

}  // namespace
}  // namespace lanewarp::test
