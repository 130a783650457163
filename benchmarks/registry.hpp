// Everything that can be measured: workloads, and their variants on both sides.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/workload.hpp"
#include "cpu/kernel.hpp"
#include "gpu/kernel.hpp"

namespace lanewarp {

enum class Role : std::uint8_t {
  baseline,  ///< shown for comparison; may be inaccurate
  peer,      ///< what users would have picked
  ours,      ///< held to the error bound
};

constexpr std::array<std::string_view, 3> names(Role) { return {"baseline", "peer", "ours"}; }

struct VariantInfo {
  Side side;
  std::string_view name;
  Role role;
  std::string_view description;
};

/// What `--variant` knows, on any machine, in the order of the charts.
std::span<const VariantInfo> known_variants();

/// Null for the variants of probes and experiments.
const VariantInfo* find_variant(std::string_view name);

/// One way to run a variant. Exactly one of `cpu` and `gpu` is set.
struct Way {
  std::string_view name;
  cpu::Function cpu = nullptr;
  const gpu::Kernel* gpu = nullptr;
  cpu::ScratchSize cpu_scratch = nullptr;
};

struct Registry {
  Workloads workloads;
  cpu::Kernels cpu;
  gpu::Catalog gpu;
  std::string command = "lanewarp";  ///< how a user starts this program

  static Registry built_in();

  /// Throws UsageError if its name, or an axis' name, is taken.
  void add(std::unique_ptr<const Workload> workload);

  const Workload* find_workload(std::string_view name) const;

  /// Those that are not internal.
  std::vector<const Workload*> offered_workloads() const;
  std::vector<std::string> offered_names() const;

  /// What runs without `--workload`: the users' loops if there are any, or else all that are offered.
  std::vector<const Workload*> default_workloads() const;
  bool has_loops() const;

  /// Empty if this machine or build does not have the variant for that workload and type.
  std::vector<Way> ways(const Problem& problem, Side side, std::string_view variant) const;
};

}  // namespace lanewarp
