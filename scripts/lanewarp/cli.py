"""The command line of `python -m lanewarp`, to which the program hands over, and of pip's `lanewarp-py`."""

import importlib
import sys
from collections.abc import Sequence

from lanewarp.parser import Parser
from lanewarp.terminal import exit_status_of

COMMANDS = {
    "report": "charts, tables and a page, from result files",
    "plot": "one figure of your choosing, as PDF, SVG or PNG",
    "table": "one table of your choosing, as LaTeX, Markdown or CSV",
    "claims": "verdicts on GPU and SIMD folklore",
    "targets": "our kernels against their peers and the limits",
    "advise": "which side to use for a loop of a given size",
    "compare": "what changed between two runs",
}


def _run(arguments: Sequence[str], prog: str) -> int:
    parser = Parser(
        prog=prog, epilog="The commands that measure need the lanewarp program; see docs/install.md."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, so that those that draw nothing start quickly.
        if arguments and arguments[0] == name:
            module = importlib.import_module(f"lanewarp.commands.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    parsed, further = parser.parse_known_args(arguments)
    if further and not hasattr(module, "take_further"):
        parser.error(f"unrecognized arguments: {' '.join(further)}")
    if further:
        module.take_further(parser, parsed, further)
    return int(parsed.run(parsed))


def main(arguments: Sequence[str], prog: str = "lanewarp") -> int:
    """Returns the exit status."""
    return exit_status_of(lambda: _run(arguments, prog))


def console() -> int:
    return main(sys.argv[1:], "lanewarp-py")
