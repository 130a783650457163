"""How a problem grows with n: in step, but a table perhaps not, and a user's function with its square."""

import math

from lanewarp.analysis.problems import problem_of, problems
from lanewarp.model import Case, Run


def exponent(run: Run, case: Case, counter: str) -> float:
    """The power of n with which a counter grows, between this size and the nearest other one."""
    problem = problem_of(run, case)
    others = [one for one in problems(run).get(problem, ()) if one.n != case.n and one.counters.get(counter)]
    may_differ = problem.size_name or counter.startswith("bytes_of_")
    if not (may_differ and others and case.counters.get(counter)):
        return 1
    other = min(others, key=lambda one: abs(math.log(one.n / case.n)))
    return math.log(other.counters[counter] / case.counters[counter]) / math.log(other.n / case.n)


def scaled(run: Run, case: Case, counter: str, n: int) -> float:
    """What the counter would be at `n`."""
    return case.counters[counter] * math.pow(n / case.n, exponent(run, case, counter))


def work_exponent(run: Run, case: Case) -> float:
    return max(1, *(exponent(run, case, counter) for counter in ("bytes", "flops")))
