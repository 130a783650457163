// A preset is a list of sweeps, each of which varies one or two axes round a base case.
#pragma once

#include <array>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/plan/case.hpp"
#include "benchmarks/plan/machine.hpp"
#include "benchmarks/plan/options.hpp"

namespace lanewarp {

inline constexpr std::array<std::string_view, 5> preset_names{"quick", "full", "claims", "calls", "peers"};

/// The product of its lists, less the combinations that do not exist.
struct Sweep {
  std::string claim{};
  std::string workload{};  ///< empty for every offered one
  Side side = Side::cpu;
  std::vector<std::string> variants{};
  std::vector<Type> types{Type::f32};
  std::vector<std::size_t> sizes{};
  bool has_given_sizes = false;  ///< they are values of n, not numbers of elements to come near
  std::size_t most_bytes =
      std::numeric_limits<std::size_t>::max();  ///< of all arrays; larger sizes are not run
  AxisLists axes{};
  bool samples_axes = false;   ///< each of the workload's axes takes its sample values in turn
  bool only_loops = false;     ///< of users, and not the built-in workloads
  bool has_own_types = false;  ///< in place of `types`, all that the workload has kernels for
  std::vector<int> threads{all_threads};
  std::vector<Team> teams{Team::forked};
  std::vector<Cache> caches{Cache::hot};
  std::vector<Scope> scopes{Scope::call};
  std::vector<Transfer> transfers{Transfer::pipelined};
  std::vector<gpu::Geometry> geometries{{}};
};

struct Preset {
  std::vector<Sweep> sweeps;
  bool has_claims = false;
  bool has_all_workloads = false;  ///< and not only the default ones
  int repetitions = 1;
  double min_seconds = 0;  ///< of one repetition
  double time_limit = 0;   ///< 0 for none
};

/// One of `preset_names`, or "verify".
Preset make_preset(std::string_view name, const Machine& machine);

std::vector<Sweep> claim_sweeps(const Machine& machine);

/// 2^first, 2^(first + step), ... up to 2^last: the one ladder that all sizes come from.
std::vector<std::size_t> ladder(unsigned first, unsigned last, unsigned step = 1);

/// The xsimd variants that this CPU runs, narrowest first.
std::vector<std::string> simd_variants();

/// Powers of two and the counts at which a kind of processor is used up, strictly between 1 and all.
std::vector<int> thread_counts_between(const Host& host);

}  // namespace lanewarp
