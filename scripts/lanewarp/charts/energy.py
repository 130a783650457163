"""The energy of the metered cases."""

import dataclasses
from collections.abc import Sequence

from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import energy
from lanewarp.analysis.energy import Metered
from lanewarp.analysis.problems import CALL, Place
from lanewarp.analysis.quantities import ENERGY
from lanewarp.charts import parts, series
from lanewarp.charts.parts import LOOKS, WIDTH, power
from lanewarp.charts.style import Chart
from lanewarp.model import Run

# Further inputs are in the table alone.
_MOST_ROWS = 24
_LOOKS = {
    ("cpu", False): LOOKS[None],
    ("gpu", False): LOOKS[CALL],
    ("gpu", True): dataclasses.replace(LOOKS[Place("pinned", "pipelined")], label="GPU, data on host"),
}


def _title(found: Sequence[Metered]) -> str:
    last = max((one for one in found if one.problem == found[0].problem), key=lambda one: one.case.n)
    there = [one for one in found if (one.problem, one.case.n) == (last.problem, last.case.n)]
    amounts = [
        f"{text.number(one.nanojoules_per_element.value)} nJ on the {one.case.side.upper()}"
        + " with transfers" * one.starts_on_host
        for one in there
    ]
    unit = f"unit of {last.problem.size_name}" if last.problem.size_name else "element"
    return f"{last.problem.name} at {power(last.case.n)}: each {unit} takes {text.listed(amounts)}"


def chart(run: Run) -> Chart | None:
    found = energy.metered(run)
    rows = list(dict.fromkeys((one.problem, one.case.n) for one in found))[:_MOST_ROWS]
    if not rows:
        return None
    points: dict[tuple[str, bool], dict[float, Metered]] = {}
    for one in found:
        if (row := (one.problem, one.case.n)) in rows:
            points.setdefault((one.case.side, one.starts_on_host), {})[rows.index(row)] = one
    size_name = found[0].problem.size_name
    label = f"nJ per {f'unit of {size_name}' if size_name else 'element'}"
    if any(one.lacks_host for one in found):
        label += ", without the waiting host"

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        drawn = [
            series.Series(look, {row: one.nanojoules_per_element for row, one in points[where].items()})
            for where, look in _LOOKS.items()
            if where in points
        ]
        names = [f"{problem.name}, {problem.type}, {power(n)}" for problem, n in rows]
        series.dots(axes, drawn, names, dataclasses.replace(ENERGY, label=label), in_rows=True)
        add_legend(axes)

    return Chart("energy", _title(found), draw, (WIDTH, 1.7 + 0.26 * len(rows)))
