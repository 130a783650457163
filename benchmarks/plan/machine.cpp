#include "benchmarks/plan/machine.hpp"

#include <cstdlib>

#include "benchmarks/plan/gpu_profile.hpp"
#include "common/host/memory.hpp"
#include "common/host/team.hpp"

namespace lanewarp {
namespace {

std::optional<gpu::Device> smaller_card() {
  const char* file = std::getenv("LANEWARP_GPU_PROFILE");
  return file != nullptr && *file != '\0' ? std::optional(read_gpu_profile(file)) : std::nullopt;
}

}  // namespace

Machine open_machine(std::optional<int> device) {
  Machine machine{.host = detect_host(), .why_no_gpu = "only the CPU was selected"};
  if (device) {
    try {
      machine.gpu = gpu::open(*device, smaller_card());
      machine.device = machine.gpu->device();
      machine.device_bytes = machine.gpu->available_bytes();
      machine.why_no_gpu.clear();
    } catch (const gpu::Unavailable& cause) {
      machine.why_no_gpu = cause.what();
    }
  }
  machine.host_bytes = available_host_bytes(machine.root, machine.host.all_threads);
  team::configure(machine.host.processors, machine.host.all_threads);
  return machine;
}

}  // namespace lanewarp
