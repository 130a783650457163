"""Our kernels against their peers and the limits: the targets, and which of them a machine's runs meet."""

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lanewarp import stats, text
from lanewarp.analysis.limits import share_of_limit
from lanewarp.errors import InputError
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# Past this many times the last cache, too little of a working set stays in it to matter.
DRAM_FACTOR = 3
HEADER = ("Side", "Case", "Against", "Target", "Measured", "Status", "f64", "i32", "Cases", "Worst case")

Status = Literal["met", "open", "missed", "unclear", "not measured"]
Test = Callable[[Run, Case], bool]


@dataclass(frozen=True)
class Yardstick:
    name: str
    measure: Callable[[Run, Case], Estimate | None]
    """None if the run lacks the other half."""
    is_share: bool = False


@dataclass(frozen=True)
class Target:
    side: str
    title: str
    against: Yardstick
    goal: float
    covers: Test
    """Asked of our best variant's cases on that side."""
    parts: Mapping[str, Mapping[str, object] | Test] = field(default_factory=dict)
    """What the title promises. A row that lacks a part says so."""
    type: str = "f32"
    beside: tuple[str, ...] = ("f64", "i32")
    goals_beside: Mapping[str, float] = field(default_factory=dict)
    """Where another type's goal differs."""
    is_for_each_case: bool = False
    """Then no mean is judged, and no case may miss it."""

    def goal_for(self, type: str) -> float:
        return self.goals_beside.get(type, self.goal)


@dataclass(frozen=True)
class Score:
    case: Case
    ratio: Estimate


def _status(ratio: Estimate, goal: float) -> Status:
    if ratio.bounds is None:
        return "unclear"
    if ratio.bounds[0] >= goal:
        return "met"
    return "missed" if ratio.bounds[1] < goal else "open"


def _worst_of(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=("missed", "unclear", "open", "met").index, default="not measured")


@dataclass(frozen=True)
class Outcome:
    target: Target
    by_type: Mapping[str, Sequence[Score]]
    """Only the types that were measured."""
    lacking: tuple[str, ...]

    @property
    def scores(self) -> Sequence[Score]:
        return self.by_type.get(self.target.type, ())

    @property
    def all_scores(self) -> list[Score]:
        return [score for scores in self.by_type.values() for score in scores]

    @property
    def ratio(self) -> Estimate | None:
        return _mean(self.scores) if self.scores else None

    @property
    def beside(self) -> dict[str, Estimate]:
        return {type: _mean(scores) for type, scores in self.by_type.items() if type != self.target.type}

    @property
    def worst(self) -> Score | None:
        """The furthest below its goal."""
        return min(
            self.all_scores,
            key=lambda one: one.ratio.value / self.target.goal_for(one.case.type),
            default=None,
        )

    @property
    def statuses(self) -> dict[str, Status]:
        def judged(scores: Sequence[Score]) -> list[Estimate]:
            return [score.ratio for score in scores] if self.target.is_for_each_case else [_mean(scores)]

        return {
            type: _worst_of(_status(ratio, self.target.goal_for(type)) for ratio in judged(scores))
            for type, scores in self.by_type.items()
        }

    @property
    def status(self) -> Status:
        """That of its worst type."""
        return _worst_of(self.statuses.values())

    @property
    def missing(self) -> list[Score]:
        """The cases that would miss the target on their own, whatever the mean does."""
        return [
            one
            for one in self.all_scores
            if _status(one.ratio, self.target.goal_for(one.case.type)) == "missed"
        ]


def _key(case: Case, variant: str, axes: Mapping[str, str]) -> Hashable:
    return case.workload, case.n, case.type, variant, frozenset(axes.items())


@functools.lru_cache(maxsize=32)
def _by_key(run: Run) -> dict[Hashable, Case]:
    return {_key(case, case.variant, case.axes): case for case in run.select()}


def _peer(name: str, variant: str | None = None, **axes: str) -> Yardstick:
    """The time of the case that differs only as given, over ours."""

    def measure(run: Run, ours: Case) -> Estimate | None:
        peer = _by_key(run).get(_key(ours, variant or ours.variant, {**ours.axes, **axes}))
        return peer.seconds / ours.seconds if peer else None

    return Yardstick(name, measure)


def _share_of_pin_rate(run: Run, case: Case) -> Estimate | None:
    return case.bytes_per_second.scaled(1 / run.gpu.pin_rate) if run.gpu and run.gpu.pin_rate > 0 else None


VENDOR = _peer("vendor", "vendor")
AUTO = _peer("auto", "auto")
SCALAR = _peer("scalar", "scalar")
COPY = _peer("copy", transfer="copy")
PIN_RATE = Yardstick("peak bandwidth", _share_of_pin_rate, is_share=True)
LINK = Yardstick("PCIe limit", share_of_limit, is_share=True)
MEMORY = Yardstick("memory's limit", share_of_limit, is_share=True)


def _kernel(*workloads: str, first: int = 2**28, last: int = 2**28) -> Test:
    return lambda _, case: (
        case.workload in workloads and first <= case.n <= last and case.matches(cache="cold", scope="kernel")
    )


def _pipelined(scope: str) -> Test:
    return lambda _, case: case.matches(n=2**26, scope=scope, transfer="pipelined")


def _in_l1(workload: str) -> Test:
    return lambda run, case: case.matches(workload=workload, threads=1) and run.cpu.holds_in_l1(case)


def _from_dram(*workloads: str) -> Test:
    def covers(run: Run, case: Case) -> bool:
        last = max(run.cpu.caches, key=lambda cache: cache.level, default=None)
        far = last is not None and case.counters["working_set"] >= DRAM_FACTOR * sum(last.sizes)
        return far and case.workload in workloads and case.matches(threads="all", team="forked")

    return covers


def _is_random_gather(case: Case) -> bool:
    """From a table of n entries: a small table stays in a cache however long the indices are."""
    return case.matches(pattern="random") and case.axes.get("table-size") in (None, str(case.n))


def _large_random_gather(run: Run, case: Case) -> bool:
    return _kernel("gather")(run, case) and _is_random_gather(case)


def _other_gather(run: Run, case: Case) -> bool:
    return case.matches(workload="gather", cache="cold", scope="kernel") and not _large_random_gather(
        run, case
    )


def _random_gather_from_dram(run: Run, case: Case) -> bool:
    return _from_dram("gather")(run, case) and _is_random_gather(case)


def _other_cpu_case(run: Run, case: Case) -> bool:
    named = (one for one in TARGETS if one.against is AUTO and one.covers is not _other_cpu_case)
    covered = any(target.covers(run, case) for target in named if not target.is_for_each_case)
    return case.team == "forked" and not covered


def _each(*workloads: str) -> dict[str, Mapping[str, object] | Test]:
    return {name: {"workload": name} for name in workloads}


_STREAMING = ("reduce", "add", "cond_add", "scan")
_EVERY_WORKLOAD = _each(*_STREAMING, "gather")

TARGETS: tuple[Target, ...] = (
    Target("gpu", "reduce, 2^28", VENDOR, 1.0, _kernel("reduce")),
    Target("gpu", "reduce, 2^28", PIN_RATE, 0.94, _kernel("reduce")),
    Target("gpu", "reduce, 2^14 to 2^22", VENDOR, 1.25, _kernel("reduce", first=2**14, last=2**22),
           parts={"2^14": {"n": 2**14}, "2^22": {"n": 2**22}}),
    Target("gpu", "add and cond_add, 2^28, every selectivity", VENDOR, 0.99, _kernel("add", "cond_add"),
           parts=_each("add") | {f"selectivity {s}": {"selectivity": s} for s in (0, 0.5, 1)}),
    Target("gpu", "scan, 2^28, i32", VENDOR, 1.25, _kernel("scan"), type="i32", beside=()),
    Target("gpu", "scan, 2^28", VENDOR, 1.25, _kernel("scan"), beside=("f64",)),
    Target("gpu", "gather, random, 2^28 from a table of 2^28", VENDOR, 2.5, _large_random_gather,
           goals_beside={"f64": 2.0}),
    Target("gpu", "gather, other patterns and sizes, real traces", VENDOR, 0.95, _other_gather,
           parts={"other patterns": lambda _, case: case.axes.get("pattern", "random") != "random",
                  "real traces": lambda _, case: "input" in case.axes}),
    Target("gpu", "every workload, 2^26, pageable, pipelined", COPY, 3.0, _pipelined("pageable"),
           parts=_EVERY_WORKLOAD),
    Target("gpu", "every workload, 2^26, pinned, pipelined", LINK, 0.92, _pipelined("pinned"),
           parts=_EVERY_WORKLOAD),
    Target("cpu", "reduce, in L1, one thread", AUTO, 1.15, _in_l1("reduce")),
    Target("cpu", "scan, in L1, one thread", AUTO, 1.4, _in_l1("scan")),
    Target("cpu", "scan, in L1, one thread", SCALAR, 5.0, _in_l1("scan")),
    Target("cpu", "add, from DRAM, all threads", AUTO, 1.35, _from_dram("add")),
    Target("cpu", "gather, random, from DRAM, all threads", AUTO, 1.3, _random_gather_from_dram),
    Target("cpu", "reduce, add, cond_add, scan, from DRAM, all threads", MEMORY, 0.9, _from_dram(*_STREAMING),
           parts=_each(*_STREAMING)),
    Target("cpu", "every other case", AUTO, 1.0, _other_cpu_case, parts=_EVERY_WORKLOAD),
    *(Target(side, "every case, each on its own", peer, 0.97, lambda *_: True, parts=_EVERY_WORKLOAD,
             is_for_each_case=True) for side, peer in (("gpu", VENDOR), ("cpu", AUTO))),
)  # fmt: skip


@functools.lru_cache(maxsize=32)
def _ours(run: Run, side: str) -> list[Case]:
    """The cases of `tuned`, or of the widest instruction set."""
    variants = ("tuned",) if side == "gpu" else run.cpu.instruction_sets[-1:]
    return [case for variant in variants for case in run.select(side=side, variant=variant)]


def _mean(scores: Sequence[Score]) -> Estimate:
    # One ratio is passed through, since a logarithm's rounding could move it across its target.
    return scores[0].ratio if len(scores) == 1 else stats.geometric_mean([score.ratio for score in scores])


def _outcome(target: Target, runs: Sequence[Run]) -> Outcome:
    scores: dict[str, list[Score]] = {name: [] for name in (target.type, *target.beside)}
    lacking = dict(target.parts)
    for run in runs:
        for case in _ours(run, target.side):
            if case.type not in scores or not target.covers(run, case):
                continue
            if (ratio := target.against.measure(run, case)) is None:
                continue
            scores[case.type].append(Score(case, ratio))
            for name, part in target.parts.items():
                if case.type == target.type and (part(run, case) if callable(part) else case.matches(**part)):
                    lacking.pop(name, None)
    measured = {type: some for type, some in scores.items() if some}
    return Outcome(target, measured, tuple(lacking) if scores[target.type] else ())


def _require_one_machine(runs: Sequence[Run]) -> None:
    cpus = {(run.cpu.model, run.cpu.all_threads): run for run in runs}
    gpus = {run.gpu.name: run for run in runs if run.gpu}
    for part, different in (("CPU", list(cpus.values())), ("GPU", list(gpus.values()))):
        if len(different) > 1:
            names = " and ".join(run.file_name for run in different[:2])
            raise InputError(f"{names} are not of one machine: their {part}s differ")


def evaluate(*runs: Run) -> list[Outcome]:
    """Every target, from the runs of one machine. A ratio only ever pairs cases of one run."""
    _require_one_machine(runs)
    return [_outcome(target, runs) for target in TARGETS]


def _figure(value: float, target: Target) -> str:
    """With a digit more than the targets have, so that a near miss does not read as its target."""
    return f"{value:.1%}" if target.against.is_share else f"{value:.3f}"


def _with_interval(ratio: Estimate, target: Target) -> str:
    interval = " to ".join(_figure(end, target) for end in ratio.bounds or ())
    return f"{_figure(ratio.value, target)} ({interval or 'no interval'})"


def _short_name(case: Case) -> str:
    placed = (
        ("threads", "team", "cache")
        if case.side == "cpu"
        else ("scope",) * (not case.matches(scope="kernel"))
    )
    axes = (
        f"{key}:{case.axes[key]}" for key in dict.fromkeys((*case.input_axes, *placed)) if key in case.axes
    )
    return " ".join((case.workload, *[case.type] * (case.type != "f32"), text.size(case.n), *axes))


def _status_text(outcome: Outcome) -> str:
    types = [type for type, status in outcome.statuses.items() if status == outcome.status]
    some = f" in {' and '.join(types)}" if len(types) < len(outcome.statuses) else ""
    return outcome.status + some + (f", without {', '.join(outcome.lacking)}" if outcome.lacking else "")


def _row(outcome: Outcome) -> list[str]:
    target, ratio, worst, beside = outcome.target, outcome.ratio, outcome.worst, outcome.beside
    cases = len(outcome.all_scores)
    missing = len(outcome.missing) if cases > 1 else 0
    goals = "".join(f"; {type} {goal:.2f}" for type, goal in target.goals_beside.items())
    return [
        target.side.upper(),
        target.title,
        target.against.name,
        f"{target.goal:.0%}" if target.against.is_share else f"{target.goal:.2f}{goals}",
        _with_interval(ratio, target) if ratio else "",
        _status_text(outcome),
        *(_with_interval(beside[name], target) if name in beside else "" for name in ("f64", "i32")),
        f"{cases}, {missing} missed" if missing else str(cases),
        f"{_with_interval(worst.ratio, target)}: {_short_name(worst.case)}" if worst else "",
    ]


def table(*runs: Run) -> tuple[list[str], list[list[str]]]:
    """The header and one row for each target."""
    return list(HEADER), [_row(outcome) for outcome in evaluate(*runs)]
