"""The charts of what the GPU does with a launch."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import LogLocator, MaxNLocator

from lanewarp import text
from lanewarp.charts.parts import rectangle
from lanewarp.charts.style import SIDE_COLOURS
from lanewarp.claims.charts import marks
from lanewarp.claims.experiment import Experiment
from lanewarp.claims.finding import Curve, Finding
from lanewarp.claims.scheduling import placements
from lanewarp.model import Run


def block_placement(run: Run, finding: Finding, figure: Figure) -> None:
    """Stays are translucent, so that two blocks on one SM at once show darker."""
    launches = placements(Experiment(run, finding.id))
    stays = [stay for launch in launches for stay in launch.stays]
    last_sm, last_us = max(stay.sm for stay in stays), max(1, *(stay.end_ns for stay in stays)) / 1000
    panels = marks.side_by_side(figure, len(launches))
    for launch, axes in zip(launches, panels, strict=True):
        sms = [stay.sm for stay in launch.stays]
        starts = [stay.start_ns / 1000 for stay in launch.stays]
        bars = [
            rectangle(start, stay.sm, (stay.end_ns - stay.start_ns) / 1000, 1)
            for start, stay in zip(starts, launch.stays, strict=True)
        ]
        axes.add_collection(PolyCollection(bars, facecolor=SIDE_COLOURS["gpu"], alpha=0.45, linewidth=0))
        # A stay may be shorter than a tick of the GPU's clock, and must still show.
        axes.plot(starts, sms, "|", markersize=1.5, color=SIDE_COLOURS["gpu"])
        axes.set_title(f"{launch.name}\non {launch.sms_used} SMs", fontsize="medium")
        axes.set(xlim=(-0.03 * last_us, 1.05 * last_us), ylim=(-1, last_sm + 1), xlabel="time (us)")
        axes.tick_params(labelleft=axes is panels[0])
        axes.grid(visible=False)
    panels[0].set_ylabel("SM (darker: blocks overlap)")


def warp_order(_: Run, finding: Finding, figure: Figure) -> None:
    last = max(at for curve in finding.curves for at in marks.positions(curve))
    for k, curve in enumerate(finding.curves):
        axes = figure.add_subplot(len(finding.curves), 1, k + 1)
        drawn = axes.bar(marks.positions(curve), marks.values(curve), color=marks.colour(curve))
        axes.bar_label(drawn, fontsize="x-small")
        axes.margins(y=0.15)
        axes.set_title(curve.name, fontsize="medium")
        axes.set(ylabel="launches", xlim=(-1, last + 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.axes[-1].set_xlabel("the warp whose store landed last")


def _heat_map(axes: Axes, rows: list[Curve], norm: LogNorm) -> AxesImage:
    grids = sorted({at for row in rows for at in marks.positions(row)})
    cells = np.full((len(rows), len(grids)), np.nan)
    for y, row in enumerate(rows):
        for grid, (_, estimate) in zip(marks.positions(row), row.points, strict=True):
            loss = estimate.value
            x = grids.index(grid)
            cells[y, x] = loss
            ink = "white" if norm(loss) > 0.6 else "black"
            axes.text(x, y, text.number(loss), ha="center", va="bottom", color=ink)
            ends = "\N{EN DASH}".join(map(text.number, estimate.bounds or ()))
            axes.text(x, y, ends, ha="center", va="top", color=ink, fontsize="xx-small")
    image = axes.imshow(cells, cmap="Oranges", norm=norm, origin="lower", aspect="auto")
    axes.set_xticks(range(len(grids)), [f"{grid:,.0f}" for grid in grids])
    axes.set_yticks(range(len(rows)), [row.name for row in rows])
    axes.set(xlabel="blocks in the grid", ylabel="threads in a block")
    axes.grid(visible=False)
    return image


def any_size(_: Run, finding: Finding, figure: Figure) -> None:
    sizes = list(dict.fromkeys(curve.panel for curve in finding.curves))
    norm = LogNorm(1, max(2, *(loss for curve in finding.curves for loss in marks.values(curve))))
    panels = marks.side_by_side(figure, len(sizes))
    for size, axes in zip(sizes, panels, strict=True):
        automatic, *rows = marks.panel(finding, size)
        image = _heat_map(axes, rows, norm)
        axes.set_title(f"{size}\nautomatic: {text.with_interval(automatic.points[0][1])}", fontsize="medium")
    scale = figure.colorbar(image, ax=panels, label="time over the best geometry's (times)")
    scale.ax.yaxis.set_major_locator(LogLocator(base=2))
    scale.minorticks_off()
    marks.plain_ticks(scale.ax.yaxis)
