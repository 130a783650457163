"""Where the time of a round trip to the GPU goes."""

from collections.abc import Mapping
from dataclasses import dataclass

from lanewarp.analysis import limits
from lanewarp.analysis.problems import CALL, Place, Problem, best
from lanewarp.model import Case, Run

PARTS = ("launch", "kernel", "upload", "download", "copy latency", "staging", "other")


@dataclass(frozen=True)
class Breakdown:
    plain: Case
    """The round trip with plain copies, whose parts follow one another."""
    pipelined: Case | None
    parts: Mapping[str, float]
    """Seconds, by the names of `PARTS`."""

    def share(self, part: str) -> float:
        return self.parts[part] / self.plain.seconds.value


def launch_seconds(run: Run) -> float | None:
    found = limits.probes(run, "latency", "gpu", None, "hot", "call")
    return found[0].seconds.value if found else None


def _copies(run: Run, problem: Problem) -> int:
    arrays = run.workloads[problem.workload].arrays if problem.workload in run.workloads else ()
    return sum(2 if array.access == "in_out" else 1 for array in arrays)


def breakdowns(run: Run, problem: Problem, scope: str) -> list[Breakdown]:
    """Smallest size first; none without the probes of launch and PCIe. What a round trip takes beyond the
    call is its copies: their bytes at PCIe's rate, for each a latency of up to a launch's, and from pageable
    memory the driver's staging."""
    up, down = (limits.link_rate(run, direction) for direction in ("upload", "download"))
    launch = launch_seconds(run)
    if up is None or down is None or launch is None:
        return []
    calls, pipelined = best(run, problem, CALL), best(run, problem, Place(scope, "pipelined"))
    found = []
    for n, plain in best(run, problem, Place(scope, "copy")).items():
        if n in calls:
            parts = dict.fromkeys(PARTS, 0.0) | {
                "launch": min(launch, calls[n].seconds.value),
                "kernel": max(calls[n].seconds.value - launch, 0),
                "upload": plain.counters["upload_bytes"] / up.value,
                "download": plain.counters["download_bytes"] / down.value,
            }
            rest = max(plain.seconds.value - sum(parts.values()), 0)
            parts["copy latency"] = min(rest, launch * _copies(run, problem))
            parts["staging" if scope == "pageable" else "other"] = rest - parts["copy latency"]
            found.append(Breakdown(plain, pipelined.get(n), parts))
    return found
