"""The whole .cu file: what the function needs of the user's text, with its loops as kernels."""

import re
from collections.abc import Sequence

from lanewarp.trying.analysis import Port
from lanewarp.trying.port.context import Context, UnportableError, declared
from lanewarp.trying.port.declarations import keep_what_is_needed
from lanewarp.trying.port.host import HostFunction, comment_start, signature
from lanewarp.trying.port.obstacles import CONSTEXPR_HEADERS
from lanewarp.trying.port.translation import as_cpp
from lanewarp.trying.source.edits import Edits
from lanewarp.trying.source.pragmas import Pragmas
from lanewarp.trying.source.signature import qualified_name
from lanewarp.trying.source.tree import Node, Unit, kind_of
from lanewarp.trying.source.uses import calls_in, reached_from
from lanewarp.trying.texts import FILES

_FROM_C = {
    "restrict": "__restrict__",
    "register": "",
    "_Bool": "bool",
    "_Alignas": "alignas",
    "_Static_assert": "static_assert",
}

_MOST_OBSTACLES = 8

# The templates that a port may start with, and the names by which it uses each file.
_SUPPORT = {
    "ranges.hpp": "",
    "for_each.cuh": "",
    "arrays.hpp": "copy|Rows|rows",
    "operators.hpp": "finish",
    "reduce.cuh": "finish",
    "atomics.cuh": "atomic",
    "scalars.cuh": "store|fetch",
    "memory.cuh": "malloc|calloc|free|mem",
}

_INTRODUCTION = """\
// {name} of {file}, ported to CUDA by lanewarp. Each parallel loop is a kernel; nothing is tuned.
//
//   nvcc -std=c++20 -O3 -arch=native{flags} -c {name}.cu
//
// {declaration};
//
// Its arrays{result} lie in device memory and must not overlap. {waiting}
// Calls must not run at once on several streams.
// Edit it, and `--with {name}.cu` measures it beside the others.
// The function is at the end, after the templates that its kernels use.

"""


def _promotions(context: Context, functions: Sequence[Node]) -> str:
    """C converts a float for `sqrt`, where C++ would choose another function."""
    found = {}
    for call, callee in (one for function in functions for one in calls_in(function)):
        is_library = callee is not None and not callee.is_users and not call.name.startswith("__")
        if (
            callee
            and is_library
            and (callee.header.startswith("math") or callee.name.endswith("abs"))
            and any(kind_of(one.type) != kind_of(one.bare.type) for one in call.arguments)
        ):
            types = [one.spelling for one in callee.type.argument_types()]
            parameters = ", ".join(f"{type} a{k}" for k, type in enumerate(types))
            arguments = ", ".join(f"a{k}" for k in range(len(types)))
            found[call.name] = (
                f"__host__ __device__ inline {callee.cursor.result_type.spelling} {call.name}({parameters}) "
                f"{{ return ::{call.name}({arguments}); }}\n"
            )
    return (
        "".join(["// As in C, these convert their arguments.\n", *found.values(), "\n"])
        if found and context.unit.is_c
        else ""
    )


def _preprocessor_lines(context: Context) -> list[str]:
    """Takes out the directives and the line marks. Returns the includes, which must stand outside the
    namespace."""
    unit, includes = context.unit, []
    for directive in context.pragmas.all:
        context.edits.replace(
            unit.text.rfind("\n", 0, directive.start)
            if unit.text[directive.start] == "#"
            else directive.start,
            directive.end,
            "",
        )
    for line in unit.directives:
        words = [token.text for token in line[1:3]]
        if words[:1] in (["include"], ["line"]) or words == ["pragma", "once"]:
            context.edits.replace(line[0].start, line[-1].end, "")
        text = unit.text[line[0].start : line[-1].end]
        if words[:1] == ["include"] and not re.search(r"\b(omp|\w*intrin|complex)\.h", text):
            includes.append(text.replace("tgmath.h", "math.h"))
    return list(dict.fromkeys(includes))


def _text(context: Context, functions: Sequence[Node], includes: Sequence[str], file: str) -> str:
    entry, name = context.entry, context.name
    scalars = ""
    if context.scalars:
        members = "".join(
            f"  {declared(variable, name=member)};\n" for variable, member in context.scalars.items()
        )
        scalars = (
            f"// What kernels leave for later ones.\nstruct {name('Scalars')} {{\n{members}}};\n"
            f"__device__ {name('Scalars')} {name('scalars')};\n\n"
        )
    first = min(comment_start(one) for one in functions if context.launches(one))
    context.edits.insert(first, scalars, before_others=True)
    body = context.edits.render()
    if context.unit.is_c:
        body = re.sub(rf"\b({'|'.join(_FROM_C)})\b", lambda found: _FROM_C[found[0]], body)
    body = re.sub(r"\n\s*\n", "\n\n", re.sub(r"[ \t]+\n", "\n", body)).strip()
    is_relaxed = any(
        callee and callee.header in CONSTEXPR_HEADERS for one in functions for _, callee in calls_in(one)
    )
    introduction = _INTRODUCTION.format(
        name=entry.name,
        file=file,
        flags=" --expt-relaxed-constexpr" * (is_relaxed or "constexpr" in body),
        declaration=" ".join(signature(context, entry).replace("restrict ", " ").split()),
        result=" and its result" * (entry.cursor.result_type.spelling != "void"),
        waiting="It waits for the stream where it needs a value from the GPU."
        if context.waits
        else "It only queues work on the stream.",
    )
    support = "\n".join(
        (FILES / one).read_text()
        for one, names in _SUPPORT.items()
        if re.search(f"lanewarp::({names})", body)
    )
    own = (
        f"namespace {name('port')} {{\n\n{_promotions(context, functions)}{body}\n\n}}  // namespace "
        f"{name('port')}\n"
    )
    outside, home = (
        f"using {name('port')}::{qualified_name(entry)};",
        qualified_name(entry).rpartition("::")[0],
    )
    return "\n".join(
        [
            introduction + support,
            *includes,
            "",
            own,
            f"namespace {home} {{ {outside} }}\n" if home else f"{outside}\n",
        ]
    )


def ported(original: Unit, function: Node) -> tuple[Port | None, list[str]]:
    """The port if there is one, and what its user should know."""
    place = original.line(function.start)

    def find_entry(unit: Unit) -> Node:
        """Its name may have gained an underscore."""
        alike = (one for one in unit.declarations() if one.body and one.name.startswith(function.name))
        return next(one for one in alike if unit.line(one.start) == place)

    unit = as_cpp(original, find_entry)
    entry = find_entry(unit)
    context = Context(unit, entry, Pragmas(unit), Edits(unit.text))
    includes = _preprocessor_lines(context)
    functions = [entry, *(one for one in reached_from(entry) if one is not entry)]
    for one in filter(context.launches, functions):
        try:
            HostFunction(context, one).port()
        except UnportableError as error:
            context.obstacles[str(error)] = None
    for one in filter(context.launches, context.on_device):
        context.obstacles[f"{one.place}: {one.name} has a parallel loop, and is called from another"] = None
    if context.obstacles:
        listed = list(context.obstacles)
        more = f"; and {len(listed) - _MOST_OBSTACLES} more" if len(listed) > _MOST_OBSTACLES else ""
        return None, [
            f"{function.name} is not ported to the GPU: {'; '.join(listed[:_MOST_OBSTACLES])}{more}"
        ]

    keep_what_is_needed(context)
    if context.serial_places:
        context.notes.append(
            f"{', '.join(dict.fromkeys(context.serial_places))}: serial code touches an array, "
            "so one GPU thread runs it"
        )
    text = _text(context, functions, includes, place[0])
    return Port(text, context.waits, context.suits_mapping), list(dict.fromkeys(context.notes))
