# shellcheck shell=bash disable=SC2154
# The cards and the driver of this machine, and the CUDA toolkit that suits them. Compute capability 8.6 is written 86.

oldest_card=60
toolkit_folders=(/usr/local/cuda{,-13,-12})

# Neither WSL2's nvidia-smi nor a Jetson's is on every PATH.
: "${driver_folders=/usr/lib/wsl/lib:/usr/sbin}" "${driver_file=/proc/driver/nvidia/version}"
nvidia_smi() { PATH=$PATH:$driver_folders nvidia-smi "$@" 2>/dev/null; }

has_nvidia_driver() { [[ -e $driver_file ]] || nvidia_smi -L >/dev/null; }

# A line for each card that tells its compute capability: that, and its name. The newest comes first.
cards() {
  nvidia_smi --query-gpu=compute_cap,name --format=csv,noheader | sed -n 's/^\([0-9]*\)\.\([0-9]\), /\1\2 /p' | sort -nr || true
}

# The major version of the newest CUDA that the driver runs, if it says. Later minor versions run on it too.
driver_cuda() {
  local version
  version=$(nvidia_smi --query-gpu=driver_version --format=csv,noheader | sed -n '1s/^\([0-9][0-9]*\)\..*/\1/p') || true
  [[ -z $version ]] || echo $((version >= 580 ? 13 : version >= 525 ? 12 : 11))
}

# Those that the nvcc $1 compiles for and lanewarp runs on, oldest first.
archs_of() { "$1" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -n | awk -v oldest=$oldest_card '$1 >= oldest'; }

why_too_old() {
  if (($1 < oldest_card)); then
    echo "it has compute capability ${1%?}.${1: -1}, and lanewarp needs 6.0"
  else
    echo "CUDA 13 cannot build for it; LANEWARP_CUDA=conda brings CUDA 12.9, which can"
  fi
}

# Why no toolkit would help; nothing if one would.
why_no_toolkit_suits() {
  local capability name
  read -r capability name < <(cards) || true
  if [[ $(driver_cuda) == 11 ]]; then
    echo "the NVIDIA driver is too old for CUDA 12, which needs release 525"
  elif ((${capability:-$oldest_card} < oldest_card)); then
    echo "the $name is too old: $(why_too_old "$capability")"
  fi
}

# The compiler behind the command $1, which may be a link or a wrapper script. It says where it lies, given a g++.
real_nvcc() {
  local folder
  folder=$("$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p') || true
  readlink -f "${folder:-$(dirname "$1")}/nvcc"
}

# Whether the driver runs CUDA $1, and that builds for the newest card. An older one beside it is only a display's.
suits_this_machine() {
  local driver capability
  driver=$(driver_cuda)
  read -r capability _ < <(cards) || true
  (($1 <= ${driver:-$1} || driver >= 13)) && (($1 < 13 || ${capability:-75} >= 75))
}

# The first nvcc that takes GCC 14, as 12.8 and later do, whose toolkit has the layout that Meson needs, and whose major
# version passes the test $1.
find_nvcc() {
  local candidate release
  for candidate in "${CUDA_PATH-}/bin/nvcc" "$(type -P nvcc)" "${CUDA_HOME-}/bin/nvcc" "${toolkit_folders[@]/%//bin/nvcc}"; do
    [[ -x $candidate ]] || continue
    release=$("$candidate" --version | sed -n 's/.*release \([0-9]*\)\.\([0-9]*\).*/\1 * 100 + \2/p')
    candidate=$(real_nvcc "$candidate")
    if [[ -n $release && -d ${candidate%/bin/nvcc}/targets ]] && ((release >= 1208)) && "$1" $((release / 100)); then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# Where the CUDA compiler comes from: system, conda or none. A command that only measures has no use for one without a
# driver, but it keeps the CUDA side of a build that has it.
cuda_origin() {
  if [[ -n ${LANEWARP_CUDA-} ]]; then
    echo "$LANEWARP_CUDA"
  elif [[ -n $(why_no_toolkit_suits) ]]; then
    echo none
  elif [[ -n ${only_measures-} ]] && ! has_nvidia_driver && ! grep -qs -e -Dcuda=enabled "$build_folder/.stamp"; then
    echo none
  elif find_nvcc suits_this_machine >/dev/null; then
    echo system
  elif has_nvidia_driver; then
    echo conda
  else
    echo none
  fi
}
