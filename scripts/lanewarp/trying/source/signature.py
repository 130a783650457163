"""Which function is meant, and what its parameters are."""

import re
from collections.abc import Iterator
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying.analysis import Number, Parameter
from lanewarp.trying.source.pragmas import Pragmas
from lanewarp.trying.source.tree import ARRAYS, Node, Unit, kind_of
from lanewarp.trying.source.uses import distinct, free_uses, is_pointer, reached_from

_SIGNED = ("CHAR_S", "SCHAR", "SHORT", "INT", "LONG", "LONGLONG", "WCHAR")
_UNSIGNED = ("BOOL", "CHAR_U", "UCHAR", "USHORT", "UINT", "ULONG", "ULONGLONG", "CHAR16", "CHAR32")
_MOST_NUMBERS = 1024
_QUALIFIERS = re.compile(r"\b(const|volatile|static|restrict|__restrict|__restrict__)\b ?")


class _UnfitError(Exception):
    """Why lanewarp cannot make values of a type."""


def qualified_name(function: Node) -> str:
    names, cursor = [], function.cursor
    while cursor.kind.name != "TRANSLATION_UNIT":
        names += [cursor.spelling] if cursor.spelling and not cursor.is_anonymous() else []
        cursor = cursor.semantic_parent
    return "::".join(reversed(names))


def _line_to_add(function: Node) -> InputError | None:
    loops = (node for node in function.walk() if node.kind == "FOR_STMT" and len(node.children) == 4)
    for loop in loops:
        counters = {
            use.variable for part in loop.children[:3] for use in free_uses(part) if use.mode != "read"
        }
        uses = free_uses(loop.children[3])
        # A loop whose counter indexes nothing is a time step, and its iterations depend on each other.
        if not any(use.variable in counters for use in uses):
            continue
        changed = [use for use in uses if use.mode != "read" and not loop.holds(use.variable)]
        clauses = ""
        for variable in distinct(use.variable for use in changed):
            first = next(use.at.parent for use in changed if use.variable is variable)
            operator = (
                {"++": "+", "--": "+", "-=": "+"}.get(first.operator, first.operator[:-1]) if first else ""
            )
            clauses += (
                f" reduction({operator} : {variable.name})" if operator else f" private({variable.name})"
            )
        file, line = function.unit.line(loop.start)
        cause = (
            f"there is no parallel loop; if the iterations in {function.name} are independent, "
            f"add this above line {line} ({file}:{line}):"
        )
        return InputError(cause, command=f"#pragma omp parallel for{clauses}")
    return None


def chosen_function(unit: Unit, pragmas: Pragmas, name: str | None) -> Node:
    defined = [
        node
        for node in unit.declarations()
        if node.kind in ("FUNCTION_DECL", "FUNCTION_TEMPLATE") and node.body
    ]

    def forks(function: Node) -> bool:
        return any(directive.forks for directive in pragmas.within(function))

    def calls_a_template(function: Node) -> bool:
        return any(one.is_instance and forks(one) for one in reached_from(function))

    # A template has no types, so the plain functions that call it stand for it.
    callers = [
        one for one in defined if one.kind == "FUNCTION_DECL" and one.name != "main" and calls_a_template(one)
    ]
    own = (one for one in defined if forks(one) and not (callers and one.kind == "FUNCTION_TEMPLATE"))
    parallel = list(dict.fromkeys([*own, *callers]))
    listed = ", ".join(dict.fromkeys(function.name for function in parallel))
    found = [one for one in defined if name in (one.name, qualified_name(one))] if name else parallel
    if name and not found:
        raise InputError(
            f"--function: it defines no '{name}'; "
            f"{f'valid: {listed}' if listed else 'it has no parallel loop'}"
        )
    if len(found) > 1 and name:
        raise InputError(f"{name} is overloaded; add a function of another name that calls the one you mean")
    if len(found) > 1:
        raise InputError(f"several functions have parallel loops, so choose one with --function: {listed}")
    if not found or not any(map(forks, (found[0], *reached_from(found[0])))):
        if not found and any(directive.forks for directive in pragmas.all):
            raise InputError(
                "its parallel loops are in a class; add a plain function that calls the one you mean"
            )
        candidates = found or sorted(defined, key=lambda one: not any(map(is_pointer, one.parameters)))
        if advice := next(filter(None, map(_line_to_add, candidates)), None):
            raise advice
        raise InputError(
            "it defines no struct Loop, and no function with a for loop; docs/own-loop.md shows both"
        )
    if found[0].kind == "FUNCTION_TEMPLATE":
        raise InputError(
            f"{found[0].name} is a template; add a function that calls it with your types, "
            "and name that with --function"
        )
    if found[0].name == "main":
        raise InputError("the parallel loop is in main; move it into a function that takes n and the arrays")
    return found[0]


def _unqualified(type: Any) -> str:
    return _QUALIFIERS.sub("", type.get_canonical().spelling).strip()


def _numbers(type: Any, path: str, offset: int) -> Iterator[Number]:
    type, kind = type.get_canonical(), kind_of(type)
    bits = 8 * type.get_size()
    if kind in ("FLOAT", "DOUBLE", *_SIGNED, *_UNSIGNED):
        letter = "i" if kind in _SIGNED else "u" if kind in _UNSIGNED else "f"
        spelling = "_Bool" if kind == "BOOL" else _unqualified(type)
        yield Number(path, offset, f"{letter}{bits}", spelling, [0, 1] if kind == "BOOL" else None)
    elif kind == "ENUM":
        values = [
            one.enum_value for one in type.get_declaration().get_children() if one.kind.is_declaration()
        ] or [0]
        yield Number(path, offset, f"{'i' if min(values) < 0 else 'u'}{bits}", "", [min(values), max(values)])
    elif kind == "COMPLEX":
        for k, part in enumerate(("re", "im")):
            yield from _numbers(type.element_type, f"{path}.{part}", offset + k * bits // 16)
    elif kind == "CONSTANTARRAY" and type.element_count <= _MOST_NUMBERS:
        for k in range(type.element_count):
            yield from _numbers(type.element_type, f"{path}[{k}]", offset + k * type.element_type.get_size())
    elif kind == "RECORD" and type.spelling.removeprefix("const ").startswith("std::complex"):
        yield from _numbers(next(iter(type.get_fields())).type, path, offset)
    elif kind == "RECORD" and bits > 0:
        declaration = type.get_declaration()
        inherits = any(one.kind.name == "CXX_BASE_SPECIFIER" for one in declaration.get_children())
        fields = list(type.get_fields())
        if declaration.location.is_in_system_header and not type.is_pod():
            raise _UnfitError(f"a {_unqualified(type)} owns its memory; add a function that takes a pointer")
        if (
            declaration.kind.name == "UNION_DECL"
            or inherits
            or not fields
            or any(one.is_bitfield() for one in fields)
        ):
            raise _UnfitError(f"{_unqualified(type)} is no plain struct of numbers")
        for field in fields:
            yield from _numbers(
                field.type, f"{path}.{field.spelling}", offset + field.get_field_offsetof() // 8
            )
    elif kind == "POINTER":
        raise _UnfitError(
            "it holds a pointer; add a function that takes each array as a parameter of its own"
        )
    else:
        raise _UnfitError(f"lanewarp has no values of {_unqualified(type)}")


def written_dimensions(parameter: Node) -> list[str]:
    """The text between each pair of brackets."""
    return [_QUALIFIERS.sub("", inner).strip() for inner in re.findall(r"\[([^\]]*)\]", parameter.text)]


def element_and_dimensions(parameter: Node) -> tuple[Any, list[str]]:
    """Of a pointer, which may point to arrays."""
    type, written = parameter.type.get_canonical(), written_dimensions(parameter)
    dimensions = []
    if kind_of(type) == "POINTER":
        type, dimensions, written = type.get_pointee(), [""], ["", *written]
    while kind_of(type) in ARRAYS:
        is_constant = kind_of(type) == "CONSTANTARRAY"
        dimensions.append(str(type.element_count) if is_constant else [*written, "", ""][len(dimensions)])
        type = type.element_type
    return type, dimensions


def is_const_data(parameter: Node) -> bool:
    """libclang moves the const of an array's elements to the array."""
    type = parameter.type.get_canonical()
    inner = type if kind_of(type) in ARRAYS else type.get_pointee()
    return bool(inner.is_const_qualified())


def _parameter(
    name: str, kind: str, is_const: bool, type: Any, dimensions: list[str], place: str
) -> Parameter:
    try:
        numbers = list(_numbers(type, "", 0))
        if len(numbers) > _MOST_NUMBERS:
            raise _UnfitError(f"{_unqualified(type)} has more than the limit of {_MOST_NUMBERS} members")
    except _UnfitError as why:
        raise InputError(f"{place}: {name} cannot be passed, since {why}") from None
    return Parameter(name, kind, is_const, numbers, type.get_size(), _unqualified(type), dimensions)


def parameters_of(function: Node) -> list[Parameter]:
    found = []
    for k, node in enumerate(function.parameters):
        name = node.name or f"unnamed_{k + 1}"
        if is_pointer(node):
            element, dimensions = element_and_dimensions(node)
            found.append(_parameter(name, "pointer", is_const_data(node), element, dimensions, node.place))
        elif kind_of(node.type) == "LVALUEREFERENCE":
            type = node.type.get_canonical().get_pointee()
            kind = "value" if type.is_const_qualified() else "reference"
            found.append(_parameter(name, kind, False, type, ["1"], node.place))
        else:
            found.append(_parameter(name, "value", False, node.type, [], node.place))
    return found


def returned_by(function: Node) -> Parameter | None:
    type, taken = function.cursor.result_type, {node.name for node in function.parameters}
    if kind_of(type) == "VOID":
        return None
    name = next(name for name in ("result", "returned", "returned_value") if name not in taken)
    return _parameter(name, "reference", False, type, ["1"], function.place)
