"""Before any timing: whether a function stays in its arrays, and whether its iterations are independent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying import expressions, lengths
from lanewarp.trying.analysis import Analysis
from lanewarp.trying.binding import Binding, filed_roles
from lanewarp.trying.compiling import line_of
from lanewarp.trying.manifest import Function, Manifest
from lanewarp.trying.program import Program

Finding = dict[str, Any]

_TRACE_SECONDS = 600


def _strays(finding: Finding) -> dict[str, Finding]:
    return {
        role: one
        for role, one in finding["arrays"].items()
        if one["lowest"] < 0 or one["highest"] >= one["length"]
    }


def _at(library: Path, offset: int) -> str:
    line = line_of(library, offset)
    return f"{line}: " if line else ""


def _conflict(function: Function, analysis: Analysis, conflict: Finding, library: Path) -> InputError:
    variable = (
        f"the variable {' or '.join(analysis.written_and_shared)}"
        if analysis.written_and_shared
        else "a variable"
    )
    what = f"{conflict['role']}[{conflict['element']}]" if conflict["role"] else variable
    how = "is written by two of them" if conflict["both_write"] else "is written by one and used by another"
    indices = [
        one.role
        for one in function.arrays
        if one.fields[0].type[0] != "f" and not one.is_returned and one.role != conflict["role"]
    ]
    cure = (
        "it needs reduction, private or atomic"
        if not conflict["role"]
        else "an update of a shared element needs atomic"
    )
    cure += (
        f"; if {' or '.join(indices)} has no value twice in your program, give it with --input"
        if indices and conflict["role"]
        else ""
    )
    return InputError(
        f"{_at(library, conflict['offset'])}the iterations of {function.name} depend on each other: "
        f"{what} {how}, so it gets no time ({cure})"
    )


def _whole_values(function: Function, finding: Finding) -> dict[str, int]:
    values = {function.size_name: finding["n"]}
    for scalar in (one for one in function.scalars if one.type[0] != "f"):
        value = expressions.constant(
            expressions.parse(finding["axes"].get(scalar.axis, scalar.values[0].text), "")
        )
        values |= {scalar.name: int(value)} if value and value > 1 else {}
    return values


def _stray_sentences(function: Function, finding: Finding, library: Path) -> Iterator[str]:
    for role, one in _strays(finding).items():
        element = one["lowest"] if one["lowest"] < 0 else one["highest"]
        where = (
            "before the start of the array, which no --length cures"
            if element < 0
            else f"past the array's {one['length']} elements"
        )
        yield (
            f"{_at(library, one['stray_offset'])}at {function.size_name} = {finding['n']}, "
            f"{function.name} reaches {role}[{element}], {where}"
        )


def _require_complete(binding: Binding, findings: Sequence[Finding], library: Path) -> None:
    """Names all that is missing at once. A small size alone may be one that the function was not written
    for."""
    function, request = binding.function, binding.request
    by_axes = {str(one["axes"]): one for one in findings if not one["is_given"]}
    faulty = [
        one for one in (*by_axes.values(), *(one for one in findings if one["is_given"])) if _strays(one)
    ]
    causes = [f"{function.name} needs a value for {', '.join(binding.missing)}"] if binding.missing else []
    causes += _stray_sentences(function, faulty[0], library) if faulty else []
    if not causes:
        return
    guessed, filed = {}, filed_roles(request, function.arrays)
    for role in dict.fromkeys(
        role for finding in faulty for role, one in _strays(finding).items() if one["lowest"] >= 0
    ):
        values = [_whole_values(function, one) for one in findings]
        values = [
            {name: one[name] for name in one if all(name in other for other in values)} for one in values
        ]
        if role in filed:
            causes.append(f"the file of {role} is too short for that")
        elif guess := lengths.guess([one["arrays"][role]["highest"] + 1 for one in findings], values):
            guessed[role] = guess
        else:
            causes.append(f"--length {role}=EXPR sets its length, and --values the range of an index")
    if not (guessed or binding.missing):
        raise InputError("; ".join(causes))
    options = " ".join(f"--length {role}={text}" for role, text in guessed.items())
    how = f"; if it is meant to, {options} makes room:"
    how = "; check the values and lengths in this command:" if binding.missing else how
    raise InputError(
        "; ".join(causes) + how, command=replace(request, lengths=request.lengths | guessed).command
    )


def traced(
    program: Program, manifest: Manifest, binding: Binding, analysis: Analysis, library: Path
) -> list[Finding]:
    """A finding for each size at which it stayed in its arrays. Raises InputError if it is not sound."""
    function = binding.function
    outcome = program.trial(
        manifest, "trace", _TRACE_SECONDS, library=str(library), takes_turns=analysis.can_take_turns
    )
    findings = [one for one in outcome.findings if "arrays" in one]
    last = outcome.findings[-1] if outcome.findings else {}
    # Values that were made up, or read from outside an array, may be the cause of whatever followed.
    if binding.missing or (outcome.status == 0 and "arrays" in last) or any(map(_strays, findings[-1:])):
        _require_complete(binding, findings, library)
    if crash := last.get("crash"):
        raise InputError(_at(Path(function.reference), crash["offset"]) + crash["message"])
    if last.get("varies"):
        raise InputError(
            f"{function.name} gives another result in each call on the same input, "
            "so no answer can be checked; "
            "does it call rand, keep state, or read a variable that it has not set?"
        )
    if conflict := last.get("conflict"):
        raise _conflict(function, analysis, conflict, library)
    if outcome.status != 0:
        raise InputError(f"{function.name}, with its iterations in another order, {outcome.ending}")
    sound = [one for one in findings if not _strays(one)]
    for finding in sound:
        if fault := finding.get("fault"):
            raise InputError(
                f"the iterations of {function.name} depend on each other: in another order, "
                f"at {function.size_name} = {finding['n']}, {fault}"
            )
        for array in function.arrays:
            if array.is_const and finding["arrays"][array.role]["is_written"]:
                raise InputError(f"{function.name} writes {array.role}, although it is const")
    if not analysis.can_take_turns:
        manifest.notes.append(
            f"{function.name} has tasks, sections or locks, so only its results, not its accesses, "
            "show that its iterations are independent"
        )
    if small := [one["n"] for one in findings if _strays(one)]:
        function.least_size = 4 * max(small)
        manifest.notes.append(
            f"{function.name} leaves its arrays at {function.size_name} = {max(small)}, "
            f"so its sizes start at {function.least_size}"
        )
    return [one for one in sound if one["is_given"] or one["n"] >= function.least_size]
