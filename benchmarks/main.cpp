// The program, with the users' loops that the build names in LANEWARP_OWN_MODULES, if any.
#include "benchmarks/module.hpp"

LANEWARP_OWN_MODULES(LANEWARP_MODULE)

int main(int argc, char** argv) {
  return lanewarp::run_main(argc, argv, {LANEWARP_OWN_MODULES(LANEWARP_NAME_MODULE)});
}
