// Which instruction sets this build holds and this CPU runs.
#pragma once

#include <string_view>
#include <vector>

#include "common/host/host.hpp"
#include "cpu/kernel.hpp"

/// `X(set, argument)` for each set's namespace, narrowest first. cpu/meson.build has their flags.
/// `LANEWARP_PEER_BUILDS` has the namespaces of the plain loops' further builds.
#ifdef __x86_64__
#define LANEWARP_INSTRUCTION_SETS(X, argument) \
  X(scalar, argument)                          \
  X(sse2, argument) X(sse4_2, argument) X(avx, argument) X(avx2, argument) X(avx512, argument)
#define LANEWARP_PEER_BUILDS(X, argument) \
  X(avx2_unrolled, argument) X(avx2_clang, argument) X(avx512_unrolled, argument) X(avx512_clang, argument)
#else
#define LANEWARP_INSTRUCTION_SETS(X, argument) X(scalar, argument) X(neon, argument)
#define LANEWARP_PEER_BUILDS(X, argument) X(neon_unrolled, argument) X(neon_clang, argument)
#endif

namespace lanewarp::cpu {

struct InstructionSet {
  std::string_view name;
  std::string_view missing_feature;  ///< the first that this CPU lacks; empty if it runs the set
};

/// In the same order.
std::vector<InstructionSet> instruction_sets();

struct PeerBuild {
  std::string_view set;
  std::string_view name;
};

/// In the order of `LANEWARP_PEER_BUILDS`.
std::vector<PeerBuild> peer_builds();

/// The name of the build that has all variants.
std::string_view main_build();

Context context_for(const Host& host, int threads);

}  // namespace lanewarp::cpu
