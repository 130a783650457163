"""Joins a function's parameters with the options: its size, its scalars' values, its arrays' lengths."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.trying import adapter, cache, expressions
from lanewarp.trying.analysis import Analysis, Number, Parameter
from lanewarp.trying.expressions import Expression
from lanewarp.trying.manifest import Array, Field, Function, Scalar
from lanewarp.trying.request import Request

# These have a meaning in a case's name.
_IN_CASE_NAMES = ("n", "input", "threads", "team", "cache", "scope", "transfer", "block", "grid")
TAKEN_NAMES = ("claim", "probe", "cpu", "gpu")
# For the command that is suggested when scalars lack values. They differ, so that a length can be told from
# them.
_WHOLE_PLACEHOLDERS = (24, 10, 6, 14, 22, 26)


@dataclass(frozen=True)
class Binding:
    request: Request
    """With a value for every scalar."""
    missing: list[str]
    """The scalars whose values are placeholders."""
    function: Function

    @property
    def axis_arguments(self) -> list[str]:
        lists = (one for one in self.function.scalars if len(one.values) > 1)
        return [f"--axis={one.axis}={','.join(value.text for value in one.values)}" for one in lists]


def _scalars(analysis: Analysis) -> dict[str, Number]:
    values = (one for one in analysis.parameters if not one.is_array)
    return {one.name + number.path: number for one in values for number in one.numbers}


def _axis(name: str) -> str:
    return re.sub(r"\[(\d+)\]", r"_\1", name) + "_" * (name in _IN_CASE_NAMES)


def _size_name(scalars: dict[str, Number], request: Request) -> str | None:
    """None if every integer is set, perhaps in terms of n."""
    whole = [name for name, number in scalars.items() if not number.is_real and number.ends is None]
    if "n" in whole or len(whole) == 1:
        size = "n" if "n" in whole else whole[0]
        if size in request.sets:
            raise InputError(f"--set: {size} is the size, so write --size {request.sets[size]}")
        return size
    return next((name for name in whole if name not in request.sets), None)


def _value(name: str, number: Number, text: str, names: dict[str, str]) -> Expression:
    """A number has one spelling, since it goes into the cases' names."""
    expression = expressions.parse(text, f"--set {name}", names)
    value = expressions.constant(expression)
    if value is None:
        if "/" in expression.text:
            raise InputError(
                f"--set {name}: '{text}' would be part of the cases' names, which / divides; "
                "write n^-1 or n*0.5"
            )
        return expression
    if not number.is_real and value != int(value):
        raise InputError(f"--set {name}: it is a whole number, and {text} is not")
    return expressions.parse(
        str(int(value))
        if value == int(value) and abs(value) < 2**64 and (not number.is_real or abs(value) < 1e15)
        else repr(value),
        name,
    )


def _scalar_values(scalars: dict[str, Number], size: str, request: Request) -> list[Scalar]:
    """Those that others depend on come first."""
    names = {size: size} | {name: name for name in scalars} | ({} if "n" in scalars else {"n": size})
    pending = {
        name: Scalar(
            name,
            _axis(name),
            number.type,
            list(
                {
                    (one := _value(name, number, text, names)).text: one
                    for text in request.sets[name].split(",")
                }.values()
            ),
        )
        for name, number in scalars.items()
        if name != size
    }
    found: list[Scalar] = []
    while pending:
        ready = next(
            (one for one in pending.values() if all(value.names.isdisjoint(pending) for value in one.values)),
            None,
        )
        if ready is None:
            raise InputError(f"--set: the values of {' and '.join(pending)} depend on each other")
        found.append(pending.pop(ready.name))
    return found


def _default_range(number: Number) -> str:
    """Wide integers are mostly indices. Narrow ones are mostly samples or pixels."""
    bits = int(number.type[1:])
    if number.is_real or number.ends:
        return "{}:{}".format(*(number.ends or (0, 1)))
    if bits >= 32:
        return "0:n-1"
    return f"0:{2**bits - 1}" if number.type[0] == "u" else f"{-(2 ** (bits - 1))}:{2 ** (bits - 1) - 1}"


def _value_names(parameter: Parameter, number: Number) -> list[str]:
    """That --values may use for it, the most particular first."""
    path = parameter.name + number.path
    return [path, *(path[: found.start()] for found in reversed(list(re.finditer(r"[.\[]", path))))]


def _array(parameter: Parameter, request: Request, names: dict[str, str], size: str) -> Array:
    fields = []
    for number in parameter.numbers:
        given = next(
            (request.values[name] for name in _value_names(parameter, number) if name in request.values), None
        )
        known = names if given else names | {"n": size}
        ends = (
            expressions.parse(end, f"--values {parameter.name}", known)
            for end in (given or _default_range(number)).split(":")
        )
        fields.append(
            Field(number.path, number.offset, number.type, next(ends), next(ends), given is not None)
        )
    declared = [one or size for one in parameter.dimensions]
    try:
        length = expressions.parse(
            "*".join(f"({one})" if not one.isalnum() else one for one in declared), "", names
        )
    except InputError:  # a dimension that only the compiler can work out
        length = expressions.parse(size, "", names)
    if parameter.name in request.lengths:
        length = expressions.parse(request.lengths[parameter.name], f"--length {parameter.name}", names)
    is_uniform = (
        len({one.type for one in fields}) == 1
        and len(fields) * int(fields[0].type[1:]) == 8 * parameter.bytes
    )
    return Array(
        role=parameter.name,
        access="in" if parameter.is_const else "in_out",
        is_read=True,
        is_const=parameter.is_const,
        is_returned=False,
        unit=fields[0].type if is_uniform else "u8",
        element_bytes=parameter.bytes,
        fields=fields,
        length=length,
        has_given_length=parameter.name in request.lengths,
    )


def _unknown_names(analysis: Analysis, request: Request, scalars: Sequence[str]) -> Iterator[str]:
    arrays = [one for one in analysis.parameters if one.is_array]
    roles = [one.name for one in arrays]
    members = [name for one in arrays for number in one.numbers for name in _value_names(one, number)]
    for option, given, valid, what in (
        ("--set", request.sets, scalars, "scalar parameter"),
        ("--length", request.lengths, roles, "array"),
        ("--values", request.values, members, "array"),
    ):
        for name in given.keys() - valid:
            yield (
                f"{option}: {analysis.name} has no {what} '{name}'; valid: "
                f"{', '.join(dict.fromkeys(valid)) or 'none'}"
            )


def filed_roles(request: Request, arrays: Sequence[Array]) -> set[str]:
    named = {value.partition("=")[0] for _, value in request.given("--input")}
    return {array.role for array in arrays if array.role in named or (named and len(arrays) == 1)}


def bind(analysis: Analysis, request: Request, file: Path) -> Binding:
    """Until the function has been traced, each array that is not const counts as read and written."""
    scalars = _scalars(analysis)
    request = request.without_axes({_axis(name): name for name in scalars})
    if faults := list(_unknown_names(analysis, request, list(scalars))):
        raise InputError("; ".join(faults))
    size = _size_name(scalars, request) or ("size" if "n" in scalars else "n")
    missing = [name for name in scalars if name != size and name not in request.sets]
    whole = iter(_WHOLE_PLACEHOLDERS * len(missing))
    placeholders = {
        name: "0.5" if scalars[name].is_real else str((scalars[name].ends or [next(whole)])[-1])
        for name in missing
    }
    request = replace(request, sets=request.sets | placeholders)

    values = _scalar_values(scalars, size, request)
    names = {size: size} | {name: name for name in scalars} | ({} if "n" in scalars else {"n": size})
    arrays = [_array(one, request, names, size) for one in analysis.parameters if one.is_array]
    filed = [array for array in arrays if array.role in filed_roles(request, arrays)]
    for array in filed:
        if array.unit == "u8" and len({one.type for one in array.fields} | {"u8"}) > 1:
            raise InputError(
                f"--input: the members of {array.role} differ in type, so no file of numbers can fill it"
            )
        # A length that is given says what n is, and the other files have the lengths that they have.
        if not array.has_given_length and any(one.has_given_length and one.length.names for one in filed):
            array.length = expressions.parse("1", "")
    if analysis.returned:
        arrays.append(
            replace(
                _array(analysis.returned, request, names, size), access="out", is_read=False, is_returned=True
            )
        )
    if all(array.is_const for array in arrays):
        raise InputError(
            f"{analysis.name} returns nothing and has no array to write, so it has no result to check"
        )
    is_swept = size in scalars or any(size in value.names for one in values for value in one.values)
    if not is_swept and not any(request.given("--size")):
        raise InputError(
            f"{analysis.name} has no size to sweep, so say how many elements its arrays have: "
            f"{request.command} --size 1000000"
        )

    numbers = sorted(
        ((array, one) for array in arrays for one in array.fields),
        key=lambda pair: (pair[1].type[0] != "f", pair[0].is_returned, pair[0].is_const),
    )
    # A function hides the built-in workload of its name, unless both are asked for.
    is_beside = any(f"own_{analysis.name}" in value.split(",") for _, value in request.given("--workload"))
    function = Function(
        name=f"own_{analysis.name}" if is_beside or analysis.name in TAKEN_NAMES else analysis.name,
        file=file.name,
        sha256=cache.sha256(file),
        formula=analysis.declaration,
        type=numbers[0][1].type,
        size_name=size,
        size_type=scalars[size].type if size in scalars else "i64",
        scalars=values,
        arrays=arrays,
        has_sums=analysis.has_sums,
        has_arithmetic=analysis.has_arithmetic,
        tolerance=request.tolerance,
    )
    return Binding(request, missing, function)


def offer(analysis: Analysis, function: Function, language: str, text: str) -> adapter.Offer:
    """How the function is called in a text. A version of it need not repeat its namespace."""
    is_inside = re.search(rf"\bnamespace\s+{analysis.qualified_name.partition('::')[0]}\b", text)
    name = analysis.qualified_name if is_inside else analysis.name
    places = [function.size_name, *sorted((one.name for one in function.scalars), key=str.encode)]
    roles = [array.role for array in function.arrays]
    arguments = []
    for one in analysis.parameters:
        if one.is_array:
            arguments.append(adapter.array(roles.index(one.name), one, language))
            continue
        listed = ", ".join(
            adapter.number(places.index(one.name + number.path), number, language) for number in one.numbers
        )
        arguments.append(
            listed if not one.is_struct else f"{f'({one.spelling})' * (language == 'c')}{{{listed}}}"
        )
    result = (len(roles) - 1, analysis.returned) if analysis.returned else None
    return adapter.Offer(function.name, function.type, adapter.calls(name, arguments, result, language))
