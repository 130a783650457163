"""The sections of a report on one run or several."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lanewarp import text
from lanewarp.analysis.problems import leading_problems, problems
from lanewarp.charts import sweeps
from lanewarp.charts.save import Drawing
from lanewarp.charts.style import Chart
from lanewarp.model import Run
from lanewarp.report import tables
from lanewarp.report.contents import CONTENTS, Part, Subject, claims_table
from lanewarp.report.table import Table

__all__ = ["Part", "Section", "Subject", "claims_table", "labelled", "outline"]

Named = TypeVar("Named", Chart, Table)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    introduction: str
    parts: Sequence[Part]


def labelled(runs: Sequence[Run]) -> dict[str, Run]:
    """Several runs are numbered, since two may have one label."""
    if len(runs) == 1:
        return {runs[0].label: runs[0]}
    uses = Counter(run.label for run in runs)
    return {
        f"{index + 1}: {run.label}" + (f" ({run.file_name})" if uses[run.label] > 1 else ""): run
        for index, run in enumerate(runs)
    }


def _side_by_side(runs: Mapping[str, Run]) -> Section:
    shown = dict.fromkeys(one for run in runs.values() for one in leading_problems(run) if not one.input_name)
    charts = (sweeps.machines(runs, problem) for problem in shown)
    drawings = [Drawing(chart, "\n".join(runs)) for chart in charts if chart]
    lines = [
        [row[0], row[1], label, *row[2:]]
        for problem in shown
        for label, run in runs.items()
        if problem in problems(run)
        for row in (one[:9] for one in tables.best_of_each(run, [problem]).rows)
    ]
    header = ("workload", "type", "run", "size", "cache", "where", "best", "time", "GB/s", "of limit")
    table = Table("machines", "The best variants of each run", header, lines)
    introduction = "No winner, crossover or advice pairs the CPU of one run with the GPU of another."
    return Section("machines", "Side by side", introduction, [Part(drawings, [table])])


def outline(runs: Mapping[str, Run], elsewhere: Run | None = None) -> list[Section]:
    """Only the sections that have something to show. Every chart and table has a name of its own."""
    taken: Counter[tuple[type, str]] = Counter()

    def renamed(item: Named, prefix: str) -> Named:
        name = prefix + text.slug(item.name)
        taken[key := (type(item), name.lower())] += 1
        return dataclasses.replace(item, name=name if taken[key] == 1 else f"{name}-{taken[key]}")

    sections = []
    for name, title, introduction, make in CONTENTS:
        parts = []
        for index, (label, run) in enumerate(runs.items()):
            prefix = f"{index + 1}-" if len(runs) > 1 else ""
            for part in make(Subject(label, run, elsewhere)):
                drawings = [
                    dataclasses.replace(one, chart=renamed(one.chart, prefix)) for one in part.drawings
                ]
                filled = [renamed(table, prefix) for table in part.tables if table.rows]
                if drawings or filled or part.finding:
                    parts.append(
                        dataclasses.replace(
                            part, drawings=drawings, tables=filled, label=label if prefix else ""
                        )
                    )
        if parts:
            sections.append(Section(name, title, introduction, parts))
    if len(runs) > 1 and (both := _side_by_side(runs)).parts[0].tables[0].rows:
        sections.insert(0, both)
    return sections
