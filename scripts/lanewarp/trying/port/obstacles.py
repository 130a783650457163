"""What no kernel can do."""

from collections.abc import Iterator

from lanewarp.trying.source.tree import Node, kind_of
from lanewarp.trying.source.uses import calls_in, uses_in

_MATH_HEADERS = ("math.h", "cmath", "tgmath.h", "mathcalls.h", "mathcalls-helper-functions.h", "std_abs.h")
# nvcc compiles their constexpr functions for the device, if it is asked to.
CONSTEXPR_HEADERS = (
    "stl_algobase.h",
    "stl_algo.h",
    "limits",
    "move.h",
    "array",
    "stl_pair.h",
    "bit",
    "initializer_list",
)
_ALSO_ON_THE_DEVICE = ("abs", "labs", "llabs", "memcpy", "memset", "__assert_fail")
_INPUT_AND_OUTPUT = ("stdio.h", "unistd.h", "ostream", "istream", "ostream.h", "fstream")
MEMORY_FUNCTIONS = ("malloc", "calloc", "free", "memcpy", "memset")

_STATEMENTS = {
    "GOTO_STMT": "a goto",
    "CXX_THROW_EXPR": "an exception",
    "CXX_TRY_STMT": "an exception handler",
    "CXX_NEW_EXPR": "new",
    "ASM_STMT": "inline assembly",
}


def _call(call: Node, callee: Node | None, on_host: bool) -> str | None:
    if callee is None:
        return "a call through a function pointer" if call.children and call.name else None
    is_implicit = callee.kind != "FUNCTION_DECL" and (callee.cursor.is_default_method() or not callee.header)
    if callee.is_users and callee.header:
        is_builtin = callee.name.startswith("__builtin")
        return (
            None if callee.body or is_implicit or is_builtin else f"{callee.name} is defined in another file"
        )
    if callee.header in _INPUT_AND_OUTPUT:
        return f"{callee.name} is I/O"
    is_known = callee.name.startswith("__builtin") or callee.name in _ALSO_ON_THE_DEVICE or is_implicit
    is_known |= callee.header in (*_MATH_HEADERS, *CONSTEXPR_HEADERS) or (
        on_host and callee.name in MEMORY_FUNCTIONS
    )
    return None if is_known else f"{callee.name} is a library call"


def obstacles_in(node: Node, *, on_host: bool) -> Iterator[str]:
    """Each with its line. The helpers that it calls are not looked into."""
    for call, callee in calls_in(node):
        if cause := _call(call, callee, on_host):
            yield f"{call.place}: {cause}"
    for use in uses_in(node):
        is_static = use.variable.is_global or use.variable.cursor.storage_class.name == "STATIC"
        if is_static and use.mode != "read":
            yield f"{use.at.place}: it changes {use.variable.name}, which outlives the call"
        elif (
            use.variable.is_global
            and not use.variable.cursor.is_definition()
            and use.variable.cursor.storage_class.name == "EXTERN"
        ):
            yield f"{use.at.place}: {use.variable.name} is defined in another file"
    for one in node.walk():
        kind = kind_of(one.type) if one.kind in ("VAR_DECL", "CALL_EXPR") else ""
        if one.kind in _STATEMENTS and (on_host or one.kind != "GOTO_STMT"):
            yield f"{one.place}: {_STATEMENTS[one.kind]}"
        elif kind in ("LONGDOUBLE", "COMPLEX"):
            yield f"{one.place}: a GPU has no {'long double' if kind == 'LONGDOUBLE' else 'C complex type'}"
        elif kind == "VARIABLEARRAY":
            yield f"{one.place}: {one.name} is a local array of variable length"
