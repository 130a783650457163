// Which instruction sets this build holds and this CPU runs.
#pragma once

#include <string_view>
#include <vector>

#include "common/host/host.hpp"
#include "cpu/kernel.hpp"

namespace lanewarp::cpu {

struct InstructionSet {
  std::string_view name;
  std::string_view missing_feature;  ///< the first that this CPU lacks; empty if it runs the set
  void (*offer_kernels)(Kernels&);
};

/// Narrowest first, starting with `scalar`.
std::vector<InstructionSet> instruction_sets();

/// Every kernel that this CPU runs.
Kernels kernels();

Context context_for(const Host& host, int threads);

}  // namespace lanewarp::cpu
