#!/usr/bin/env bash
# try.sh PROGRAM ARGUMENTS: what the program becomes for `try` and `--with`. It finds the compilers, in a checkout or in
# an install, and hands over to the Python package, which compiles the user's code and starts PROGRAM with it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/environment.sh
source "$root/tools/environment.sh"

[[ ! -d $root/../../python/bin ]] || PATH=$root/../../python/bin:$PATH # an install's own

# The harness is built already, so none of its libraries is needed.
system_suffices() { type -P g++ >/dev/null && python_suffices; }

if [[ ! " ${*:2} " =~ \ (-h|--help)\  ]]; then
  only_measures=true build_folder=$(dirname "$1")
  enter_environment
  LANEWARP_PEER_COMPILER=$(peer_compiler)
  export LANEWARP_PEER_COMPILER LANEWARP_CCCL=${cccl-} LANEWARP_HAS_NVCC=${cuda#none}
fi
LANEWARP_CACHE=$(cache_folder)
export LANEWARP_CACHE LANEWARP_ROOT=$root PYTHONPATH=$root/python:$root/scripts
# -P: a folder named lanewarp where the user stands must not shadow the package.
exec python3 -P -m lanewarp.trying "$@"
