#!/usr/bin/env bash
# Prints the path of a Meson cross file for AArch64, after fetching what it names. Needs apt with Debian's archive
# among its sources, but not root, and changes nothing outside lanewarp's cache folder.
set -euo pipefail

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
# shellcheck source=tools/environment.sh
source "$root/tools/environment.sh"

# The first release of Debian with Google Benchmark 1.9. Its libstdc++ is GCC 14's, like the compiler.
suite=trixie
libraries=(
  libc6-dev libstdc++6 libgomp1 libbenchmark-dev libfmt-dev libgtest-dev libhwloc-dev libicu-dev zlib1g-dev
  libarchive-dev
)

# Unpacks the arm64 packages into $1, through an apt whose lists are its own.
unpack_libraries() {
  local sysroot=$1 state=$1/apt archive package
  # shellcheck disable=SC2016 # apt expands it
  archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') ||
    fail "apt has no Debian archive among its sources"
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $suite main" >"$state/sources.list"
  local apt=(
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null -o "Dir::Cache=$state"
    -o "Dir::State=$state" -o "Dir::State::Status=$state/status" -o Debug::NoLocking=true
  )
  "${apt[@]}" update --error-on=any
  "${apt[@]}" install --download-only --no-install-recommends "${libraries[@]}"
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$sysroot"; done
  ln -s usr/lib "$sysroot/lib"
  rm -r "$state"
}

type -P apt-get dpkg-deb >/dev/null || fail "the AArch64 libraries are Debian's, and fetching them needs apt-get"
compiler=$(make_environment "$(
  cat "$root/tools/aarch64-environment.yml"
  grep -E '^  - (xsimd|cli11|nlohmann_json)=' "$root/environment.yml"
)") || fail "the cross compiler could not be installed; it needs micromamba, mamba or conda"

sysroot=$(prefix_for "$suite ${libraries[*]}")
exec 9>"$sysroot.lock"
flock 9
if [[ ! -e $sysroot/.complete ]]; then
  say "unpacking Debian's arm64 libraries into $sysroot (once)"
  rm -rf "$sysroot"
  unpack_libraries "$sysroot" >&2
  touch "$sysroot/.complete"
fi

# The compiler is told of Debian's folders for each architecture, and of the headers outside the sysroot.
cross_file=$(cat <<TEXT
[constants]
sysroot = '$sysroot'
tools = '$compiler/bin/aarch64-conda-linux-gnu-'
libraries = sysroot / 'usr/lib/aarch64-linux-gnu'

[binaries]
cpp = [tools + 'g++', '--sysroot=' + sysroot, '-B' + libraries,
       '-idirafter', sysroot / 'usr/include/aarch64-linux-gnu', '-idirafter', '$compiler/include']
ar = tools + 'ar'
strip = tools + 'strip'
pkg-config = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', sysroot]

[properties]
sys_root = sysroot
pkg_config_libdir = libraries / 'pkgconfig'

[built-in options]
pkg_config_path = ['$compiler/lib/pkgconfig', '$compiler/share/pkgconfig']
cpp_link_args = ['-Wl,-rpath-link,' + libraries]

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
TEXT
)
# Meson configures again whenever the file is touched.
file=$compiler/${sysroot##*/}.ini
[[ $(cat "$file" 2>/dev/null) == "$cross_file" ]] || echo "$cross_file" >"$file"
echo "$file"
