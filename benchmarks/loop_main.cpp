// The program with users' loops in it: the examples, or the one of `./run try`.
#include "benchmarks/cli/commands.hpp"
#include "benchmarks/output/progress.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
#define LANEWARP_DECLARE(loop) void add_##loop(Registry& registry);
LANEWARP_LOOPS(LANEWARP_DECLARE)
}  // namespace lanewarp

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run_program throws nothing
  using namespace lanewarp;
  Registry registry = Registry::built_in();
  try {
#define LANEWARP_ADD(loop) add_##loop(registry);
    LANEWARP_LOOPS(LANEWARP_ADD)
  } catch (const UsageError& error) {
    say(error.what());
    return 2;
  }
  const auto loops = registry.default_workloads();
  registry.command = loops.size() > 1 ? "lanewarp-examples"
                                      : "./run try " + shell_quoted(loops.front()->definition().loop_file);
  return run_program({argv + 1, argv + argc}, registry);
}
