"""The cases of some runs by the axes that `plot` and `table` know."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from lanewarp import text
from lanewarp.analysis.problems import (
    BACK_TO_BACK,
    KERNEL,
    PLACES,
    best,
    cases_at,
    in_either_team,
    place_of,
    problem_of,
)
from lanewarp.analysis.quantities import ENERGY, SPEEDUP, Quantity, Subject
from lanewarp.model import Case, Run

Key = tuple[str | None, ...]
"""The values of some axes; None where a case lacks one."""

CPU_AXES = ("threads", "team")
GPU_AXES = ("scope", "transfer", "block", "grid")
COMMON_AXES = (
    "run", "label", "file", "claim", "workload", "input", "type", "cache", "n",
    "side", "place", *GPU_AXES, *CPU_AXES, "variant", "cpu-variant", "meters",
)  # fmt: skip
PLACING_AXES = ("side", "place", *GPU_AXES, *CPU_AXES, "variant")
GENERATED = "generated"
AUTOMATIC = "automatic"
_PLACES = (
    "cpu",
    "cpu-kept",
    *(str(place).replace(", ", "-") for place in (KERNEL, PLACES[0], *BACK_TO_BACK, *PLACES[1:])),
)
_ORDERS = {
    "place": _PLACES,
    "scope": ("kernel", "call", "queued", "graph", "pinned", "pageable"),
    "transfer": ("copy", "pipelined", "mapped"),
    "cache": ("hot", "cold"),
    "input": (GENERATED,),
}


@dataclass(frozen=True)
class Entry:
    subject: Subject
    axes: Mapping[str, str]
    """Only those that it has, with the defaults filled in."""


def own_axis(name: str) -> str:
    """A user's loop may call an axis of its own as we call one of ours."""
    return f"axis-{name}" if name in COMMON_AXES else name


def _run_names(runs: Sequence[Run]) -> list[str]:
    for names in ([run.label for run in runs], [run.file_name for run in runs]):
        if len(set(names)) == len(runs):
            return names
    return [f"{k + 1}: {run.file_name}" for k, run in enumerate(runs)]


def _placement(case: Case) -> dict[str, str]:
    if case.team:
        place = "cpu-kept" if case.team == "kept" else "cpu"
        return {"place": place, "threads": f"{case.counters['cpu_threads']:.0f}", "team": case.team}
    given = {axis: case.axes[axis] for axis in GPU_AXES if axis in case.axes}
    return {"place": str(place_of(case)).replace(", ", "-"), "block": AUTOMATIC, "grid": AUTOMATIC, **given}


def _axes(run: Run, case: Case) -> dict[str, str]:
    # A file takes the place of some axes, and their defaults would be false.
    own = {**({} if "input" in case.axes else run.defaults(case.workload)), **case.input_axes}
    return {
        "label": run.label,
        "file": run.file_name,
        **({"claim": case.claim} if case.claim else {}),
        **{axis: str(getattr(case, axis)) for axis in ("workload", "side", "variant", "type", "n")},
        "cache": case.axes["cache"],
        "input": own.pop("input", GENERATED),
        **_placement(case),
        **{own_axis(axis): value for axis, value in own.items()},
    }


def _rivals(run: Run, case: Case) -> list[Case]:
    """The CPU's cases that a GPU case may be compared with."""
    problem, place = problem_of(run, case), place_of(case)
    if place in BACK_TO_BACK:
        return [one for one in in_either_team(run, problem) if one.n == case.n]
    if place not in PLACES or case.n not in best(run, problem, None):
        return []
    return [one for one in cases_at(run, problem, None) if one.n == case.n]


def entries_of(runs: Sequence[Run], quantity: Quantity) -> Iterator[Entry]:
    """One for each case, and for energy only where that was measured. For a speed-up, one for each pair: it
    has the GPU's axes, and the CPU's threads, team and variant."""
    for run, name in zip(runs, _run_names(runs), strict=True):
        for case in run.cases:
            axes = {"run": name, **_axes(run, case)}
            if quantity is ENERGY:
                meters = {"meters": "+".join(case.meters)} if case.meters else {}
                yield from [Entry(Subject(run, case), axes | meters)] * bool(ENERGY.of(Subject(run, case)))
            elif quantity is not SPEEDUP:
                yield Entry(Subject(run, case), axes)
            elif case.side == "gpu" and not (case.claim or case.is_probe):
                for rival in _rivals(run, case):
                    on_cpu = {axis: _placement(rival)[axis] for axis in CPU_AXES}
                    yield Entry(Subject(run, case, rival), {**axes, **on_cpu, "cpu-variant": rival.variant})


def key_of(entry: Entry, axes: Iterable[str]) -> Key:
    return tuple(entry.axes.get(axis) for axis in axes)


def groups(entries: Iterable[Entry], axes: Sequence[str]) -> dict[Key, list[Entry]]:
    found: dict[Key, list[Entry]] = {}
    for entry in entries:
        found.setdefault(key_of(entry, axes), []).append(entry)
    return found


def values_of(entries: Iterable[Entry], axis: str) -> list[str]:
    return list(dict.fromkeys(entry.axes[axis] for entry in entries if axis in entry.axes))


def axes_of(entries: Sequence[Entry]) -> list[str]:
    present = dict.fromkeys(axis for entry in entries for axis in entry.axes)
    own = [axis for axis in present if axis not in COMMON_AXES]
    order = [*COMMON_AXES[: COMMON_AXES.index("type")], *own, *COMMON_AXES[COMMON_AXES.index("type") :]]
    return [axis for axis in order if axis in present]


def as_number(value: str) -> float | None:
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?", value):
        return float(value)
    return text.parse_count(value)


def rank(axis: str, value: str | None, runs: Sequence[Run]) -> tuple[object, ...]:
    """For sorting an axis' values. A case without the axis comes first."""
    order: Sequence[str] = _ORDERS.get(axis, ())
    if axis in ("run", "label", "file"):
        order = [*_run_names(runs), *(name for run in runs for name in (run.label, run.file_name))]
    elif axis in ("workload", "variant", "cpu-variant"):
        order = [name for run in runs for name in (run.workloads if axis == "workload" else run.variants)]
    if value is None:
        return (-1,)
    return order.index(value) if value in order else len(order), text.natural(value)


def written(axis: str, value: str) -> str:
    """As one would type it."""
    return text.size(int(value)) if axis in ("n", "table-size", "bins") and value.isdecimal() else value


def without_hashes(inputs: str) -> str:
    return re.sub(r":[0-9a-f]{8}(?=[+ ]|$)", "", inputs)


def _name_of(axes: Sequence[str], key: Key, *, is_explained: bool = False) -> str:
    """`pinned, copy` or `add, selectivity 0.5`. A number goes without its axis if a heading explains it."""
    words = []
    for axis, value in zip(axes, key, strict=True):
        if value is None:
            words.append({"scope": "CPU", "threads": "GPU"}.get(axis, ""))
        elif axis == "side":
            words.append(value.upper())
        elif axis == "input":
            words.append(without_hashes(value))
        elif is_explained or (axis in COMMON_AXES and axis not in ("n", "threads", "block", "grid")):
            words.append(written(axis, value))
        else:
            words.append(f"{axis} {written(axis, value)}")
    return ", ".join(dict.fromkeys(filter(None, words))) if len(words) > 1 else "".join(words)


def names_of(axes: Sequence[str], keys: Iterable[Key], *, is_explained: bool = False) -> list[str]:
    """Where two would read alike, as inputs that differ only in their hash do, all are given in full."""
    keys = list(keys)
    names = [_name_of(axes, key, is_explained=is_explained) for key in keys]
    return names if len(set(names)) == len(names) else [", ".join(filter(None, key)) for key in keys]
