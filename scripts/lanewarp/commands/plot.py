"""`lanewarp plot FILE... --x AXIS --y QUANTITY --out FILE`: one figure of the user's choosing."""

import argparse

from lanewarp import text
from lanewarp.analysis.axes import PLACING_AXES
from lanewarp.charts import chosen, save
from lanewarp.charts.parts import WIDTH, with_powers
from lanewarp.commands import choosing
from lanewarp.report.chosen import caption

_FORMATS = {f".{kind}": kind for kind in save.FORMATS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--x", required=True, type=choosing.axes, metavar="AXIS", help="such as n")
    parser.add_argument(
        "--series", action="extend", type=choosing.axes, metavar="AXIS",
        help="a line for each of its values; by default for each place: the CPU, and each scope and transfer",
    )  # fmt: skip
    choosing.add_arguments(parser, "--y", _FORMATS)
    parser.add_argument(
        "--width",
        type=choosing.inches,
        default=WIDTH,
        metavar="LENGTH",
        help=f"such as 3.3in or 84mm; {WIDTH}in by default",
    )
    parser.add_argument(
        "--height", type=choosing.inches, metavar="LENGTH", help="by default what the legend needs"
    )
    parser.add_argument("--title", default="", help="there is none by default")
    parser.add_argument(
        "--bare", action="store_true", help="without the small print, for a caption of your own"
    )


def run(arguments: argparse.Namespace) -> int:
    kind = choosing.format_of(arguments, _FORMATS, "svg")
    usual = [] if {*arguments.x} & {*PLACING_AXES} else ["place"]
    selection = choosing.selection_of(arguments, arguments.x, arguments.series or usual)
    chart = chosen.chart(selection, arguments.out.stem, text.printable(arguments.title), arguments.width)
    small_print = "" if arguments.bare else with_powers(caption(selection))
    drawing = save.Drawing(chart, small_print, for_print=True, height=arguments.height)
    choosing.write(arguments.out, save.render(drawing, [kind])[kind], selection)
    return 0
