"""Series of medians with their intervals: as lines along numbers, or as dots by name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from lanewarp import text
from lanewarp.analysis.quantities import SHARE, SPEEDUP, TIME, Quantity
from lanewarp.charts import parts
from lanewarp.charts.parts import Look
from lanewarp.charts.style import LIMIT_COLOUR
from lanewarp.stats import Estimate

_RINGS = {"inaccurate": "s", "faster than its probe": "H"}


@dataclass(frozen=True)
class Series:
    look: Look
    points: Mapping[float, Estimate]
    """By the number on the axis, or by the place among its names."""
    inaccurate: Collection[float] = ()


def _shown(one: Series, quantity: Quantity, shift: float = 0) -> Series:
    """In order, and without a share that is unclear."""
    kept = sorted(at for at, point in one.points.items() if quantity is not SHARE or text.is_clear(point))
    return Series(
        one.look, {at + shift: one.points[at] for at in kept}, [at + shift for at in one.inaccurate]
    )


def ring(axes: Axes, places: Sequence[tuple[float, float]], label: str) -> None:
    if places:
        axes.plot(
            *zip(*places, strict=True), _RINGS[label], color="black", mfc="none", ms=10, mew=0.6, label=label
        )


def _tick_of_seconds(value: float, _: object) -> str:
    number, unit = text.seconds(value).split()
    return f"{float(number.replace(',', '')):g} {text.with_mu(unit)}"


def _value_axis(axes: Axes, axis: Axis, quantity: Quantity, points: Sequence[Estimate]) -> None:
    """Call it once the points are drawn."""
    is_upright = axis is axes.yaxis
    line, name = (axes.axhline, "y") if is_upright else (axes.axvline, "x")
    axis.set_label_text(quantity.label)
    if quantity is SHARE:
        line(1, color=LIMIT_COLOUR, linestyle=":", linewidth=1.1, label="measured limit")
        # One wide interval must not flatten the rest; every median stays in view.
        axes.set(**{f"{name}lim": (0, 1.15 * max([1, *(point.value for point in points)]))})
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(PercentFormatter(1, 0, symbol=None))
        axis.grid(visible=True)
        return
    axes.set(**{f"{name}scale": "log"})
    if quantity is SPEEDUP:
        line(1, color=LIMIT_COLOUR, linewidth=0.8, zorder=1)
        axes.update_datalim([(1, 1)], updatex=not is_upright, updatey=is_upright)
        axes.autoscale_view()
    parts.label_log_axis(axis)
    if quantity is TIME:
        axis.set_major_formatter(FuncFormatter(_tick_of_seconds))


def _finish(axes: Axes, series: Sequence[Series], quantity: Quantity, *, in_rows: bool) -> None:
    """The marks on doubtful points, and the axis of the values."""
    points = [(at, point, at in one.inaccurate) for one in series for at, point in one.points.items()]

    def places(chosen: Iterable[tuple[float, Estimate]]) -> list[tuple[float, float]]:
        return [(point.value, at) if in_rows else (at, point.value) for at, point in chosen]

    _value_axis(axes, axes.xaxis if in_rows else axes.yaxis, quantity, [point for _, point, _ in points])
    ring(axes, places((at, point) for at, point, is_inaccurate in points if is_inaccurate), "inaccurate")
    if quantity is SHARE:
        ring(
            axes,
            places((at, point) for at, point, _ in points if (point.low or 0) > 1),
            "faster than its probe",
        )


def lines(axes: Axes, series: Sequence[Series], quantity: Quantity) -> None:
    """The caller sets up the x axis."""
    series = [_shown(one, quantity) for one in series]
    for one in series:
        parts.draw_line(axes, one.points, one.look)
    _finish(axes, series, quantity, in_rows=False)


def dots(
    axes: Axes, series: Sequence[Series], names: Sequence[str], quantity: Quantity, *, in_rows: bool
) -> None:
    """Each name has a row or a column, in which the series stand side by side."""
    step = min(0.16, 0.7 / len(series))
    series = [_shown(one, quantity, step * (k - (len(series) - 1) / 2)) for k, one in enumerate(series)]
    for one in series:
        parts.draw_dots(axes, one.points, one.look, in_rows=in_rows)
    for band in range(1, len(names), 2) if len(series) > 1 else ():
        (axes.axhspan if in_rows else axes.axvspan)(band - 0.5, band + 0.5, color="#F4F4F4", lw=0, zorder=0)
    if in_rows:
        parts.name_rows(axes, names)
    else:
        axes.set_xticks(range(len(names)), [parts.shortened(name) for name in names])
        axes.set_xlim(-0.5, len(names) - 0.5)
    _finish(axes, series, quantity, in_rows=in_rows)
