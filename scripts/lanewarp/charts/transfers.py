"""Charts of data that starts on the host: where the GPU's time goes, and who wins with reuse."""

import itertools
from collections.abc import Sequence

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lanewarp import text
from lanewarp.analysis.advice import SCOPE_OF_DATA, Question, winners_by_reuse
from lanewarp.analysis.breakdown import Breakdown, breakdowns
from lanewarp.analysis.problems import TRANSFERS, Place, Problem, sizes
from lanewarp.charts import parts
from lanewarp.charts.parts import WIDTH, power
from lanewarp.charts.style import SIDE_COLOURS, Chart
from lanewarp.model import Run

REUSES = tuple(2**k for k in range(11))

_PARTS = {
    "launch": ("#333333", ""),
    "kernel": (SIDE_COLOURS["gpu"], ""),
    "upload": ("#F3CF7A", "////"),
    "download": ("#C9A27C", "\\\\\\\\"),
    "copy latency": ("#9A9A9A", ""),
    "staging": ("#E6BCD3", "...."),
    "other": ("#E8E8E8", ""),
}
# The GPU's colour is lightened, so that the two sides differ in greyscale.
_CELLS = {
    "cpu": ("CPU wins", SIDE_COLOURS["cpu"], ""),
    "tie": ("tie", "white", "xxxx"),
    "gpu": ("GPU wins", "#F2A66B", ""),
}


def _spread(found: list[Breakdown], most: int = 4) -> list[Breakdown]:
    picks = {round(k * (len(found) - 1) / (most - 1)) for k in range(most)}
    return [one for index, one in enumerate(found) if index in picks]


def time_split(run: Run, problem: Problem) -> Chart | None:
    rows = [one for scope in ("pinned", "pageable") for one in _spread(breakdowns(run, problem, scope))]
    if not rows:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        left = [0.0] * len(rows)
        for part, (colour, hatch) in _PARTS.items():
            widths = [100 * one.share(part) for one in rows]
            if any(widths):
                bars = [parts.rectangle(left[k], k, widths[k], 0.7) for k in range(len(rows))]
                axes.add_collection(
                    PolyCollection(bars, facecolor=colour, hatch=hatch, linewidth=0, label=part)
                )
            left = [a + b for a, b in zip(left, widths, strict=True)]
        for row, one in enumerate(rows):
            if one.pipelined:
                share = 100 * one.pipelined.seconds.value / one.plain.seconds.value
                axes.plot(share, row, "D", color="black", mfc="white", ms=5, label="pipelined, in all")
        labels = [
            f"{case.axes['scope']}, {power(case.n)}: {text.with_mu(text.seconds(case.seconds.value))}"
            for case in (one.plain for one in rows)
        ]
        axes.set_yticks(range(len(rows)), labels)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_xlim(0, 1.03 * axes.dataLim.x1)
        axes.tick_params(axis="y", length=0)
        axes.set_xlabel("% of the round trip with plain copies")
        add_legend(axes)

    last = rows[-1]
    title = (
        f"{problem}: the kernel is {text.percent(last.share('kernel'))} of a round trip "
        f"from {last.plain.axes['scope']} memory at {power(last.plain.n)}"
    )
    return Chart(parts.chart_name("gpu-time", problem), title, draw, (WIDTH, 1.6 + 0.22 * len(rows)))


def _stretches(columns: Sequence[Sequence[str]], winner: str) -> list[list[tuple[float, float]]]:
    """A rectangle for each stretch of a column that has this winner."""
    found = []
    for x, column in enumerate(columns):
        for one, stretch in itertools.groupby(range(len(column)), column.__getitem__):
            rows = list(stretch)
            found += [parts.rectangle(x - 0.5, (rows[0] + rows[-1]) / 2, 1, len(rows))] * (one == winner)
    return found


def winner_map(run: Run, problem: Problem) -> Chart | None:
    maps = {}
    for data, transfer in itertools.product(("host", "pinned"), TRANSFERS):
        questions = {n: Question(problem, n, data, transfer=transfer) for n in sizes(run, problem)}
        columns = {n: winners_by_reuse(run, question, REUSES) for n, question in questions.items()}
        if judged := {n: column for n, column in columns.items() if column and "unclear" not in column}:
            maps[Place(SCOPE_OF_DATA[data], transfer)] = judged
    if not maps:
        return None
    rows = (len(maps) + 1) // 2

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        grid = list(panel.subplots(rows, min(2, len(maps)), sharey=True, squeeze=False).flat)
        for axes in grid[len(maps) :]:
            axes.set_axis_off()
        for axes, (place, columns) in zip(grid, maps.items(), strict=False):
            for winner, (_, colour, hatch) in _CELLS.items():
                cells = PolyCollection(_stretches(list(columns.values()), winner), hatch=hatch)
                cells.set(facecolor=colour, edgecolor="#777777" if hatch else "white", linewidth=0.3)
                axes.add_collection(cells, autolim=False)
            ticks = range(len(columns) - 1, -1, -((len(columns) + 3) // 4))
            axes.set_xticks(ticks, [power(list(columns)[x]) for x in ticks])
            axes.set_yticks(range(0, len(REUSES), 2), [str(calls) for calls in REUSES[::2]])
            axes.set(
                xlim=(-0.5, len(columns) - 0.5),
                ylim=(-0.5, len(REUSES) - 0.5),
                xlabel=problem.size_name or "elements",
            )
            axes.set_title(str(place))
        for axes in grid[::2]:
            axes.set_ylabel("calls per round trip")
        for label, colour, hatch in _CELLS.values():
            grid[0].add_patch(
                Rectangle((0, 0), 0, 0, fc=colour, ec="#777777", lw=0, hatch=hatch, label=label)
            )
        add_legend(grid[0])

    place, shown = next(iter(maps.items()))
    n, column = max(shown.items())
    wins = [calls for calls, winner in zip(REUSES, column, strict=True) if winner == "gpu"]
    verdict = f"wins with {text.counted(wins[0], 'call')}" if wins else f"has no win up to {REUSES[-1]} calls"
    origin = f"from {place.scope} memory ({place.transfer})"
    title = f"{problem}: {origin} at {power(n)}, the GPU {verdict} per round trip"
    return Chart(parts.chart_name("winner", problem), title, draw, (WIDTH, 1.2 + 2 * rows))
