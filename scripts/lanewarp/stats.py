"""Medians with distribution-free 95% intervals, and arithmetic on them that keeps their rounds paired."""

import functools
import math
import operator
import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

Order = Literal["less", "more", "tie", "unclear"]

# The fewest values that have a 95% interval.
LEAST_COUNT = 6
# A ratio below this is "nothing": recompiling or moving the arrays can change a kernel's time as much.
NEGLIGIBLE = 1.05


@dataclass(frozen=True)
class Rounds:
    """A quantity's value in each round. Two with the same `series` saw the machine in the same states."""

    series: Hashable
    values: Mapping[int, float]
    doubt: float = 0
    """A relative error that is the same in every round, and that a ratio does not cancel."""


@dataclass(frozen=True)
class Estimate:
    """A positive quantity. With too few repetitions it has no interval."""

    value: float
    low: float | None = None
    high: float | None = None
    rounds: Rounds | None = field(default=None, compare=False, repr=False)

    @staticmethod
    def exact(value: float) -> "Estimate":
        return Estimate(value, value, value)

    @property
    def bounds(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    @property
    def is_exact(self) -> bool:
        return self.rounds is None and self.low == self.high == self.value

    def as_json(self) -> dict[str, float | None]:
        return {"value": self.value, "low": self.low, "high": self.high}

    def scaled(self, factor: float) -> "Estimate":
        return combined(lambda value: value * factor, self)

    def inverse(self) -> "Estimate":
        return Estimate.exact(1) / self

    def widened(self, factor: float) -> "Estimate":
        """Each way, for an error that no round shows. So it pairs with nothing."""
        if self.bounds is None:
            return Estimate(self.value)
        return Estimate(self.value, self.bounds[0] / factor, self.bounds[1] * factor)

    def __add__(self, other: "Estimate") -> "Estimate":
        return combined(operator.add, self, other)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        """The median of the rounds' own ratios, which cancels the drift. Without common rounds the interval
        spans every quotient of the two."""
        rounds = _by_round(operator.truediv, (self, other))
        if rounds and self.rounds and other.rounds and min(rounds.values.values()) > 0:
            ratios = rounds.values.values()
            middle = math.sqrt(statistics.median_low(ratios) * statistics.median_high(ratios))
            paired = Estimate(middle, *_bounds_for_next_run(ratios))
            return replace(paired.widened(1 + rounds.doubt), rounds=rounds)
        if self.bounds is None or other.bounds is None:
            return Estimate(self.value / other.value, rounds=rounds)
        low, high = self.bounds[0] / other.bounds[1], self.bounds[1] / other.bounds[0]
        return Estimate(self.value / other.value, low, high, rounds)


def _by_round(function: Callable[..., float], estimates: Sequence[Estimate]) -> Rounds | None:
    """None unless all but the exact ones have enough rounds in common."""
    measured = [one.rounds for one in estimates if one.rounds]
    if len(measured) != sum(not one.is_exact for one in estimates):
        return None
    if len({one.series for one in measured}) != 1:
        return None
    common = list(measured[0].values)
    for one in measured[1:]:
        common = [k for k in common if k in one.values]
    if len(common) < min(LEAST_COUNT, *(len(one.values) for one in measured)):
        return None
    columns = (
        [e.rounds.values[k] for k in common] if e.rounds else [e.value] * len(common) for e in estimates
    )
    values = dict(zip(common, map(function, *columns), strict=True))
    return Rounds(measured[0].series, values, math.hypot(*(one.doubt for one in measured)))


def combined(function: Callable[..., float], *estimates: Estimate) -> Estimate:
    """`function`, which must not fall where an argument grows, of the medians. Its interval comes from the
    rounds if several estimates have them in common, and otherwise from the intervals' ends."""
    value, rounds = function(*(one.value for one in estimates)), _by_round(function, estimates)
    bounds = [one.bounds for one in estimates if one.bounds]
    if len(bounds) < len(estimates):
        return Estimate(value, rounds=rounds)
    low, high = (function(*ends) for ends in zip(*bounds, strict=True))
    if rounds and sum(not one.is_exact for one in estimates) > 1:
        by_rounds = _bounds_for_next_run(rounds.values.values())
        low, high = min(by_rounds[0] or low, value), max(by_rounds[1] or high, value)
    return Estimate(value, low, high, rounds)


@functools.cache
def _outliers_allowed(count: int) -> int | None:
    """How many values may be dropped from each end, if the rest are to bracket the median with 95%."""
    allowed, tail, ways = None, 0, 1
    for dropped in range(count // 2):
        tail += ways
        if 40 * tail > 2**count:
            break
        allowed, ways = dropped, ways * (count - dropped) // (dropped + 1)
    return allowed


def _bounds(ordered: Sequence[float], dropped: int | None) -> tuple[float | None, float | None]:
    return (None, None) if dropped is None else (ordered[dropped], ordered[-1 - dropped])


def _bounds_for_next_run(values: Iterable[float]) -> tuple[float | None, float | None]:
    """From 12 values on this is wider than the sign test's interval: it holds the median of as many more with
    95%, which scatters as much as this one."""
    ordered = sorted(values)
    allowed = _outliers_allowed(len(ordered))
    predicting = int((len(ordered) - 1) / 2 - 1.96 * math.sqrt(len(ordered) / 2))
    return _bounds(ordered, allowed and min(allowed, max(1, predicting)))


def median(values: Sequence[float]) -> Estimate:
    """The interval is the sign test's pair of order statistics. Under 6 values there is none."""
    return Estimate(statistics.median(values), *_bounds(sorted(values), _outliers_allowed(len(values))))


def median_of_rounds(rounds: Rounds) -> Estimate:
    values = rounds.values.values()
    return Estimate(statistics.median(values), *_bounds_for_next_run(values), rounds=rounds)


def standard_error(values: Sequence[float]) -> float:
    """Of the median, from the median absolute deviation: one wild value does not move it."""
    middle = statistics.median(values)
    deviation = 1.4826 * statistics.median(abs(value - middle) for value in values)
    return math.sqrt(math.pi / 2) * deviation / math.sqrt(len(values))


def geometric_mean(estimates: Sequence[Estimate]) -> Estimate:
    """The interval is the mean of the intervals' ends: it does not assume that the errors are independent."""

    def mean(values: Sequence[float]) -> float:
        return math.exp(statistics.fmean(map(math.log, values)))

    bounds = [estimate.bounds for estimate in estimates if estimate.bounds is not None]
    value = mean([estimate.value for estimate in estimates])
    if len(bounds) < len(estimates):
        return Estimate(value)
    return Estimate(value, mean([low for low, _ in bounds]), mean([high for _, high in bounds]))


def order(a: Estimate, b: Estimate) -> Order:
    """Whether `a` is less or more than `b`. It is a tie if their ratio's interval holds 1."""
    bounds = (a / b).bounds
    if bounds is None:
        return "unclear"
    if bounds[1] < 1:
        return "less"
    return "more" if bounds[0] > 1 else "tie"
