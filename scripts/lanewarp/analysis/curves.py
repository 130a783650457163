"""The time at a size that was not measured."""

import bisect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lanewarp.analysis import link
from lanewarp.analysis.bounds import memory_level
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# How far a curve is continued where a cache's edge may lie ahead.
REACH = 4
# Below this size a time is small and mostly fixed cost, so the curve may be continued to one element.
SMALL = 4096


@dataclass(frozen=True)
class Prediction:
    n: int
    seconds: Estimate
    cases: tuple[Case, ...]
    """The one or two that it was made from, smallest first."""

    @property
    def is_extrapolated(self) -> bool:
        return not self.cases[0].n <= self.n <= self.cases[-1].n

    @property
    def nearest(self) -> Case:
        return min(self.cases, key=lambda case: abs(math.log(case.n / self.n)))


def _between(a: Case, b: Case, n: int) -> Estimate:
    """A fixed cost plus a rate is a straight line. Across a cache's edge time grows faster: a power law."""
    is_steep = b.seconds.value / a.seconds.value > b.n / a.n
    share = math.log(n / a.n) / math.log(b.n / a.n) if is_steep else (n - a.n) / (b.n - a.n)
    mix: Callable[[float, float], float] = (
        (lambda x, y: x * math.pow(y / x, share)) if is_steep else (lambda x, y: x + (y - x) * share)
    )
    value = mix(a.seconds.value, b.seconds.value)
    if a.seconds.bounds is None or b.seconds.bounds is None:
        return Estimate(value)
    return Estimate(value, *map(mix, a.seconds.bounds, b.seconds.bounds))


def _beyond(end: Case, inner: Case, n: int) -> Estimate:
    """Along the line through the last two sizes, kept between a constant time and a constant rate."""
    slope = (end.seconds.value - inner.seconds.value) / (end.n - inner.n)
    growing = min(max(slope * end.n / end.seconds.value, 0), 1)
    return end.seconds.scaled(1 - growing + growing * n / end.n)


def _growth(run: Run, case: Case, n: int) -> float:
    """The work at `n` over the case's. A round trip's is its bytes, of which a table's may be fixed."""
    if "transfer" in case.axes and case.workload in run.workloads:
        return link.moved_bytes(run, case, n) / link.moved_bytes(run, case, case.n)
    return n / case.n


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
        return Prediction(n, _between(a, b, n), (a, b))

    end = series[sizes[-1] if above else sizes[0]]
    # In DRAM the rate no longer changes with the size. A cold case is there at any size, however short.
    if end.axes["cache"] == "hot" and memory_level(run, end, min(n / end.n, 1)) == "DRAM":
        return Prediction(n, end.seconds.scaled(_growth(run, end, n)), (end,))
    if len(sizes) > 1 and (1 / REACH <= n / end.n <= REACH or n < end.n <= SMALL):
        inner = series[sizes[-2] if above else sizes[1]]
        return Prediction(n, _beyond(end, inner, n), (inner, end) if above else (end, inner))
    return None
