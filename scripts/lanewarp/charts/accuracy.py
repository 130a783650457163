"""Rounding error against size."""

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from lanewarp.analysis.accuracy import worst_errors
from lanewarp.analysis.problems import Problem, sizes
from lanewarp.charts import parts, series
from lanewarp.charts.style import VARIANT_COLOURS, Chart
from lanewarp.model import Run


def errors(run: Run, problem: Problem) -> Chart | None:
    variants = worst_errors(run, problem)
    if not variants:
        return None
    cases = [case for by_size in variants.values() for case in by_size.values()]

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        order = [*run.variants, *variants]
        for variant, by_size in variants.items():
            # An exact result has no place on a logarithmic scale.
            points = {n: error for n, case in by_size.items() if (error := case.counters["rel_error"])}
            if points:
                look = parts.nth_look(order.index(variant), variant, VARIANT_COLOURS.get(variant))
                axes.plot(list(points), list(points.values()), lw=0.9, label=variant, **look.marks())
        marked = [(case.n, case.counters["rel_error"]) for case in cases if case.is_inaccurate]
        series.ring(axes, marked, "inaccurate")
        parts.size_axis(axes, sizes(run, problem), problem.size_name)
        axes.set_yscale("log")
        parts.label_log_axis(axes.yaxis)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.1e}".replace(".0e", "e")))
        axes.set_ylabel("error over the sum of magnitudes")
        add_legend(axes)

    worst = max(cases, key=lambda case: case.counters["rel_error"])
    title = f"{problem}: the largest error is {worst.counters['rel_error']:.1e}, from {worst.variant}"
    return Chart(parts.chart_name("accuracy", problem), title, draw, (parts.WIDTH, 3.7))
