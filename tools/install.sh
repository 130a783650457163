# shellcheck shell=bash disable=SC2154
# ./run install --prefix DIR: a private tree in DIR/lib/lanewarp, where no other program meets its libraries, and
# links to its programs in DIR/bin.

# shellcheck source=tools/stage.sh
source "$root/tools/stage.sh"

refuse() {
  say "$*"
  exit 2
}

# Sets $destination, as an absolute path.
read_arguments() {
  destination=""
  case $#:${1-} in
    1:--prefix=*) destination=${1#*=} ;;
    2:--prefix) destination=$2 ;;
  esac
  [[ -n $destination ]] || refuse "usage: ./run install --prefix DIR"
  # The shell leaves the tilde of --prefix=~/x as it is.
  [[ $destination/ != \~/* ]] || destination=$HOME${destination#\~}
  destination=$(realpath -m -- "$destination")
  [[ $destination != *:* ]] || refuse "--prefix: $destination has a colon, which no entry of PATH can hold"
}

# Finds what would stop the install while that costs nothing.
claim_destination() {
  local folder probe name
  # Only what an install left is ever cleared away.
  [[ -e $tree/.install || -z $(ls -A "$tree" 2>/dev/null) ]] ||
    refuse "--prefix: $tree exists and is not an install of lanewarp"
  for name in "${linked[@]}"; do
    [[ ! -d $destination/bin/$name ]] || refuse "--prefix: $destination/bin/$name is a folder"
  done
  for folder in "$destination/bin" "$tree"; do
    probe=$({ mkdir -p "$folder" && mktemp -p "$folder"; } 2>&1) ||
      refuse "--prefix: cannot write to $folder: ${probe##*: }"
    rm "$probe"
  done
  touch "$tree/.install"
}

# Sets $python to an environment in the tree that can make reports, or to nothing where there is no installer.
make_own_python() {
  local packages status=0
  packages=$(sed -E '/^ *#/d; /^  - .*=/{/- (python|numpy|scipy|matplotlib-base|jinja2)=/!d}' "$root/environment.yml")
  python=$(make_environment "$packages" "$tree") || status=$?
  ((status == 0 || status == 3)) || exit 1
  [[ -n $python ]] || say "without micromamba, mamba or conda, reports will use $(type -P python3)"
}

# Nothing of an earlier install is touched until the new one lies complete beside it.
put_in_place() {
  local entry name
  rm -rf "$tree/.new" "$tree/.old"
  stage "$tree/.new"
  [[ -z $python ]] || ln -s "${python##*/}" "$tree/.new/python"

  mkdir "$tree/.old"
  for entry in "$tree"/*; do
    [[ ! -e $entry || $entry == "$python" ]] || mv "$entry" "$tree/.old/"
  done
  mv "$tree"/.new/* "$tree/"
  for entry in "$tree"/.old/bin/*; do
    name=$destination/bin/${entry##*/}
    [[ ! -L $name || -e $name ]] || rm "$name" # a program that this version no longer has
  done
  for name in "${linked[@]}"; do ln -sfrT "$tree/bin/$name" "$destination/bin/$name"; done
  rm -rf "$tree/.new" "$tree/.old" || say "$tree/.old is still in use; the next install removes it"
}

read_arguments "$@"
tree=$destination/lib/lanewarp
linked=("${programs[@]}" lanewarp.sbatch)
claim_destination
build "$build_folder" "${programs[@]}"
exec 8>>"$tree/.install"
flock 8 # two installs at once take turns
make_own_python
put_in_place

[[ $(type -P lanewarp) -ef $destination/bin/lanewarp ]] || say "to run it by name, put $destination/bin first on PATH"
echo "$destination/bin/lanewarp"
