"""Charts against size: throughput, and the share of the limit."""

import dataclasses
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import growth, limits
from lanewarp.analysis.bounds import cache_capacities
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.problems import CALL, KERNEL, PLACES, TRANSFERS, Place, Problem, best, leading_problems
from lanewarp.charts import parts
from lanewarp.charts.parts import LOOKS, WIDTH, Look, power
from lanewarp.charts.style import LIMIT_COLOUR, SIDE_COLOURS, Chart
from lanewarp.model import Case, Run

Series = Mapping[Place | None, Mapping[int, Case]]

ELSEWHERE = "another machine"
_MOST_PANELS = 11


def _series(run: Run, problem: Problem, elsewhere: Run | None) -> Series:
    found = {None: best(run, problem, None)} | {p: best(elsewhere or run, problem, p) for p in PLACES}
    if not any(found.values()):
        found = {KERNEL: best(run, problem, KERNEL)}
    return {place: cases for place, cases in found.items() if cases}


def _sizes(series: Series) -> list[int]:
    return sorted({n for cases in series.values() for n in cases})


def _draw_limit(axes: Axes, run: Run, cases: Mapping[int, Case], colour: str) -> None:
    floors = {n: limits.floor(run, case) for n, case in cases.items()}
    rates = {n: cases[n].counters["bytes"] / one.seconds.value / 1e9 for n, one in floors.items() if one}
    if rates:
        marker = "_" if len(rates) == 1 else ""
        axes.plot(list(rates), list(rates.values()), ":", color=colour, linewidth=1.1, marker=marker, ms=14)


def _draw_caches(axes: Axes, run: Run, case: Case, sizes: Sequence[int]) -> None:
    """Where the working set fills each cache. Only for default inputs does it grow in step with n."""
    if case.axes["cache"] != "hot" or not case.counters["working_set"] or not run.has_default_input(case):
        return
    colour, on_cpu = SIDE_COLOURS[case.side], case.side == "cpu"
    for level, capacity in cache_capacities(run, case.side, int(case.counters["cpu_threads"])).items():
        n = case.n * (capacity / case.counters["working_set"]) ** (
            1 / max(1, growth.exponent(run, case, "working_set"))
        )
        if sizes[0] <= n <= sizes[-1]:
            axes.axvline(n, color=colour, linewidth=0.6, alpha=0.5, zorder=1)
            axes.text(
                n, 0.01 if on_cpu else 1, f"{case.side.upper()} {level}",
                transform=axes.get_xaxis_transform(),
                color=colour, fontsize=7.5, va="bottom", ha="right" if on_cpu else "center",
                rotation=90 if on_cpu else 0,
            )  # fmt: skip


def _draw_throughput(
    axes: Axes, run: Run, problem: Problem, series: Series, elsewhere: Run | None, ticks: int
) -> None:
    link_is_drawn = False
    for place, cases in series.items():
        look, owner = LOOKS[place], elsewhere if place and elsewhere else run
        if owner is elsewhere:
            look = dataclasses.replace(look, label=look.label.replace("GPU", "other GPU"))
        parts.draw_line(axes, {n: parts.gigabytes(case) for n, case in cases.items()}, look)
        if place in (None, CALL, KERNEL):
            _draw_limit(axes, owner, cases, look.colour)
            _draw_caches(axes, owner, cases[max(cases)], _sizes(series))
        elif not link_is_drawn:
            # Copies and the pipeline have one limit; mapped memory may move fewer bytes.
            every = {
                n: case
                for p, some in series.items()
                if p and p.transfer in TRANSFERS
                for n, case in some.items()
            }
            _draw_limit(axes, owner, dict(sorted(every.items())), look.colour)
            link_is_drawn = True
    axes.plot([], [], ":", color=LIMIT_COLOUR, linewidth=1.1, label="measured limits")
    parts.size_axis(axes, _sizes(series), problem, ticks)
    axes.set_yscale("log")


def _throughput_title(run: Run, problem: Problem, series: Series, elsewhere: Run | None) -> str:
    found = crossovers(run, problem).get(CALL)
    if elsewhere or not found or found.is_unclear:
        place, cases = next(iter(series.items()))
        peak = max(cases.values(), key=lambda case: case.bytes_per_second.value)
        rate = text.number(parts.gigabytes(peak).value)
        where = f"the GPU ({place})" if place else "this CPU"
        other = f"; the GPU is in {ELSEWHERE}" if elsewhere else ""
        return f"{problem}: {where} reaches {rate} GB/s at {problem.at(power(peak.n))}{other}"
    if found.size is None:
        return f"{problem}: the GPU has no lasting lead up to {problem.at(power(found.duels[-1].n))}"
    return f"{problem}: with the data on the device, the GPU wins from {problem.at(power(found.size))}"


def throughput(run: Run, problem: Problem, elsewhere: Run | None = None) -> Chart | None:
    """With the GPU of `elsewhere`, if that is given."""
    series = _series(run, problem, elsewhere)
    if not series:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        _draw_throughput(axes, run, problem, series, elsewhere, 10)
        parts.label_log_axis(axes.yaxis)
        axes.set_ylabel(parts.RATE_LABEL)
        add_legend(axes, 2)

    title = _throughput_title(run, problem, series, elsewhere)
    return Chart(parts.chart_name("throughput", problem), title, draw, (WIDTH, 4.1))


def overview(run: Run, elsewhere: Run | None = None) -> Chart | None:
    """All workloads on one scale, for a page's full width."""
    leading = [one for one in leading_problems(run) if not one.input_name][:_MOST_PANELS]
    panels = {problem: _series(run, problem, elsewhere) for problem in leading}
    panels = {problem: series for problem, series in panels.items() if len(_sizes(series)) > 1}
    if len(panels) < 2:
        return None
    rows = len(panels) // 3 + 1

    def draw(figure: Figure) -> None:
        grid = list(figure.subplots(rows, 3, sharey=True, squeeze=False).flat)
        for axes, (problem, series) in zip(grid, panels.items(), strict=False):
            _draw_throughput(axes, run, problem, series, elsewhere, 5)
            axes.set_title(str(problem), loc="left", fontweight="bold", pad=13)
        for index, axes in enumerate(grid[: len(panels)]):
            parts.label_log_axis(axes.yaxis)
            axes.set_ylabel("" if index % 3 else parts.RATE_LABEL)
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
            f"and {wins('pageable')} from ordinary host memory"
        )
    return Chart("overview", title, draw, (9.0, 0.6 + 2.6 * rows))


def share_of_limit(run: Run, problem: Problem) -> Chart | None:
    series = _series(run, problem, None)
    shares = {
        place: {n: share for n, case in cases.items() if (share := limits.share_of_limit(run, case))}
        for place, cases in series.items()
    }
    shares = {place: points for place, points in shares.items() if points}
    if not shares:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        for place, points in shares.items():
            parts.draw_line(axes, {n: share.scaled(100) for n, share in points.items()}, LOOKS[place])
        axes.axhline(100, color=LIMIT_COLOUR, linestyle=":", linewidth=1.1, label="measured limit")
        parts.size_axis(axes, _sizes(series), problem)
        # One wide interval must not flatten the rest; every median stays in view.
        highest = max(share.value for points in shares.values() for share in points.values())
        axes.set_ylim(0, 115 * max(highest, 1))
        axes.set_ylabel("% of the limit")
        axes.grid(axis="y")
        add_legend(axes, 2)

    named = [place for place in shares if place in (None, CALL, KERNEL)] or list(shares)[:1]
    ends = (
        f"the {'GPU' if place else 'CPU'} reaches {text.percent(share.value)} of its limit at {power(n)}"
        for place in named
        for n, share in list(shares[place].items())[-1:]
    )
    return Chart(parts.chart_name("limit", problem), f"{problem}: {', '.join(ends)}", draw, (WIDTH, 3.7))


def machines(runs: Mapping[str, Run], problem: Problem) -> Chart | None:
    """Several runs by their labels, on one scale and without a verdict."""
    lines = [
        (
            Look(f"{index + 1}: {LOOKS[place].label}", LOOKS[place].colour, marker, dashes, index % 2 == 1),
            cases,
        )
        for index, run in enumerate(runs.values())
        for marker, dashes in [(parts.MARKERS[index % len(parts.MARKERS)], ("-", "--", ":", "-.")[index % 4])]
        for place in (None, CALL)
        if (cases := best(run, problem, place))
    ]
    if len({look.label.partition(":")[0] for look, _ in lines}) < 2:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        for look, cases in lines:
            parts.draw_line(axes, {n: parts.gigabytes(case) for n, case in cases.items()}, look)
        parts.size_axis(axes, [n for _, cases in lines for n in cases], problem)
        axes.set_yscale("log")
        parts.label_log_axis(axes.yaxis)
        axes.set_ylabel(parts.RATE_LABEL)
        add_legend(axes, 2)

    title = f"{problem}: separate runs side by side"
    return Chart(parts.chart_name("machines", problem), title, draw, (WIDTH, 3.5 + 0.16 * len(runs)))
