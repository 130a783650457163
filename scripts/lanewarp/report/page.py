"""All files of a report, by their paths in its folder."""

import base64
import dataclasses
from collections.abc import Callable, Mapping, Sequence

import jinja2

from lanewarp.analysis.problems import leading_problems
from lanewarp.analysis.roofline import rooflines
from lanewarp.charts.save import render_all
from lanewarp.model import Run
from lanewarp.report import arithmetic, citation, sentences, spreadsheet
from lanewarp.report.sections import Section, outline
from lanewarp.report.table import LONG_CELL, latex, markdown, markdown_text

PAGE = "index.html"


def _html(
    runs: Mapping[str, Run], elsewhere: Run | None, sections: Sequence[Section], files: Mapping[str, bytes]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lanewarp.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    described = [
        {
            "label": label,
            "run": run,
            "hardware": citation.hardware(run),
            "answers": [(problem, sentences.answer(run, problem)) for problem in leading_problems(run)]
            + [(one.problem, answer) for one in rooflines(run) if (answer := arithmetic.answer(one))],
            "notes": sentences.notes(run),
            "warnings": sentences.warnings(run),
            "method": citation.method(run),
            "bibtex": citation.bibtex(run),
        }
        for label, run in runs.items()
    ]
    return environment.get_template("page.html").render(
        runs=described,
        elsewhere=elsewhere,
        sections=sections,
        long_cell=LONG_CELL,
        image=lambda name: base64.b64encode(files[f"charts/{name}.svg"]).decode(),
    )


def report_files(
    runs: Mapping[str, Run], elsewhere: Run | None, progress: Callable[[int, int], None]
) -> dict[str, bytes]:
    """`progress` is told how many charts are drawn, and of how many."""
    sections = outline(runs, elsewhere)
    parts = [part for section in sections for part in section.parts]
    drawings = [drawing for part in parts for drawing in part.drawings]
    files: dict[str, bytes] = {}
    for done, (drawing, formats) in enumerate(zip(drawings, render_all(drawings), strict=True)):
        files |= {f"charts/{drawing.chart.name}.{kind}": content for kind, content in formats.items()}
        progress(done + 1, len(drawings))

    texts = {
        "cases.csv": spreadsheet.cases_csv(runs),
        "method.txt": "\n\n".join(map(citation.method, runs.values())) + "\n",
        "citation.bib": "\n".join(dict.fromkeys(map(citation.bibtex, runs.values()))),
    }
    for part in parts:
        for table in part.tables:
            source = part.label or "; ".join(runs)
            table = dataclasses.replace(table, title=f"{table.title} ({source})")
            texts[f"tables/{table.name}.md"] = f"**{markdown_text(table.title)}**\n\n{markdown(table)}"
            texts[f"tables/{table.name}.tex"] = latex(table)
    texts[PAGE] = _html(runs, elsewhere, sections, files)
    return files | {path: content.encode(errors="replace") for path, content in texts.items()}
