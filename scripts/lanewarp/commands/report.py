"""`lanewarp report FILE... --out DIR`."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis.problems import has_gpu_cases, leading_problems
from lanewarp.analysis.roofline import rooflines
from lanewarp.charts.save import FORMATS
from lanewarp.errors import InputError
from lanewarp.model import Run
from lanewarp.report import arithmetic, page, sections, sentences, tables
from lanewarp.report.energy import energy_table


def _formats(listed: str) -> list[str]:
    names = [name.strip().lower() for name in listed.split(",")]
    if names != ["none"] and (wrong := [name for name in names if name not in FORMATS]):
        raise argparse.ArgumentTypeError(
            f"'{wrong[0]}' is not a format; valid: {', '.join(FORMATS)}, or none"
        )
    return [name for name in FORMATS if name in names]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="several are shown side by side")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="gets index.html, charts and tables"
    )
    parser.add_argument(
        "--formats",
        type=_formats,
        default=FORMATS,
        metavar="LIST",
        help=f"of the files in charts/: some of {','.join(FORMATS)} (all by default), or none",
    )
    parser.add_argument(
        "--without-gpu-show",
        type=Path,
        metavar="RESULTS",
        help="without GPU times, draw those of the newest RESULTS/*/full.json.gz as another machine's",
    )


def _recorded(folder: Path) -> Run | None:
    """By the run's own date: a checkout gives all files one time."""
    runs = []
    for path in sorted(folder.glob("*/full.json.gz")):
        try:
            runs.append(results.load(path))
        except InputError as error:
            print(f"lanewarp: not drawn: {text.printable(str(error))}", file=sys.stderr)
    return max(filter(has_gpu_cases, runs), key=lambda run: run.date, default=None)


def _show_progress(done: int, count: int) -> None:
    line = f"report: {done} of {count} charts"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" if done == count else "", file=sys.stderr, flush=True)
    elif done in (1, count) or done % 10 == 0:
        print(line, file=sys.stderr, flush=True)


def _write(folder: Path, files: Mapping[str, bytes], inputs: Sequence[Path]) -> None:
    for path in (folder / name for name in files):
        if path.exists() and any(path.samefile(one) for one in inputs):
            raise InputError(f"{path}: the report would overwrite this input; choose another --out")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def _summary(label: str, run: Run) -> str:
    table = tables.best_of_each(run, leading_problems(run))
    lines = [label]
    if table.rows:
        lines += ["", text.plain_table(table.header, table.rows), "", table.note]
    if (energy := energy_table(run)).rows:
        lines += ["", text.plain_table(energy.header, energy.rows), "", energy.note]
    lines += [f"{one.problem}: {answer}" for one in rooflines(run) if (answer := arithmetic.answer(one))]
    functions = (problem for problem in leading_problems(run) if problem.size_name and has_gpu_cases(run))
    lines += [f"{problem.name}: {sentences.answer(run, problem)}" for problem in functions]
    lines += [f"note: {note}" for note in sentences.notes(run)]
    return "\n".join([*lines, *(f"warning: {warning}" for warning in sentences.warnings(run)), ""])


def run(arguments: argparse.Namespace) -> int:
    runs = sections.labelled([results.load(path) for path in arguments.files])
    if arguments.out == Path("-"):
        raise InputError("--out -: a report is a folder, and cannot go to standard output")
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out {arguments.out}: {error.strerror}") from None
    elsewhere = None
    if arguments.without_gpu_show and not any(map(has_gpu_cases, runs.values())):
        elsewhere = _recorded(arguments.without_gpu_show)

    report = page.plan(runs, elsewhere)
    _write(arguments.out, page.files_of(report, _show_progress, arguments.formats), arguments.files)
    for label, one in runs.items():
        print(_summary(label, one))
    if report.elsewhere:
        print(f"The charts also show the GPU of another machine: {report.elsewhere.label}")
    print(f"Report: {text.printable(str(arguments.out / page.PAGE))}")
    return 0
