"""What the machine did between two sets of runs, from the probes and the references alone."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lanewarp.model import Case

Logs = NDArray[np.float64]

# The kinds of case that drift alike, each with the most scatter between runs that is assumed where no probe
# shows it: of rounds in passes, and of rounds that were all taken in one moment.
KINDS = {
    "one CPU thread": (0.025, 0.08),
    "several CPU threads": (0.08, 0.15),
    "GPU kernel": (0.005, 0.02),
    "GPU call": (0.015, 0.03),
    "GPU with transfers": (0.025, 0.04),
}
_LEAST_SCATTER = 0.02
_UNSEEN = 0.2
_ENOUGH_PROBES = 5
# How much of a slower read, and of a slower launch or fork, a case usually feels. It weighs thirty samples.
_USUAL_SLOPES = {"cpu": (0.6, 0.7), "gpu": (0.0, 0.5)}
_USUAL_WEIGHT = 30 * 0.1**2
# A sample or a reference that is further than this from its usual time says no more about the two's relation.
_WILD = math.log(2)


def kind_of(case: Case) -> str:
    if case.side == "cpu":
        return "several CPU threads" if case.counters["cpu_threads"] > 1 else "one CPU thread"
    if "transfer" in case.axes:
        return "GPU with transfers"
    return "GPU kernel" if case.axes["scope"] == "kernel" else "GPU call"


def _usual(cases: Sequence[Case], key: str) -> float | None:
    values = [value for case in cases for value in case.seen.get(key, ()) if value > 0]
    return statistics.median(values) if values else None


def _conditions(case: Case, reference: float | None, latency: float | None) -> Logs:
    """For each repetition, how much slower than usual the reference was, and what a slower launch or fork
    would have added to this case."""
    columns = np.zeros((2, len(case.repetitions)))
    if reference and "reference_ns" in case.seen:
        columns[0] = np.log(np.maximum(case.seen["reference_ns"], 1) / reference)
    if latency and "latency_ns" in case.seen:
        share = min(1, 1e-9 * latency / min(case.repetitions))
        columns[1] = np.log1p(share * (np.maximum(case.seen["latency_ns"], 1) / latency - 1))
    return np.clip(columns.T, -_WILD, _WILD)


def steadied(cases: Sequence[Case]) -> list[Logs]:
    """The log times of cases of one kind, less what their references explain. The relation is fitted to the
    deviations from each case's own median in its own run, so a change between runs has no say in it."""
    usual = _usual(cases, "reference_ns"), _usual(cases, "latency_ns")
    logs = [np.log(case.repetitions) for case in cases]
    conditions = [_conditions(case, *usual) for case in cases]
    deviations = np.concatenate([np.clip(one - np.median(one), -_WILD, _WILD) for one in logs])
    centred = np.concatenate([one - one.mean(axis=0) for one in conditions])
    prior = np.zeros(2) if kind_of(cases[0]) == "GPU kernel" else np.array(_USUAL_SLOPES[cases[0].side])
    normal = centred.T @ centred + _USUAL_WEIGHT * np.eye(2)
    slopes = np.clip(np.linalg.solve(normal, centred.T @ deviations + _USUAL_WEIGHT * prior), 0, 1)
    return [y - x @ slopes for y, x in zip(logs, conditions, strict=True)]


@dataclass(frozen=True)
class Drift:
    reference: float | None
    """Its new time over its old, if both sides have it."""
    probes: int
    """How many were read; too few count as none."""
    shift: float
    """The logarithm of their new time over their old, after the references."""
    scatter: float
    """The standard deviation of a case's log time between runs, beyond what its repetitions show."""
    is_assumed: bool


def drift_of(
    kind: str, old: Sequence[Case], new: Sequence[Case], probes: Sequence[tuple[float, float]], noise: float
) -> Drift:
    """From the cases of one kind. `probes` has each probe's shift and the standard error of that, and
    `noise` is the usual standard deviation of a repetition."""
    key = "reference_ns" if "CPU" in kind else "latency_ns"
    before, after = _usual(old, key), _usual(new, key)
    reference = after / before if before and after else None
    in_passes = all(any(case.counters.get("passes", 1) > 1 for case in side) for side in (old, new))
    # A machine that is steady within its runs is steady between them.
    assumed = min(KINDS[kind][0 if in_passes else 1], max(2 * noise, _LEAST_SCATTER))
    if len(probes) < _ENOUGH_PROBES:
        # Where the reference moved, so did what it does not show.
        unseen = _UNSEEN * math.log(reference) if reference and "CPU" in kind else 0
        return Drift(reference, 0, 0, math.hypot(assumed, unseen), is_assumed=True)
    shift = statistics.median(one for one, _ in probes)
    seen = 1.4826 * statistics.median(abs(one - shift) for one, _ in probes)
    error = statistics.median(error for _, error in probes)
    # A few probes show their scatter poorly, so the assumed one counts as five more.
    variance = len(probes) * max(seen**2 - error**2, 0) / 2 + _ENOUGH_PROBES * assumed**2
    scatter = math.sqrt(variance / (len(probes) + _ENOUGH_PROBES))
    return Drift(reference, len(probes), shift, max(scatter, assumed / 2), scatter < assumed / 2)
