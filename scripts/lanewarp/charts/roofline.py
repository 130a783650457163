"""Arithmetic a second against arithmetic a byte, under each side's measured roof."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.roofline import Roofline, intensity
from lanewarp.charts import parts
from lanewarp.charts.parts import LOOKS, WIDTH
from lanewarp.charts.style import LIMIT_COLOUR, Chart
from lanewarp.model import Case, Run


def _draw_roof(axes: Axes, run: Run, cases: Sequence[Case], colour: str, span: tuple[float, float]) -> None:
    moving, peak = limits.moving_floor(run, cases[0]), limits.peak_flops(run, cases[0])
    if moving is None:
        return
    rate = cases[0].counters["bytes"] / moving.seconds.value
    top = peak.value if peak else float("inf")
    low, high = span
    corners = [low, min(max(top / rate, low), high), high]
    axes.plot(corners, [min(x * rate, top) / 1e9 for x in corners], ":", color=colour, linewidth=1.1)


def _span(roofline: Roofline) -> tuple[float, float]:
    """Of the roofs. Round a lone point it is wide enough to show where they bend."""
    points = [intensity(case) for cases in roofline.series.values() for case in cases]
    low, high = min(points), max(points)
    return (low, high) if high >= 4 * low else (min(low / 2, 1 / 8), max(2 * high, 32))


def _title(roofline: Roofline) -> str:
    on_host = {place: found for place, found in roofline.break_evens.items() if place.transfer}
    if not on_host or any(found.is_unclear for found in on_host.values()):
        reached = []
        for place, cases in list(roofline.series.items())[:2]:
            most = text.number(max(case.flops_per_second.value for case in cases) / 1e9)
            reached.append(f"{f'the GPU ({place})' if place else 'this CPU'} reaches {most}")
        return f"{roofline.name}: {' and '.join(reached)} GFLOP/s"
    place, found = list(on_host.items())[-1]
    if found.first_win is None:
        return f"{roofline.name}: on {place.scope} host data the GPU has no lasting lead"
    return (
        f"{roofline.name}: on {place.scope} host data the GPU wins from "
        f"{intensity(found.first_win.cpu):.3g} operations a byte"
    )


def chart(run: Run, roofline: Roofline) -> Chart:
    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        for place, cases in roofline.series.items():
            points = {intensity(case): case.flops_per_second.scaled(1e-9) for case in cases}
            parts.draw_line(axes, points, LOOKS[place])
        # All transfers have PCIe for their limit.
        roofs = {
            (place is None, bool(place and place.transfer)): place
            for place in reversed(list(roofline.series))
        }
        for place in roofs.values():
            _draw_roof(
                axes,
                run,
                roofline.series[place],
                LIMIT_COLOUR if place and place.transfer else LOOKS[place].colour,
                _span(roofline),
            )
        axes.plot([], [], ":", color=LIMIT_COLOUR, linewidth=1.1, label="measured roofs")
        axes.set_xscale("log", base=2)
        axes.set_yscale("log")
        axes.xaxis.set_major_locator(LogLocator(base=2, numticks=8))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        parts.label_log_axis(axes.yaxis)
        axes.set_xlabel("operations a byte")
        axes.set_ylabel("GFLOP/s")
        add_legend(axes)

    return Chart(
        parts.chart_name("roofline", roofline.problem),
        parts.with_powers(_title(roofline)),
        draw,
        (WIDTH, 4.1),
    )
