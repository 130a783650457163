"""Which cases may be compared with each other, and which of them is a side's best."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field

from lanewarp import text
from lanewarp.analysis.fastest import fastest
from lanewarp.model import Case, Run


@dataclass(frozen=True)
class Problem:
    """The same work on the same data, at any size and on either side."""

    workload: str
    type: str
    cache: str
    axes: tuple[tuple[str, str], ...] = ()
    """The input's axes that are not at their default."""
    size_name: str = field(default="", compare=False)
    """As its workload's."""

    def at(self, size: str) -> str:
        """`2^20 elements`, or for a user's function `n = 2^10`."""
        return f"{self.size_name} = {size}" if self.size_name else f"{size} elements"

    @property
    def input_name(self) -> str | None:
        """Of an input that came from a file."""
        return dict(self.axes).get("input")

    @property
    def input(self) -> str:
        return " ".join(f"{key}:{value}" for key, value in self.axes)

    @property
    def name(self) -> str:
        return f"{self.workload} {self.input}".rstrip()

    def __str__(self) -> str:
        return f"{self.name} ({self.type}, {self.cache})"


@dataclass(frozen=True)
class Place:
    """Where a GPU call finds its data, and how the data gets to the device."""

    scope: str
    transfer: str | None = None

    def __str__(self) -> str:
        return f"{self.scope}, {self.transfer}" if self.transfer else self.scope


# They come first, so that a further type never becomes the one that a summary or advice is about.
_USUAL_TYPES = ("f32", "f64", "i32")

CALL = Place("call")
KERNEL = Place("kernel")
TRANSFERS = ("copy", "pipelined")
"""Those that every kind of host memory has."""
MAPPED = Place("pinned", "mapped")
PLACES = (
    CALL,
    *(Place("pinned", transfer) for transfer in TRANSFERS),
    MAPPED,
    *(Place("pageable", transfer) for transfer in TRANSFERS),
)
"""Those that a CPU call with its fork and join is compared with. `kernel`, without the launch, is not."""
BACK_TO_BACK = (Place("queued"), Place("graph"))
"""Those that are compared with the CPU's better team."""


def problem_of(run: Run, case: Case) -> Problem:
    defaults = run.defaults(case.workload)
    axes = tuple((key, value) for key, value in case.input_axes.items() if defaults.get(key) != value)
    size_name = run.workloads[case.workload].size_name if case.workload in run.workloads else ""
    return Problem(case.workload, case.type, case.axes["cache"], axes, size_name)


def place_of(case: Case) -> Place | None:
    """None on the CPU."""
    return Place(case.axes["scope"], case.axes.get("transfer")) if case.side == "gpu" else None


@functools.lru_cache(maxsize=32)
def problems(run: Run) -> dict[Problem, list[Case]]:
    """Without probes and experiments. In the order of the workloads, the plainest problem of each first."""
    found: dict[Problem, list[Case]] = {}
    for case in run.select():
        if not case.is_probe:
            found.setdefault(problem_of(run, case), []).append(case)
    workloads = [*run.workloads, *(problem.workload for problem in found)]

    def rank(problem: Problem) -> tuple[int, bool, tuple[bool, str], bool]:
        type = problem.type not in _USUAL_TYPES, problem.type
        return workloads.index(problem.workload), problem.cache != "hot", type, bool(problem.axes)

    return {problem: found[problem] for problem in sorted(found, key=rank)}


def in_order(run: Run, chosen: Iterable[Problem]) -> list[Problem]:
    """Each workload's by the values of its axes, with a default in its place among them."""
    workloads = list(dict.fromkeys(problem.workload for problem in problems(run)))

    def rank(problem: Problem) -> tuple[object, ...]:
        axes = {**run.defaults(problem.workload), **dict(problem.axes)}
        values = [text.natural(value) for value in axes.values()]
        return workloads.index(problem.workload), problem.type, problem.input_name is not None, values

    return sorted(chosen, key=rank)


def cases_at(run: Run, problem: Problem, place: Place | None, team: str = "forked") -> list[Case]:
    """On the CPU, in that team, if there is no place."""
    cases = problems(run).get(problem, ())
    return [case for case in cases if place_of(case) == place and case.team in (None, team)]


def sizes(run: Run, problem: Problem) -> list[int]:
    return sorted({case.n for case in problems(run).get(problem, ())})


def fastest_by_size(cases: Iterable[Case]) -> dict[int, Case]:
    """Smallest size first. An inaccurate case is never the best."""
    found: dict[int, list[Case]] = {}
    for case in cases:
        if not case.is_inaccurate:
            found.setdefault(case.n, []).append(case)
    return {n: fastest(found[n]) for n in sorted(found)}


def _sizes_with_team(run: Run, problem: Problem, team: str) -> set[int]:
    """One thread counts as either team, but not where only the other team has several: alone it would flatter
    the GPU."""
    cases = [case for case in problems(run).get(problem, ()) if case.side == "cpu"]
    teams = [case for case in cases if case.counters["cpu_threads"] > 1]
    alone = {case.n for case in cases} - {case.n for case in teams}
    return alone | {case.n for case in teams if case.team == team}


@functools.lru_cache(maxsize=4096)
def best(run: Run, problem: Problem, place: Place | None) -> dict[int, Case]:
    """Over all variants and thread counts. On the CPU each call forks."""
    if place:
        return fastest_by_size(cases_at(run, problem, place))
    sizes = _sizes_with_team(run, problem, "forked")
    return fastest_by_size(case for case in cases_at(run, problem, None) if case.n in sizes)


def best_kept(run: Run, problem: Problem) -> dict[int, Case]:
    return fastest_by_size(cases_at(run, problem, None, "kept"))


def in_either_team(run: Run, problem: Problem) -> list[Case]:
    """The CPU's cases for calls that run back to back. A user's function forks in each, as it is written."""
    sizes = _sizes_with_team(run, problem, "forked" if problem.size_name else "kept")
    return [case for case in problems(run).get(problem, ()) if case.side == "cpu" and case.n in sizes]


@functools.lru_cache(maxsize=4096)
def rivals(run: Run, problem: Problem, place: Place) -> dict[int, Case]:
    """The best CPU cases that a place is compared with."""
    return (
        fastest_by_size(in_either_team(run, problem)) if place in BACK_TO_BACK else best(run, problem, None)
    )


def leading_problems(run: Run) -> list[Problem]:
    """What a summary shows: of each workload the first type and cache state, with every input from a file
    and the generated inputs that were measured at the most sizes."""
    leading = []
    for workload in dict.fromkeys(problem.workload for problem in problems(run)):
        own = [problem for problem in problems(run) if problem.workload == workload]
        alike = [one for one in own if (one.type, one.cache) == (own[0].type, own[0].cache)]
        most = max(len(sizes(run, one)) for one in alike)
        leading += [one for one in alike if one.input_name or len(sizes(run, one)) == most]
    return leading


def has_gpu_cases(run: Run) -> bool:
    return any(case.side == "gpu" and not case.is_probe for case in run.cases)


def runner(case: Case) -> str:
    """`avx512, 16 threads` or `tuned`."""
    if case.side == "gpu":
        geometry = (f"{key} {case.axes[key]}" for key in ("block", "grid") if key in case.axes)
        return ", ".join((case.variant, *geometry))
    threads = int(case.counters["cpu_threads"])
    return f"{case.variant}, {threads} thread{'' if threads == 1 else 's'}{', kept' * (case.team == 'kept')}"
