"""What changed between two sets of runs, case by case. docs/reports.md states the rules."""

import dataclasses
import math
import statistics
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from lanewarp import stats
from lanewarp.analysis.drift import KINDS, Drift, Logs, drift_of, kind_of, steadied
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# The chance that noise alone flags a given case, and that it fails a gate on any number of cases.
ALPHA = 0.04
# A case is the same if its whole interval is within this.
SAME = math.log(1.20)
# A case is steady if the ends of its interval are within this factor.
STEADY = 1.05
# The share of the repetitions that is dropped from each end.
_TRIM = 0.2
# A kind's usual scatter counts as so many repetitions of each of its cases.
_POOLED = 6
_DOUBT = 0.3
_LEAST_TOGETHER = 3


@dataclass(frozen=True)
class Change:
    name: str
    verdict: str
    """`faster`, `slower`, `same` or `unclear`; without a pair of times `missing`, `wrong` or `added`."""
    ratio: Estimate | None = None
    """The new time over the old, without the machine's drift."""
    old_seconds: float | None = None
    new_seconds: float | None = None
    gate_low: float | None = None
    """The lower end of an interval that is wide enough to hold for all the cases at once."""
    case: Case | None = None
    """As the new run has it."""
    taken_out: float = 1
    """The ratio as it was measured, over `ratio`."""
    error: float = 0
    common_error: float = 0
    """The standard error of the ratio's logarithm, and the part of it that other cases may share."""
    is_disturbed: bool = False

    @property
    def is_probe(self) -> bool:
        return self.case is not None and self.case.is_probe

    @property
    def kind(self) -> str:
        return kind_of(self.case) if self.case else ""


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    drifts: Mapping[str, Drift]
    """For each kind of case that has a pair of times. Between two machines there is none."""


@dataclass(frozen=True)
class _Level:
    """A case's log time in one run: a trimmed mean, with Yuen's variance of one repetition."""

    case: Case
    mean: float
    variance: float
    kept: int


Sides = tuple[Sequence[_Level], Sequence[_Level]]


def _level(case: Case, logs: Logs) -> _Level:
    cut = int(_TRIM * len(logs))
    middle = np.sort(logs)[cut : len(logs) - cut]
    squares = float(np.clip(logs, middle[0], middle[-1]).var()) * len(logs)
    return _Level(case, float(middle.mean()), squares / max(len(middle) - 1, 1), len(middle))


def _by_name(runs: Sequence[Run]) -> dict[str, list[Case]]:
    found: dict[str, list[Case]] = {}
    for run in runs:
        for case in run.cases:
            found.setdefault(case.name, []).append(case.undisturbed())
    return found


def is_steady(case: Case) -> bool:
    return case.seconds.bounds is not None and case.seconds.bounds[1] / case.seconds.bounds[0] < STEADY


def _shift(sides: Sides) -> float:
    old, new = (statistics.fmean(one.mean for one in side) for side in sides)
    return new - old


def _error(sides: Sides, usual: float, scatter: float) -> float:
    """Of the shift. A few repetitions may agree by chance, so their variance is raised towards `usual`."""

    def within(one: _Level) -> float:
        pooled = (one.variance * (one.kept - 1) + usual * _POOLED) / (one.kept - 1 + _POOLED)
        return max(pooled, one.variance) / one.kept

    total = 0.0
    for side in sides:
        between = statistics.variance(one.mean for one in side) if len(side) > 1 else 0
        total += max(statistics.fmean(map(within, side)) + scatter**2, between) / len(side)
    return math.sqrt(total)


def _change(sides: Sides, usual: float, drift: Drift, count: int) -> Change:
    cases = [one.case for side in sides for one in side]
    old, new = (statistics.geometric_mean(one.case.seconds.value for one in side) for side in sides)
    before, after = ([_level(one.case, np.log(one.case.repetitions)) for one in side] for side in sides)
    shift = _shift(sides) - drift.shift
    taken_out = _shift((before, after)) - shift
    change = Change(
        cases[0].name, "unclear", Estimate(math.exp(shift)), old, new, None, cases[-1], math.exp(taken_out)
    )
    if any(case.seconds.bounds is None for case in cases):
        return change
    # Cases feel a drift unequally, so a part of what was taken out stays in doubt.
    error = math.hypot(_error(sides, usual, drift.scatter), _DOUBT * taken_out)
    clock = math.hypot(cases[0].clock_error, cases[-1].clock_error) / min(old, new)
    freedom = sum(one.kept - 1 for side in sides for one in side) + _POOLED
    tails = ALPHA / 2, ALPHA / max(count, 2)
    reach, gate = (math.hypot(float(stdtrit(freedom, 1 - tail)) * error, clock) for tail in tails)
    is_disturbed = any(case.is_disturbed for case in cases)
    if abs(shift) > reach and not is_disturbed:
        verdict = "slower" if shift > 0 else "faster"
    else:
        verdict = "same" if abs(shift) + reach <= SAME else "unclear"
    return dataclasses.replace(
        change,
        verdict=verdict,
        ratio=Estimate(math.exp(shift), math.exp(shift - reach), math.exp(shift + reach)),
        gate_low=math.exp(shift - gate),
        error=error,
        common_error=math.hypot(drift.scatter, _DOUBT * taken_out, clock / 2),
        is_disturbed=is_disturbed,
    )


def _is_one_machine(runs: Sequence[Run]) -> bool:
    gpus = {run.gpu.name for run in runs if run.gpu}
    return len({(run.cpu.model, run.cpu.all_threads) for run in runs}) == 1 and len(gpus) <= 1


def _sides(pairs: Sequence[tuple[list[Case], list[Case]]], is_one_machine: bool) -> list[Sides]:
    cases = [case for pair in pairs for side in pair for case in side]
    logs = iter(steadied(cases) if is_one_machine else [np.log(case.repetitions) for case in cases])
    return [
        ([_level(c, next(logs)) for c in old], [_level(c, next(logs)) for c in new]) for old, new in pairs
    ]


def _shows_drift(sides: Sides) -> bool:
    """A probe that ran the same implementation every time."""
    return sides[0][0].case.is_probe and len({one.case.way for side in sides for one in side}) == 1


def compare_runs(
    old_runs: Sequence[Run], new_runs: Sequence[Run], wanted: Callable[[str], bool] = lambda _: True
) -> Comparison:
    """Only the `wanted` cases get a verdict; the drift is read from all probes."""
    old, new = _by_name(old_runs), _by_name(new_runs)
    wrong = dict.fromkeys(note.name for run in new_runs for note in run.wrong)
    paired = [(old[name], new[name]) for name in old if name in new and name not in wrong]
    count = max(1, sum(wanted(before[0].name) and not before[0].is_probe for before, _ in paired))
    is_one_machine = _is_one_machine((*old_runs, *new_runs))
    changes: dict[str, Change] = {}
    drifts = {}
    for kind in KINDS:
        pairs = [pair for pair in paired if kind_of(pair[0][0]) == kind]
        if not any(wanted(before[0].name) for before, _ in pairs):
            continue
        levels = _sides(pairs, is_one_machine)
        usual = statistics.median(one.variance for sides in levels for side in sides for one in side)
        probes = [
            (_shift(one), _error(one, usual, 0)) for one in levels if is_one_machine and _shows_drift(one)
        ]
        before, after = ([case for pair in pairs for case in pair[side]] for side in (0, 1))
        drift = drift_of(kind, before, after, probes, math.sqrt(usual))
        changes |= {sides[0][0].case.name: _change(sides, usual, drift, count) for sides in levels}
        if is_one_machine:
            drifts[kind] = drift

    def judged(name: str) -> Change:
        return changes.get(name) or Change(
            name, "wrong" if name in wrong else "missing" if name in old else "added"
        )

    return Comparison([judged(name) for name in dict.fromkeys((*old, *new, *wrong)) if wanted(name)], drifts)


def compare(old_runs: Sequence[Run], new_runs: Sequence[Run]) -> list[Change]:
    return compare_runs(old_runs, new_runs).changes


def mean_change(changes: Sequence[Change]) -> Estimate | None:
    """Without the probes, whose change counts as drift."""
    ratios = [change.ratio for change in changes if change.ratio and not change.is_probe]
    return stats.geometric_mean(ratios) if ratios else None


def mean_ratio(changes: Sequence[Change]) -> float | None:
    mean = mean_change(changes)
    return mean.value if mean else None


def _slower_together(changes: Sequence[Change], least: float) -> set[str]:
    """The cases of each kernel, variant and scope whose median is surely over `least` times as slow."""
    sets: dict[Hashable, dict[str, tuple[float, float, float]]] = {}
    for one in changes:
        if one.case and one.ratio and one.gate_low:
            case, errors = one.case, (math.log(one.ratio.value), one.error, one.common_error)
            place = tuple(case.axes.get(axis) for axis in ("threads", "team", "scope", "transfer"))
            for key in ((case.variant, case.workload), case.variant, place):
                sets.setdefault((one.kind, key), {})[one.name] = errors
    errors_allowed = -float(ndtri(ALPHA / max(len(sets), 2)))
    found: set[str] = set()
    for members in sets.values():
        shift, own, common = map(statistics.median, zip(*members.values(), strict=True))
        error = math.hypot(own * math.sqrt(math.pi / 2 / len(members)), common)
        if len(members) >= _LEAST_TOGETHER and shift - errors_allowed * error > math.log(least):
            found |= members.keys()
    return found


def failures(changes: Sequence[Change], percent: float) -> list[Change]:
    """Cases that are missing or wrong, and those that are slower by more than `percent`: surely on their own,
    or by their whole interval as part of a set that surely is."""
    least = 1 + percent / 100
    together = _slower_together([change for change in changes if not change.is_probe], least)

    def is_slower(change: Change) -> bool:
        low = change.ratio.low if change.ratio and change.name in together else change.gate_low
        return not change.is_probe and (low or 0) > least

    return [change for change in changes if change.verdict in ("missing", "wrong") or is_slower(change)]


def differences(old_runs: Sequence[Run], new_runs: Sequence[Run]) -> list[tuple[str, str, str]]:
    """Of machine, build and method: the key, the old value and the new."""

    def value(runs: Sequence[Run], key: str) -> str:
        return " | ".join(sorted({run.settings.get(key) or "-" for run in runs}))

    keys = dict.fromkeys(key for run in (*old_runs, *new_runs) for key in run.settings)
    rows = ((key, value(old_runs, key), value(new_runs, key)) for key in keys)
    return [row for row in rows if row[1] != row[2]]
