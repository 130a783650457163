# shellcheck shell=bash disable=SC2154
# ./run fuzz [libFuzzer's options]: fuzzes the readers of input files, for a minute unless told otherwise.

clang=$(make_environment "$(cat "$root/tools/fuzz-environment.yml")") || fail "fuzz needs micromamba, mamba or conda"
folder=$root/build-fuzz
mkdir -p "$folder/corpus"
cd "$folder" || exit
# The first byte of an input chooses the reader's options.
printf '\0\223NUMPY\1\0\72\0{"descr": "<i2", "fortran_order": True, "shape": (2, 2), }abcdefgh' >corpus/numpy
printf '\0%%%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 .5\n3 3 1\n' >corpus/matrix
printf '\6Title\n\na;b\n1;"2,5"\n3;4\nTotal;6,5\n' >corpus/table
printf '\0[{"pattern": "MS1:8:2,3:20,22", "count": 4}]' >corpus/spatter

flags=(-std=c++20 -O1 -g -DFMT_HEADER_ONLY "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all -I"$root")
say "compiling the readers with Clang"
printf '%s\0' "$root"/common/input/{,archive/,table/}*.cpp "$root"/common/{host/team,text}.cpp "$root/tests/fuzz/read_input.cpp" |
  xargs -0 -n1 -P"$(nproc)" "$clang/bin/clang++" "${flags[@]}" -fopenmp -isystem "$clang/include" -c
"$clang/bin/clang++" "${flags[@]}" -fopenmp ./*.o -L"$clang/lib" -Wl,-rpath,"$clang/lib" -lz -larchive -licui18n -licuuc -o fuzz
./fuzz -max_total_time=60 -max_len=600 -timeout=10 "$@" corpus
