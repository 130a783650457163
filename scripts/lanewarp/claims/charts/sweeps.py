"""The charts of timed sweeps."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from lanewarp import text
from lanewarp.charts.style import LIMIT_COLOUR
from lanewarp.claims.charts import marks
from lanewarp.claims.finding import Finding
from lanewarp.claims.logic import NEGLIGIBLE, WORTHWHILE
from lanewarp.model import Run


def _pin_rate(run: Run, axes: Axes, *, upright: bool = False) -> None:
    if run.gpu and run.gpu.pin_rate > 0:
        rate = run.gpu.pin_rate * 1e-9
        marks.level(axes, rate, f"peak bandwidth, {text.number(rate)} GB/s", upright=upright)


def _byte_axis(axes: Axes) -> None:
    axes.xaxis.set_major_locator(LogLocator(base=32))
    axes.xaxis.minorticks_off()
    marks.plain_ticks(axes.xaxis, text.byte_count)


def thread_scaling(_: Run, finding: Finding, figure: Figure) -> None:
    sides = [side for side in ("gpu", "cpu") if marks.panel(finding, side)]
    for side, axes in zip(sides, marks.side_by_side(figure, len(sides)), strict=True):
        curves = marks.panel(finding, side)
        marks.lines(axes, curves)
        marks.log_log(axes)
        if side == "cpu":
            marks.doubling_ticks(axes, curves)
            axes.set_yscale("linear")
            axes.set_ylim(bottom=0)
        else:
            axes.xaxis.set_major_locator(LogLocator(base=32))
            axes.xaxis.minorticks_off()
            axes.legend()
        axes.set(xlabel=f"{side.upper()} threads", ylabel="speed-up (times)")


def thread_per_sm(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.bars(axes, finding.curves)
    axes.set_xlabel("add (G elements/s)")


def bounds_check(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    (curve,) = finding.curves
    sizes = [str(at) for at, _ in curve.points]
    axes.errorbar(
        marks.values(curve), sizes, xerr=marks.whiskers(curve), fmt="o", color=marks.colour(curve), capsize=3
    )
    axes.axvspan(1 / NEGLIGIBLE, NEGLIGIBLE, color=LIMIT_COLOUR, alpha=0.1, linewidth=0, label="negligible")
    marks.level(axes, 1, "no cost", upright=True)
    axes.margins(x=0.3)
    axes.set(xlabel="time with the check over time without (times)", ylim=(len(sizes) - 0.5, -0.5))
    marks.legend_above(axes)


def bandwidths(run: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.bars(axes, finding.curves)
    _pin_rate(run, axes, upright=True)
    axes.set(xlabel="add (GB/s)", xlim=(0, 1.08 * axes.get_xlim()[1]))
    marks.legend_above(axes)


def latency_hiding(run: Run, finding: Finding, figure: Figure) -> None:
    latencies, reads = marks.panel(finding, "latency"), marks.panel(finding, "bandwidth")
    panels = marks.side_by_side(figure, bool(latencies) + bool(reads))
    if latencies:
        marks.lines(panels[0], latencies)
        panels[0].set(xlabel="working set", ylabel="one dependent load (ns)")
    if reads:
        axes = panels[-1]
        marks.lines(axes, reads)
        _pin_rate(run, axes)
        for law in marks.panel(finding, "little"):
            axes.plot(
                marks.positions(law), marks.values(law), color=LIMIT_COLOUR, linewidth=1, label=law.name
            )
        rates = [rate for curve in reads for rate in marks.values(curve)]
        axes.set(
            xlabel="bytes in flight on the GPU", ylabel="read (GB/s)", ylim=(min(rates) / 2, 3 * max(rates))
        )
    for axes in panels:
        marks.log_log(axes)
        _byte_axis(axes)
        axes.legend(loc="lower right")


def _slowdowns(finding: Finding, figure: Figure, along: str, against: str) -> Axes:
    axes = figure.add_subplot()
    marks.lines(axes, finding.curves)
    marks.doubling_ticks(axes, finding.curves)
    axes.set(xlabel=along, ylabel=f"time over that {against} (times)")
    return axes


def divergence(_: Run, finding: Finding, figure: Figure) -> None:
    axes = _slowdowns(finding, figure, "paths in each warp", "with one path")
    paths = marks.positions(finding.curves[0])
    axes.plot(paths, paths, color=LIMIT_COLOUR, linewidth=1, label="each path in turn")
    axes.set_yscale("log", base=2)
    marks.plain_ticks(axes.yaxis)
    axes.legend()


def coalescing(_: Run, finding: Finding, figure: Figure) -> None:
    axes = _slowdowns(finding, figure, "stride between neighbouring indices (elements)", "at stride 1")
    axes.set_ylim(bottom=0)
    axes.legend()


def block_reduction(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.bars(axes, finding.curves)
    axes.set_xlabel(f"{finding.curves[0].name} elements (us)")


def simd_masks(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.groups(axes, finding.curves, as_dots=True)
    axes.set(xlabel="elements that pass the condition", ylabel="cond_add (G elements/s)")
    marks.log_height(axes)
    labels = [
        f"GPU kernel ({curve.name})"
        if curve.side == "gpu"
        else f"{'masks' if k else 'branch'} ({curve.name})"
        for k, curve in enumerate(finding.curves)
    ]
    marks.legend_above(axes, labels)


def simd_gather(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.groups(axes, finding.curves)
    marks.level(axes, 1, "scalar")
    axes.set_ylabel("speed-up over scalar loads (times)")
    marks.legend_above(axes)


def cpu_split(_: Run, finding: Finding, figure: Figure) -> None:
    axes = figure.add_subplot()
    marks.lines(axes, finding.curves)
    marks.doubling_ticks(axes, finding.curves)
    marks.level(axes, WORTHWHILE, f"worth having, {WORTHWHILE:g} times")
    axes.set(xlabel="vector accumulators for each thread", ylabel="speed-up over one (times)")
    axes.set_ylim(bottom=0)
    figure.legend(loc="outside right center", frameon=False)
