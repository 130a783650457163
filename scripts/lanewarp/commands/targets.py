"""`lanewarp targets FILE...`: our kernels against their peers and the limits."""

import argparse
import json
import sys
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis import targets
from lanewarp.model import Run

_KEY = """\
A ratio is the peer's time over ours, round by round in the same file, with its 95% interval; a row
of many cases is their geometric mean, for each type. Measured is f32 unless the row names a type.
GPU rows time `tuned`, cold and in the kernel scope unless they name another or every case; CPU rows
time the widest instruction set. A target is met if its interval's lower end reaches it, missed if
the upper end does not, and otherwise open. A row has the status of its worst type, and one that
says "each on its own" that of its worst case."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="results of one machine")
    parser.add_argument("--json", action="store_true", help="print a list of objects, one for each target")


def _as_json(outcome: targets.Outcome) -> dict[str, object]:
    target, ratio, worst = outcome.target, outcome.ratio, outcome.worst
    return {
        "side": target.side,
        "case": target.title,
        "type": target.type,
        "against": target.against.name,
        "target": target.goal,
        "status": outcome.status,
        "statuses": outcome.statuses,
        "lacking": outcome.lacking,
        "measured": ratio.as_json() if ratio else None,
        "beside": {name: mean.as_json() for name, mean in outcome.beside.items()},
        "worst": worst.case.name if worst else None,
        "missed_cases": [score.case.name for score in outcome.missing],
        "cases": [{"name": score.case.name, **score.ratio.as_json()} for score in outcome.scores],
    }


def _warn_of_gaps(result: Run) -> None:
    """What the rows cannot show, such as a case that dropped out of one."""
    gaps = [f"{note.name} gave a wrong result and is in no row" for note in result.wrong]
    if not result.complete:
        gaps.append("the run was cut short, so rows may lack cases")
    if result.select(variant="auto") and not result.settings.get("build.peer_compiler"):
        gaps.append("auto was built without Clang, which may be faster; LANEWARP_CLANG=conda adds it")
    for gap in gaps:
        print(text.printable(f"lanewarp: {result.file_name}: {gap}"), file=sys.stderr)


def run(arguments: argparse.Namespace) -> int:
    runs = results.load_distinct(arguments.files)
    if arguments.json:
        print(
            json.dumps([_as_json(outcome) for outcome in targets.evaluate(*runs)], indent=2, allow_nan=False)
        )
    else:
        table = text.plain_table(*targets.table(*runs))
        print(f"{text.printable(runs[0].label)}\n\n{table}\n\n{_KEY}")
    for result in runs:
        _warn_of_gaps(result)
    return 0
