# shellcheck shell=bash disable=SC2154
# Sourced by ./run, which sets $root: the conda environment and the Meson build.

# shellcheck source=tools/cuda.sh
source "$(dirname "${BASH_SOURCE[0]}")/cuda.sh"

say() { printf 'lanewarp: %s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

# Outside the checkout, because conda's compiler fails in a path with a space.
cache_folder() {
  local folder=${LANEWARP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lanewarp}
  if [[ $folder == *[[:space:]]* ]]; then
    folder=/var/tmp/lanewarp-$UID
    (umask 077 && mkdir -p "$folder")
    [[ -O $folder ]] || fail "$folder is someone else's; set LANEWARP_CACHE to a folder without a space"
  fi
  mkdir -p "$folder" && (cd "$folder" && pwd)
}

find_installer() {
  local candidate
  for candidate in micromamba "${MAMBA_EXE-}" "$HOME/.local/bin/micromamba" mamba conda "${CONDA_EXE-}"; do
    if [[ -n $candidate ]] && type -P "$candidate"; then return; fi
  done
  return 1
}

main_packages() {
  if [[ $(uname -m) == aarch64 ]]; then
    sed 's/sysroot_linux-64/sysroot_linux-aarch64/' "$root/environment.yml"
  else
    cat "$root/environment.yml"
  fi
  # 12.9 runs on more drivers and older cards than 13. These packages export no compiler flags.
  if [[ $(cuda_origin) == conda ]]; then
    printf '  - %s\n' cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static
  fi
}

# A folder of its own for each list of packages, so that a changed list never meets a stale environment.
prefix_for() { echo "${2:-$(cache_folder)}/env-$(cksum <<<"$1" | cut -d' ' -f1)"; }

# Prints the folder of the environment with the packages $1, after making it if need be: in the folder $2, or else
# in the cache. Returns 3 if there is no installer.
make_environment() {
  local prefix installer packages
  prefix=$(prefix_for "$@")
  (
    flock 9
    [[ -e $prefix/.complete ]] && exit
    installer=$(find_installer) || exit 3
    say "installing packages from conda-forge into $prefix (once)"
    rm -rf "$prefix"
    echo "$1" >"$prefix.yml"
    # Not `env create`, which has no --override-channels: Miniconda would stop at the terms of its default channels.
    mapfile -t packages < <(sed -n '/^dependencies:/,$s/^  - //p' "$prefix.yml")
    if ! "$installer" create --yes -p "$prefix" --override-channels -c conda-forge "${packages[@]}" \
      >"$prefix.log" 2>&1 </dev/null; then
      tail -n 20 "$prefix.log" >&2
      fail "$(basename "$installer") could not make the environment; its log is $prefix.log"
    fi
    touch "$prefix/.complete"
  ) 9>"$prefix.lock" || return
  echo "$prefix"
}

python_suffices() { python3 -c 'import sys, numpy, scipy, matplotlib, jinja2; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

system_suffices() {
  type -P c++ meson ninja pkg-config >/dev/null && python_suffices &&
    pkg-config --exists 'xsimd >= 14.2' 'benchmark >= 1.9' fmt CLI11 nlohmann_json 'hwloc >= 2.15' zlib libarchive icu-i18n
}

ask_for_installer() {
  say "the system's packages do not suffice, and there is no micromamba, mamba or conda."
  say "This installs micromamba without root; then run ./run again:"
  # shellcheck disable=SC2016
  echo 'mkdir -p ~/.local && curl -Ls "https://micro.mamba.pm/api/micromamba/linux-$(uname -m | sed s/x86_64/64/)/latest" | tar -xj -C ~/.local bin/micromamba' >&2
  exit 1
}

enter_environment() {
  local status=0 nvcc obstacle
  export PYTHONPATH=$root/scripts
  # Inherited flags would land after Meson's and change what is measured.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CUFLAGS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
  cuda=$(cuda_origin)
  [[ $cuda =~ ^(system|conda|none)$ ]] || fail "LANEWARP_CUDA is '$cuda'; valid: system, conda, none"
  obstacle=$(why_no_toolkit_suits)
  [[ -z $obstacle || -n ${LANEWARP_CUDA-} ]] || say "building for the CPU alone: $obstacle"
  if [[ $cuda == system ]]; then
    nvcc=$(find_nvcc suits_this_machine || find_nvcc true) || fail "LANEWARP_CUDA is 'system', but there is no CUDA toolkit of 12.8 or later with a targets folder"
    export CUDA_PATH=${nvcc%/bin/nvcc}
    [[ $(readlink -f "$(type -P nvcc)") == "$nvcc" ]] || export PATH=$CUDA_PATH/bin:$PATH
  fi

  unset CUDA_HOME CUDA_ROOT # Meson might follow them to another toolkit

  prefix=$(make_environment "$(main_packages)") || status=$?
  if ((status == 3)); then
    system_suffices || ask_for_installer
    if [[ $cuda == conda ]]; then
      say "there is an NVIDIA driver, but no CUDA toolkit that suits it and its card, and no micromamba to bring one: building for the CPU"
      cuda=none
    fi
    return
  fi
  ((status == 0)) || exit 1
  unset PYTHONHOME CPATH CPLUS_INCLUDE_PATH
  export PATH=$prefix/bin:$PATH CXX=$prefix/bin/g++ PYTHONNOUSERSITE=1
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
  if [[ $cuda == conda ]]; then export CUDA_PATH=$prefix; fi
  cccl=$prefix/include/cccl
}

# The Clang that also builds the plain loops, if one is wanted.
peer_compiler() {
  local folder
  case ${LANEWARP_CLANG:-none} in
    none) ;;
    conda)
      folder=$(make_environment "$(cat "$root/tools/clang-environment.yml")") ||
        fail "LANEWARP_CLANG is 'conda', and Clang could not be installed; that needs micromamba, mamba or conda"
      echo "$folder/bin/clang"
      ;;
    *) type -P "$LANEWARP_CLANG" || fail "LANEWARP_CLANG is '$LANEWARP_CLANG'; valid: none, conda, or the command of a Clang" ;;
  esac
}

# Reading result files needs no compiler, so nothing is installed for it if this Python will do.
enter_python_environment() {
  export PYTHONPATH=$root/scripts
  if [[ -e $(prefix_for "$(main_packages)")/.complete ]] || ! python_suffices; then enter_environment; fi
}

# Sets the folder $1 up, and again whenever the environment or the options differ. A build that only gains CUDA
# keeps its objects.
configure() {
  local folder=$1 options stamp before present clang again=()
  read -ra options <<<"${LANEWARP_MESON_OPTIONS-}"
  clang=$(peer_compiler) || exit
  options+=("-Dclang=$clang" "-Dcccl=${cccl-}")
  stamp="$root $prefix ${options[*]}"
  options+=("-Dcuda=$([[ $cuda == none ]] && echo disabled || echo enabled)" "-Dgpu_archs=${LANEWARP_GPU_ARCHS:-native}")
  stamp+=$'\n'"${CUDA_PATH-} ${options[*]}"
  mkdir -p "$folder"
  # shellcheck disable=SC2094 # the folder is opened only to lock it
  (
    flock 9
    before=$(cat "$folder/.stamp" 2>/dev/null) || true
    # Another card needs other code. Where none is to be seen, as on a login node, the build stays as it is.
    present=$([[ $cuda == none || ${LANEWARP_GPU_ARCHS:-native} != native ]] || cards | cut -d' ' -f1 | sort -nu)
    [[ $before == "$stamp" && (-z $present || $present == "$(cat "$folder/.cards" 2>/dev/null)") ]] && exit
    # Only what a build left is ever cleared away.
    [[ -z $(ls -A "$folder") || -d $folder/meson-private ]] || fail "$folder is not empty and is not a build folder"
    say "configuring $(basename "$folder")/; the first build takes a few minutes"
    rm -f "$folder/.stamp"
    if [[ ${before%%$'\n'*} == "${stamp%%$'\n'*}" && $before == *-Dcuda=disabled* ]]; then
      again=(--reconfigure)
    else
      find "$folder" -mindepth 1 -delete
    fi
    if ! meson setup "${again[@]}" --prefix=/ "$folder" "$root" "${options[@]}" >"$folder/setup.log" 2>&1; then
      tail -n 20 "$folder/setup.log" >&2
      fail "Meson could not configure the build; LANEWARP_CUDA=none builds for the CPU alone"
    fi
    sed -n 's/.*WARNING: \(the .* is left out\)/lanewarp: \1/p' "$folder/setup.log" >&2
    echo "$present" >"$folder/.cards"
    echo "$stamp" >"$folder/.stamp"
  ) 9<"$folder"
}

# build FOLDER TARGET...: two runs at once take turns.
build() {
  local quiet=(--quiet)
  [[ -t 2 ]] && quiet=()
  configure "$1"
  flock "$1" ninja "${quiet[@]}" -C "$@" >&2 || fail "the build failed"
}
