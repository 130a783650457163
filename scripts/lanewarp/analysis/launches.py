"""A call's time with and without the fork or the wait round it."""

from lanewarp.analysis.problems import BACK_TO_BACK, CALL, Problem, best, best_kept
from lanewarp.model import Case, Run

WAYS = ("forked", "kept", "wait", "queued", "graph")


def by_way(run: Run, problem: Problem) -> dict[str, dict[int, Case]]:
    """The best case of each of `WAYS` that was measured, at the sizes at which calls ran back to back."""
    kept = best_kept(run, problem)
    queued, graph = (best(run, problem, place) for place in BACK_TO_BACK)
    series = (best(run, problem, None), kept, best(run, problem, CALL), queued, graph)
    sizes = {*kept, *queued, *graph}
    found = {way: {n: cases[n] for n in cases if n in sizes} for way, cases in zip(WAYS, series, strict=True)}
    return {way: cases for way, cases in found.items() if cases}
