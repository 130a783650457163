"""A run as it prints and as a notebook shows it: the report's first screen."""

import base64

import jinja2

from lanewarp.charts.save import render
from lanewarp.model import Run
from lanewarp.report import sentences
from lanewarp.report.first_screen import first_screen


def as_text(run: Run) -> str:
    remarks = [f"note: {note}" for note in sentences.notes(run)]
    remarks += [f"warning: {warning}" for warning in sentences.warnings(run)]
    return "\n".join([run.label, *first_screen(run).sentences, *remarks])


def as_html(run: Run) -> str:
    screen = first_screen(run)
    # Every notebook viewer shows a PNG, and some take an SVG out.
    image = screen.drawing and base64.b64encode(render(screen.drawing, ["png"])["png"]).decode()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lanewarp.api"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("run.html").render(
        run=run, screen=screen, image=image, notes=sentences.notes(run), warnings=sentences.warnings(run)
    )
