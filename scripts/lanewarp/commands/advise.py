"""`lanewarp advise FILE --workload NAME --size N ...`."""

import argparse
import json
import math
import sys
from collections.abc import Mapping
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis import holdout
from lanewarp.analysis.advice import (
    SCOPE_OF_DATA,
    SCOPE_OF_LAUNCH,
    Advice,
    Question,
    advise,
    by_launch,
    by_transfer,
)
from lanewarp.analysis.lookup import find_problem
from lanewarp.analysis.problems import TRANSFERS, sizes
from lanewarp.errors import InputError
from lanewarp.model import Run
from lanewarp.report import advice as words
from lanewarp.report import sentences, tables

# The built-in workloads' short forms of --axis. `take_further` reads those of any other.
_AXES = ("pattern", "table-size", "selectivity", "threshold", "order")
_DEFAULTS = {"data": "host", "reuse": "1", "cache": "hot"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--workload", metavar="NAME", help="may be left out if the file has only one")
    add("--size", metavar="N", help="elements: 1000003, 5e6, 2^20 or 64M; an input from a file has its own")
    add("--data", choices=SCOPE_OF_DATA, help="where the arrays are (default host: pageable memory)")
    add("--reuse", metavar="CALLS", help="calls for each round trip (default 1)")
    add(
        "--resident",
        default="",
        metavar="ROLE,...",
        help="input arrays that are uploaded once and not counted",
    )
    add("--type", help="f32, f64 or i32 (default: the first of these that the file has)")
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


def _count(option: str, value: str) -> int:
    if (count := text.parse_count(value)) is None:
        raise InputError(f"{option}: '{value}' is not a whole number from 1; write 1000003, 5e6, 2^20 or 64M")
    return count


def _question(run: Run, arguments: argparse.Namespace) -> Question:
    axes = {axis: value for axis in ("input", *_AXES) if (value := vars(arguments)[axis]) is not None}
    for entry in arguments.axis:
        name, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--axis: '{entry}' is not NAME=VALUE")
        axes[name] = value
    problem = find_problem(run, arguments.workload, arguments.type, arguments.cache, axes)
    if arguments.size is None and not problem.input_name:
        raise InputError("--size is missing")
    own = sizes(run, problem)
    n = own[-1] if arguments.size is None else _count("--size", arguments.size)
    if problem.input_name and n not in own:
        raise InputError(
            f"{problem.input_name} has {problem.at(format(own[-1], ','))}, and says nothing of other sizes"
        )
    if arguments.data == "device" and arguments.transfer not in (None, "copy"):
        raise InputError("--transfer: with --data device the CPU's transfers are plain copies")
    resident = tuple(filter(None, map(str.strip, arguments.resident.split(","))))
    reuse = _count("--reuse", arguments.reuse)
    return Question(
        problem, n, arguments.data, reuse, resident, arguments.transfer, arguments.threads, arguments.launch
    )


def _verdict_as_json(advice: Advice) -> dict[str, object]:
    calls = advice.break_even
    return {
        "choice": advice.choice,
        "cpu_seconds": advice.cpu_seconds.value,
        "gpu_seconds": advice.gpu_seconds.value,
        "cpu_interval": advice.cpu_seconds.bounds,
        "gpu_interval": advice.gpu_seconds.bounds,
        "gpu_speedup": advice.speedup.value,
        "gpu_speedup_interval": advice.speedup.bounds,
        "break_even_calls": None if calls in (None, math.inf) else calls,
        "extrapolated": advice.is_extrapolated,
    }


def _each_as_json(choices: Mapping[str, Advice | str]) -> dict[str, object]:
    return {name: None if isinstance(one, str) else _verdict_as_json(one) for name, one in choices.items()}


def _as_json(run: Run, advice: Advice) -> dict[str, object]:
    question = advice.question
    return _verdict_as_json(advice) | {
        "reason": words.reason(run, advice),
        "transfer": advice.gpu.transfer,
        "transfers": _each_as_json(by_transfer(run, question)),
        "launch": advice.launch,
        "launches": _each_as_json(by_launch(run, question)),
        "workload": question.problem.workload,
        "type": question.problem.type,
        "cache": question.problem.cache,
        "axes": words.axes(run, question),
        "size": question.n,
        "data": question.data,
        "reuse": question.reuse,
        "resident": question.resident,
        "cases": words.case_names(advice),
        "notes": words.notes(run, advice),
        "warnings": sentences.warnings(run),
    }


def _check(run: Run, arguments: argparse.Namespace) -> None:
    asked = ("workload", "size", "resident", "type", "transfer", "launch", "threads", "input", "axis", *_AXES)
    given = vars(arguments)
    if any(given[name] for name in asked) or arguments.reuse != _DEFAULTS["reuse"]:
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
        advice = advise(measured, _question(measured, arguments))
        if advice.choice == "unclear":
            raise InputError("under 6 repetitions there is no interval, so the choice is unclear")
    except InputError as error:
        raise InputError(f"{arguments.file}: {error}") from None
    as_json = arguments.json
    print(
        json.dumps(_as_json(measured, advice), indent=2) if as_json else words.explanation(measured, advice)
    )
    return 0
