"""The options of `try` itself. All others are the program's."""

import argparse
import math
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.parser import Parser
from lanewarp.terminal import launcher
from lanewarp.trying import expressions

COMMANDS = ("bench", "verify", "list", "info", "inspect")

_EXAMPLES = """examples:
  {0} try solver.c --function heat --set alpha=0.1 --length u=n*n --length next=n*n
  {0} try sparse.c --size 2003 --input row=m.mtx:indptr --input col=m.mtx:indices --input a=m.mtx:data
  {0} try solver.c verify
  {0} bench --workload reduce --with mine.cu

Every option of bench may follow, or a command such as verify. docs/own-loop.md is the guide."""


def _program_name() -> str:
    name = Path(launcher()).name
    return "./run" if name == "run" else name


@dataclass(frozen=True)
class Request:
    file: Path | None
    function: str | None
    sets: dict[str, str]
    lengths: dict[str, str]
    values: dict[str, str]
    versions: list[Path]
    folders: list[Path]
    macros: list[str]
    libraries: list[str]
    library_folders: list[Path]
    tolerance: float | None
    rest: list[str]
    """For the program."""

    def given(self, option: str) -> Iterator[tuple[int, str]]:
        """Each value of one of the program's options, with its place in `rest`."""
        for k, word in enumerate(self.rest):
            if word.startswith(f"{option}="):
                yield k, word.removeprefix(f"{option}=")
            elif k > 0 and self.rest[k - 1] == option:
                yield k, word

    def without_axes(self, names: dict[str, str]) -> "Request":
        """`--axis AXIS=LIST` becomes `--set`, for each scalar in `names` by its axis."""
        sets, rest = dict(self.sets), list(self.rest)
        for k, value in reversed(list(self.given("--axis"))):
            axis, _, listed = value.partition("=")
            if axis in names:
                sets[names[axis]] = listed
                del rest[k - (rest[k] == value) : k + 1]
        return replace(self, sets=sets, rest=rest)

    def words(self, *, recorded: bool) -> list[str]:
        """Up to the program's own arguments. A result file must hold no path of this machine."""

        def shown(path: Path) -> str:
            return path.name if recorded and (path.is_absolute() or ".." in path.parts) else str(path)

        words = [_program_name() if recorded else launcher()]
        words += ["try", shown(self.file)] if self.file else []
        words += ["--function", self.function] if self.function else []
        for option, pairs in (("--set", self.sets), ("--length", self.lengths), ("--values", self.values)):
            words += [word for name, value in pairs.items() for word in (option, f"{name}={value}")]
        words += [word for path in self.versions for word in ("--with", shown(path))]
        words += [*(f"-I{shown(path)}" for path in self.folders), *(f"-D{macro}" for macro in self.macros)]
        words += [
            *(f"-L{shown(path)}" for path in self.library_folders),
            *(f"-l{name}" for name in self.libraries),
        ]
        return words + ([] if self.tolerance is None else ["--tolerance", f"{self.tolerance:g}"])

    @property
    def recorded(self) -> str:
        return shlex.join(self.words(recorded=True))

    @property
    def command(self) -> str:
        """To paste into a shell."""
        return shlex.join([*self.words(recorded=False), *self.rest])


def _parser() -> Parser:
    parser = Parser(
        prog=f"{_program_name()} try",
        usage="%(prog)s FILE [options] [bench options]",
        description="Measures a C or C++ function with OpenMP loops, or a struct Loop, on CPU and GPU.",
        epilog=_EXAMPLES.format(_program_name()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--function", metavar="NAME", help="needed only if several have parallel loops")
    for option, form, help in (
        ("--set", "NAME=LIST", "the values of a scalar parameter other than the size n"),
        ("--length", "ROLE=EXPR", "an array's elements, such as n*n (default n)"),
        ("--values", "ROLE=LOW:HIGH", "the range of an array's generated values, such as 0:n-1"),
        ("--with", "FILE", "your own version, in C, C++ or CUDA"),
        ("-I", "DIR", "a folder of headers"),
        ("-D", "MACRO", "as for a compiler"),
        ("-L", "DIR", "a folder of libraries"),
        ("-l", "NAME", "a library that the function calls"),
    ):
        parser.add_argument(option, action="append", default=[], metavar=form, help=help)
    parser.add_argument(
        "--tolerance", metavar="T", help="the relative error allowed, in place of the measured bound"
    )
    return parser


def _pairs(option: str, entries: Sequence[str], form: str) -> dict[str, str]:
    pairs = {}
    for entry in entries:
        name, equals, value = (part.strip() for part in entry.partition("="))
        parts = value.split("," if option == "--set" else ":")
        if not (name and equals) or (option != "--set" and len(parts) != form.count(":") + 1):
            raise InputError(f"{option}: '{entry}' is not {form}")
        if name in pairs:
            raise InputError(f"{option}: {name} is given twice")
        pairs[name] = value
        for part in parts:
            expressions.parse(part, f"{option} {name}")
    return pairs


def _tolerance(text: str | None) -> float | None:
    try:
        if text is None or 0 <= float(text) < math.inf:
            return None if text is None else float(text)
    except ValueError:
        pass
    raise InputError(f"--tolerance: '{text}' is not a number of 0 or more")


def _existing(name: str) -> Path:
    """An example may be named without its folder, as a result file records it."""
    example = Path(os.environ["LANEWARP_ROOT"], "examples", Path(name).name)
    if Path(name).exists():
        return Path(name)
    if example.is_file() and Path(name).parent.name in ("", "examples"):
        return example
    raise InputError(f"{name}: no such file")


def _with_command_first(words: list[str]) -> list[str]:
    """It may stand anywhere, since few can tell the options of `try` from the program's."""
    for k, word in enumerate(words):
        if word in COMMANDS and (k == 0 or not words[k - 1].startswith("--") or "=" in words[k - 1]):
            return [word, *words[:k], *words[k + 1 :]]
    return words


def parse(arguments: Sequence[str]) -> Request:
    is_try = arguments[:1] == ["try"]
    parser = _parser()
    own, rest = parser.parse_known_args(arguments[is_try:])
    if is_try and (not rest or rest[0].startswith("-")):
        raise InputError(f"{parser.format_usage().strip()}; docs/own-loop.md shows how")
    request = Request(
        file=_existing(rest[0]) if is_try else None,
        function=own.function,
        sets=_pairs("--set", own.set, "NAME=LIST"),
        lengths=_pairs("--length", own.length, "ROLE=EXPR"),
        values=_pairs("--values", own.values, "ROLE=LOW:HIGH"),
        versions=list(dict.fromkeys(map(_existing, vars(own)["with"]))),
        folders=list(map(Path, own.I)),
        macros=own.D,
        libraries=own.l,
        library_folders=list(map(Path, own.L)),
        tolerance=_tolerance(own.tolerance),
        rest=_with_command_first(rest[is_try:]),
    )
    for folder in (*request.folders, *request.library_folders):
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
    outs = [Path(value) for option in ("--out", "--benchmark_out") for _, value in request.given(option)]
    for file in (*filter(None, [request.file]), *request.versions):
        if any(out.exists() and out.samefile(file) for out in outs):
            raise InputError(f"--out: {file} is also your code, and would be lost")
    return request
