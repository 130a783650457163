// The program with one kernel on each side really slowed: our f32 add does its work twice. Its cases keep
// their names, so that tools/repeatability.py can hold `compare` against it.
#include <algorithm>
#include <ranges>

#include "benchmarks/module.hpp"

namespace lanewarp {
namespace {

/// Of the CPU's kernels, the widest is the last to be offered.
template <class Setting, class Kernel>
void slow_down(std::vector<Kernel>& kernels, auto is_ours) {
  static ViewFunction<void, Setting> original;
  for (Kernel& kernel : kernels | std::views::reverse) {
    if (kernel.workload != "add" || !is_ours(kernel.variant.name)) continue;
    original = kernel.run.f32;
    kernel.run.f32 = [](const Arguments& args, const Setting& setting) {
      const auto bound = original.bind(args);
      bound(setting);
      bound(setting);
    };
    return;
  }
}

void slow_cpu(cpu::Kernels& kernels) {
  const auto sets = cpu::instruction_sets();
  slow_down<cpu::Context>(kernels, [&](std::string_view name) {
    return std::ranges::count(sets, name, &cpu::InstructionSet::name) > 0;
  });
}

void slow_gpu(gpu::Catalog& catalog) {
  slow_down<gpu::Launch>(catalog.kernels, [](std::string_view name) { return name == "tuned"; });
}

}  // namespace
}  // namespace lanewarp

int main(int argc, char** argv) {
  return lanewarp::run_main(argc, argv, {{"slowed", nullptr, {lanewarp::slow_cpu}, lanewarp::slow_gpu}});
}
