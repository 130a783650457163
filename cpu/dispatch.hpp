// Which instruction sets this build holds and this CPU runs.
#pragma once

#include <string_view>
#include <vector>

#include "common/host/host.hpp"
#include "cpu/kernel.hpp"

/// `X(set, argument)` for each set's namespace, narrowest first. cpu/meson.build has their flags.
#ifdef __x86_64__
#define LANEWARP_INSTRUCTION_SETS(X, argument) \
  X(scalar, argument)                          \
  X(sse2, argument) X(sse4_2, argument) X(avx, argument) X(avx2, argument) X(avx512, argument)
#else
#define LANEWARP_INSTRUCTION_SETS(X, argument) X(scalar, argument) X(neon, argument)
#endif

namespace lanewarp::cpu {

struct InstructionSet {
  std::string_view name;
  std::string_view missing_feature;  ///< the first that this CPU lacks; empty if it runs the set
};

/// In the same order.
std::vector<InstructionSet> instruction_sets();

Context context_for(const Host& host, int threads);

}  // namespace lanewarp::cpu
