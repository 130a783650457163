"""From charts to the bytes of their files. The same chart always gives the same bytes."""

import contextlib
import io
import itertools
import multiprocessing
import os
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogFormatter, NullFormatter

from lanewarp.charts import fonts
from lanewarp.charts.style import Chart, legend_points, text_points
from lanewarp.errors import InputError

FORMATS = ("svg", "pdf", "png")

_STYLE: dict[str, Any] = {
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # to find a place for it measures every label again
    "legend.columnspacing": 0.9,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.4,
    "legend.borderpad": 0.1,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E4E4E4",
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "hatch.linewidth": 0.5,
    "text.parse_math": False,  # a dollar in a device's name is a dollar
    "svg.hashsalt": "lanewarp",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}
_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_MOST_WORKERS = 8
_NO_ROOM = "the labels leave no room for the data; make the figure larger, or leave out its small print"


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    source: str
    """The small print: the machines that it shows, one a line."""
    has_other_gpu: bool = False
    for_print: bool = False
    """Then an SVG has its letters as outlines, which need no font, and a PNG has 300 dots an inch."""
    height: float | None = None
    """Of the whole figure, in inches, where it must be exact."""


def _wrapped(text: str, letters: float, most_lines: int) -> str:
    return "\n".join(textwrap.fill(line, int(letters), max_lines=most_lines) for line in text.splitlines())


def _figure(drawing: Drawing) -> Figure:
    width, height = drawing.chart.inches
    large, small = text_points(width) + 1, text_points(width) - 1.5
    title = _wrapped(drawing.chart.title, 113 * width / large, 4)
    source = _wrapped(drawing.source, 122 * width / small, 30 if drawing.for_print else 2)
    top = (0.1 + 0.017 * large * len(title.splitlines())) * bool(title)
    bottom = (0.06 + 0.017 * small * len(source.splitlines())) * bool(source)
    height = drawing.height or height + top + bottom - 0.5
    if height < top + bottom + 0.5:
        raise InputError(_NO_ROOM)
    figure = Figure(figsize=(width, height))
    FigureCanvasAgg(figure)
    figure.set_layout_engine("constrained", rect=(0, bottom / height, 1, 1 - (top + bottom) / height))
    drawing.chart.draw(figure)
    figure.text(0.06 / width, 1 - 0.06 / height, title, va="top", fontsize=large, fontweight="bold")
    figure.text(0.06 / width, 0.05 / height, source, va="bottom", fontsize=small, color="#444444")
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # Matplotlib's own labels for a logarithmic axis are formulas, which are turned off.
        if isinstance(axis.get_major_formatter(), LogFormatter):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_formatter(NullFormatter())
    return figure


def _part_labels(axis: Axis) -> bool:
    """Where an x axis' labels touch, names are slanted and of numbers every other one is dropped. Says
    whether they now need more room."""
    low, high = sorted(axis.get_view_interval())
    ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    shown = [(at, label) for at, label in ticks if low <= at <= high and label.get_text()]
    boxes = [label.get_window_extent().padded(0.02 * axis.figure.dpi) for _, label in shown]

    def are_apart(step: int) -> bool:
        return not any(a.overlaps(b) for a, b in itertools.pairwise(boxes[::step]))

    if are_apart(1):
        return False
    if [at for at, _ in shown] == list(range(len(shown))) and axis.get_scale() == "linear":
        for _, label in shown:
            label.set(rotation=40, ha="right", rotation_mode="anchor")
        return True
    kept = shown[:: next(filter(are_apart, itertools.count(2)))]
    axis.set_ticks([at for at, _ in kept], [label.get_text() for _, label in kept])
    return False


@contextlib.contextmanager
def laid_out(drawing: Drawing) -> Iterator[Figure]:
    """The finished figure, with our style in force."""
    width = drawing.chart.inches[0]
    style = _STYLE | {
        "font.family": fonts.families(),
        "font.size": text_points(width),
        "legend.fontsize": legend_points(width),
        "svg.fonttype": "path" if drawing.for_print else "none",
        "figure.dpi": 300 if drawing.for_print else 170,
    }
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a report's SVG still has the letter
        figure = _figure(drawing)
        # The layout is much of the work: do it once for all formats.
        engine = figure.get_layout_engine()
        assert engine is not None
        if drawing.for_print:
            warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            engine.execute(figure)
        except UserWarning:
            raise InputError(_NO_ROOM) from None
        if sum(_part_labels(axes.xaxis) for axes in figure.axes if axes.axison):
            engine.execute(figure)
        figure.set_layout_engine(None)
        yield figure


def render(drawing: Drawing, formats: Sequence[str] = FORMATS) -> dict[str, bytes]:
    files = {}
    with laid_out(drawing) as figure:
        for kind in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
            files[kind] = buffer.getvalue()
    return files


_inherited: Sequence[Drawing] = ()


def _inherit(drawings: Sequence[Drawing]) -> None:
    global _inherited
    _inherited = drawings


def _render_inherited(index: int, formats: Sequence[str]) -> dict[str, bytes]:
    return render(_inherited[index], formats)


def render_all(drawings: Sequence[Drawing], formats: Sequence[str] = FORMATS) -> Iterator[dict[str, bytes]]:
    """In order. A chart holds a closure, which only a forked worker can be given."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1
    workers = min(cores, len(drawings), _MOST_WORKERS)
    if workers < 2:
        yield from map(render, drawings, itertools.repeat(formats))
        return
    fonts.families()  # once, for all workers
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _inherit, (drawings,)) as pool:
        yield from pool.map(_render_inherited, range(len(drawings)), itertools.repeat(formats))
