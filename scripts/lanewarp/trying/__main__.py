"""`python -m lanewarp.trying PROGRAM ARGUMENTS`, which tools/try.sh starts."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from lanewarp import cli
from lanewarp.errors import InputError
from lanewarp.terminal import exit_status_of, say
from lanewarp.trying import cache, function, loop
from lanewarp.trying.manifest import Manifest
from lanewarp.trying.program import Prepared, Program
from lanewarp.trying.request import COMMANDS, Request, parse
from lanewarp.trying.texts import read_source
from lanewarp.trying.versions import Versions

_SOURCE_SUFFIXES = (".c", ".h", ".cpp", ".cc", ".cxx", ".C", ".c++", ".hpp", ".hh", ".hxx")


def _without_function(request: Request, path: Path) -> Prepared:
    """A struct Loop, versions of built-in workloads, or both."""
    given = (request.function, request.sets, request.lengths, request.values, request.tolerance is not None)
    if any(given):
        raise InputError("--function, --set, --length, --values and --tolerance are for a C or C++ function")
    program, manifest = Program(path, request.rest), Manifest(request.recorded)
    versions = Versions(request, program, manifest)
    own = []
    if request.file:
        # Its axis and its name are not known yet, so only the other options can be checked.
        described = replace(program, arguments=loop.other_options(request.file, program.arguments)).describe(
            manifest, plans=False
        )
        name, module = loop.module_of(request, request.file, path, described)
        own, manifest.module = [name], str(module)
    if request.versions:
        described = program.describe(manifest, plans=False)
        defined = versions.add_to_workloads(
            described, described["named_workloads"] or own or list(described["workloads"])
        )
        if defined and not (described["named_workloads"] or own):
            program = replace(program, arguments=[*program.arguments, f"--workload={','.join(defined)}"])
    return Prepared(program, manifest)


def _prepare(request: Request, path: Path) -> Prepared:
    file = request.file
    if file is None or loop.is_loop(file):
        return _without_function(request, path)
    if file.suffix not in _SOURCE_SUFFIXES:
        cure = (
            "a CUDA version goes after --with"
            if file.suffix == ".cu"
            else f"valid endings: {', '.join(_SOURCE_SUFFIXES)}"
        )
        raise InputError(f"{file}: it defines no struct Loop, and is not C or C++; {cure}")
    if not read_source(file).strip():
        raise InputError(
            f"{file}: it is empty, so it defines no struct Loop and no function; docs/own-loop.md shows both"
        )
    return function.prepare(request, file, path)


def _start(request: Request, prepared: Prepared) -> NoReturn:
    """Without a command, `try` ends in a report."""
    for note in prepared.manifest.notes:
        say(note)
    os.environ["LANEWARP_MANIFEST"] = str(prepared.manifest.saved())
    program, arguments = str(prepared.program.path), list(prepared.program.arguments)
    if request.file is None or (arguments and arguments[0] in COMMANDS):
        if prepared.port:
            say(f"the CUDA port is {prepared.port}")
        os.execv(program, [program, *arguments])
    os.environ["LANEWARP_KEEP"] = str(prepared.port or "")
    os.execvp("bash", ["bash", f"{os.environ['LANEWARP_ROOT']}/tools/measure.sh", program, *arguments])


def main(program: str, arguments: Sequence[str]) -> NoReturn:
    request = parse(arguments)
    if request.rest[:1] and request.rest[0] in ("--version", *cli.COMMANDS):  # these need none of the code
        os.execv(program, [program, *request.rest])
    cache.prune()
    _start(request, _prepare(request, Path(program)))


if __name__ == "__main__":
    sys.exit(exit_status_of(lambda: main(sys.argv[1], sys.argv[2:])))
