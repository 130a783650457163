"""The best CPU case against the best GPU case, size by size. Both always come from one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lanewarp import stats
from lanewarp.analysis.problems import BACK_TO_BACK, CALL, PLACES, Place, Problem, best, rivals
from lanewarp.model import Case, Run
from lanewarp.stats import Estimate

Winner = Literal["cpu", "gpu", "tie", "unclear"]
_WINNERS: dict[stats.Order, Winner] = {"less": "cpu", "more": "gpu", "tie": "tie", "unclear": "unclear"}


def winner_of(cpu_seconds: Estimate, gpu_seconds: Estimate) -> Winner:
    return _WINNERS[stats.order(cpu_seconds, gpu_seconds)]


@dataclass(frozen=True)
class Duel:
    cpu: Case
    gpu: Case

    @property
    def n(self) -> int:
        return self.cpu.n

    @property
    def speedup(self) -> Estimate:
        """Of the GPU: over 1 where it is faster."""
        return self.cpu.seconds / self.gpu.seconds

    @property
    def winner(self) -> Winner:
        return winner_of(self.cpu.seconds, self.gpu.seconds)


class DuelSeries:
    """Duels along an axis, and where the GPU wins and goes on winning. A tie is no win."""

    duels: Sequence[Duel]

    @property
    def is_unclear(self) -> bool:
        return any(duel.winner == "unclear" for duel in self.duels)

    @property
    def last_without_win(self) -> Duel | None:
        return next((duel for duel in reversed(self.duels) if duel.winner != "gpu"), None)

    @property
    def first_win(self) -> Duel | None:
        """Of the wins that last."""
        start = self.duels.index(self.last_without_win) + 1 if self.last_without_win else 0
        return None if self.is_unclear or start == len(self.duels) else self.duels[start]


@dataclass(frozen=True)
class Crossover(DuelSeries):
    problem: Problem
    place: Place
    duels: tuple[Duel, ...]
    """At every size that both sides measured, smallest first; at least one."""

    @property
    def size(self) -> int | None:
        """The smallest at which the GPU wins and goes on winning."""
        return self.first_win.n if self.first_win else None

    @property
    def size_before(self) -> int | None:
        """The bracket's lower end: the largest size that the GPU does not win."""
        return self.last_without_win.n if self.last_without_win else None

    @property
    def passing_wins(self) -> list[int]:
        """Sizes that the GPU wins without going on to win at all larger ones."""
        return [duel.n for duel in self.duels if duel.winner == "gpu" and duel.n < (self.size_before or 0)]


def crossovers(run: Run, problem: Problem) -> dict[Place, Crossover]:
    """For each place that has a size in common with the CPU."""
    found = {}
    for place in (CALL, *BACK_TO_BACK, *PLACES[1:]):
        cpu = rivals(run, problem, place)
        if duels := tuple(Duel(cpu[n], gpu) for n, gpu in best(run, problem, place).items() if n in cpu):
            found[place] = Crossover(problem, place, duels)
    return found
