"""Names for the part of the machine that sets a case's limit."""

from collections.abc import Mapping

from lanewarp.analysis import growth, limits
from lanewarp.model import Case, Run


def cache_capacities(run: Run, side: str, threads: int) -> dict[str, int]:
    """The bytes that so many threads can keep in each level, smallest level first."""
    if side == "gpu":
        return {"L2": run.gpu.l2_bytes} if run.gpu else {}
    return {cache.name: run.cpu.capacity(cache.level, threads) for cache in run.cpu.caches}


def memory_level(run: Run, case: Case, scale: float = 1) -> str:
    """The first level that holds the working set, or `scale` times it."""
    if case.axes["cache"] == "hot":
        for level, capacity in cache_capacities(run, case.side, int(case.counters["cpu_threads"])).items():
            if case.counters["working_set"] * scale <= capacity:
                return level
    return "DRAM"


def cache_edges(run: Run, cases: Mapping[int, Case]) -> dict[str, float]:
    """The size at which a sweep first outgrows each level, in the caches of the threads that run it there.
    Only for default inputs does the working set grow in step with n."""
    sweep = [cases[n] for n in sorted(cases)]
    if not all(
        one.matches(cache="hot") and one.counters["working_set"] and run.has_default_input(one)
        for one in sweep
    ):
        return {}
    capacities = [cache_capacities(run, one.side, int(one.counters["cpu_threads"])) for one in sweep]
    edges = {}
    for level in capacities[0]:
        fits = [
            one.counters["working_set"] <= held[level] for one, held in zip(sweep, capacities, strict=True)
        ]
        if fits[0] and not all(fits):
            past = fits.index(False)
            last, room = sweep[past - 1], capacities[past - 1][level]
            power = max(1, growth.exponent(run, last, "working_set"))
            edges[level] = min(last.n * (room / last.counters["working_set"]) ** (1 / power), sweep[past].n)
    return edges


def bound(run: Run, case: Case) -> str:
    """What the case waits for. How near it comes to the floor is its share of the limit."""
    floor = limits.floor(run, case)
    if floor is None:
        return "unknown"
    if floor.bound == "latency":
        if case.side == "gpu":
            return "launch"
        if case.team == "kept":
            return "barrier"
        return "fork and join" if case.counters["cpu_threads"] > 1 else "call overhead"
    if floor.bound == "link":
        return "PCIe and staging" if case.axes["scope"] == "pageable" else "PCIe"
    return "arithmetic" if floor.bound == "arithmetic" else memory_level(run, case)
