// The workloads of the loops that LANEWARP_LOOP_HEADER lists. `try` compiles this first, so that a
// mistake in a loop is reported once.
#include "common/loop/workload.hpp"
#include LANEWARP_LOOP_HEADER

namespace lanewarp {

void LANEWARP_JOIN(define_, LANEWARP_LOOP)(Workloads& workloads) {
#define LANEWARP_DEFINE(L, name, file, sha256) \
  workloads.push_back(loop::make_workload(loop::describe<::L>(name, file, sha256)));
  LANEWARP_LOOPS(LANEWARP_DEFINE)
}

}  // namespace lanewarp
