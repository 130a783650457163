"""Where the time of a round trip to the GPU goes."""

from collections.abc import Mapping
from dataclasses import dataclass

from lanewarp.analysis import limits
from lanewarp.analysis.problems import CALL, Place, Problem, best
from lanewarp.model import Case, Run


@dataclass(frozen=True)
class Breakdown:
    plain: Case
    """The round trip with plain copies, whose parts follow one another."""
    pipelined: Case | None
    parts: Mapping[str, float]
    """Seconds. Each is measured apart from the round trip, so their sum may pass it."""

    def share(self, part: str) -> float:
        return self.parts[part] / self.plain.seconds.value


def launch_seconds(run: Run) -> float | None:
    found = limits.probes(run, "latency", "gpu", None, "hot", "call")
    return found[0].seconds.value if found else None


def breakdowns(run: Run, problem: Problem, scope: str) -> list[Breakdown]:
    """Smallest size first; none without the probes of launch and PCIe."""
    up, down = (limits.link_rate(run, direction, scope) for direction in ("upload", "download"))
    launch = launch_seconds(run)
    if up is None or down is None or launch is None:
        return []
    calls, pipelined = best(run, problem, CALL), best(run, problem, Place(scope, "pipelined"))
    found = []
    for n, plain in best(run, problem, Place(scope, "copy")).items():
        if n in calls:
            parts = {
                "launch": min(launch, calls[n].seconds.value),
                "upload": plain.counters["upload_bytes"] / up.value,
                "kernel": max(calls[n].seconds.value - launch, 0),
                "download": plain.counters["download_bytes"] / down.value,
            }
            rest = max(plain.seconds.value - sum(parts.values()), 0)
            found.append(Breakdown(plain, pipelined.get(n), parts | {"other": rest}))
    return found
