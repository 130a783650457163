"""Reads a request as JSON from standard input, and prints the analysis or the cause of a refusal."""

import dataclasses
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.trying.analysis import Analysis
from lanewarp.trying.port.file import ported
from lanewarp.trying.source import facts, instrument, signature
from lanewarp.trying.source.includes import flattened
from lanewarp.trying.source.pragmas import Pragmas
from lanewarp.trying.source.tree import Unit
from lanewarp.trying.source.uses import reached_from


def analyse(
    file: Path, name: str | None, language: str, flags: Sequence[str], macros: Sequence[str]
) -> Analysis:
    flags = [
        *flags,
        f"-x{language}",
        "-D_OPENMP=201511",
        "-w",
        "-std=gnu17" if language == "c" else "-std=gnu++20",
    ]
    text, included = flattened(file, flags, macros)
    unit = Unit(text, flags)
    pragmas = Pragmas(unit)
    try:
        function = signature.chosen_function(unit, pragmas, name)
    except InputError as error:
        raise InputError(f"{file.name}: {error}", command=error.command) from None
    parameters, returned = signature.parameters_of(function), signature.returned_by(function)
    functions = [function, *reached_from(function)]
    port, notes = ported(unit, function)
    head = unit.text[function.start : (function.body or function).start]
    return Analysis(
        name=function.name,
        qualified_name=signature.qualified_name(function),
        language=language,
        declaration=" ".join(head.encode("latin-1").decode(errors="replace").split()),
        parameters=parameters,
        returned=returned,
        included=included,
        text=text,
        reference_text=instrument.reference_text(unit, functions, pragmas),
        traced_text=instrument.traced_text(unit, functions, pragmas),
        port=port,
        notes=[*facts.remarks(functions, pragmas), *notes],
        element_wise_over=facts.element_wise_over(function, pragmas),
        has_arithmetic=bool(instrument.counted_statements(functions)),
        has_sums=facts.has_sums(functions, pragmas),
        decides_on_floats=facts.decides_on_floats(functions),
        can_take_turns=facts.can_take_turns(functions, pragmas),
        written_and_shared=facts.written_and_shared(functions, pragmas),
        only_read=[one.name for one in function.parameters if facts.is_only_read(function, one)],
        branches_on=facts.branches_on(function),
    )


def main() -> None:
    sys.setrecursionlimit(20_000)  # a long sum is a deep tree
    request = json.load(sys.stdin)
    try:
        analysis = analyse(Path(request.pop("file")), **request)
        print(json.dumps({"analysis": dataclasses.asdict(analysis)}))
    except InputError as error:
        print(json.dumps({"refusal": str(error)} | {"details": error.details, "command": error.command}))


if __name__ == "__main__":
    main()
