"""Our kernels against their peers and the limits: which of the targets a machine's runs meet."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lanewarp import stats, text
from lanewarp.analysis.goals import IRREGULAR, IRREGULAR_TARGETS, TARGETS, Target
from lanewarp.errors import InputError
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

HEADER = ("Side", "Case", "Against", "Target", "Measured", "Status", "f64", "i32", "Cases", "Worst case")

Status = Literal["met", "open", "missed", "unclear", "not measured"]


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


@functools.lru_cache(maxsize=32)
def _ours(run: Run, side: str) -> list[Case]:
    """The cases of `tuned`, or of the widest instruction set."""
    variants = ("tuned",) if side == "gpu" else run.cpu.instruction_sets[-1:]
    return [case for variant in variants for case in run.select(side=side, variant=variant)]


def _mean(scores: Sequence[Score]) -> Estimate:
    # One ratio is passed through, since a logarithm's rounding could move it across its target.
    return scores[0].ratio if len(scores) == 1 else stats.geometric_mean([score.ratio for score in scores])


def _outcome(target: Target, runs: Sequence[Run], *, is_irregular: bool) -> Outcome:
    scores: dict[str, list[Score]] = {name: [] for name in (target.type, *target.beside)}
    lacking = dict(target.parts)
    for run in runs:
        for case in _ours(run, target.side):
            if (
                case.type not in scores
                or (case.workload in IRREGULAR) != is_irregular
                or not target.covers(run, case)
            ):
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
    """Every target, from the runs of one machine. A ratio only ever pairs cases of one run. The irregular
    workloads have targets of their own, which stand alone where the runs have nothing else."""
    _require_one_machine(runs)
    kinds = {case.workload in IRREGULAR for run in runs for case in run.select() if not case.is_probe}
    return [
        _outcome(target, runs, is_irregular=is_irregular)
        for is_irregular in sorted(kinds or {False})
        for target in (IRREGULAR_TARGETS if is_irregular else TARGETS)
    ]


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
