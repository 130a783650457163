// A module is a workload's three files, or some of them: what a program adds to the harness.
//
//   LANEWARP_MODULE(twice)
//   int main(int argc, char** argv) { return lanewarp::run_main(argc, argv, {lanewarp::twice_module}); }
#pragma once

#include <array>
#include <vector>

#include "common/workload.hpp"
#include "cpu/dispatch.hpp"
#include "gpu/kernel.hpp"

namespace lanewarp {

/// A part that is not linked is null.
struct Module {
  const char* name;
  void (*define)(Workloads&);
  std::array<void (*)(cpu::Kernels&), 6> offer_cpu;  ///< for each instruction set, in order
  void (*offer_gpu)(gpu::Catalog&);
  std::array<void (*)(cpu::Kernels&), 4> offer_peers{};  ///< for each further build of the plain loops
};

/// The whole program, with these modules beside the built-in ones. Returns the exit status, and throws
/// nothing.
int run_main(int argc, char** argv, const std::vector<Module>& own);

}  // namespace lanewarp

#define LANEWARP_DECLARE_OFFER(set, offer) \
  namespace cpu::set {                     \
  [[gnu::weak]] void offer(Kernels&);      \
  }
#define LANEWARP_NAME_OFFER(set, offer) cpu::set::offer,

/// Defines `lanewarp::NAME_module`, from `define_NAME` and each side's `offer_NAME`.
#define LANEWARP_MODULE(name)                                                                       \
  namespace lanewarp {                                                                              \
  [[gnu::weak]] void define_##name(Workloads&);                                                     \
  LANEWARP_INSTRUCTION_SETS(LANEWARP_DECLARE_OFFER, offer_##name)                                   \
  LANEWARP_PEER_BUILDS(LANEWARP_DECLARE_OFFER, offer_##name)                                        \
  namespace gpu {                                                                                   \
  [[gnu::weak]] void offer_##name(Catalog&);                                                        \
  }                                                                                                 \
  static const Module name##_module{#name,                                                          \
                                    define_##name,                                                  \
                                    {LANEWARP_INSTRUCTION_SETS(LANEWARP_NAME_OFFER, offer_##name)}, \
                                    gpu::offer_##name,                                              \
                                    {LANEWARP_PEER_BUILDS(LANEWARP_NAME_OFFER, offer_##name)}};     \
  }

/// For a list of modules that the build gives as a macro.
#define LANEWARP_NAME_MODULE(name) lanewarp::name##_module,
