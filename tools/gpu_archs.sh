#!/usr/bin/env bash
# gpu_archs.sh NVCC native|major: prints the compute capabilities to compile for, oldest first. The last also goes in as
# PTX, for later cards.
set -euo pipefail

# shellcheck source=tools/cuda.sh
source "$(dirname "${BASH_SOURCE[0]}")/cuda.sh"

known=$(archs_of "$1")

if [[ $2 == major ]]; then
  # A minor version's code runs on the later ones too. But 6.1, 8.6 and 8.9 have slow f64, which their own code avoids,
  # and a Jetson runs no code but its own.
  wanted=(60 61 70 75 80 86 89 90 100 120)
  [[ $(uname -m) != aarch64 ]] || wanted+=(87 110)
  grep -Fx "${wanted[@]/#/-e}" <<<"$known"
  exit
fi

chosen=()
while read -r capability name; do
  # For a card newer than the toolkit, the newest that it knows.
  arch=$(awk -v card="$capability" '$1 <= card { best = $1 } END { print best }' <<<"$known")
  if [[ -n $arch ]]; then
    chosen+=("$arch")
  else
    echo "the $name is left out: $(why_too_old "$capability")" >&2
  fi
done < <(cards)
# Without a card, the oldest that every toolkit knows: its PTX runs on later ones, given a driver as new as the toolkit.
printf '%s\n' "${chosen[@]:-75}" | sort -nu
