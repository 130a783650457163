#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "benchmarks/registry.hpp"
#include "common/host/host.hpp"

namespace lanewarp {

/// As a number of threads.
inline constexpr int all_threads = 0;

/// `WORKLOAD/TYPE/n:N` and the workload's axes: the same for the cases that share one input.
std::string group_name(const Problem& problem);

/// One thing that is checked and timed.
struct Case {
  Problem problem;
  Side side = Side::cpu;
  std::string variant;
  std::vector<Implementation> implementations{};
  Role role = Role::baseline;
  int threads = 1;  ///< on the CPU
  Cache cache = Cache::hot;
  Scope scope = Scope::call;           ///< on the GPU
  Transfer transfer = Transfer::copy;  ///< in the host scopes
  Team team = Team::forked;            ///< on the CPU
  gpu::Geometry geometry{};
  std::string claim{};    ///< the experiment that it belongs to, if any
  bool may_stop = false;  ///< is left out once a call would take too long

  std::string name() const;
  int threads_on(const Host& host) const {
    return threads == all_threads ? host.all_threads : std::min(threads, host.thread_limit);
  }
  bool is_timed_on_device() const { return side == Side::gpu && scope == Scope::kernel; }
  bool starts_on_host() const { return side == Side::gpu && lanewarp::starts_on_host(scope); }
  bool is_mapped() const { return starts_on_host() && transfer == Transfer::mapped; }

  /// Whether a sample's calls follow each other without a fork or a wait between them.
  bool is_back_to_back() const { return side == Side::cpu ? team == Team::kept : waits_once(scope); }

  /// Why there is no such case, although each of its axes' values exists; empty if there is.
  std::string contradiction() const;
};

/// The cases that share one input. Their repetitions alternate.
struct Group {
  Problem problem;
  std::vector<Case> cases;

  bool uses_gpu() const;
  bool uses_pinned_memory() const;

  std::size_t cpu_scratch_bytes(const Host& host) const;
  std::size_t host_bytes(const Host& host) const;
  std::size_t device_bytes(const gpu::Device& device) const;
};

/// Smallest input first, so that a time limit costs the largest sizes and a probe runs close in time to the
/// cases that it bounds. Cases of the same name merge.
std::vector<Group> group_cases(std::vector<Case> cases);

}  // namespace lanewarp
