"""What a chart or a table can show of a case."""

from collections.abc import Callable
from dataclasses import dataclass

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate


@dataclass(frozen=True)
class Subject:
    """What one point stands for."""

    run: Run
    case: Case
    rival: Case | None = None
    """For a speed-up: the CPU's case, on the same input in the same run."""


@dataclass(frozen=True)
class Quantity:
    name: str
    label: str
    """With its unit."""
    of: Callable[[Subject], Estimate | None]
    """In the unit of cases.csv: seconds, GB/s, and 1 for a whole share."""
    written: Callable[[Estimate], str] = text.with_interval
    lacking: str = "no case was timed"
    """Why cases may have none."""


def _speedup(one: Subject) -> Estimate | None:
    return one.rival.seconds / one.case.seconds if one.rival else None


def _nanojoules(one: Subject) -> Estimate | None:
    """Without the meter of the side that computes, the reading is only what the other draws while idle."""
    joules, meters = one.case.joules, one.case.meters
    return joules.scaled(1e9 / one.case.n) if joules and (one.case.side in meters or not meters) else None


TIME = Quantity("time", "time of one call", lambda one: one.case.seconds, text.seconds_with_interval)
THROUGHPUT = Quantity(
    "throughput", "GB/s (nominal bytes)", lambda one: one.case.bytes_per_second.scaled(1e-9)
)
SPEEDUP = Quantity(
    "speedup",
    "GPU speed-up over the CPU",
    _speedup,
    lacking="a speed-up needs a CPU and a GPU case of one run on one input, in any scope but kernel",
)
SHARE = Quantity(
    "share",
    "% of the limit",
    lambda one: limits.share_of_limit(one.run, one.case),
    text.share_with_interval,
    lacking="a share of the limit needs the probes, which a run with --filter may lack",
)
ENERGY = Quantity(
    "energy",
    "nJ per element",
    _nanojoules,
    lacking="energy is measured by bench --energy, for a few cases, where their side's meter can be read",
)
QUANTITIES = {one.name: one for one in (TIME, THROUGHPUT, SPEEDUP, SHARE, ENERGY)}
