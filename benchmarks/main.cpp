#include "benchmarks/cli/commands.hpp"

int main(int argc, char** argv) {
  return lanewarp::run_program({argv + 1, argv + argc}, lanewarp::Registry::built_in());
}
