"""A roofline in words and tables: how much arithmetic it takes for the GPU to win."""

from collections.abc import Sequence

from lanewarp import text
from lanewarp.analysis.bounds import bound
from lanewarp.analysis.crossover import Duel
from lanewarp.analysis.roofline import BreakEven, Roofline, intensity, setting
from lanewarp.model import Run
from lanewarp.report.table import Table
from lanewarp.report.tables import share

_ORIGINS = {"pageable": "from ordinary memory", "pinned": "from pinned memory"}


def _point(duel: Duel) -> str:
    return f"{intensity(duel.cpu):.3g} ({setting(duel.cpu)})"


def _bracket(found: BreakEven) -> str:
    if found.is_unclear:
        return "unclear"
    if found.first_win is None:
        return f"none up to {_point(found.duels[-1])}"
    if found.last_without_win is None:
        return f"{_point(found.first_win)} or below"
    return f"{_point(found.last_without_win)} to {_point(found.first_win)}"


def answer(roofline: Roofline) -> str | None:
    """On host data. None without both sides."""
    clauses = []
    for place, found in roofline.break_evens.items():
        if place.scope not in _ORIGINS:
            continue
        verdict = f"the GPU has no lasting lead up to {_point(found.duels[-1])}"
        if found.first_win:
            verdict = f"the GPU wins from {_point(found.first_win)}"
        if found.is_unclear:
            verdict = "there are too few repetitions for a verdict"
        clauses.append(f"{_ORIGINS[place.scope]} ({place.transfer}) {verdict}")
    start = f"At {roofline.problem.at(text.size(roofline.n))}, in operations a byte"
    return f"{start}: {'; '.join(clauses)}." if clauses else None


def break_even_table(rooflines: Sequence[Roofline]) -> Table:
    rows = [
        [
            one.name,
            str(place),
            _bracket(found),
            _point(found.duels[-1]),
            text.with_interval(found.duels[-1].speedup),
        ]
        for one in rooflines
        for place, found in one.break_evens.items()
    ]
    header = ("loop", "scope", "break-even, operations a byte", "the most measured", "GPU speed-up there")
    note = "The GPU wins at the bracket's upper end and at every point beyond, and not at its lower end."
    return Table("break-even", "The arithmetic from which the GPU wins", header, rows, note)


def points_table(run: Run, roofline: Roofline) -> Table:
    rows = [
        [
            f"GPU {place}" if place else "CPU", setting(case), f"{intensity(case):.3g}",
            text.seconds_with_interval(case.seconds), text.number(case.flops_per_second.value / 1e9),
            bound(run, case), share(run, case),
        ]
        for place, cases in roofline.series.items()
        for case in cases
    ]  # fmt: skip
    header = ("where", "axis", "operations a byte", "time", "GFLOP/s", "bound", "of limit")
    return Table(f"roofline {roofline.problem}", f"The points of {roofline.name}", header, rows)
