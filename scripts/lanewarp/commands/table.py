"""`lanewarp table FILE... --rows AXIS --columns AXIS --value QUANTITY --out FILE`: one table of the user's
choosing."""

import argparse

from lanewarp.commands import choosing
from lanewarp.report import chosen
from lanewarp.report.table import latex, titled_markdown

_FORMATS = {".tex": "latex", ".md": "markdown", ".csv": "csv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option, example in (("--rows", "workload"), ("--columns", "scope")):
        parser.add_argument(
            option,
            required=True,
            action="extend",
            type=choosing.axes,
            metavar="AXIS",
            help=f"such as {example}",
        )
    choosing.add_arguments(parser, "--value", _FORMATS)
    parser.add_argument(
        "--width", type=choosing.inches, metavar="LENGTH",
        help="the most that the LaTeX may take, with graphicx; by default the line's",
    )  # fmt: skip


def run(arguments: argparse.Namespace) -> int:
    kind = choosing.format_of(arguments, _FORMATS, "markdown")
    selection = choosing.selection_of(arguments, arguments.columns, arguments.rows)
    label = selection.quantity.label
    table = chosen.table(selection, arguments.out.stem, f"{label}, by {' and '.join(selection.along)}")
    if kind == "csv":
        content = chosen.as_csv(selection)
    else:
        content = latex(table, arguments.width, is_narrow=True) if kind == "latex" else titled_markdown(table)
    choosing.write(arguments.out, content.encode(errors="replace"), selection)
    return 0
