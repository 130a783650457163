"""Curves as lines and bars, always with their intervals."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from lanewarp import text
from lanewarp.charts.style import LIMIT_COLOUR, SIDE_COLOURS, VARIANT_COLOURS
from lanewarp.claims.finding import Curve, Finding
from lanewarp.stats import Estimate

# Colour tells the side or the variant, so curves that share it differ in marker and dash.
_MARKERS = "os^Dv"
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))


def panel(finding: Finding, name: str) -> list[Curve]:
    return [curve for curve in finding.curves if curve.panel == name]


def side_by_side(figure: Figure, count: int) -> list[Axes]:
    return [figure.add_subplot(1, count, k + 1) for k in range(count)]


def colour(curve: Curve) -> str:
    return VARIANT_COLOURS.get(curve.name, SIDE_COLOURS[curve.side])


def values(curve: Curve) -> list[float]:
    return [estimate.value for _, estimate in curve.points]


def positions(curve: Curve) -> list[float]:
    return [float(at) for at, _ in curve.points]


def _reach(estimate: Estimate) -> tuple[float, float]:
    low, high = estimate.bounds or (estimate.value, estimate.value)
    return max(estimate.value - low, 0), max(high - estimate.value, 0)


def whiskers(curve: Curve) -> list[list[float]]:
    reaches = [_reach(estimate) for _, estimate in curve.points]
    return [[below for below, _ in reaches], [above for _, above in reaches]]


def plain_ticks(axis: Axis, label: Callable[[float], str] = "{:,.10g}".format) -> None:
    """A logarithmic axis would be labelled with powers."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: label(value)))
    axis.set_minor_formatter(NullFormatter())


def doubling_ticks(axes: Axes, curves: Sequence[Curve]) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(sorted({at for curve in curves for at in positions(curve)}))
    axes.xaxis.set_minor_locator(NullLocator())
    plain_ticks(axes.xaxis)


def log_height(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    plain_ticks(axes.yaxis)


def log_log(axes: Axes) -> None:
    axes.set_xscale("log")
    plain_ticks(axes.xaxis)
    log_height(axes)


def lines(axes: Axes, curves: Sequence[Curve]) -> None:
    for k, curve in enumerate(curves):
        axes.errorbar(
            positions(curve),
            values(curve),
            whiskers(curve),
            color=colour(curve),
            marker=_MARKERS[k % len(_MARKERS)],
            markersize=7 if k % 2 else 4.5,
            markerfacecolor="none" if k % 2 else None,
            linestyle=_DASHES[k % len(_DASHES)],
            capsize=2,
            label=curve.name,
        )


def bars(axes: Axes, curves: Sequence[Curve]) -> None:
    """One bar for each point, top to bottom, with its value written beside it."""
    for curve in curves:
        labels = [str(at) for at, _ in curve.points]
        drawn = axes.barh(labels, values(curve), 0.6, xerr=whiskers(curve), color=colour(curve), capsize=2)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.bar_label(drawn, [text.number(value) for value in values(curve)], padding=4, bbox=box)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.grid(visible=False, axis="y")


def groups(axes: Axes, curves: Sequence[Curve], *, as_dots: bool = False) -> None:
    """For each name, the curves side by side. A logarithmic axis needs dots: it has no zero for bars."""
    names = list(dict.fromkeys(str(at) for curve in curves for at, _ in curve.points))
    width = (0.4 if as_dots else 0.8) / len(curves)
    for k, curve in enumerate(curves):
        places = [names.index(str(at)) + (k - (len(curves) - 1) / 2) * width for at, _ in curve.points]
        spread, shade = whiskers(curve), colour(curve)
        if as_dots:
            marker = _MARKERS[k % len(_MARKERS)]
            axes.errorbar(places, values(curve), spread, fmt=marker, color=shade, capsize=2, label=curve.name)
        else:
            axes.bar(places, values(curve), width, yerr=spread, color=shade, capsize=2, label=curve.name)
    axes.set_xticks(range(len(names)), names)
    axes.grid(visible=False, axis="x")


def level(axes: Axes, value: float, label: str, *, upright: bool = False) -> None:
    """A limit or a rule's threshold."""
    draw = axes.axvline if upright else axes.axhline
    draw(value, color=LIMIT_COLOUR, linewidth=1, linestyle="--", label=label)


def legend_above(axes: Axes, labels: Sequence[str] = ()) -> None:
    handles, own = axes.get_legend_handles_labels()
    if handles:
        axes.legend(handles, labels or own, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(handles))
