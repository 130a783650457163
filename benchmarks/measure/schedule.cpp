#include "benchmarks/measure/schedule.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "benchmarks/measure/statistics.hpp"

namespace lanewarp {
namespace {

constexpr int most_passes = 9;

/// A setup that takes less than this, or less than half a round, is paid in every pass.
constexpr double short_setup_seconds = 0.01;

/// A ratio whose interval is within this factor is a tie that no more rounds need settle.
constexpr double narrow_factor = 1.05;
constexpr double loose_factor = 1.15;

bool is_open(const Outcome& a, const Outcome& b) {
  std::vector<double> ratios;
  for (const Sample& sample : a.samples) {
    const auto other = std::ranges::find(b.samples, sample.round, &Sample::round);
    if (other != b.samples.end()) ratios.push_back(sample.seconds / other->seconds);
  }
  const std::optional<Bounds> bounds = median_bounds(ratios);
  return bounds && bounds->low <= 1 && 1 <= bounds->high && bounds->high > narrow_factor * bounds->low;
}

auto placement(const Case& one) {
  return std::tuple(one.side, one.threads, one.team, one.cache, one.scope, one.transfer, one.claim);
}

}  // namespace

int passes_for(int rounds) { return std::clamp(rounds, 1, most_passes); }

Range Schedule::rounds_in(int pass) const {
  for (int visit = 0; visit < visits; ++visit) {
    if (pass != visit * (passes_for(rounds) - 1) / std::max(1, visits - 1)) continue;
    return {static_cast<std::size_t>(visit * rounds / visits),
            static_cast<std::size_t>((visit + 1) * rounds / visits)};
  }
  return {};
}

double Schedule::seconds_from(int pass) const {
  double seconds = 0;
  for (; pass < passes_for(rounds); ++pass) {
    if (const auto count = static_cast<double>(rounds_in(pass).size()); count > 0)
      seconds += setup_seconds + (count * round_seconds);
  }
  return seconds;
}

Schedule schedule_for(int rounds, double setup_seconds, double round_seconds, double spare_seconds) {
  const bool is_short = setup_seconds < std::max(short_setup_seconds, round_seconds / 2);
  int visits = is_short || 2 * setup_seconds <= spare_seconds ? 3 : 1;
  if (is_short && spare_seconds > 0) visits = most_passes;
  return {rounds, std::min(passes_for(rounds), visits), setup_seconds, round_seconds};
}

Open open_cases(std::span<const Outcome> outcomes) {
  std::set<std::size_t> open;
  const auto judge = [&](std::size_t a, std::size_t b) {
    if (is_open(outcomes[a], outcomes[b])) open.insert({a, b});
  };
  // The fastest on the CPU in each cache state and team, and in each of the GPU's places that is compared
  // with it.
  std::map<std::pair<Cache, Team>, std::size_t> on_cpu;
  std::map<std::tuple<Cache, Scope, Transfer>, std::size_t> on_gpu;
  const auto keep_faster = [&](auto& fastest, auto key, std::size_t k) {
    std::size_t& held = fastest.emplace(key, k).first->second;
    if (median_of(outcomes[k].seconds()) < median_of(outcomes[held].seconds())) held = k;
  };
  for (std::size_t k = 0; k < outcomes.size(); ++k) {
    const Case& one = *outcomes[k].subject;
    if (outcomes[k].samples.empty()) continue;
    for (std::size_t peer = 0; peer < outcomes.size(); ++peer) {
      const Case& other = *outcomes[peer].subject;
      const bool is_ours = one.role == Role::ours || one.role == Role::user;
      if (is_ours && other.role == Role::peer && placement(one) == placement(other)) judge(k, peer);
    }
    if (!one.claim.empty() || one.is_timed_on_device() || outcomes[k].counters.contains("inaccurate"))
      continue;
    one.side == Side::cpu ? keep_faster(on_cpu, std::pair(one.cache, one.team), k)
                          : keep_faster(on_gpu, std::tuple(one.cache, one.scope, one.transfer), k);
  }
  for (const auto& [place, k] : on_gpu) {
    for (const Team team : {Team::forked, Team::kept}) {
      const auto rival = on_cpu.find({std::get<Cache>(place), team});
      if (rival != on_cpu.end() && (team == Team::forked || waits_once(std::get<Scope>(place))))
        judge(rival->second, k);
    }
  }
  const std::vector<std::size_t> verdicts(open.begin(), open.end());
  for (std::size_t k = 0; k < outcomes.size(); ++k) {
    const std::optional<Bounds> bounds = median_bounds(outcomes[k].seconds());
    if (bounds && bounds->high > loose_factor * bounds->low) open.insert(k);
  }
  return {verdicts, {open.begin(), open.end()}};
}

}  // namespace lanewarp
