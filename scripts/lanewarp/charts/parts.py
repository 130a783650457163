"""Axes, lines and marks that several charts use."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from lanewarp import text
from lanewarp.analysis.problems import CALL, KERNEL, MAPPED, Place, Problem
from lanewarp.charts.style import SIDE_COLOURS, legend_points
from lanewarp.model import Case
from lanewarp.stats import Estimate

# Scaled to a journal's column of 3.4 inches, the labels still have over 6 points.
WIDTH = 4.8

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Look:
    """Marker and dashes differ as well as the colour, for print in greyscale."""

    label: str
    colour: str
    marker: str
    dashes: str = "-"
    hollow: bool = False

    def marks(self, size: float = 4) -> dict[str, Any]:
        """A hollow marker is larger and lies on top, so that two lines that coincide both show."""
        style = {"color": self.colour, "marker": self.marker, "markersize": size}
        return style | (
            {"mfc": "none", "mew": 0.8, "markersize": 1.5 * size, "zorder": 2.1} if self.hollow else {}
        )


LOOKS: dict[Place | None, Look] = {
    None: Look("CPU", SIDE_COLOURS["cpu"], "o"),
    KERNEL: Look("GPU, kernel alone", "#A23B00", "s", "--", hollow=True),
    CALL: Look("GPU, data on device", SIDE_COLOURS["gpu"], "s"),
    Place("queued"): Look("GPU, queued", "#B5367F", "P", "--"),
    Place("graph"): Look("GPU, graph", "#333333", "X", "-.", hollow=True),
    Place("pinned", "pipelined"): Look("GPU, pinned, pipelined", "#E69F00", "^"),
    Place("pinned", "copy"): Look("GPU, pinned, copy", "#6A3D9A", "o", "--", hollow=True),
    MAPPED: Look("GPU, pinned, mapped", "#808000", "v", "-."),
    Place("pageable", "pipelined"): Look("GPU, pageable, pipelined", "#7A3B12", "d"),
    Place("pageable", "copy"): Look("GPU, pageable, copy", "#CC79A7", "D", "--", hollow=True),
}
KEPT_TEAM = Look("CPU, team kept", "#56B4E9", "o", "--", hollow=True)
MARKERS = "osD^v<>PX*hp"
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#333333", "#56B4E9", "#6A3D9A")


def nth_look(index: int, label: str, colour: str | None = None) -> Look:
    """For series that have no look of their own."""
    marker, dashes = MARKERS[index % len(MARKERS)], ("-", "--", "-", "-.")[index % 4]
    return Look(label, colour or _COLOURS[index % len(_COLOURS)], marker, dashes, hollow=index % 2 == 1)


def chart_name(kind: str, problem: Problem) -> str:
    cache = "" if problem.cache == "hot" else problem.cache
    return text.slug(f"{kind} {problem.workload} {problem.type} {cache} {problem.input}")


def with_powers(words: str) -> str:
    """`2²⁰` for `2^20`."""
    return re.sub(r"\b2\^(\d+)", lambda found: f"2{found[1].translate(_SUPERSCRIPTS)}", words)


def power(n: int) -> str:
    return with_powers(text.size(n))


def shortened(label: str, most: int = 38) -> str:
    return label if len(label) <= most else f"{label[: most // 2 - 1]}…{label[1 - most // 2 :]}"


def gigabytes(case: Case) -> Estimate:
    return case.bytes_per_second.scaled(1e-9)


def size_axis(axes: Axes, sizes: Sequence[int], size_name: str, most_ticks: int = 10) -> None:
    low, high = min(sizes), max(sizes)
    exponents = range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)
    ticks = [2**k for k in exponents[:: -(-len(exponents) // most_ticks) or 1]]
    if len(ticks) < 2:
        ticks = sorted({low, high})
    axes.set_xscale("log", base=2)
    axes.set_xlim(low / 1.4, high * 1.4)
    axes.set_xticks(ticks, [power(n) for n in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(size_name or "elements")


def label_log_axis(axis: Axis) -> None:
    """Call it once the data is drawn: a narrow range gets more ticks than the powers of ten."""
    low, high = sorted(axis.get_view_interval())
    steps = (
        (1.0,) if high / low > 150 else (1.0, 2.0, 5.0) if high / low > 12 else (1.0, 1.5, 2.0, 3.0, 5.0, 7.0)
    )
    axis.set_major_locator(
        LogLocator(subs=steps, numticks=12) if high / low > 3 else MaxNLocator(5, steps=[1, 2, 5, 10])
    )
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 100 else f"{value:g}")
    )
    axis.grid(visible=True)


def _draw_intervals(axes: Axes, points: Mapping[float, Estimate], colour: str, *, in_rows: bool) -> None:
    """As one line with gaps, which is the quickest to draw."""
    bars = {place: point.bounds for place, point in points.items() if point.bounds}
    places, ends = numpy.repeat(list(bars), 3), [end for bar in bars.values() for end in (*bar, math.nan)]
    axes.plot(*((ends, places) if in_rows else (places, ends)), color=colour, lw=0.9, solid_capstyle="butt")


def draw_line(axes: Axes, points: Mapping[float, Estimate], look: Look) -> None:
    """Medians, with a bar for each interval."""
    if not points:
        return
    values = [point.value for point in points.values()]
    axes.plot(list(points), values, linestyle=look.dashes, label=look.label, **look.marks())
    _draw_intervals(axes, points, look.colour, in_rows=False)


def draw_dots(axes: Axes, points: Mapping[float, Estimate], look: Look, *, in_rows: bool = True) -> None:
    """Medians with their intervals, each in its row or column."""
    places, values = list(points), [point.value for point in points.values()]
    _draw_intervals(axes, points, look.colour, in_rows=in_rows)
    style = look.marks(4 if look.hollow else 5)
    axes.plot(*((values, places) if in_rows else (places, values)), linestyle="", label=look.label, **style)


def rectangle(left: float, middle: float, width: float, height: float) -> list[tuple[float, float]]:
    """Its corners, for a collection: a patch for each is slow to draw."""
    low, high = middle - height / 2, middle + height / 2
    return [(left, low), (left + width, low), (left + width, high), (left, high)]


def name_rows(axes: Axes, labels: Sequence[str], notes: Sequence[str] = ()) -> None:
    """The notes stand in a column on the right, where they cover nothing."""
    axes.set_yticks(range(len(labels)), [shortened(label) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0, labelsize=8.5)
    for row, note in enumerate(notes):
        axes.text(1.03, row, note, transform=axes.get_yaxis_transform(), va="center", fontsize=8)


def with_legend(figure: Figure) -> tuple[FigureBase, Callable[[Axes], None]]:
    """The part of the figure to draw on, and a function that puts some axes' legend under it, in as many
    columns as fit."""
    panel = figure.subfigures(1, 1, squeeze=False)[0, 0]

    def add_legend(axes: Axes) -> None:
        handles, labels = axes.get_legend_handles_labels()
        if entries := dict(zip(labels, handles, strict=True)):
            columns = legend_columns(list(entries), figure.get_figwidth())
            panel.legend(entries.values(), entries, loc="outside lower center", ncols=columns)

    return panel, add_legend


def legend_columns(labels: Sequence[str], inches: float) -> int:
    """A column is as wide as its longest label. A letter takes about 0.56 em, and a handle 3."""
    em = legend_points(inches) / 72
    for rows in range(1, len(labels)):
        columns = numpy.array_split([len(label) for label in labels], -(-len(labels) // rows))
        if em * sum(3 + 0.56 * max(column) for column in columns) <= inches:
            return len(columns)
    return 1
