# shellcheck shell=bash disable=SC2154
# The relocatable tree that ./run bundle packs and ./run install puts in place:
#   bin/             the programs, which look for the others relative to themselves
#   lib/             the harness, its pkg-config file, and the shared libraries that it needs
#   include/         the headers for users' workloads
#   share/lanewarp/  the Python package, the docs, and the licences of all the above

# The programs that users get: targets at the top of the build folder.
# shellcheck disable=SC2034
programs=(lanewarp lanewarp-examples)

# Where the tree will run is unknown, so unless told otherwise it has code for every generation of card.
if [[ -z ${LANEWARP_GPU_ARCHS-} && $cuda != none ]]; then
  build_folder=$root/build-bundle
  export LANEWARP_GPU_ARCHS=major
fi

# stage TREE [TARGET...]: `meson install` of the finished build into TREE, with these further programs and with the
# libraries that all of them need, and their notices.
stage() {
  local tree=$1 more=("${@:2}") strip name path libraries
  local built=("${programs[@]}" "${more[@]}")
  strip=$("${CXX:-c++}" -print-prog-name=strip)
  meson install -C "$build_folder" --no-rebuild --quiet --destdir "$tree" >&2
  find "$tree" -name __pycache__ -prune -exec rm -r {} +
  for name in "${more[@]}"; do cp "$build_folder/$name" "$tree/bin/"; done
  for name in "${built[@]##*/}"; do "$strip" "$tree/bin/$name"; done

  # Every shared library but the C library's own, which belongs to the machine.
  libraries=$(ldd "${built[@]/#/"$build_folder"/}" |
    sed -n 's/^\s*\S* => \(\/.*\) (0x[0-9a-f]*)$/\1/p' |
    grep -vE '/lib(c|m|dl|rt|pthread|mvec|lanewarp)\.so[^/]*$' | sort -u)
  while read -r path; do cp -L "$path" "$tree/lib/"; done <<<"$libraries"
  python3 "$root/tools/notices.py" "$build_folder" "$tree/share/lanewarp/licenses" "${built[@]}" <<<"$libraries"
  "$strip" --strip-debug "$tree"/lib/lib{lanewarp.so,stdc++.so.*,gomp.so.*}
}
