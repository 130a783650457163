"""The chart of a selection."""

import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from lanewarp.analysis.axes import Key, as_number, names_of
from lanewarp.analysis.problems import place_of, problem_of
from lanewarp.analysis.selection import Selection
from lanewarp.charts import parts, series
from lanewarp.charts.parts import KEPT_TEAM, LOOKS, WIDTH, Look
from lanewarp.charts.series import Series
from lanewarp.charts.style import VARIANT_COLOURS, Chart, legend_points
from lanewarp.errors import InputError

MOST_SERIES = len(parts.MARKERS)
MOST_NAMES = 40


def _looks(selection: Selection, width: float) -> list[Look]:
    """Places and variants have the colours that they have in the report."""
    letters = int((72 * width / legend_points(width) - 4) / 0.6)
    names = [parts.with_powers(name) for name in names_of(selection.apart, selection.points)]
    names = [textwrap.fill(parts.shortened(name, 3 * letters), letters) for name in names]
    by_place = [
        {KEPT_TEAM if one.team == "kept" else LOOKS.get(place_of(one)) for one in cases}
        for cases in ([point.subject.case for point in line.values()] for line in selection.points.values())
    ]
    usual = [look for some in by_place if len(some) == 1 for look in some if look]
    colours: list[str | None] = [None] * len(names)
    if selection.apart[:1] == ["variant"]:
        colours = [VARIANT_COLOURS.get(str(key[0])) for key in selection.points]
    elif len(usual) == len(names) and len(set(usual)) > 1:
        if len(set(usual)) == len(names) and {*selection.apart} <= {
            "place",
            "side",
            "scope",
            "transfer",
            "team",
        }:
            return usual
        colours = [look.colour for look in usual]
    return [parts.nth_look(k, *one) for k, one in enumerate(zip(names, colours, strict=True))]


def _numbers(selection: Selection) -> dict[Key, float] | None:
    """Where each place lies on the x axis, if they are all numbers."""
    if len(selection.along) > 1 or selection.along[0] in ("run", "label", "file"):
        return None
    found = {key: number for key in selection.positions if (number := as_number(key[0] or "")) is not None}
    return found if len(set(found.values())) == len(selection.positions) else None


def _number_axis(axes: Axes, selection: Selection, numbers: Sequence[float]) -> None:
    (axis,) = selection.along
    if axis == "n":
        names = {problem_of(one.run, one.case).size_name for one in selection.subjects}
        parts.size_axis(axes, [int(n) for n in numbers], names.pop() if len(names) == 1 else "n")
        return
    axes.set_xlabel(axis)
    if min(numbers) > 0 and max(numbers) >= 8 * min(numbers):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    elif not all(number.is_integer() for number in numbers):
        return
    axes.set_xticks(
        numbers, [parts.power(int(x)) if x.is_integer() and x > 9999 else f"{x:g}" for x in numbers]
    )


def chart(selection: Selection, name: str, title: str, width: float = WIDTH) -> Chart:
    if len(selection.points) > MOST_SERIES:
        raise InputError(
            f"that makes {len(selection.points)} series, and {MOST_SERIES} can be told apart; "
            f"choose with --where among the values of {', '.join(selection.apart)}"
        )
    numbers = _numbers(selection)
    if numbers is None and len(selection.positions) > MOST_NAMES:
        raise InputError(
            f"that makes {len(selection.positions)} names on x, and {MOST_NAMES} fit; choose with --where"
        )
    at = numbers or {key: float(k) for k, key in enumerate(selection.positions)}
    looks = _looks(selection, width)
    drawn = [
        Series(
            look,
            {at[key]: point.value for key, point in line.items()},
            [at[key] for key, point in line.items() if point.is_inaccurate],
        )
        for look, line in zip(looks, selection.points.values(), strict=True)
    ]
    names = [
        parts.with_powers(name) or "-"
        for name in names_of(selection.along, selection.positions, is_explained=True)
    ]

    def draw(figure: Figure) -> None:
        panel, add_legend = parts.with_legend(figure)
        axes = panel.subplots()
        axes.margins(y=0.07)
        if numbers:
            _number_axis(axes, selection, [float(x) for x in numbers.values()])
            series.lines(axes, drawn, selection.quantity)
        else:
            series.dots(axes, drawn, names, selection.quantity, in_rows=False)
            axes.set_xlabel(", ".join(selection.along))
        add_legend(axes)

    labels = [look.label for look in looks if look.label]
    lines = sum(label.count("\n") + 1 for label in labels)
    legend = 0.17 * math.ceil(lines / parts.legend_columns(labels, width))
    longest = min(max(map(len, names)), 38)
    slanted = 0.04 * longest if not numbers and 0.07 * longest * len(names) > width - 0.7 else 0
    return Chart(name, title, draw, (width, 1 + min(0.5 * width, 2.6) + legend + slanted))
