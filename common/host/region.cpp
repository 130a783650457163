#include "common/host/region.hpp"

#include <omp.h>
#include <sched.h>

namespace lanewarp::team {
namespace {

/// Some tens of microseconds. After that the awaited thread may well need this very core.
constexpr int polls_before_yielding = 1000;

}  // namespace

std::array<std::array<Member::Flag, max_threads>, 2> Member::flags_{};

void Member::barrier() {
  exchange(char{}, [](int /*thread*/, char /*value*/) {});
}

void Member::await(int first) const {
  const auto& flags = flags_[barriers_ % 2];
  for (int polls = 0;; ++polls) {
    // All are read on each pass, so that their cache misses overlap.
    int missing = 0;
    for (int other = first; other < threads_; ++other)
      missing += flags[other].barrier.load(std::memory_order_acquire) != barriers_ ? 1 : 0;
    if (missing == 0) return;
    if (polls >= polls_before_yielding) sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
}

void fork_and_join(int threads, void (*run)(const void* body, Member&), const void* body) {
  static std::uint64_t barriers_so_far = 0;
  const std::uint64_t before = barriers_so_far;
#pragma omp parallel num_threads(threads)
  {
    Member member(omp_get_thread_num(), omp_get_num_threads(), before);
    run(body, member);
    if (member.thread() == 0) barriers_so_far = member.barriers();
  }
}

}  // namespace lanewarp::team
