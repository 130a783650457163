"""The tables of one run."""

from collections.abc import Collection, Sequence

from lanewarp import text
from lanewarp.analysis import launches, limits, shared_memory
from lanewarp.analysis.accuracy import worst_errors
from lanewarp.analysis.bounds import bound
from lanewarp.analysis.breakdown import PARTS, breakdowns
from lanewarp.analysis.crossover import Crossover, Duel, crossovers
from lanewarp.analysis.holdout import CLOSE, TOLERANCE, Check
from lanewarp.analysis.problems import (
    BACK_TO_BACK,
    KERNEL,
    MAPPED,
    PLACES,
    Problem,
    best,
    best_kept,
    problems,
    runner,
    sizes,
)
from lanewarp.model import Case, Run
from lanewarp.report.table import Table
from lanewarp.stats import NEGLIGIBLE

HEADLINE_PLACES = [place for place in PLACES if place != MAPPED]
"""Presets map only short arrays."""
WINNERS = {"cpu": "CPU", "gpu": "GPU", "tie": "tie", "unclear": "unclear"}
_INTERVALS = "Medians, with 95% intervals in brackets."


def share(run: Run, case: Case) -> str:
    found = limits.share_of_limit(run, case)
    return text.share_with_interval(found) if found else "-"


def rate(case: Case) -> str:
    return text.number(case.bytes_per_second.value / 1e9)


def headline_size(run: Run, problem: Problem) -> int:
    """The largest that the CPU and the most GPU scopes have in common."""
    on_cpu, on_gpu = best(run, problem, None), [best(run, problem, place) for place in HEADLINE_PLACES]
    return max(sizes(run, problem), key=lambda n: (n in on_cpu, sum(n in cases for cases in on_gpu), n))


def best_of_each(run: Run, chosen: Sequence[Problem], name: str = "headline") -> Table:
    rows = []
    for problem in chosen:
        n = headline_size(run, problem)
        cases = {place: case for place in (None, *PLACES) if (case := best(run, problem, place).get(n))}
        if not cases:
            others = {None: best_kept(run, problem)} | {
                p: best(run, problem, p) for p in (*BACK_TO_BACK, KERNEL)
            }
            cases = {place: by_size[n] for place, by_size in others.items() if n in by_size}
        what = [problem.name, problem.type, text.size(n), problem.cache]
        for place, case in cases.items():
            duel = Duel(cases[None], case) if place and place != KERNEL and None in cases else None
            verdict = [text.with_interval(duel.speedup), WINNERS[duel.winner]] if duel else ["", ""]
            timing = [text.seconds_with_interval(case.seconds), rate(case), share(run, case)]
            rows.append([*what, f"GPU {place}" if place else "CPU", runner(case), *timing, *verdict])
        if not cases:
            rows.append([*what, "", "none is accurate", *[""] * 5])
    header = ["workload", "type", "size", "cache", "where", "best", "time", "GB/s", "of limit"]
    if not any(row[-1] for row in rows):
        return Table(name, "The best variants", header, [row[:-2] for row in rows], _INTERVALS)
    note = (
        f"{_INTERVALS} The speed-up is the CPU's time over the GPU's, round by round; it is a tie if its "
        "interval holds 1."
    )
    return Table(name, "Best CPU against best GPU", [*header, "GPU speed-up", "winner"], rows, note)


def bracket(found: Crossover) -> str:
    if found.is_unclear:
        return "unclear"
    if found.size is None:
        last = text.size(found.duels[-1].n)
        return f"none up to {last}" if len(found.duels) > 1 else f"no win at {last}, the only size"
    if found.size_before is None:
        return f"{text.size(found.size)} or below"
    return f"{text.size(found.size_before)} to {text.size(found.size)}"


def crossover_table(run: Run, chosen: Sequence[Problem], name: str = "crossovers") -> Table:
    rows = []
    for problem in chosen:
        for place, found in crossovers(run, problem).items():
            last = found.duels[-1]
            wins = found.passing_wins
            passing = f"; wins {text.counted(len(wins), 'size')} below" if wins else ""
            rows.append([
                problem.name, problem.type, problem.cache, str(place), bracket(found) + passing,
                text.size(last.n),
                text.with_interval(last.speedup), text.seconds(last.cpu.seconds.value),
                text.seconds(last.gpu.seconds.value),
                *(f"{bound(run, case)}: {share(run, case)}" for case in (last.cpu, last.gpu)),
            ])  # fmt: skip
    header = ["workload", "type", "cache", "scope", "crossover", "largest size", "GPU speed-up there"]
    header += ["CPU time", "GPU time", "CPU's bound", "GPU's bound"]
    note = (
        "The GPU wins at the bracket's upper end and at every larger measured size, and not at its lower "
        "end. A bound is what a side waits for at the largest size, with the share of its limit reached."
    )
    return Table(name, "Crossovers", header, rows, note)


def call_times_table(run: Run, chosen: Sequence[Problem], at: Collection[int] | None = None) -> Table:
    """At the sizes `at`, or at all."""
    rows = []
    for problem in chosen:
        series = launches.by_way(run, problem)
        for n in sorted({n for cases in series.values() for n in cases if at is None or n in at}):
            cases = (series.get(way, {}).get(n) for way in launches.WAYS)
            times = (text.seconds_with_interval(case.seconds) if case else "-" for case in cases)
            rows.append([problem.name, problem.type, text.size(n), *times])
    header = [
        "workload",
        "type",
        "size",
        "CPU, forked",
        "CPU, kept",
        "GPU, wait",
        "GPU, queued",
        "GPU, graph",
    ]
    return Table(
        "calls",
        "One call among many",
        header,
        rows,
        f"{_INTERVALS} The data is on the side that computes. "
        "Forked is the best number of threads, which may be one.",
    )


def shared_memory_table(run: Run) -> Table:
    def time(case: Case | None) -> str:
        return (
            text.seconds(case.seconds.value) + (" (inaccurate)" if case.is_inaccurate else "")
            if case
            else "-"
        )

    rows = [
        [
            gain.problem.name, gain.problem.type, text.size(gain.naive.n), gain.problem.cache,
            gain.naive.axes["scope"], time(gain.naive), time(gain.shared), text.with_interval(gain.factor),
            gain.verdict, time(gain.tuned),
        ]
        for gain in shared_memory.gains(run)
    ]  # fmt: skip
    header = [
        "workload",
        "type",
        "size",
        "cache",
        "scope",
        "naive",
        "shared",
        "naive / shared",
        "verdict",
        "tuned",
    ]
    note = (
        f"Over 1, shared memory is faster. Within {NEGLIGIBLE - 1:.0%} of 1, or where the interval holds 1, "
        "it changes nothing."
    )
    return Table("shared-memory", "What shared memory gains", header, rows, note)


def time_split_table(run: Run, chosen: Sequence[Problem]) -> Table:
    rows = [
        [
            str(problem), scope, text.size(one.plain.n),
            *(text.seconds(one.parts[part]) if one.parts[part] >= 1e-9 else "0" for part in PARTS),
            text.seconds(one.plain.seconds.value),
            text.seconds(one.pipelined.seconds.value) if one.pipelined else "-",
        ]
        for problem in chosen
        for scope in ("pinned", "pageable")
        for one in breakdowns(run, problem, scope)[-1:]
    ]  # fmt: skip
    header = ["workload", "scope", "size", *PARTS, "measured, copy", "measured, pipelined"]
    return Table("gpu-time", "Where the GPU's time goes", header, rows)


def accuracy_table(run: Run) -> Table:
    worst: dict[tuple[str, str, str], Case] = {}
    for problem in problems(run):
        for variant, by_size in worst_errors(run, problem).items():
            key = problem.name, problem.type, variant
            known = [worst[key]] if key in worst else []
            worst[key] = max([*known, *by_size.values()], key=lambda case: case.counters["rel_error"])
    rows = [
        [
            *key,
            f"{case.counters['rel_error']:.1e}",
            text.size(case.n),
            "inaccurate" if case.is_inaccurate else "",
        ]
        for key, case in worst.items()
    ]
    header = ["workload", "type", "variant", "largest error", "at size", "mark"]
    return Table("accuracy", "Rounding error, relative to the sum of magnitudes", header, rows)


def left_out_table(run: Run) -> Table:
    rows = [[note.name, "wrong result", note.reason] for note in run.wrong]
    rows += [[note.name, "left out", note.reason] for note in run.omitted]
    return Table("left-out", "Cases without a time", ["case", "what", "why"], rows)


def disturbed_table(run: Run) -> Table:
    rows = [[note.name, note.reason] for note in run.disturbed]
    return Table("disturbed", "Cases with disturbed rounds", ["case", "why"], rows)


def advice_table(check: Check) -> Table:
    names = {"all": "all", "close": f"sides within a factor of {CLOSE}"}
    rows = [
        [
            names.get(name, f"--data {name}"), str(score.cases), f"{score.right} ({score.share:.1%})",
            str(score.ties), f"{score.median_error:.1%}", f"{score.held:.0%}",
        ]
        for name, score in check.scores().items()
    ]  # fmt: skip
    header = ["held-out cases", "count", "right", "advised as a tie", "median error of the times"]
    header.append("times within their interval")
    note = (
        f"Right: the advised side was the faster, or within {TOLERANCE - 1:.0%} of it; a tie is right only "
        "if both sides were. With the data on the device, the CPU's transfers come from each run's probes of "
        f"PCIe and enter no error. Advice was refused for {text.counted(check.refused, 'further case')}."
    )
    return Table("advice-accuracy", "The advice at sizes that it had not seen", header, rows, note)
