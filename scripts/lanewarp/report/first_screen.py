"""The answer to the question for one run, in a few sentences and one chart."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from lanewarp import text
from lanewarp.analysis import limits
from lanewarp.analysis.axes import without_hashes
from lanewarp.analysis.crossover import Crossover, Duel, crossovers
from lanewarp.analysis.problems import (
    BACK_TO_BACK,
    CALL,
    KERNEL,
    PLACES,
    Place,
    Problem,
    best,
    leading_problems,
    sizes,
)
from lanewarp.analysis.quantities import SPEEDUP, THROUGHPUT
from lanewarp.analysis.roofline import rooflines
from lanewarp.charts import parts, series, sweeps
from lanewarp.charts.parts import LOOKS, WIDTH, power
from lanewarp.charts.save import Drawing
from lanewarp.charts.series import Series
from lanewarp.charts.style import SIDE_COLOURS, Chart
from lanewarp.model import Case, Run
from lanewarp.report import arithmetic, sentences
from lanewarp.report.tables import headline_size

NAME = "answer"
_MOST_ROWS = 12
_MOST_NAMED = 3
_ORIGINS = {
    "call": "With the data on the device",
    "queued": "In queued calls",
    "graph": "In a graph",
    "pageable": "From ordinary host memory",
    "pinned": "From pinned host memory",
}
_TRANSFERS = {
    "copy": " with plain copies",
    "pipelined": " with pipelined transfers",
    "mapped": " that is mapped",
}

Duels = Mapping[Place, Mapping[Problem, Duel]]


@dataclass(frozen=True)
class FirstScreen:
    sentences: Sequence[str]
    drawing: Drawing | None
    """`charts.save.render` gives its files. None if the run has nothing to draw."""


def _span(values: Sequence[str]) -> str:
    return " to ".join(dict.fromkeys((values[0], values[-1])))


def _duels(run: Run, chosen: Sequence[Problem]) -> Duels:
    """At each problem's headline size: on the device, and from the most ordinary host memory."""
    found: dict[Place, dict[Problem, Duel]] = {place: {} for place in (CALL, *BACK_TO_BACK, *PLACES[1:])}
    for problem in chosen:
        for place, crossover in crossovers(run, problem).items():
            if duel := {one.n: one for one in crossover.duels}.get(headline_size(run, problem)):
                found[place][problem] = duel
    scopes = {place.scope for place in found if found[place]}
    shown = [
        next((one for one in some if one in scopes), "")
        for some in (("call", "queued", "graph"), ("pageable", "pinned"))
    ]
    return {place: duels for place, duels in found.items() if duels and place.scope in shown}


def _origin(place: Place) -> str:
    return _ORIGINS[place.scope] + _TRANSFERS.get(place.transfer or "", "")


def _short_name(problem: Problem) -> str:
    """With only the names of the files, where several make one input."""
    inputs = (problem.input_name or "").split("+")
    if len(inputs) == 1:
        return without_hashes(problem.name)
    return (
        f"{problem.workload} on {text.listed(list(dict.fromkeys(one.partition(':')[0] for one in inputs)))}"
    )


def _noun(chosen: Sequence[Problem]) -> str:
    return "loop" if len({problem.workload for problem in chosen}) == len(chosen) else "input"


def _outcome(duels: Mapping[Problem, Duel], noun: str) -> str:
    """`the GPU wins gather, 2.65 times as fast; the CPU wins 4 loops, 2.21 to 2.49 times as fast`."""
    clauses = []
    for winner in ("gpu", "cpu", "tie", "unclear"):
        if not (won := {problem: duel for problem, duel in duels.items() if duel.winner == winner}):
            continue
        which = text.counted(len(won), noun)
        if len(won) == len(duels) > 1:
            which = f"both {noun}s" if len(won) == 2 else f"all {which}"
        elif len(won) < _MOST_NAMED and noun == "loop":
            which = " and ".join(problem.workload for problem in won)
        if winner in ("tie", "unclear"):
            verdict = "it is a tie" if winner == "tie" else "there are too few repetitions for a verdict"
            clauses.append(f"{verdict} on {which}")
            continue
        factors = sorted(
            (one.speedup if winner == "gpu" else one.speedup.inverse()).value for one in won.values()
        )
        clauses.append(
            f"the {winner.upper()} wins {which}, {_span([text.number(one) for one in factors])} times as fast"
        )
    return "; ".join(clauses)


def _starts(found: Sequence[Crossover]) -> str:
    """Only where every one has a lasting win and a smaller size without one."""
    starts = sorted(one.size for one in found if one.size and one.size_before)
    if len(starts) < len(found):
        return ""
    if starts[0] == starts[-1]:
        return f" It wins from {text.size(starts[0])} elements on."
    return f" Its lead starts between {text.size(starts[0])} and {text.size(starts[-1])} elements."


def _shares(run: Run, cases: Mapping[str, Sequence[Case]], at: str = "that size") -> list[str]:
    clauses: list[str] = []
    for side, some in cases.items():
        shares = [limits.share_of_limit(run, case) for case in some]
        clear = sorted(share.value for share in shares if share and text.is_clear(share))
        if clear and len(clear) == len(shares):
            reached = _span([text.percent(one) for one in clear])
            clauses.append(
                f"{side} {reached}" if clauses else f"{side} reaches {reached} of its measured limit"
            )
    return [f"At {at} {', and '.join(clauses)}."] if clauses else []


def _setting(run: Run, chosen: Sequence[Problem]) -> str:
    at = _span([text.size(n) for n in sorted(headline_size(run, problem) for problem in chosen)])
    types, caches = (
        " and ".join(dict.fromkeys(getattr(one, key) for one in chosen)) for key in ("type", "cache")
    )
    return f"{chosen[0].at(at)} ({types}, {caches} cache)"


def _on_one(run: Run, problem: Problem) -> list[str]:
    n = headline_size(run, problem)
    sides = {"the CPU": best(run, problem, None), "the GPU without transfers": best(run, problem, CALL)}
    clauses = sentences.answer(run, problem).removesuffix(".").split("; ")
    return [
        f"The loop is {_short_name(problem)} ({problem.type}, {problem.cache} cache), in its best variants.",
        *(f"{clause[0].upper()}{clause[1:]}." for clause in clauses),
        *_shares(
            run, {side: [cases[n]] for side, cases in sides.items() if n in cases}, problem.at(text.size(n))
        ),
    ]


def _on_several(run: Run, chosen: Sequence[Problem], duels: Duels) -> list[str]:
    said = [f"Each side's best variant is compared at {_setting(run, chosen)}."]
    for place, some in duels.items():
        said.append(f"{_origin(place)}, {_outcome(some, _noun(chosen))}.")
        if place == CALL and all(duel.winner == "gpu" for duel in some.values()) and not chosen[0].size_name:
            said[-1] += _starts([crossovers(run, problem)[place] for problem in some])
    first = next(iter(duels.values())).values()
    on_gpu = {"the GPU without transfers": [one.gpu for one in first]} if CALL in duels else {}
    return said + _shares(run, {"the CPU": [one.cpu for one in first], **on_gpu})


def _rates(run: Run, chosen: Sequence[Problem]) -> dict[Place | None, dict[Problem, Case]]:
    found = {
        place: {one: case for one in chosen if (case := best(run, one, place).get(headline_size(run, one)))}
        for place in (None, *PLACES, *BACK_TO_BACK, KERNEL)
    }
    return {place: cases for place, cases in found.items() if cases}


def _on_one_side(run: Run, chosen: Sequence[Problem]) -> list[str]:
    for place, cases in _rates(run, chosen).items():
        side = f"the GPU ({place})" if place else "the CPU"
        rates = _span(
            [text.number(one) for one in sorted(parts.gigabytes(case).value for case in cases.values())]
        )
        which = text.counted(len(cases), _noun(chosen))
        return [
            f"At {_setting(run, list(cases))} {side} runs {which} at {rates} GB/s.",
            *_shares(run, {"it": list(cases.values())}),
            "There is no time from the other side to compare.",
        ]
    return [f"{problem.name}: {sentences.answer(run, problem)}" for problem in chosen[:_MOST_NAMED]]


def _title(duels: Duels, setting: str, noun: str) -> str:
    """From the host it counts the first transfer, which is the plain copy if that was measured."""
    firsts = {place.scope: place for place in reversed(list(duels))}
    clauses: list[str] = []
    for place in reversed(firsts.values()):
        winners = [duel.winner for duel in duels[place].values()]
        if "unclear" in winners:
            return f"Speed-ups at {setting}, from too few repetitions for a verdict"
        verdict = f"{winners.count('gpu')} of {len(winners)}"
        verdict = verdict if clauses and "GPU wins" in clauses[0] else f"the GPU wins {verdict} {noun}s"
        if len(winners) == 1:
            verdict = "it is a tie" if winners == ["tie"] else f"the {winners[0].upper()} wins"
        clauses.append(f"{verdict} {_origin(place)[0].lower()}{_origin(place)[1:]}")
    return f"At {setting} {', and '.join(clauses)}"


def _by_problem(run: Run, chosen: Sequence[Problem], duels: Duels) -> Chart | None:
    shown = chosen[:_MOST_ROWS]
    found = (
        {place: {one: duel.speedup for one, duel in some.items()} for place, some in duels.items()}
        if duels
        else {
            place: {one: parts.gigabytes(case) for one, case in some.items()}
            for place, some in _rates(run, shown).items()
        }
    )
    drawn = [
        Series(LOOKS[place], {row: values[one] for row, one in enumerate(shown) if one in values})
        for place, values in found.items()
    ]
    if not any(one.points for one in drawn):
        return None
    is_one_size = len({headline_size(run, one) for one in shown}) == 1
    names = [
        _short_name(one) + ("" if is_one_size else f", {power(headline_size(run, one))}") for one in shown
    ]

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        if duels:
            axes.update_datalim([(0.4, 0), (2.5, 0)], updatey=False)  # room for both headings
        series.dots(axes, drawn, names, SPEEDUP if duels else THROUGHPUT, in_rows=True)
        for side, words, x, align in (
            ("cpu", "CPU faster", 0, "left"),
            ("gpu", "GPU faster", 1, "right"),
        ) * bool(duels):
            axes.text(x, 1.02, words, transform=axes.transAxes, ha=align, color=SIDE_COLOURS[side])
        add_legend(axes)

    setting = parts.with_powers(_setting(run, shown))
    title = _title(duels, setting, _noun(chosen)) if duels else f"Throughput at {setting}"
    title += f"; the first {len(shown)} are shown" * (len(shown) < len(chosen))
    return Chart(NAME, title, draw, (WIDTH, 1.7 + 0.3 * max(len(shown), 3)))


def _by_size(run: Run, problem: Problem) -> Chart | None:
    drawn = [
        Series(LOOKS[place], {duel.n: duel.speedup for duel in found.duels})
        for place, found in crossovers(run, problem).items()
    ]
    if not drawn:
        return sweeps.throughput(run, problem)
    return sweeps.against_size(
        NAME, f"{problem}: above 1 the GPU is faster", drawn, SPEEDUP, problem.size_name
    )


def first_screen(run: Run, prefix: str = "") -> FirstScreen:
    """`prefix` starts the name of the chart's files."""
    chosen = leading_problems(run)
    if not chosen:
        return FirstScreen(["The run has no times of a workload."], None)
    duels, roofs = _duels(run, chosen), rooflines(run)
    if len(chosen) == 1:
        said = _on_one(run, chosen[0])
    else:
        said = _on_several(run, chosen, duels) if duels else _on_one_side(run, chosen)
    said += [
        f"{one.problem.workload}: " * (len(chosen) > 1) + answer
        for one in roofs[:1]
        if (answer := arithmetic.answer(one))
    ]
    is_sweep = len(chosen) == 1 and len(sizes(run, chosen[0])) > 1
    chart = _by_size(run, chosen[0]) if is_sweep else _by_problem(run, chosen, duels)
    return FirstScreen(
        said, Drawing(dataclasses.replace(chart, name=prefix + NAME), run.label) if chart else None
    )
