"""All files of a report, by their paths in its folder."""

import base64
import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence

import jinja2

from lanewarp.charts.save import FORMATS, Drawing, render_all
from lanewarp.model import Run
from lanewarp.report import citation, sentences, spreadsheet
from lanewarp.report.first_screen import FirstScreen, first_screen
from lanewarp.report.sections import Section, outline
from lanewarp.report.table import LONG_CELL, latex, titled_markdown

PAGE = "index.html"


@dataclasses.dataclass(frozen=True)
class Report:
    runs: Mapping[str, Run]
    screens: Sequence[FirstScreen]
    """One for each run."""
    sections: Sequence[Section]
    elsewhere: Run | None
    """The run of another machine's GPU, if a chart shows it."""

    @property
    def drawings(self) -> list[Drawing]:
        first = [screen.drawing for screen in self.screens if screen.drawing]
        return first + [one for section in self.sections for part in section.parts for one in part.drawings]


def plan(runs: Mapping[str, Run], elsewhere: Run | None = None) -> Report:
    own = {name for run in runs.values() for name, workload in run.workloads.items() if workload.file}
    if elsewhere and own & elsewhere.workloads.keys():
        elsewhere = None  # a user's function may have the name of a built-in workload
    screens = [first_screen(run, f"{k + 1}-" * (len(runs) > 1)) for k, run in enumerate(runs.values())]
    report = Report(runs, screens, outline(runs, elsewhere), elsewhere)
    is_shown = any(drawing.has_other_gpu for drawing in report.drawings)
    return report if is_shown else dataclasses.replace(report, elsewhere=None)


def html(report: Report, images: Mapping[str, bytes], formats: Sequence[str]) -> str:
    """`images` has each chart's SVG by its name, and `formats` says which files lie beside the page."""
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
            "screen": screen,
            "notes": sentences.notes(run),
            "warnings": sentences.warnings(run),
            "method": citation.method(run),
            "bibtex": citation.bibtex(run),
        }
        for (label, run), screen in zip(report.runs.items(), report.screens, strict=True)
    ]
    return environment.get_template("page.html").render(
        runs=described,
        elsewhere=report.elsewhere,
        sections=report.sections,
        formats=formats,
        long_cell=LONG_CELL,
        # A cell may break before an interval and after a clause, but a number stays with its unit.
        phrases=re.compile(r"(?<=[,;:]) | (?=\()").split,
        image=lambda name: base64.b64encode(images[name]).decode(),
    )


def files_of(
    report: Report, progress: Callable[[int, int], None], formats: Sequence[str] = FORMATS
) -> dict[str, bytes]:
    """`progress` is told how many charts are drawn, and of how many."""
    runs, drawings = report.runs, report.drawings
    files: dict[str, bytes] = {}
    images = {}
    rendered = render_all(drawings, list(dict.fromkeys(("svg", *formats))))
    for done, (drawing, contents) in enumerate(zip(drawings, rendered, strict=True)):
        images[drawing.chart.name] = contents["svg"]
        files |= {f"charts/{drawing.chart.name}.{kind}": contents[kind] for kind in formats}
        progress(done + 1, len(drawings))

    texts = {
        "cases.csv": spreadsheet.cases_csv(runs),
        "method.txt": "\n\n".join(map(citation.latex_method, runs.values())) + "\n",
        "citation.bib": "\n".join(dict.fromkeys(map(citation.bibtex, runs.values()))),
    }
    for part in (part for section in report.sections for part in section.parts):
        for table in part.tables:
            source = part.label or "; ".join(runs)
            table = dataclasses.replace(table, title=f"{table.title} ({source})")
            texts[f"tables/{table.name}.md"] = titled_markdown(table)
            texts[f"tables/{table.name}.tex"] = latex(table)
    texts[PAGE] = html(report, images, formats)
    return files | {path: content.encode(errors="replace") for path, content in texts.items()}
