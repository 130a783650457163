"""Axes, lines and marks that several charts use."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from lanewarp import text
from lanewarp.analysis.problems import CALL, KERNEL, MAPPED, Place, Problem
from lanewarp.charts.style import SIDE_COLOURS
from lanewarp.model import Case
from lanewarp.stats import Estimate

# Scaled to a journal's column of 3.4 inches, the labels still have over 6 points.
WIDTH = 4.8
RATE_LABEL = "GB/s (nominal bytes)"

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Look:
    """Marker and dashes differ as well as the colour, for print in greyscale."""

    label: str
    colour: str
    marker: str
    dashes: str = "-"
    hollow: bool = False

    def marks(self) -> dict[str, Any]:
        face = "white" if self.hollow else self.colour
        return {"color": self.colour, "marker": self.marker, "markerfacecolor": face}


LOOKS: dict[Place | None, Look] = {
    None: Look("CPU", SIDE_COLOURS["cpu"], "o"),
    KERNEL: Look("GPU, kernel alone", SIDE_COLOURS["gpu"], "s", "--", hollow=True),
    CALL: Look("GPU, data on device", SIDE_COLOURS["gpu"], "s"),
    Place("pinned", "pipelined"): Look("GPU, pinned, pipelined", "#E69F00", "^"),
    Place("pinned", "copy"): Look("GPU, pinned, copy", "#E69F00", "^", "--", hollow=True),
    MAPPED: Look("GPU, pinned, mapped", "#B8860B", "v", "-."),
    Place("pageable", "pipelined"): Look("GPU, pageable, pipelined", "#7A3B12", "D"),
    Place("pageable", "copy"): Look("GPU, pageable, copy", "#7A3B12", "D", "--", hollow=True),
}
MARKERS = "osD^v<>PX*hp"


def chart_name(kind: str, problem: Problem) -> str:
    cache = "" if problem.cache == "hot" else problem.cache
    return text.slug(f"{kind} {problem.workload} {problem.type} {cache} {problem.input}")


def power(n: int) -> str:
    """`2²⁰` for a power of two."""
    base, _, exponent = text.size(n).partition("^")
    return base + exponent.translate(_SUPERSCRIPTS)


def gigabytes(case: Case) -> Estimate:
    return case.bytes_per_second.scaled(1e-9)


def size_axis(axes: Axes, sizes: Sequence[int], problem: Problem, most_ticks: int = 10) -> None:
    low, high = min(sizes), max(sizes)
    exponents = range(math.ceil(math.log2(low)), math.floor(math.log2(high)) + 1)
    ticks = [2**k for k in exponents[:: -(-len(exponents) // most_ticks) or 1]]
    if len(ticks) < 2:
        ticks = sorted({low, high})
    axes.set_xscale("log", base=2)
    axes.set_xlim(low / 1.4, high * 1.4)
    axes.set_xticks(ticks, [power(n) for n in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(problem.size_name or "elements")


def label_log_axis(axis: Axis) -> None:
    """Call it once the data is drawn: a narrow range gets more ticks than the powers of ten."""
    low, high = sorted(axis.get_view_interval())
    steps = (
        (1.0,) if high / low > 150 else (1.0, 2.0, 5.0) if high / low > 4 else (1.0, 1.5, 2.0, 3.0, 5.0, 7.0)
    )
    axis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: f"{value:,.0f}" if value >= 100 else f"{value:g}")
    )
    axis.grid(visible=True)


def draw_line(axes: Axes, points: Mapping[int, Estimate] | Mapping[float, Estimate], look: Look) -> None:
    """Medians, with a bar for each interval."""
    if not points:
        return
    values = [point.value for point in points.values()]
    axes.plot(list(points), values, linestyle=look.dashes, label=look.label, **look.marks())
    if bars := [(n, *point.bounds) for n, point in points.items() if point.bounds]:
        sizes, lows, highs = zip(*bars, strict=True)
        axes.vlines(sizes, lows, highs, color=look.colour, linewidth=0.9)


def draw_dot(axes: Axes, row: float, point: Estimate, look: Look) -> None:
    """A median on a row of its own, with its interval."""
    low, high = point.bounds or (point.value, point.value)
    axes.plot([low, high], [row, row], color=look.colour, linewidth=1)
    axes.plot([point.value], [row], linestyle="", markersize=5.5, label=look.label, **look.marks())


def name_rows(axes: Axes, labels: Sequence[str], x_label: str, room: float = 0.22) -> None:
    """For a chart of dots on a logarithmic scale, with `room` of its width for the notes."""
    axes.set_xscale("log")
    low, high = axes.dataLim.intervalx
    span = max(high / low, 3)
    axes.set_xlim(low / span**0.06, low * span ** (1 / (1 - room)))
    axes.set_yticks(
        range(len(labels)), [one if len(one) <= 38 else f"{one[:17]}…{one[-18:]}" for one in labels]
    )
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelsize=8.5)
    axes.set_xlabel(x_label)
    label_log_axis(axes.xaxis)


def with_legend(figure: Figure) -> tuple[FigureBase, Callable[[Axes, int], None]]:
    """The part of the figure to draw on, and a function that puts some axes' legend under it, in columns."""
    panel = figure.subfigures(1, 1, squeeze=False)[0, 0]

    def add_legend(axes: Axes, columns: int) -> None:
        handles, labels = axes.get_legend_handles_labels()
        if entries := dict(zip(labels, handles, strict=True)):
            panel.legend(
                entries.values(), entries, loc="outside lower center", ncols=columns, columnspacing=1.2
            )

    return panel, add_legend
