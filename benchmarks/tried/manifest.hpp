// The user's own code, as `try` hands it to this program: a JSON file, which LANEWARP_MANIFEST names.
// scripts/lanewarp/trying/manifest.py writes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/output/description.hpp"
#include "common/function/description.hpp"

namespace lanewarp {

/// It must outlive any registry that it was added to.
class Manifest {
 public:
  /// Empty without the variable.
  Manifest();

  /// With that of a struct Loop, if there is one.
  std::vector<Module> with_its_module(std::vector<Module> modules) const;

  void add_to(Registry& registry) const;

  const std::optional<function::Description>& function() const { return function_; }

  /// What to do in place of the command; null for nothing.
  const Json& trial() const { return json_.at("trial"); }

 private:
  void add_version(const Json& version, const Workload& workload, Registry& registry) const;

  Json json_;
  std::optional<function::Description> function_;
};

}  // namespace lanewarp
