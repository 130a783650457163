#include "common/host/team.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <utility>

namespace lanewarp::team {
namespace {

/// Fewer are done sooner than the team could be called together.
constexpr std::size_t least_shared_blocks = 8;

struct State {
  std::vector<int> processors;
  int everyone = 1;
  int asked = 0;
  int given = 0;
  std::string pinning_failure{};
};

State& state() {
  static State one;
  return one;
}

/// 0, or the error number.
int run_on(std::span<const int> processors) {
  if (processors.empty()) return 0;
  std::vector<cpu_set_t> mask((std::ranges::max(processors) / CPU_SETSIZE) + 1);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  for (const int processor : processors) CPU_SET_S(processor, bytes, mask.data());
  return sched_setaffinity(0, bytes, mask.data()) == 0 ? 0 : errno;
}

void pin(int thread) {
  const std::span<const int> processors = state().processors;
  if (processors.empty()) return;
  const std::span<const int> mine = processors.subspan(thread % processors.size(), 1);
  if (const int error = run_on(mine); error != 0) {
#pragma omp critical
    state().pinning_failure = fmt::format("processor {} ({})", mine.front(), std::strerror(error));
  }
}

}  // namespace

void configure(std::vector<int> processors, int everyone) {
  state() = {.processors = std::move(processors), .everyone = everyone};
  omp_set_dynamic(0);
}

int use(int threads) {
  State& now = state();
  if (threads == now.asked) return now.given;
  now.asked = threads;
  now.pinning_failure.clear();
  omp_set_num_threads(threads);
  if (threads == 1) {
    omp_pause_resource_all(omp_pause_soft);
    pin(0);
    return now.given = 1;
  }
  // The runtime ends and starts threads whenever the team's size changes, so each change pins them anew. New
  // threads inherit this one's mask: on a single processor they would spin through a time slice each.
  run_on(now.processors);
#pragma omp parallel
  {
    pin(omp_get_thread_num());
    if (omp_get_thread_num() == 0) now.given = omp_get_num_threads();
  }
  return now.given;
}

void unpin() { run_on(state().processors); }

const std::string& pinning_failure() { return state().pinning_failure; }

void for_parts(std::size_t n, const std::function<void(Range)>& body) {
  const std::size_t blocks = ceil_div(n, block_elements);
  const std::size_t parts = blocks >= least_shared_blocks ? use(state().everyone) : 1;
  const auto start = [&](std::size_t part) { return std::min(n, blocks * part / parts * block_elements); };
#pragma omp parallel for schedule(static) if (parts > 1)
  for (std::size_t part = 0; part < parts; ++part) body({start(part), start(part + 1)});
}

void for_blocks(std::size_t n, const std::function<void(Range)>& body) {
  for_parts(n, [&](Range part) {
    for (std::size_t begin = part.begin; begin < part.end; begin += block_elements)
      body({begin, std::min(part.end, begin + block_elements)});
  });
}

}  // namespace lanewarp::team
