"""`lanewarp advise FILE --workload NAME --size N ...`."""

import argparse
import json
import sys
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis import holdout
from lanewarp.analysis.advice import SCOPE_OF_DATA, SCOPE_OF_LAUNCH
from lanewarp.analysis.problems import TRANSFERS
from lanewarp.api.advice import Advice, advise
from lanewarp.errors import InputError
from lanewarp.model import Run
from lanewarp.parser import StoreOnce, warn_of_second_value
from lanewarp.report import tables

# The built-in workloads' short forms of --axis. `take_further` reads those of any other.
_AXES = ("pattern", "table-size", "selectivity", "threshold", "order")
_ASKED = ("workload", "size", "resident", "type", "transfer", "launch", "threads")
_DEFAULTS = {"data": "host", "reuse": "1", "cache": "hot"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--workload", action=StoreOnce, metavar="NAME", help="may be left out if the file has only one")
    add("--size", metavar="N", help="elements: 1000003, 5e6, 2^20 or 64M; an input from a file has its own")
    add("--data", choices=SCOPE_OF_DATA, help="where the arrays are (default host: pageable memory)")
    add("--reuse", metavar="CALLS", help="calls for each round trip (default 1)")
    add(
        "--resident",
        action="append",
        default=[],
        metavar="ROLE,...",
        help="input arrays that are uploaded once and not counted",
    )
    add("--type", help="default: the first of f32, f64 and i32 that the file has")
    add("--cache", choices=("hot", "cold"), help="default hot")
    add(
        "--transfer",
        choices=(*TRANSFERS, "mapped"),
        help="the one that decides (default copy); all are shown",
    )
    add(
        "--launch",
        choices=SCOPE_OF_LAUNCH,
        help="of the GPU's calls after the first (default queued; wait if they return a value)",
    )
    add("--threads", metavar="N", help="a number, or all (default: the best)")
    add("--input", metavar="NAME", help="an input's name or its start, as in amg.json:0")
    for axis in _AXES:
        add(f"--{axis}", dest=axis, metavar="VALUE", help="as for bench")
    add(
        "--axis",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any axis of the workload; --NAME VALUE does too, as in --degree 8",
    )
    add("--check", type=Path, metavar="HELD_OUT", help="score the advice against a run at other sizes")
    add("--json", action="store_true")
    parser.set_defaults(**_DEFAULTS)


def take_further(parser: argparse.ArgumentParser, arguments: argparse.Namespace, words: list[str]) -> None:
    """Which axes there are depends on the file, so any other option is taken for one, as `bench` has them."""
    pending = iter(words)
    for word in pending:
        name, equals, value = word.removeprefix("--").partition("=")
        if not word.startswith("--") or not (value := value if equals else next(pending, "")):
            parser.error(f"unrecognized arguments: {word}")
        arguments.axis.append(value if name == "set" else f"{name}={value}")


def _advice(run: Run, arguments: argparse.Namespace) -> Advice:
    given = vars(arguments)
    axes = {axis: given[axis] for axis in ("input", *_AXES) if given[axis] is not None}
    for entry in arguments.axis:
        name, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--axis: '{entry}' is not NAME=VALUE")
        if axes.get(name, value) != value:
            warn_of_second_value(name, axes[name], value)
        axes[name] = value
    return advise(run, axis=axes, **{name: given[name] for name in (*_ASKED, *_DEFAULTS)})


def _check(run: Run, arguments: argparse.Namespace) -> None:
    given = vars(arguments)
    if (
        any(given[name] for name in (*_ASKED, "input", "axis", *_AXES))
        or arguments.reuse != _DEFAULTS["reuse"]
    ):
        raise InputError("--check scores every held-out case, and takes no other option but --json")
    for name in ("data", "cache"):
        if given[name] != _DEFAULTS[name]:
            print(f"lanewarp: --check scores every held-out case, and ignores --{name}", file=sys.stderr)
    check = holdout.check(run, results.load(arguments.check))
    if not arguments.json:
        table = tables.advice_table(check)
        print(f"{text.plain_table(table.header, table.rows)}\n\n{table.note}")
        return
    scores = {name: vars(score) | {"share": score.share} for name, score in check.scores().items()}
    misses = [
        {
            "problem": str(trial.advised.question.problem),
            "size": trial.advised.question.n,
            "data": trial.advised.question.data,
            "transfer": trial.advised.gpu.transfer,
            "choice": trial.advised.choice,
            "cpu_seconds": trial.measured.cpu_seconds.value,
            "gpu_seconds": trial.measured.gpu_seconds.value,
        }
        for trial in check.trials
        if not trial.is_right
    ]
    overall = scores.pop("all")
    print(json.dumps(overall | {"refused": check.refused, "groups": scores, "misses": misses}, indent=2))


def run(arguments: argparse.Namespace) -> int:
    measured = results.load(arguments.file)
    if arguments.check:
        _check(measured, arguments)
        return 0
    try:
        advice = _advice(measured, arguments)
    except InputError as error:
        raise InputError(f"{arguments.file}: {error}") from None
    print(json.dumps(advice.to_dict(), indent=2) if arguments.json else advice)
    return 0
