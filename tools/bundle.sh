# shellcheck shell=bash disable=SC2154
# ./run bundle: the program, its tests and the Python package in one archive that runs wherever it is unpacked.

# shellcheck source=tools/stage.sh
source "$root/tools/stage.sh"

build "$build_folder" "${programs[@]}" tests/lanewarp-{tests,slowed}

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
stage "$staging/lanewarp" tests/lanewarp-{tests,slowed}

mkdir -p "$root/out"
tar -C "$staging" -czf "$root/out/lanewarp-bundle.tar.gz" lanewarp
echo "$root/out/lanewarp-bundle.tar.gz"
