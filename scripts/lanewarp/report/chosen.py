"""The table of a selection, and its numbers as CSV."""

import csv
import io

from lanewarp import text
from lanewarp.analysis.axes import names_of
from lanewarp.analysis.problems import problem_of
from lanewarp.analysis.quantities import ENERGY, SHARE
from lanewarp.analysis.selection import Point, Selection
from lanewarp.report.spreadsheet import cell
from lanewarp.report.table import Table

_NOUNS = {"cpu-variant": "CPU variant", "threads": "thread count"}


def caption(selection: Selection) -> str:
    """How the free axes were settled, and on which machines."""
    points = [point for line in selection.points.values() for point in line.values()]
    settings = ", ".join(f"{axis}={value}" for axis, value in selection.settings.items())
    fastest = text.listed([_NOUNS.get(axis, axis) for axis in selection.fastest_of])
    alone = text.listed(selection.single_threaded)
    sized = {one.case.workload: problem_of(one.run, one.case).size_name for one in selection.subjects}
    said = [
        f"For {settings}." * bool(settings),
        f"Each value is that of the fastest {fastest}." * bool(fastest),
        f"Only one thread ran {alone}." * bool(alone),
        *(
            f"The energy of {name} is divided by its {n}."
            for name, n in sized.items()
            if n and selection.quantity is ENERGY
        ),
        "Medians, with 95% intervals."
        if any(point.value.bounds for point in points)
        else "There are too few readings for intervals.",
        "A share is not given where its interval is too wide."
        * (selection.quantity is SHARE and not all(text.is_clear(point.value) for point in points)),
        f"Measured on {'; '.join(dict.fromkeys(one.run.label for one in selection.subjects))}.",
    ]
    return " ".join(filter(None, said))


def _written(selection: Selection, point: Point | None) -> str:
    if point is None:
        return "-"
    words = text.with_mu(selection.quantity.written(point.value)).removesuffix(" (no interval)")
    return words + ", inaccurate" * point.is_inaccurate


def table(selection: Selection, name: str, title: str) -> Table:
    is_one_axis = len(selection.along) == 1
    columns = names_of(
        selection.along, selection.positions, is_explained=selection.along[0] == "n" and is_one_axis
    )
    keys = list(selection.points)
    stubs = []
    for k, axis in enumerate(selection.apart):
        values = list(dict.fromkeys((key[k],) for key in keys))
        names = dict(zip(values, names_of([axis], values, is_explained=True), strict=True))
        stubs.append([names[key[k],] or "-" for key in keys])
    rows = [
        [*(stub[row] for stub in stubs), *(_written(selection, line.get(at)) for at in selection.positions)]
        for row, line in enumerate(selection.points.values())
    ]
    return Table(name, title, [*selection.apart, *(one or "-" for one in columns)], rows, caption(selection))


def as_csv(selection: Selection) -> str:
    """Each column is three: the median and its interval's ends. A fourth marks any inaccurate cases."""
    header: list[object] = [*selection.apart]
    rows: list[list[object]] = [list(key) for key in selection.points]
    for at in selection.positions:
        name = (
            " ".join(filter(None, at))
            if at[0] or selection.along[0] != "scope"
            else " ".join(("cpu", *filter(None, at)))
        )
        points = [line.get(at) for line in selection.points.values()]
        is_marked = any(point and point.is_inaccurate for point in points)
        name = name or "none"
        header += [name, f"{name}_low", f"{name}_high", *[f"{name}_inaccurate"] * is_marked]
        for row, point in zip(rows, points, strict=True):
            numbers = (point.value.value, point.value.low, point.value.high) if point else (None,) * 3
            row += [None if number is None else float(f"{number:.9g}") for number in numbers]
            row += [int(point.is_inaccurate) if point else None] * is_marked
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(cell, row) for row in (header, *rows))
    return buffer.getvalue()
