"""Charts with a row for each case: the steps from scalar to GPU, the inputs, and shared memory's gain."""

from collections import Counter

from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import limits, shared_memory, steps
from lanewarp.analysis.problems import (
    CALL,
    PLACES,
    Problem,
    best,
    cases_at,
    fastest_by_size,
    in_order,
    place_of,
    problems,
    runner,
    sizes,
)
from lanewarp.analysis.quantities import THROUGHPUT
from lanewarp.charts import parts, series
from lanewarp.charts.parts import LOOKS, WIDTH, Look, gigabytes, power
from lanewarp.charts.series import Series
from lanewarp.charts.style import LIMIT_COLOUR, SIDE_COLOURS, VARIANT_COLOURS, Chart
from lanewarp.charts.sweeps import ELSEWHERE
from lanewarp.model import Case, Run

_MOST_ROWS = 40


def _inches(rows: int, spare: float) -> tuple[float, float]:
    return WIDTH, spare + 0.185 * max(rows, 4)


def _step_label(case: Case) -> str:
    place = place_of(case)
    return f"{runner(case)}, {place}" if place else runner(case)


def _steps_title(cpu: list[Case], top: Case | None, gpu: list[Case], is_elsewhere: bool) -> str:
    said = []
    if top:
        said.append(f"from {text.number(gigabytes(cpu[0]).value)} GB/s" if top.name != cpu[0].name else "")
        said.append(f"{'to ' if said[0] else ''}{text.number(gigabytes(top).value)} GB/s on the CPU")
    title = " ".join(filter(None, said))
    if is_elsewhere and gpu:
        return f"{title}; the GPU is in {ELSEWHERE}"
    if top := next(iter(fastest_by_size(gpu).values()), None):
        title += (
            f"{', ' if title else ''}{text.number(gigabytes(top).value)} GB/s on the GPU ({place_of(top)})"
        )
    return title or "no variant is accurate"


def step_chart(run: Run, problem: Problem, n: int, name: str, elsewhere: Run | None = None) -> Chart | None:
    cpu, gpu = steps.cpu_steps(run, problem, n), steps.gpu_steps(elsewhere or run, problem, n)
    rows = [(run, case) for case in cpu] + [(elsewhere or run, case) for case in gpu]
    if not rows:
        return None

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        notes = []
        for row, (_, case) in enumerate(rows):
            colour = VARIANT_COLOURS.get(case.variant, SIDE_COLOURS[case.side])
            look = Look("", colour, "o" if case.side == "cpu" else "s")
            rate, note = gigabytes(case), text.number(gigabytes(case).value)
            if case.is_inaccurate:
                look = Look("inaccurate (its error)", colour, "X")
                note += f" ({case.counters['rel_error']:.0e})"
            parts.draw_dots(axes, {row: rate}, look)
            notes.append(note)
        floors = [
            (row, gigabytes(case).value, case.counters["bytes"] / floor.seconds.value / 1e9)
            for row, (owner, case) in enumerate(rows)
            if (floor := limits.floor(owner, case))
        ]
        if floors:
            at, rates, most = zip(*floors, strict=True)
            axes.hlines(at, rates, most, "#999999", ":", linewidth=0.7, zorder=1)
            axes.plot(most, at, "|", color=LIMIT_COLOUR, markersize=9, label="measured limit", zorder=1.5)
        if cpu and gpu:
            axes.axhline(len(cpu) - 0.5, color=LIMIT_COLOUR, linewidth=0.6)
        other = "other GPU: " if elsewhere else ""
        labels = [_step_label(case) for case in cpu] + [other + _step_label(case) for case in gpu]
        parts.name_rows(axes, labels, notes)
        axes.set(xscale="log", xlabel=THROUGHPUT.label)
        parts.label_log_axis(axes.xaxis)
        add_legend(axes)

    top = fastest_by_size(cases_at(run, problem, None)).get(n)
    title = f"{problem} at {power(n)}: {_steps_title(cpu, top, gpu, elsewhere is not None)}"
    return Chart(parts.chart_name(name, problem), title, draw, _inches(len(rows), 1.4))


def _input_rows(run: Run, like: Problem) -> list[tuple[Problem, int]]:
    """Generated inputs at the size that most of them have, and those from files at their own."""
    alike = [
        p for p in problems(run) if (p.workload, p.type, p.cache) == (like.workload, like.type, like.cache)
    ]
    generated = in_order(run, (problem for problem in alike if not problem.input_name))
    counts = Counter(n for problem in generated for n in sizes(run, problem))
    common = max(counts, key=lambda n: (counts[n], n), default=0)
    rows = [(problem, common) for problem in generated if common in sizes(run, problem)]
    return rows + [(problem, sizes(run, problem)[-1]) for problem in alike if problem.input_name]


def inputs(run: Run, like: Problem) -> Chart | None:
    """All inputs of a workload that have the type and cache state of `like`."""
    rows = _input_rows(run, like)[:_MOST_ROWS]
    found = {
        place: {
            row: case for row, (problem, n) in enumerate(rows) if (case := best(run, problem, place).get(n))
        }
        for place in (None, *PLACES)
    }
    found = {place: cases for place, cases in found.items() if len(cases) > 1}
    if not found:
        return None
    one_size = len({n for _, n in rows}) == 1
    defaults = run.defaults(like.workload)
    varied = {key for problem, _ in rows for key, _ in problem.axes}
    plain = " ".join(f"{key}:{value}" for key, value in defaults.items() if key in varied) or "default"

    labels = [(p.input_name or p.input or plain) + ("" if one_size else f", {power(n)}") for p, n in rows]

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        drawn = [
            Series(LOOKS[place], {row: gigabytes(case) for row, case in cases.items()})
            for place, cases in found.items()
        ]
        series.dots(axes, drawn, labels, THROUGHPUT, in_rows=True)
        add_legend(axes)

    spreads = []
    for place in [place for place in found if place in (None, CALL)] or list(found)[:1]:
        rates = [gigabytes(case).value for case in found[place].values()]
        side = f"GPU ({place})" if place else "CPU"
        spreads.append(f"{text.number(min(rates))} to {text.number(max(rates))} GB/s on the {side}")
    whole = Problem(like.workload, like.type, like.cache)
    title = f"{whole}{f' at {power(rows[0][1])}' if one_size else ''}, by input: {', '.join(spreads)}"
    return Chart(parts.chart_name("inputs", whole), title, draw, (WIDTH, 1.7 + 0.3 * len(rows)))


def shared_memory_gain(run: Run) -> Chart | None:
    gains = shared_memory.gains(run)[:_MOST_ROWS]
    if not gains:
        return None
    settings = [
        f"{g.problem.type}, {power(g.naive.n)}, {g.problem.cache}, {g.naive.axes['scope']}" for g in gains
    ]
    is_uniform = len(set(settings)) == 1

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for row, gain in enumerate(gains):
            look = Look("", VARIANT_COLOURS["shared"], "s", hollow=gain.verdict != "gain")
            parts.draw_dots(axes, {row: gain.factor}, look)
        axes.plot([1, 1], [-1, len(gains)], color=LIMIT_COLOUR, linewidth=0.8, zorder=1)
        labels = [
            g.problem.name + ("" if is_uniform else f", {g.problem.type}, {power(g.naive.n)}") for g in gains
        ]
        parts.name_rows(axes, labels, [f"{text.with_interval(g.factor)}: {g.verdict}" for g in gains])
        axes.set(xscale="log", xlabel="naive's time over shared's")
        parts.label_log_axis(axes.xaxis)

    gained = sum(gain.verdict == "gain" for gain in gains)
    title = f"Shared memory beats the textbook kernel on {gained} of {text.counted(len(gains), 'input')}"
    if all(gain.verdict == "unclear" for gain in gains):
        title = "Shared memory against the textbook kernel: too few repetitions to tell"
    title += f" ({settings[0]})" if is_uniform else ""
    return Chart("shared-memory", title, draw, (8.4, _inches(len(gains), 1.2)[1]))
