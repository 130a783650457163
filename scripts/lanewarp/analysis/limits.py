"""The least time that a case could take, from the probes of the same run."""

import bisect
import functools
from dataclasses import dataclass

from lanewarp import stats
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

# A GPU reads so many bytes in a small part of a launch's time.
_SHORT_READ = 256 << 10


@dataclass(frozen=True)
class Floor:
    seconds: Estimate
    bound: str
    """`latency` (a launch, or fork and join) if that is most of the case's time; else `memory`,
    `link` (PCIe) or `arithmetic`."""


@functools.lru_cache(maxsize=256)
def probes(
    run: Run,
    kind: str,
    side: str,
    threads: str | None,
    cache: str,
    scope: str | None,
    team: str | None = None,
) -> list[Case]:
    """By working set, smallest first. On the CPU the team is by default the forked one."""
    team = team or ("forked" if side == "cpu" else None)
    found = run.select(
        workload=f"probe/{kind}", side=side, threads=threads, cache=cache, scope=scope, team=team
    )
    return sorted(found, key=lambda case: case.counters["bytes"])


def _seconds_per_byte(series: list[Case], working_set: float, latency: float) -> Estimate:
    """Beyond the latency. A cache may end anywhere between two probes, so there the faster rate holds."""
    below = bisect.bisect_right(series, working_set, key=lambda case: case.counters["working_set"])
    above = bisect.bisect_left(series, working_set, key=lambda case: case.counters["working_set"])

    def rate(probe: Case) -> Estimate:
        size = probe.counters["working_set"]
        return stats.combined(lambda seconds: max(seconds - latency, 0) / size, probe.seconds)

    nearest = (series[max(below - 1, 0)], series[min(above, len(series) - 1)])
    return min(map(rate, nearest), key=lambda estimate: estimate.value)


def _bound(case: Case, latency: float, otherwise: str) -> str:
    """By the measured time, not the floor: a case far above its floor is not waiting for a launch."""
    return "latency" if 2 * latency > case.seconds.value else otherwise


def _probe_scope(run: Run, case: Case) -> str | None:
    """Kernels that run back to back are held against probes that do so too, if the run has them."""
    if case.side == "cpu":
        return None
    back_to_back = case.axes.get("scope") in ("queued", "graph")
    return (
        "graph"
        if back_to_back and probes(run, "read", "gpu", None, case.axes["cache"], "graph")
        else "kernel"
    )


def _start_of_reads(run: Run, case: Case, reads: list[Case], latency: Case) -> float:
    """The read probe's fixed cost. On the GPU it ends in a reduction, which a loop without a sum is spared,
    and which is all that the shortest one takes beyond its launch."""
    arrays = run.workloads[case.workload].arrays if case.workload in run.workloads else ()
    sums = any(array.extent == "scalar" and array.access != "in" for array in arrays)
    is_spared = case.side == "gpu" and not sums and reads[0].counters["working_set"] <= _SHORT_READ
    return max(latency.seconds.value, reads[0].seconds.value if is_spared else 0)


def _memory_floor(run: Run, case: Case) -> Floor | None:
    probe_scope = _probe_scope(run, case)

    def alike(kind: str, scope: str | None = probe_scope) -> list[Case]:
        return probes(run, kind, case.side, case.axes.get("threads"), case.axes["cache"], scope, case.team)

    read, written = case.counters["read_bytes"], case.counters["written_bytes"]
    working_set = case.counters["working_set"]
    series = [alike(kind) for kind in (("read", "write", "copy") if written else ("read",))]
    in_probes, in_case = alike("latency"), alike("latency", case.axes.get("scope"))
    if not (all(series) and in_probes and in_case and working_set):
        return None

    # A case that writes only lines that it has read is spared the read that precedes an ordinary store.
    in_place = written > 0 and working_set < read + written
    updates = alike("update") if in_place else []

    # In the CPU's L1 and the GPU's L2, loads and stores have paths of their own, and no probe's mix of the
    # two is a limit for another.
    apart = run.cpu.holds_in_l1(case) or (run.gpu is not None and run.gpu.holds_in_l2(case))

    def least(latency: float, *per_byte: float) -> float:
        # Reads and writes each have their own limit, and together the best that any probe reached.
        writing = written * per_byte[1] if written and not in_place else 0
        # A copy reads half its bytes.
        reading = read * (min(per_byte[0], 2 * per_byte[2]) if written else per_byte[0])
        moving = max(reading, writing, 0 if apart else (read + written) * min(per_byte))
        # The host queues a launch while the device runs the one before.
        return max(latency, moving) if case.matches(scope="queued") else latency + moving

    rates = [_seconds_per_byte(one, working_set, in_probes[0].seconds.value) for one in series]
    rates[0] = _seconds_per_byte(series[0], working_set, _start_of_reads(run, case, series[0], in_probes[0]))
    if updates:
        rates.append(_seconds_per_byte(updates, working_set, in_probes[0].seconds.value).scaled(0.5))
    seconds = stats.combined(least, in_case[0].seconds, *rates)
    if case.seconds.bounds is None:
        seconds = Estimate(seconds.value)
    return Floor(seconds, _bound(case, in_case[0].seconds.value, "memory"))


def link_rate(run: Run, direction: str, scope: str = "pinned") -> Estimate | None:
    """Bytes a second: `upload`, `download`, or both together for `duplex`."""
    found = probes(run, direction, "gpu", None, "hot", scope)
    return found[-1].bytes_per_second if found else None


def _link_floor(run: Run, case: Case) -> Floor | None:
    """From pageable memory too the limit is PCIe from pinned memory: staging is a cost that can be hidden."""
    series = [probes(run, kind, "gpu", None, "hot", "pinned") for kind in ("upload", "download", "duplex")]
    launch = probes(run, "latency", "gpu", None, "hot", "call")
    if not (all(series) and launch):
        return None
    up, down = case.counters["upload_bytes"], case.counters["download_bytes"]
    if case.matches(transfer="mapped"):  # only the sectors that the kernel touches cross PCIe
        up, down = case.counters["read_bytes"], case.counters["written_bytes"]
    moving = [
        one[-1].seconds.scaled(count / one[-1].counters["bytes"])
        for count, one in zip((up, down, up + down), series, strict=True)
    ]
    seconds = stats.combined(lambda latency, *each: latency + max(each), launch[0].seconds, *moving)
    return Floor(seconds, _bound(case, launch[0].seconds.value, "link"))


def peak_flops(run: Run, case: Case) -> Estimate | None:
    """Operations a second, with an fma as two, of the case's side, threads and type."""
    scope = "kernel" if case.side == "gpu" else None
    found = probes(run, "fma", case.side, case.axes.get("threads"), "hot", scope)
    return next((probe.flops_per_second for probe in found if probe.type == case.type), None)


def moving_floor(run: Run, case: Case) -> Floor | None:
    """Of the bytes alone."""
    on_host = case.axes.get("scope") in ("pinned", "pageable")
    return _link_floor(run, case) if on_host else _memory_floor(run, case)


def floor(run: Run, case: Case) -> Floor | None:
    """None if the run lacks the probes."""
    moving = moving_floor(run, case)
    peak = peak_flops(run, case) if case.counters.get("flops") else None
    if moving is None or peak is None:
        return moving
    computing = Estimate.exact(case.counters["flops"]) / peak
    return Floor(computing, "arithmetic") if computing.value > moving.seconds.value else moving


def share_of_limit(run: Run, case: Case) -> Estimate | None:
    """The floor over the time. It is never clamped: well over 1 means a poor probe."""
    least = floor(run, case)
    return None if least is None else least.seconds / case.seconds
