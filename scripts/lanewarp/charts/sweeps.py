"""Charts against size: throughput, and the share of the limit."""

import dataclasses
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.bounds import cache_edges
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.problems import CALL, KERNEL, PLACES, TRANSFERS, Place, Problem, best, leading_problems
from lanewarp.analysis.quantities import SHARE, THROUGHPUT, Quantity, Subject
from lanewarp.charts import parts, series
from lanewarp.charts.parts import LOOKS, WIDTH, Look, power
from lanewarp.charts.series import Series
from lanewarp.charts.style import LIMIT_COLOUR, SIDE_COLOURS, Chart
from lanewarp.model import Case, Run

ByPlace = Mapping[Place | None, Mapping[int, Case]]

ELSEWHERE = "another machine"
_MOST_PANELS = 11


def _by_place(run: Run, problem: Problem, elsewhere: Run | None) -> ByPlace:
    found = {None: best(run, problem, None)} | {p: best(elsewhere or run, problem, p) for p in PLACES}
    if not any(found.values()):
        found = {KERNEL: best(run, problem, KERNEL)}
    return {place: cases for place, cases in found.items() if cases}


def _sizes(found: ByPlace) -> list[int]:
    return sorted({n for cases in found.values() for n in cases})


def by_size(run: Run, cases: Mapping[int, Case], quantity: Quantity, look: Look) -> Series:
    return Series(look, {n: value for n, case in cases.items() if (value := quantity.of(Subject(run, case)))})


def _draw_limit(axes: Axes, run: Run, cases: Mapping[int, Case], colour: str) -> None:
    floors = {n: limits.floor(run, case) for n, case in cases.items()}
    rates = {n: cases[n].counters["bytes"] / one.seconds.value / 1e9 for n, one in floors.items() if one}
    if rates:
        marker = "_" if len(rates) == 1 else ""
        axes.plot(list(rates), list(rates.values()), ":", color=colour, linewidth=1.1, marker=marker, ms=14)


def _draw_caches(axes: Axes, run: Run, cases: Mapping[int, Case]) -> None:
    """Named above the axes, where no line is: the CPU's in one row and the GPU's in the next."""
    side = next(iter(cases.values())).side
    for k, (level, n) in enumerate(cache_edges(run, cases).items()):
        axes.axvline(n, color=SIDE_COLOURS[side], linewidth=0.6, alpha=0.5, zorder=1)
        axes.annotate(
            level if k else f"{side.upper()} {level}", (n, 1), (0, 2 if side == "cpu" else 11),
            xycoords=axes.get_xaxis_transform(), textcoords="offset points",
            color=SIDE_COLOURS[side], fontsize=7.5, ha="center",
        )  # fmt: skip


def _draw_throughput(
    axes: Axes, run: Run, problem: Problem, found: ByPlace, elsewhere: Run | None, ticks: int
) -> None:
    # Copies and the pipeline have one limit; mapped memory may move fewer bytes.
    over_pcie = {n: case for p in found if p and p.transfer in TRANSFERS for n, case in found[p].items()}
    _draw_limit(axes, elsewhere or run, dict(sorted(over_pcie.items())), LIMIT_COLOUR)
    drawn = []
    for place, cases in found.items():
        look, owner = LOOKS[place], elsewhere if place and elsewhere else run
        if owner is elsewhere:
            look = dataclasses.replace(look, label=look.label.replace("GPU", "other GPU"))
        drawn.append(by_size(owner, cases, THROUGHPUT, look))
        if place in (None, CALL, KERNEL):
            _draw_limit(axes, owner, cases, look.colour)
            _draw_caches(axes, owner, cases)
    has_limits = any(line.get_linestyle() == ":" for line in axes.lines)
    parts.size_axis(axes, _sizes(found), problem.size_name, ticks)
    series.lines(axes, drawn, THROUGHPUT)
    if has_limits:
        axes.plot([], [], ":", color=LIMIT_COLOUR, linewidth=1.1, label="measured limits")


def _throughput_title(run: Run, problem: Problem, found: ByPlace, elsewhere: Run | None) -> str:
    crossover = crossovers(run, problem).get(CALL)
    if elsewhere or not crossover or crossover.is_unclear:
        place, cases = next(iter(found.items()))
        peak = max(cases.values(), key=lambda case: case.bytes_per_second.value)
        rate = text.number(parts.gigabytes(peak).value)
        where = f"the GPU ({place})" if place else "this CPU"
        other = f"; the GPU is in {ELSEWHERE}" if elsewhere else ""
        return f"{problem}: {where} reaches {rate} GB/s at {problem.at(power(peak.n))}{other}"
    if crossover.size is None:
        return f"{problem}: the GPU has no lasting lead up to {problem.at(power(crossover.duels[-1].n))}"
    return f"{problem}: with the data on the device, the GPU wins from {problem.at(power(crossover.size))}"


def throughput(run: Run, problem: Problem, elsewhere: Run | None = None) -> Chart | None:
    """With the GPU of `elsewhere`, if that is given."""
    found = _by_place(run, problem, elsewhere)
    if not found:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        _draw_throughput(axes, run, problem, found, elsewhere, 10)
        add_legend(axes)

    title = _throughput_title(run, problem, found, elsewhere)
    return Chart(parts.chart_name("throughput", problem), title, draw, (WIDTH, 4.1))


def overview(run: Run, elsewhere: Run | None = None) -> Chart | None:
    """All workloads on one scale, for a page's full width."""
    leading = [one for one in leading_problems(run) if not one.input_name][:_MOST_PANELS]
    panels = {problem: _by_place(run, problem, elsewhere) for problem in leading}
    panels = {problem: found for problem, found in panels.items() if len(_sizes(found)) > 1}
    if len(panels) < 2:
        return None
    rows = len(panels) // 3 + 1

    def draw(figure: Figure) -> None:
        grid = list(figure.subplots(rows, 3, sharey=True, squeeze=False).flat)
        for index, (axes, (problem, found)) in enumerate(zip(grid, panels.items(), strict=False)):
            _draw_throughput(axes, run, problem, found, elsewhere, 5)
            axes.set_title(parts.shortened(str(problem), 34), loc="left", fontweight="bold", pad=22)
            axes.yaxis.label.set_visible(index % 3 == 0)
        for axes in grid[len(panels) :]:
            axes.set_axis_off()
        grid[len(panels)].legend(*grid[0].get_legend_handles_labels(), loc="center", fontsize=9)

    def wins(scope: str) -> str:
        found = [[c for p, c in crossovers(run, one).items() if p.scope == scope] for one in panels]
        judged = [some for some in found if some and not any(one.is_unclear for one in some)]
        won = sum(any(one.duels[-1].winner == "gpu" for one in some) for some in judged)
        return f"{won} of {len(judged)}" if judged else ""

    title = "Throughput of each side's best variant, by size"
    if elsewhere:
        title += f"; the GPU is in {ELSEWHERE}"
    elif wins("call") and wins("pageable"):
        title = (
            f"At the largest size the GPU wins {wins('call')} loops with the data on the device, "
            f"and {wins('pageable')} from ordinary host memory with the better transfer"
        )
    return Chart("overview", title, draw, (9.0, 0.6 + 2.7 * rows))


def against_size(
    name: str, title: str, drawn: Sequence[Series], quantity: Quantity, size_name: str, height: float = 3.7
) -> Chart:
    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        parts.size_axis(axes, [int(n) for one in drawn for n in one.points], size_name)
        series.lines(axes, drawn, quantity)
        add_legend(axes)

    return Chart(name, title, draw, (WIDTH, height))


def share_of_limit(run: Run, problem: Problem) -> Chart | None:
    found = _by_place(run, problem, None)
    shares = {
        place: one for place in found if (one := by_size(run, found[place], SHARE, LOOKS[place])).points
    }
    if not shares:
        return None
    ends = []
    for place in [place for place in shares if place in (None, CALL, KERNEL)] or list(shares)[:1]:
        side, (n, share) = "GPU" if place else "CPU", max(shares[place].points.items())
        reached = f"the {side} reaches {text.percent(share.value)} of its limit at {power(int(n))}"
        ends.append(reached if text.is_clear(share) else f"the {side}'s share at {power(int(n))} is unclear")
    name, title = parts.chart_name("limit", problem), f"{problem}: {', '.join(ends)}"
    return against_size(name, title, list(shares.values()), SHARE, problem.size_name)


def machines(runs: Mapping[str, Run], problem: Problem) -> Chart | None:
    """Several runs by their labels, on one scale and without a verdict."""
    drawn = [
        by_size(
            run, cases, THROUGHPUT, parts.nth_look(k, f"{k + 1}: {LOOKS[place].label}", LOOKS[place].colour)
        )
        for k, run in enumerate(runs.values())
        for place in (None, CALL)
        if (cases := best(run, problem, place))
    ]
    if len({one.look.label.partition(":")[0] for one in drawn}) < 2:
        return None
    name, title = parts.chart_name("machines", problem), f"{problem}: separate runs side by side"
    return against_size(name, title, drawn, THROUGHPUT, problem.size_name, 3.5 + 0.16 * len(runs))
