"""What `plot` and `table` share: their files, conditions and lengths."""

import argparse
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from lanewarp import results, text
from lanewarp.analysis.quantities import QUANTITIES
from lanewarp.analysis.selection import Request, Selection, select
from lanewarp.errors import InputError
from lanewarp.report import sentences
from lanewarp.report.chosen import caption
from lanewarp.terminal import say

AXES = (
    "An AXIS is run, workload, input, type, cache, n, side, place, scope, transfer, threads, team, variant, "
    "block, grid, or a workload's own, such as selectivity. Of variants and thread counts that you leave "
    "free, the fastest stands. Other free axes take their usual value or are shown apart, and the output "
    "says which."
)
STANDARD_OUTPUT = Path("-")
_INCHES = {"in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27, "bp": 1 / 72}


def inches(length: str) -> float:
    found = re.fullmatch(rf"\s*(\d+\.?\d*|\.\d+)\s*({'|'.join(_INCHES)}|)\s*", length)
    if not found:
        raise argparse.ArgumentTypeError(f"'{length}' is no length; write 3.3in, 8.4cm, 84mm or 240pt")
    value = float(found[1]) * _INCHES[found[2] or "in"]
    if not 1.5 <= value <= 20:
        raise argparse.ArgumentTypeError(f"'{length}' is not between 1.5in and 20in")
    return value


def axes(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def add_arguments(parser: argparse.ArgumentParser, quantity: str, formats: Mapping[str, str]) -> None:
    parser.epilog = AXES
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="result files")
    parser.add_argument(quantity, dest="quantity", required=True, choices=QUANTITIES, help="what is shown")
    parser.add_argument(
        "--where", action="append", default=[], metavar="AXIS=LIST",
        help="only these values, such as type=f32,f64 or n=2^10:2^20",
    )  # fmt: skip
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE",
        help=f"ends in {', '.join(formats)}; - is standard output",
    )  # fmt: skip
    parser.add_argument(
        "--format", choices=dict.fromkeys(formats.values()), help="in place of the name's ending"
    )


def format_of(arguments: argparse.Namespace, formats: Mapping[str, str], piped: str) -> str:
    out = arguments.out
    found = arguments.format or (piped if out == STANDARD_OUTPUT else formats.get(out.suffix.lower()))
    if not found:
        raise InputError(f"--out {out}: the name must end in one of {', '.join(formats)}")
    if out.exists() and any(path.exists() and out.samefile(path) for path in arguments.files):
        raise InputError(f"--out {out}: that would overwrite an input")
    return str(found)


def selection_of(arguments: argparse.Namespace, along: Sequence[str], apart: Sequence[str]) -> Selection:
    where: dict[str, str] = {}
    for condition in arguments.where:
        axis, _, listed = (part.strip() for part in condition.partition("="))
        if not (axis and listed):
            raise InputError(f"--where {condition}: write AXIS=LIST, such as type=f32,f64")
        where[axis] = f"{where[axis]},{listed}" if axis in where else listed
    runs = results.load_distinct(arguments.files)
    return select(runs, Request(QUANTITIES[arguments.quantity], along, apart, where))


def write(out: Path, content: bytes, selection: Selection) -> None:
    """And says what it holds."""
    if out == STANDARD_OUTPUT:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    else:
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            file = out.open("wb")
        except OSError as error:
            raise InputError(f"--out {out}: {error.strerror}") from None
        with file:
            file.write(content)
    for run in dict.fromkeys(one.run for one in selection.subjects):
        for warning in sentences.doubts(run):
            say(f"warning: {run.file_name}: {warning}")
    for axis, values in selection.left_out.items():
        say(f"{axis}={','.join(values)} is not shown: it has no value with these settings")
    by = text.listed([*selection.along, *selection.apart])
    said = f"{selection.quantity.name}, by {by}. {caption(selection)}"
    if out == STANDARD_OUTPUT:
        say(said)
    else:
        print(text.printable(f"{out}: {said}"))
