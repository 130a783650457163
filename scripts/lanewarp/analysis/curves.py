"""The time at a size that was not measured."""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass

from lanewarp import stats
from lanewarp.analysis import growth, link
from lanewarp.analysis.bounds import memory_level
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# How far a curve is continued where a cache's edge may lie ahead.
REACH = 4
# Below this size a time is small and mostly fixed cost, so the curve may be continued to one element.
SMALL = 4096
# The factor by which an interval widens each way, for each doubling from the nearest measured size. These
# cover about nine in ten of the errors made on a recorded run from which sizes were withheld.
_BETWEEN = {"cpu": 1.25, "gpu": 1.1}
_BEYOND = {"cpu": 1.7, "gpu": 1.3}
# In DRAM it is one and a half times the change of the rate in the last measured doubling, within these.
_IN_DRAM = (1.1, 1.7)


@dataclass(frozen=True)
class Prediction:
    n: int
    seconds: Estimate
    cases: tuple[Case, ...]
    """The one or two that it was made from, smallest first."""
    other_input: "Prediction | None" = None
    """Where it lies between two inputs, the farther one's."""

    @property
    def is_extrapolated(self) -> bool:
        inside = self.cases[0].n <= self.n <= self.cases[-1].n
        return not inside or bool(self.other_input and self.other_input.is_extrapolated)

    @property
    def nearest(self) -> Case:
        return min(self.cases, key=lambda case: abs(math.log(case.n / self.n)))


def _doublings(a: float, b: float) -> float:
    return abs(math.log2(a / b))


def _between(a: Case, b: Case, n: int, power: float) -> Estimate:
    """A fixed cost plus a rate is a straight line in the work, n to that power. Across a cache's edge
    time grows faster: a power law."""
    first, last, work = (math.pow(size, power) for size in (a.n, b.n, n))
    is_steep = b.seconds.value / a.seconds.value > last / first
    share = math.log(n / a.n) / math.log(b.n / a.n) if is_steep else (work - first) / (last - first)

    def mix(x: float, y: float) -> float:
        return x * math.pow(y / x, share) if is_steep else x + (y - x) * share

    doubt = _BETWEEN[a.side] ** min(_doublings(work, first), _doublings(work, last))
    return stats.combined(mix, a.seconds, b.seconds).widened(doubt)


def _beyond(end: Case, inner: Case, n: int, power: float) -> Estimate:
    """Along the line through the last two sizes, kept between a constant time and a constant rate."""
    last, before, work = (math.pow(size, power) for size in (end.n, inner.n, n))
    slope = (end.seconds.value - inner.seconds.value) / (last - before)
    growing = min(max(slope * last / end.seconds.value, 0), 1)
    doubt = _BEYOND[end.side] ** min(_doublings(work, last), math.log2(REACH))
    return end.seconds.scaled(1 - growing + growing * work / last).widened(doubt)


def _growth(run: Run, case: Case, n: int) -> float:
    """The work at `n` over the case's. A round trip's is its bytes, of which a table's may be fixed."""
    workload = run.workloads.get(case.workload)
    if "transfer" in case.axes and workload and not workload.size_name:
        return link.moved_bytes(run, case, n) / link.moved_bytes(run, case, case.n)
    return math.pow(n / case.n, growth.work_exponent(run, case))


def _at_constant_rate(run: Run, end: Case, inner: Case | None, n: int) -> Estimate:
    """The rate settles as the cache's share and the fixed cost fade, so the doubt grows ever more slowly."""
    least, step = _IN_DRAM
    if inner:
        change = end.seconds.value / (inner.seconds.value * _growth(run, inner, end.n))
        step = min(max(max(change, 1 / change) ** (1.5 / _doublings(end.n, inner.n)), least), step)
    doublings = _doublings(n, end.n) * growth.work_exponent(run, end)
    return end.seconds.scaled(_growth(run, end, n)).widened(step ** math.sqrt(doublings))


def predict(run: Run, series: Mapping[int, Case], n: int) -> Prediction | None:
    """None where the series says too little about this size."""
    sizes = sorted(series)
    if n in series:
        return Prediction(n, series[n].seconds, (series[n],))
    if not sizes:
        return None
    above = bisect.bisect(sizes, n)
    if 0 < above < len(sizes):
        a, b = series[sizes[above - 1]], series[sizes[above]]
        return Prediction(n, _between(a, b, n, growth.work_exponent(run, b)), (a, b))

    end = series[sizes[-1] if above else sizes[0]]
    inner = series[sizes[-2] if above else sizes[1]] if len(sizes) > 1 else None
    power = growth.work_exponent(run, end)
    share = math.pow(n / end.n, power)
    # In DRAM the rate no longer changes with the size. A cold case is there at any size, however short.
    if end.axes["cache"] == "hot" and memory_level(run, end, min(share, 1)) == "DRAM":
        return Prediction(n, _at_constant_rate(run, end, inner, n), (end,))
    if inner and (1 / REACH <= share <= REACH or n < end.n <= SMALL ** (1 / power)):
        return Prediction(n, _beyond(end, inner, n, power), (inner, end) if above else (end, inner))
    return None


def between_inputs(a: Prediction, b: Prediction, share: float) -> Prediction:
    """`share` of the way from one input to another. The time need not be linear in a selectivity, so the
    interval spans both."""
    value = a.seconds.value + (b.seconds.value - a.seconds.value) * share
    seconds = Estimate(value)
    if a.seconds.bounds and b.seconds.bounds:
        ends = a.seconds.bounds + b.seconds.bounds
        seconds = Estimate(value, min(ends), max(ends))
    near, far = (a, b) if share <= 0.5 else (b, a)
    return Prediction(a.n, seconds, near.cases, far)
