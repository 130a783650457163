"""The answers and the warnings, in words."""

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.bounds import bound, memory_level
from lanewarp.analysis.crossover import Crossover, crossovers
from lanewarp.analysis.problems import (
    BACK_TO_BACK,
    CALL,
    KERNEL,
    PLACES,
    Problem,
    best,
    best_kept,
    cases_at,
    has_gpu_cases,
    leading_problems,
    problems,
    runner,
)
from lanewarp.model import Run
from lanewarp.report.tables import rate
from lanewarp.stats import NEGLIGIBLE

BRANCH_PREDICTOR = (
    "A short input that is repeated trains the CPU's branch predictor, so at small sizes a loop that "
    "branches on its data looks faster than it would be on fresh data."
)
# A share of the limit gets a warning if its whole interval lies above this, or its median twice as high.
IMPLAUSIBLE_SHARE = NEGLIGIBLE
_ORIGINS = {
    "call": "with the data on the device",
    "queued": "in queued calls",
    "graph": "in a graph",
    "pageable": "from ordinary memory",
    "pinned": "from pinned memory",
}


def _clause(problem: Problem, found: Crossover) -> str:
    last = found.duels[-1]
    size, speedup = text.size(last.n), last.speedup
    if found.is_unclear:
        return "there are too few repetitions for a verdict"
    if found.size is not None:
        start = f"wins from {problem.at(text.size(found.size))} and " if len(found.duels) > 1 else ""
        return f"the GPU {start}is {text.with_interval(speedup)} times as fast at {size}"
    end = f"the CPU is {text.with_interval(speedup.inverse())} times as fast"
    if last.winner == "tie":
        end = "the two tie"
    if len(found.duels) == 1:
        return f"{end} at {size}"
    return f"the GPU {'wins only at some sizes' if found.passing_wins else 'never wins'}, and {end} at {size}"


def answer(run: Run, problem: Problem) -> str:
    found = run.found_axes(problems(run)[problem][0]) if problem in problems(run) else {}
    return _verdict(run, problem) + "".join(f" Its {key} is {value}." for key, value in found.items())


def _verdict(run: Run, problem: Problem) -> str:
    """One sentence. From the host it gives both transfers, and names them."""
    found = crossovers(run, problem)
    on_host = "pageable" if any(place.scope == "pageable" for place in found) else "pinned"
    repeated = "queued" if any(place.scope == "queued" for place in found) else "graph"
    clauses = [
        f"{_ORIGINS[place.scope]}{f' ({place.transfer})' if place.transfer else ''} {_clause(problem, one)}"
        for place, one in found.items()
        if place.scope in ("call", repeated, on_host)
    ]
    if clauses:
        sentence = "; ".join(clauses)
        return f"{sentence[0].upper()}{sentence[1:]}."
    for place in (None, *PLACES, *BACK_TO_BACK, KERNEL):
        if cases := best(run, problem, place) or ({} if place else best_kept(run, problem)):
            case = cases[max(cases)]
            side = f"GPU in the scope {place.scope}" if place else "CPU"
            return (
                f"The {side} ({runner(case)}) takes {text.seconds(case.seconds.value)} at "
                f"{problem.at(text.size(case.n))}, which is {rate(case)} GB/s; "
                "there is no time from the other side to compare."
            )
    return "No variant that was measured is accurate."


def link_against_memory(run: Run) -> str | None:
    """The usual reason why a GPU loses at every size."""
    link = limits.link_rate(run, "upload")
    reads = limits.probes(run, "read", "cpu", "all", "hot", None)
    if link is None or not reads or memory_level(run, reads[-1]) != "DRAM":
        return None
    memory = reads[-1].bytes_per_second
    rates = (
        f"The CPU reads its memory at {text.number(memory.value / 1e9)} GB/s and PCIe uploads at "
        f"{text.number(link.value / 1e9)} GB/s"
    )
    if memory.value <= link.value:
        return f"{rates}, so even a loop that only streams may gain from the trip to the GPU."
    return (
        f"{rates}, so a loop that only streams host data is done before it could be sent. The GPU can win on "
        "such data only where the CPU is far from its bandwidth, or where several calls share one transfer."
    )


def _past_the_limit(run: Run) -> list[str]:
    shares = {
        case.name: share
        for cases in problems(run).values()
        for case in cases
        if (share := limits.share_of_limit(run, case))
        and text.is_clear(share)
        and max(share.low or share.value, share.value / 2) > IMPLAUSIBLE_SHARE
    }
    if not shares:
        return []
    most = max(shares, key=lambda name: shares[name].value)
    return [
        f"{text.counted(len(shares), 'case')} reached over {IMPLAUSIBLE_SHARE:.0%} of the limit, most "
        f"{most} with {text.share_with_interval(shares[most])}: a probe was disturbed or is poor there"
    ]


def _distance_of_port(run: Run, problem: Problem) -> str:
    ported = [case for case in cases_at(run, problem, CALL) if case.variant == "ported"]
    case = max(ported, key=lambda one: one.n, default=None)
    if case is None or (share := limits.share_of_limit(run, case)) is None or not text.is_clear(share):
        return ""
    return (
        f"; at {problem.at(text.size(case.n))} it reaches {text.percent(share.value)} of the GPU's limit "
        f"({bound(run, case)})"
    )


def notes(run: Run) -> list[str]:
    """On the user's own code."""
    found = list(run.notes)
    for problem in (
        one for one in leading_problems(run) if any(case.variant == "ported" for case in problems(run)[one])
    ):
        found.append(
            f"{problem.workload}: ported is a direct port, "
            f"not a tuned kernel{_distance_of_port(run, problem)}"
        )
        if any(place in BACK_TO_BACK for place in crossovers(run, problem)):
            found.append(
                "queued and graph calls are compared with your function as it is, which forks in each call"
            )
    return list(dict.fromkeys(found))


def doubts(run: Run) -> list[str]:
    """What bears on any figure from the run."""
    found = list(run.warnings)
    if not run.complete:
        found.insert(0, "the run did not finish: only the cases that it saved are shown")
    if run.wrong:
        found.insert(
            0, f"{text.counted(len(run.wrong), 'case')} gave a wrong result, first {run.wrong[0].name}"
        )
    return found


def warnings(run: Run) -> list[str]:
    found = [*doubts(run), *_past_the_limit(run)]
    if run.omitted:
        first = run.omitted[0]
        found.append(f"{text.counted(len(run.omitted), 'case')} left out, first {first.name}: {first.reason}")
    if any(case.seconds.bounds is None for case in run.cases):
        found.append("under 6 repetitions there is no interval, and any verdict is unclear")
    if not has_gpu_cases(run):
        found.append("the run has no GPU times" + (f": {run.why_no_gpu}" if run.why_no_gpu else ""))
    if not run.cases:
        found.append("the run holds no times")
    elif not leading_problems(run):
        found.append("the run holds only probes or experiments")
    return found
