"""`lanewarp compare OLD NEW`."""

import argparse
import json
import math
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis import comparison
from lanewarp.analysis.comparison import Change, Comparison
from lanewarp.analysis.drift import Drift
from lanewarp.errors import InputError
from lanewarp.model import Run

# A drift beyond this factor gets a warning.
_LARGE_DRIFT = 1.25
_UNPAIRED = {
    "wrong": "Wrong results in the new run",
    "missing": "Only in the old run",
    "added": "Only in the new run",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="OLD NEW")
    for side in ("old", "new"):
        parser.add_argument(
            f"--{side}", nargs="+", action="extend", default=[], type=Path, metavar="FILE",
            help=f"the {side} runs; several show the drift between runs",
        )  # fmt: skip
    parser.add_argument(
        "--fail-on-slower",
        type=float,
        metavar="PERCENT",
        help="exit 1 if a case is surely slower by more than this, or a case is missing or wrong",
    )
    parser.add_argument(
        "--filter",
        default="",
        metavar="REGEX",
        help="judge only the cases that match; as --filter=-REGEX, the others",
    )
    parser.add_argument("--json", action="store_true")


def _as_json(change: Change) -> dict[str, object]:
    ratio = change.ratio
    return {
        "name": change.name,
        "verdict": change.verdict,
        "ratio": ratio and ratio.value,
        "ratio_low": ratio and ratio.low,
        "ratio_high": ratio and ratio.high,
        "old_seconds": change.old_seconds,
        "new_seconds": change.new_seconds,
        "gate_low": change.gate_low,
    }


def _filter(pattern: str) -> Callable[[str], bool]:
    try:
        found = re.compile(pattern.removeprefix("-")).search
    except re.error as error:
        raise InputError(f"--filter: '{pattern}' is not a regular expression: {error}") from None
    return lambda name: bool(found(name)) != pattern.startswith("-")


def _drift_row(kind: str, drift: Drift, changes: Sequence[Change]) -> tuple[str, ...]:
    return (
        kind,
        text.number(drift.reference) if drift.reference else "-",
        f"{text.number(math.exp(drift.shift))} ({drift.probes})" if drift.probes else "-",
        text.number(statistics.median(change.taken_out for change in changes if change.kind == kind)),
        text.percent(drift.scatter) + (", assumed" if drift.is_assumed else ""),
    )


def _warn(message: str) -> None:
    print(f"lanewarp: warning: {message}", file=sys.stderr)


def _gate(changes: Sequence[Change], percent: float, runs: Sequence[Run]) -> int:
    tried = [change for change in changes if not change.is_probe]
    if blind := sum(1 for change in tried if change.ratio and change.ratio.bounds is None):
        _warn(f"{text.counted(blind, 'case')} with under 6 repetitions cannot be found slower")
    if failed := comparison.failures(changes, percent):
        cause = f"missing, wrong or over {percent:g}% slower"
        if all(change.is_disturbed for change in failed):
            cause = f"over {percent:g}% slower, but disturbed, so measure again"
        print(
            f"lanewarp: {text.counted(len(failed), 'case')} {cause}, first {failed[0].name}", file=sys.stderr
        )
    elif blind and (cut_short := [run.file_name for run in runs if not run.complete]):
        print(f"lanewarp: {cut_short[0]} did not finish, so the gate cannot pass", file=sys.stderr)
        return 1
    elif likely := [one for one in tried if one.ratio and (one.ratio.low or 0) > 1 + percent / 100]:
        _warn(
            f"{text.counted(len(likely), 'case')} may be over {percent:g}% slower, first {likely[0].name}, "
            f"but noise among {len(tried):,} cases could do that; measure again with more repetitions"
        )
    return 1 if failed else 0


def _print(found: Comparison, old: Sequence[Run], new: Sequence[Run]) -> None:
    changes = found.changes
    # What changed comes last, where the terminal stops.
    order = ("same", "unclear", "faster", "slower")
    rows = [
        (one.verdict, text.with_interval(one.ratio), *map(text.seconds, times), one.name)
        for verdict in order
        for one in changes
        if one.verdict == verdict and one.ratio
        for times in [(one.old_seconds or 0, one.new_seconds or 0)]
    ]
    if rows:
        print(text.plain_table(("verdict", "new / old", "old", "new", "case"), rows), end="\n\n")
    for verdict, heading in _UNPAIRED.items():
        if names := [one.name for one in changes if one.verdict == verdict]:
            print(f"{heading}, in no average:", *names, sep="\n  ", end="\n\n")
    if differing := comparison.differences(old, new):
        print(text.plain_table(("what differs", "old", "new"), differing), end="\n\n")
    else:
        print("Machine, build and method do not differ.", end="\n\n")
    if found.drifts:
        header = (
            "drift, new / old",
            "reference",
            "then probes (count)",
            "taken out, typically",
            "scatter between runs",
        )
        print(text.plain_table(header, [_drift_row(*one, changes) for one in found.drifts.items()]))
        print("The ratios above are divided by what was taken out; the times are as measured.", end="\n\n")
    elif rows:
        print("These are different machines, so no drift is taken out of the ratios.", end="\n\n")
    for side, runs in (("old", old), ("new", new)):
        for warning in dict.fromkeys(warning for run in runs for warning in run.warnings):
            print(f"warning ({side}): {warning}")
        for name in (run.file_name for run in runs if not run.complete):
            print(f"warning ({side}): {name} did not finish")
    counts = Counter(one.verdict for one in changes)
    print(", ".join(f"{counts[one]} {one}" for one in (*order, *_UNPAIRED) if one in order or counts[one]))
    if mean := comparison.mean_change(changes):
        count = sum(1 for one in changes if one.ratio and not one.is_probe)
        print(f"Geometric mean of new / old over {text.counted(count, 'case')}: {text.with_interval(mean)}")


def run(arguments: argparse.Namespace) -> int:
    old_files, new_files, percent = arguments.old, arguments.new, arguments.fail_on_slower
    if len(arguments.files) == 2 and not old_files and not new_files:
        old_files, new_files = arguments.files[:1], arguments.files[1:]
    elif arguments.files or not (old_files and new_files):
        raise InputError("give OLD NEW, or --old FILE... --new FILE...")
    if percent is not None and not 0 <= percent < math.inf:
        raise InputError(f"--fail-on-slower: {percent} is not a percentage from 0")
    old, new = results.load_distinct(old_files), results.load_distinct(new_files)
    if not any(one.cases for one in old):
        raise InputError(f"{old_files[0]}: it holds no times")

    found = comparison.compare_runs(old, new, _filter(arguments.filter))
    if not any(change.verdict != "added" for change in found.changes):
        raise InputError(f"--filter: '{arguments.filter}' matches no case of the old run")
    if arguments.json:
        print(json.dumps([_as_json(change) for change in found.changes], indent=2))
    else:
        _print(found, old, new)
    for kind, drift in found.drifts.items():
        if abs(drift.shift) > math.log(_LARGE_DRIFT):
            _warn(
                f"the probes ({kind}) take {text.number(math.exp(drift.shift))} times as long, which "
                "counts as the machine's drift; a change that slowed them too would be hidden"
            )
    return 0 if percent is None else _gate(found.changes, percent, [*old, *new])
