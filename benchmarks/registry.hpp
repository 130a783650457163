// Everything that can be measured: workloads, and their variants on both sides.
#pragma once

#include <string_view>
#include <vector>

#include "benchmarks/module.hpp"

namespace lanewarp {

/// One that `--variant` offers.
struct ListedVariant : Variant {
  Side side;
  bool is_standard = false;  ///< the presets name it
};

/// One kernel of a variant. Exactly one of the two is set.
struct Implementation {
  const cpu::Kernel* cpu = nullptr;
  const gpu::Kernel* gpu = nullptr;

  /// Such as "Clang, select"; empty where the variant has only one.
  std::string name() const;
  bool is_optional() const { return cpu != nullptr ? cpu->is_optional : gpu->is_optional; }
};

class Registry {
 public:
  /// The built-in modules and then `own`. Throws UsageError for a name that is taken.
  explicit Registry(const std::vector<Module>& own = {});

  Workloads workloads;
  cpu::Kernels cpu;
  gpu::Catalog gpu;
  std::vector<ListedVariant> variants;  ///< in the order of the charts
  std::string command = "lanewarp";     ///< how a user starts this program
  std::vector<std::string> notes{};     ///< what a reader should know of the user's code

  /// A user's function, in place of any workload of its name. It alone then runs by default.
  void add_function(std::unique_ptr<const Workload> function);

  /// Makes it known, even if it has no kernel here. Throws UsageError for a name that is taken.
  void list_variant(Side side, const Variant& variant);

  const Workload* find_workload(std::string_view name) const;

  /// Null for the variants of probes and experiments.
  const ListedVariant* find_variant(std::string_view name) const;

  /// Those that are not internal.
  std::vector<const Workload*> offered_workloads() const;
  std::vector<std::string> offered_names() const;

  /// What runs without `--workload`: the program's own workloads if there are any, or else the built-in ones
  /// that are default.
  std::vector<const Workload*> default_workloads() const;
  bool has_own_workloads() const { return !own_.empty(); }

  /// Empty if this machine or build does not have the variant for that workload and type.
  std::vector<Implementation> implementations(const Problem& problem, Side side,
                                              std::string_view variant) const;

  /// Those for which the workload has a kernel: of that variant, or with none of any listed one.
  std::vector<Type> types_of(const Workload& workload, std::string_view variant = {}) const;

 private:
  void add(const Module& module, bool is_own);
  void remove(std::string_view name);
  void require_free_names(const Workload& workload) const;

  std::vector<const Workload*> own_;
};

}  // namespace lanewarp
