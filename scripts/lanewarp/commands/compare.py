"""`lanewarp compare OLD NEW`."""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis import comparison
from lanewarp.analysis.comparison import Change
from lanewarp.errors import InputError
from lanewarp.model import Run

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
        help="exit 1 if a case's whole interval is slower by more than this, or a case is missing or wrong",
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
    }


def _print(changes: Sequence[Change], old: Sequence[Run], new: Sequence[Run]) -> None:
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
        print("Machine, build and method do not differ.")
    for side, runs in (("old", old), ("new", new)):
        for warning in dict.fromkeys(warning for run in runs for warning in run.warnings):
            print(f"warning ({side}): {warning}")
    counts = Counter(one.verdict for one in changes)
    print(", ".join(f"{counts[one]} {one}" for one in (*order, *_UNPAIRED) if one in order or counts[one]))
    if mean := comparison.mean_ratio(changes):
        print(f"Geometric mean of new / old over {text.counted(len(rows), 'case')}: {text.number(mean)}")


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

    changes = comparison.compare(old, new)
    if arguments.json:
        print(json.dumps([_as_json(change) for change in changes], indent=2))
    else:
        _print(changes, old, new)
    if percent is None:
        return 0
    if blind := sum(1 for change in changes if change.ratio and change.ratio.bounds is None):
        cases = text.counted(blind, "case")
        print(f"lanewarp: warning: {cases} with under 6 repetitions cannot be found slower", file=sys.stderr)
    if failed := comparison.failures(changes, percent):
        cause = f"missing, wrong or over {percent:g}% slower"
        print(
            f"lanewarp: {text.counted(len(failed), 'case')} {cause}, first {failed[0].name}", file=sys.stderr
        )
    return 1 if failed else 0
