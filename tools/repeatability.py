"""Measures how well lanewarp's figures hold when they are measured again. docs/method.md explains the table.

python tools/repeatability.py DIR [BENCH OPTION...]   makes the runs in DIR, and prints the table
python tools/repeatability.py DIR --read              prints it from the runs that are there
"""

import argparse
import dataclasses
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts"))

from lanewarp import results, text  # noqa: E402
from lanewarp.analysis import comparison  # noqa: E402
from lanewarp.analysis.comparison import Change  # noqa: E402
from lanewarp.analysis.drift import KINDS, kind_of  # noqa: E402
from lanewarp.errors import InputError  # noqa: E402
from lanewarp.model import Case, Run  # noqa: E402
from lanewarp.report.table import Table  # noqa: E402
from lanewarp.stats import Estimate  # noqa: E402

RUNS = 6
SELECTION = (
    "--type=f32", "--size=2^12,2^16,2^20,2^24", "--threads=1,all", "--cache=hot",
    "--scope=kernel,call,pinned,pageable", "--transfer=pipelined",
)  # fmt: skip
GATE_PERCENT = 10
BUSY_LOOP_AFTER_SECONDS = 3

# A trial's kind of case, and its result.
Trials = list[tuple[str, float]]


def measure(folder: Path, program: Path, options: Sequence[str]) -> None:
    """The last two runs have `add` alone: one by the program that does it twice, one beside a busy loop."""
    slowed = next(
        filter(Path.exists, (program.parent / f"{where}lanewarp-slowed" for where in ("", "tests/"))), None
    )
    if slowed is None:
        raise InputError(
            f"{program} has no lanewarp-slowed beside it; ./run test or ./run bundle builds both"
        )
    if not options:
        info = subprocess.run([program, "info", "--json"], capture_output=True, check=True).stdout
        widest = json.loads(info)["machine"]["cpu"]["instruction_sets"][-1]
        options = (*SELECTION, f"--variant=auto,{widest},vendor,tuned")
    folder.mkdir(parents=True, exist_ok=True)

    def start(which: Path, name: str, *more: str) -> subprocess.Popen[bytes]:
        out = f"--out={folder / name}.json.gz"
        return subprocess.Popen([which, "bench", *options, *more, out], stdout=subprocess.DEVNULL)

    def finish(process: subprocess.Popen[bytes]) -> None:
        if process.wait() != 0:
            raise InputError("a run failed")

    for k in range(1, RUNS + 1):
        finish(start(program, f"run{k}"))
    finish(start(slowed, "slowed", "--workload=add"))
    disturbed = start(program, "busy", "--workload=add")
    time.sleep(BUSY_LOOP_AFTER_SECONDS)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as loop:
        try:
            finish(disturbed)
        finally:
            loop.kill()


def _tried(run: Run) -> list[Case]:
    return [case for case in run.select() if not case.is_probe]


def _times(run: Run) -> dict[Hashable, tuple[str, Estimate]]:
    return {case.name: (kind_of(case), case.seconds) for case in _tried(run)}


def _ratios(run: Run) -> dict[Hashable, tuple[str, Estimate]]:
    """Those that reports print: a peer over ours, and our CPU over our GPU. The second gives the kind."""
    groups: dict[Hashable, list[Case]] = {}
    for case in _tried(run):
        groups.setdefault((case.workload, case.type, case.n, *case.input_axes.items()), []).append(case)

    def is_printed(a: Case, b: Case) -> bool:
        if a.side == b.side:
            return a.role == "peer" and a.axes == b.axes
        return (
            a.role == "ours"
            and a.side == "cpu"
            and a.axes["cache"] == b.axes["cache"]
            and b.axes["scope"] != "kernel"
        )

    return {
        (a.name, b.name): (kind_of(b), a.seconds / b.seconds)
        for group in groups.values()
        for a, b in itertools.permutations(group, 2)
        if b.role == "ours" and is_printed(a, b)
    }


def _held(figures: Sequence[Mapping[Hashable, tuple[str, Estimate]]]) -> tuple[Trials, Trials]:
    """Whether each run's interval holds the median of the other runs' values, and its width as a factor."""
    held: Trials = []
    widths: Trials = []
    for own in figures:
        for key, (kind, estimate) in own.items():
            others = [run[key][1].value for run in figures if run is not own and key in run]
            if others and estimate.bounds:
                held.append((kind, estimate.bounds[0] <= statistics.median(others) <= estimate.bounds[1]))
                widths.append((kind, estimate.bounds[1] / estimate.bounds[0]))
    return held, widths


def _changes(old: Run, new: Run, factor: float = 1) -> list[Change]:
    """With all of the new run's cases but the probes made slower. No case has a say in another's verdict,
    so this gives each the verdict that it would get if it alone were slower."""
    planted = tuple(
        case
        if case.is_probe
        else dataclasses.replace(case, repetitions=tuple(factor * t for t in case.repetitions))
        for case in new.cases
    )
    changes = comparison.compare([old], [dataclasses.replace(new, cases=planted)])
    return [change for change in changes if change.ratio and not change.is_probe]


def _gate_fails(
    same: Sequence[Change], slower: Sequence[Change], together: Callable[[Case], Hashable]
) -> Trials:
    """For each set of our cases, with that set `slower` and the rest the `same`."""
    sets: dict[tuple[str, Hashable], dict[str, Change]] = {}
    for change in slower:
        if change.case and change.case.role == "ours":
            sets.setdefault((change.kind, together(change.case)), {})[change.name] = change
    trials: Trials = []
    for (kind, _), members in sets.items():
        changes = [members.get(change.name, change) for change in same]
        failed = comparison.failures(changes, GATE_PERCENT)
        trials.append((kind, any(change.name in members for change in failed)))
    return trials


_SLOWED_TOGETHER: dict[str, Callable[[Case], Hashable]] = {
    "one case": lambda case: case.name,
    "a workload's sizes below 2^20, or the rest": lambda case: (case.workload, case.n < 2**20),
    "one scope or thread count": lambda case: (case.axes.get("scope"), case.axes.get("threads")),
    "one workload's kernel": lambda case: (case.workload, case.variant),
    "all our kernels": lambda _: None,
}


def _share(values: Sequence[float]) -> str:
    return f"{100 * statistics.fmean(values):.1f}%".replace(".0%", "%")


def _typical(values: Sequence[float]) -> str:
    return f"{statistics.median(values):.2f}"


def _rows(
    runs: Sequence[Run], slowed: Run
) -> Iterator[tuple[str, str, Trials, Callable[[Sequence[float]], str]]]:
    for what, target, figures in (("a paired ratio's", "90%", _ratios), ("a time's", "80%", _times)):
        held, widths = _held([figures(run) for run in runs])
        yield f"{what} interval holds the other runs' median", target, held, _share
        yield "its typical width", "", widths, _typical

    pairs = list(itertools.pairwise(runs))

    def of(changes: Iterable[Sequence[Change]], value: Callable[[Change], float]) -> Trials:
        return [(change.kind, value(change)) for some in changes for change in some]

    def width(change: Change) -> float:
        low, high = (change.ratio.bounds if change.ratio else None) or (1, float("inf"))
        return high / low

    same, quarter, double = ([_changes(old, new, factor) for old, new in pairs] for factor in (1, 1.25, 2))
    yield (
        "two runs of one build: flagged",
        "at most 5%",
        of(same, lambda c: c.verdict in ("faster", "slower")),
        _share,
    )
    yield "unclear", "at most 25%: one thread, GPU", of(same, lambda c: c.verdict == "unclear"), _share
    yield "their typical width", "", of(same, width), _typical
    false_alarms: Trials = [
        ("", bool(comparison.failures(_changes(*pair), GATE_PERCENT)))
        for pair in itertools.permutations(runs, 2)
    ]
    yield (
        "the gate fails, between any two",
        "",
        false_alarms,
        lambda values: f"{sum(values):.0f} of {len(values)}",
    )
    yield (
        "1.25 times slower: found",
        "90%: one thread, GPU kernel",
        of(quarter, lambda c: c.verdict == "slower"),
        _share,
    )
    for what, together in _SLOWED_TOGETHER.items():
        trials = [one for pair in zip(same, double, strict=True) for one in _gate_fails(*pair, together)]
        yield f"2 times slower, the gate fails: {what}", "always", trials, _share

    ours = {case.name for case in _tried(slowed) if case.role == "ours"}
    real = [
        comparison.compare_runs([run], [slowed], lambda name: name.startswith("add/")).changes for run in runs
    ]
    trials = [trial for changes in real for trial in _gate_fails(changes, changes, lambda _: None)]
    yield "add's kernel really run twice: the gate fails", "always, without transfers", trials, _share
    yield (
        "its typical new / old",
        "",
        [(c.kind, c.ratio.value) for some in real for c in some if c.name in ours and c.ratio],
        _typical,
    )


def _named_cases(run: Run) -> Trials:
    named = {note.name for note in run.disturbed if "another process" in note.reason}
    return [(kind_of(case), case.name in named) for case in _tried(run)]


def table(folder: Path) -> Table:
    runs = [results.load(folder / f"run{k}.json.gz") for k in range(1, RUNS + 1)]
    slowed, busy = (results.load(folder / f"{name}.json.gz") for name in ("slowed", "busy"))
    kinds = [kind for kind in KINDS if any(kind_of(case) == kind for case in _tried(runs[0]))]
    rows = [
        *_rows(runs, slowed),
        ("a busy loop from the third second on: cases named for it", "a warning", _named_cases(busy), _share),
        ("the same, in the runs without one", "", [one for run in runs for one in _named_cases(run)], _share),
    ]
    lines = []
    for what, target, trials, summary in rows:
        columns = ([value for of, value in trials if kind in (None, of)] for kind in (None, *kinds))
        lines.append([what, target, *(summary(values) if values else "" for values in columns)])
    first = runs[0]
    cases = text.counted(len(_tried(first)), "case")
    note = f"{first.label}, {text.counted(first.cpu.cores, 'core')}: {RUNS} runs in a row of {cases}."
    return Table("repeatability", "", ["measure", "target", "all", *kinds], lines, note)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--read", action="store_true", help="measure nothing")
    parser.add_argument("--program", type=Path, default=ROOT / "build/lanewarp")
    arguments, options = parser.parse_known_args()
    try:
        if not arguments.read:
            measure(arguments.folder, arguments.program.resolve(), options)
        found = table(arguments.folder)
    except InputError as error:
        print(f"repeatability: {error}", file=sys.stderr)
        return 2
    print(f"{text.plain_table(found.header, found.rows)}\n\n{found.note}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
