#!/usr/bin/env bash
# Prints the folder of the environment that has libclang, after making it if need be.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/environment.sh
source "$root/tools/environment.sh"

make_environment "$(cat "$root/tools/parser-environment.yml")" ||
  fail "reading a function takes libclang, which could not be installed; that needs micromamba, mamba or conda"
