#!/usr/bin/env bash
# measure.sh PROGRAM [bench options]: measures, prints the summary, and writes result, charts and report to a new
# folder. The table of all cases goes to a file, so that the summary is what the terminal shows.
#
# That folder is in LANEWARP_REPORTS; else in DIR/NAME-report for --out DIR/NAME.json; else in LANEWARP_DEFAULT_REPORTS.
# LANEWARP_KEEP names a file to put beside the report, and LANEWARP_RECORDED the runs that stand in for a GPU.
set -euo pipefail

program=$1
shift

own_result=true previous="" status=0
# Google Benchmark's variables stand for its flags.
for argument in ${BENCHMARK_OUT:+"--out=$BENCHMARK_OUT"} ${BENCHMARK_FORMAT:+--benchmark_format} \
  ${BENCHMARK_LIST_TESTS:+--benchmark_list_tests} ${BENCHMARK_DRY_RUN:+--benchmark_dry_run} "$@"; do
  case $previous in --out | --benchmark_out) result=$argument own_result=false ;; esac
  case $argument in
    --out=* | --benchmark_out=*) result=${argument#*=} own_result=false ;;
    # These measure nothing, or own standard output.
    --benchmark_list_tests* | --benchmark_dry_run* | --benchmark_format* | --json | --version | --help | -h)
      exec "$program" bench "$@"
      ;;
  esac
  previous=$argument
done

if $own_result; then
  out=${LANEWARP_DEFAULT_REPORTS:-lanewarp-out}
elif [[ -z $result || $result == - || $result == */ || $result == /dev/stdout || (-e $result && ! -f $result) ]]; then
  exec "$program" bench "$@" # no file is left to report on
else
  [[ $result != -* ]] || result=./$result
  out=${result%.gz}
  out=${out%.json}-report
fi
out=${LANEWARP_REPORTS:-$out}
mkdir -p "$out" || exit 2
folder=$(mktemp -d "$out/$(date -u +%Y%m%dT%H%M%SZ)-XXXX")
chmod "$(umask -S)" "$folder"
if $own_result; then
  result=$folder/result.json
  set -- "$@" --out "$result"
fi
trap : INT # the program stops and saves; what it finished is still reported
"$program" bench "$@" >"$folder/cases.txt" || status=$?
trap - INT
if [[ ! -s $folder/cases.txt ]]; then
  rm -r "$folder"
  $own_result || [[ -n ${LANEWARP_REPORTS-} || -n $(ls -A "$out") ]] || rm -r "$out"
  exit "$status"
fi
$own_result || cp "$result" "$folder/"
[[ -z ${LANEWARP_KEEP-} ]] || cp "$LANEWARP_KEEP" "$folder/"
ln -sfn "$(basename "$folder")" "$out/latest"
python3 -m lanewarp report "$result" --out "$folder" ${LANEWARP_RECORDED:+--without-gpu-show "$LANEWARP_RECORDED"} || exit 1
[[ -z ${LANEWARP_KEEP-} ]] || echo "The CUDA port is $folder/${LANEWARP_KEEP##*/}"
exit "$status"
