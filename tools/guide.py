"""What tools/figures.py puts into docs/side-by-side.md: code from the sources, and what each step gains."""

import re
from dataclasses import dataclass
from pathlib import Path

from lanewarp import text
from lanewarp.errors import InputError
from lanewarp.model import Case, Run
from lanewarp.report.table import Table


def excerpt(root: Path, path: str, names: list[str]) -> str:
    """The definitions of these functions, with their comments, as a block of Markdown."""
    source = (root / path).read_text(encoding="utf-8")
    found = []
    for name in names:
        definition = re.search(
            rf"^(?:(?:///|template ).*\n)*\w.*\b{name}\((?:.*\n)+?}}$", source, re.MULTILINE
        )
        if definition is None:
            raise InputError(f"{path} defines no function {name}")
        found.append(definition[0])
    return "```cpp\n" + "\n\n".join(found) + "\n```\n"


@dataclass(frozen=True)
class Step:
    """A change between two variants, at a case where it is most of the difference."""

    change: str
    n: int
    before: str = "simple"
    after: str | None = None
    """None for the widest instruction set."""
    threads: str | None = None
    """None on the GPU."""
    axis: tuple[str, str] | None = None


def _cpu(change: str, n: int, threads: str, axis: tuple[str, str] | None = None) -> Step:
    return Step(change, n, threads=threads, axis=axis)


def _gpu(change: str, n: int, axis: tuple[str, str] | None = None) -> Step:
    return Step(change, n, "shared", "tuned", axis=axis)


def _vectors(change: str) -> Step:
    return Step(change, 2**11, "scalar", "simple", "1")


def _shared(change: str) -> Step:
    return Step(change, 2**24, "naive", "shared")


_SPARSE = ("selectivity", "0.01")
_SEQUENTIAL = ("pattern", "sequential")
STEPS = {
    "add": (
        _vectors("vectors"),
        _cpu("aligned stores, and unrolling", 2**11, "1"),
        _cpu("non-temporal stores, two streams and prefetching", 2**28, "all"),
        _shared("staging in shared memory"),
        _gpu("16-byte accesses, and no staging", 2**28),
    ),
    "cond_add": (
        _vectors("vectors and masks"),
        _cpu("aligned stores, and unrolling", 2**11, "1"),
        _cpu("skipping lines, where hardly any can be", 2**28, "all"),
        _cpu("skipping lines, where most can be", 2**28, "all", _SPARSE),
        _shared("loading y and z without waiting for x"),
        _gpu("16-byte accesses", 2**28),
        _gpu("skipping the vectors in which nothing passes", 2**28, _SPARSE),
    ),
    "reduce": (
        _vectors("one vector accumulator"),
        _cpu("eight independent additions", 2**11, "1"),
        _cpu("four prefetch streams", 2**28, "1"),
        _cpu("the same, with memory bandwidth shared by all cores", 2**28, "all"),
        _shared("one atomic for each block, not for each element"),
        _gpu("no memset, and no atomics on the sum", 2**16),
        _gpu("four 16-byte loads in flight, and shuffles", 2**28),
    ),
    "scan": (
        _vectors("a scan in registers"),
        _cpu("sliding windows in place of a broadcast", 2**11, "1"),
        _cpu("one pass over memory, and non-temporal stores", 2**28, "all"),
        _shared("doubling in shared memory, not in a launch each"),
        _gpu("one launch in place of three", 2**16),
        _gpu("a single pass, with a pipelined look-back", 2**28),
    ),
    "gather": (
        _vectors("gather instructions"),
        _cpu("aligned stores", 2**11, "1"),
        _cpu("non-temporal stores", 2**28, "all", _SEQUENTIAL),
        _cpu("sorting by slice of the table", 2**28, "all"),
        _shared("staging the indices in shared memory"),
        _gpu("six loads in flight for each thread", 2**28, _SEQUENTIAL),
        _gpu("sorting by slice of the table", 2**28),
    ),
}


def _case(run: Run, workload: str, step: Step, variant: str) -> Case:
    for case in run.select(workload=workload, variant=variant, n=step.n, threads=step.threads):
        has_input = step.axis in case.axes.items() if step.axis else run.has_default_input(case)
        if has_input and case.team != "kept":
            return case
    raise InputError(f"{run.file_name} has no {variant} {workload} for the step '{step.change}'")


def steps_table(run: Run, workload: str) -> Table:
    lines = []
    for step in STEPS[workload]:
        variants = step.before, step.after or run.cpu.instruction_sets[-1]
        before, after = (_case(run, workload, step, variant) for variant in variants)
        team = [text.counted(int(after.counters["cpu_threads"]), "thread")] if step.threads else []
        where = ", ".join((text.size(step.n), *team, *([" ".join(step.axis)] if step.axis else [])))
        times = " to ".join(text.seconds(case.seconds.value) for case in (before, after))
        gain = text.with_interval(before.seconds / after.seconds)
        lines.append([after.side.upper(), " to ".join(variants), step.change, where, times, gain])
    return Table("steps", "", ["side", "from", "step", "measured at", "time", "speed-up"], lines)
