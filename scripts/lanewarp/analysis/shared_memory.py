"""What working through shared memory gains over the textbook kernel."""

from dataclasses import dataclass

from lanewarp import stats
from lanewarp.analysis.problems import CALL, KERNEL, Problem, cases_at, in_order, problems
from lanewarp.model import Case, Run
from lanewarp.stats import NEGLIGIBLE, Estimate

_VERDICTS = {"more": "gain", "less": "loss", "tie": "nothing", "unclear": "unclear"}


@dataclass(frozen=True)
class Gain:
    problem: Problem
    naive: Case
    shared: Case
    tuned: Case | None

    @property
    def factor(self) -> Estimate:
        return self.naive.seconds / self.shared.seconds

    @property
    def verdict(self) -> str:
        order = stats.order(self.naive.seconds, self.shared.seconds)
        is_negligible = 1 / NEGLIGIBLE < self.factor.value < NEGLIGIBLE
        return _VERDICTS["tie" if is_negligible and order != "unclear" else order]


def _gain(run: Run, problem: Problem) -> Gain | None:
    for place in (KERNEL, CALL):
        cases = {
            (case.n, case.variant): case
            for case in cases_at(run, problem, place)
            if case.matches(block=None, grid=None)
        }
        if both := [n for n, variant in cases if variant == "naive" and (n, "shared") in cases]:
            n = max(both)
            return Gain(problem, cases[n, "naive"], cases[n, "shared"], cases.get((n, "tuned")))
    return None


def gains(run: Run) -> list[Gain]:
    """For each input, at the largest size that has both kernels; from a cold cache if that was measured."""
    found: dict[tuple[str, str], Gain] = {}
    for problem in in_order(run, problems(run)):
        key = problem.name, problem.type
        if (gain := _gain(run, problem)) and (key not in found or problem.cache == "cold"):
            found[key] = gain
    return list(found.values())
