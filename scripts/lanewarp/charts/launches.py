"""The time of one call among many, by how they are launched."""

from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.launches import by_way
from lanewarp.analysis.problems import BACK_TO_BACK, CALL, Problem
from lanewarp.analysis.quantities import TIME
from lanewarp.charts import parts, series
from lanewarp.charts.parts import WIDTH, Look, power
from lanewarp.charts.style import LIMIT_COLOUR, SIDE_COLOURS, Chart
from lanewarp.charts.sweeps import by_size
from lanewarp.model import Run

_LOOKS = {
    "forked": Look("CPU, forked or one thread", SIDE_COLOURS["cpu"], "o"),
    "kept": parts.KEPT_TEAM,
    "wait": Look("GPU, a wait for each", SIDE_COLOURS["gpu"], "s"),
    **{place.scope: parts.LOOKS[place] for place in BACK_TO_BACK},
}


def _title(run: Run, problem: Problem) -> str:
    found = crossovers(run, problem)
    starts = [
        f"{power(one.size) if one.size else 'no measured size'} {how}"
        for place, how in zip((CALL, *BACK_TO_BACK), ("with waits", "queued", "as a graph"), strict=True)
        if (one := found.get(place)) and not one.is_unclear
    ]
    if len(starts) > 1:
        return f"{problem}: the GPU wins from {', '.join(starts)}"
    way, cases = list(by_way(run, problem).items())[-1]
    n, case = next(iter(cases.items()))
    time = text.seconds(case.seconds.value)
    return f"{problem}: at {problem.at(power(n))} a call takes {time} ({_LOOKS[way].label})"


def call_times(run: Run, problem: Problem) -> Chart | None:
    found = by_way(run, problem)
    sizes = sorted({n for cases in found.values() for n in cases})
    if len(sizes) < 2:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        for way in [way for way in found if way in ("kept", "graph")]:
            floors = {
                n: one.seconds.value for n, case in found[way].items() if (one := limits.floor(run, case))
            }
            axes.plot(list(floors), list(floors.values()), ":", color=_LOOKS[way].colour, linewidth=1.1)
        parts.size_axis(axes, sizes, problem.size_name)
        series.lines(axes, [by_size(run, cases, TIME, _LOOKS[way]) for way, cases in found.items()], TIME)
        axes.plot([], [], ":", color=LIMIT_COLOUR, linewidth=1.1, label="measured limits")
        add_legend(axes)

    return Chart(parts.chart_name("calls", problem), _title(run, problem), draw, (WIDTH, 3.9))
