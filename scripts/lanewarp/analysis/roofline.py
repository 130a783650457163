"""A loop at one size, as its axis adds arithmetic for each byte."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lanewarp import text
from lanewarp.analysis.crossover import Duel, DuelSeries
from lanewarp.analysis.problems import PLACES, Place, Problem, best, problems
from lanewarp.model import Case, Run

_LEAST_POINTS = 3


def intensity(case: Case) -> float:
    """Operations for each nominal byte."""
    return case.counters["flops"] / case.counters["bytes"]


def setting(case: Case) -> str:
    """`degree 64`."""
    return ", ".join(f"{key} {value}" for key, value in case.input_axes.items() if key != "input")


@dataclass(frozen=True)
class BreakEven(DuelSeries):
    """As a crossover, but along the arithmetic."""

    duels: Sequence[Duel]
    """The least arithmetic first."""


@dataclass(frozen=True)
class Roofline:
    problem: Problem
    """Without the axis that varies."""
    n: int
    series: Mapping[Place | None, Sequence[Case]]
    """The best case for each value of the axis, the least arithmetic first. None is the CPU."""

    @property
    def name(self) -> str:
        return f"{self.problem} at {self.problem.at(text.size(self.n))}"

    @property
    def break_evens(self) -> dict[Place, BreakEven]:
        cpu = {setting(case): case for case in self.series.get(None, ())}
        found = {
            place: [Duel(cpu[setting(case)], case) for case in cases if setting(case) in cpu]
            for place, cases in self.series.items()
            if place
        }
        return {
            place: BreakEven(duels)
            for place, duels in found.items()
            if len({intensity(duel.cpu) for duel in duels}) > 1
        }


def _roofline(run: Run, common: Problem, along: Sequence[Problem]) -> Roofline | None:
    """At the size with the most points, and of several the largest."""
    by_size: dict[int, dict[Place | None, list[Case]]] = {}
    for place in (None, *PLACES):
        for problem in along:
            for n, case in best(run, problem, place).items():
                if case.counters.get("flops"):
                    by_size.setdefault(n, {}).setdefault(place, []).append(case)
    candidates = [
        Roofline(common, n, kept)
        for n, series in by_size.items()
        if (
            kept := {
                place: sorted(cases, key=intensity)
                for place, cases in series.items()
                if len(set(map(intensity, cases))) >= (1 if common.size_name else _LEAST_POINTS)
            }
        )
    ]
    return max(candidates, key=lambda one: (sum(map(len, one.series.values())), one.n), default=None)


def rooflines(run: Run) -> list[Roofline]:
    """One for each loop, type, cache state and input file whose arithmetic was varied, and for any
    function."""
    families: dict[Problem, list[Problem]] = {}
    for problem in problems(run):
        inputs = tuple(axis for axis in problem.axes if axis[0] == "input")
        families.setdefault(replace(problem, axes=inputs), []).append(problem)
    return [one for common, along in families.items() if (one := _roofline(run, common, along))]
