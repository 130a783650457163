"""The two forms of a function that are run but never timed: the reference, and the one that is traced."""

from collections.abc import Iterator, Sequence

from lanewarp.trying.source.edits import Edits
from lanewarp.trying.source.facts import governed, real_sums
from lanewarp.trying.source.loops import nest_of
from lanewarp.trying.source.pragmas import Directive, Pragmas
from lanewarp.trying.source.tree import LOOPS, Node, Unit, is_real
from lanewarp.trying.source.uses import uses_in

_ARITHMETIC = ("+", "-", "*", "/", "+=", "-=", "*=", "/=")
_FREE_CALLS = ("fabs", "abs", "fmin", "fmax", "min", "max", "copysign", "__builtin")
# What a traced loop keeps. Its schedule is replaced, and it always forks.
_TRACED_CLAUSES = (
    "private",
    "firstprivate",
    "lastprivate",
    "shared",
    "reduction",
    "collapse",
    "linear",
    "nowait",
    "copyin",
    "ordered",
)


def _operations(node: Node) -> int:
    """An fma counts as two, any other function of the library as one, and a choice as its cheaper side."""
    if node.kind in ("CXX_UNARY_EXPR", "LAMBDA_EXPR"):
        return 0
    inner = [_operations(child) for child in node.children]
    if node.kind == "CONDITIONAL_OPERATOR":
        return inner[0] + min(inner[1:])
    if node.operator in ("&&", "||"):
        return inner[0]
    own = int(node.operator in _ARITHMETIC and node.kind != "UNARY_OPERATOR")
    if (
        node.kind == "CALL_EXPR"
        and node.target
        and not node.target.is_users
        and not node.name.startswith(_FREE_CALLS)
    ):
        own = 2 if node.name in ("fma", "fmaf") else 1
    is_variable = own and is_real(node.type) and any(not use.variable.is_global for use in uses_in(node))
    return sum(inner) + (own if is_variable else 0)


def _statements(node: Node) -> Iterator[tuple[Node, int]]:
    """Those that stand in the text itself, each with the operations of one execution."""
    if node.is_in_macro or not node.kind.endswith("_STMT") or node.kind in ("DECL_STMT", "RETURN_STMT"):
        is_plain = not any(one.kind in (*LOOPS, "IF_STMT") for one in node.walk() if one.kind != "DO_STMT")
        yield node, _operations(node) if is_plain else 0
        return
    inner = node.children
    if node.kind == "IF_STMT":
        yield node, _operations(inner[0])
        inner = [
            one
            for one in inner[1:]
            if one.start > inner[0].end and node.unit.tokens_in(0, one.start)[-1].text != ";"
        ]
    elif node.kind != "COMPOUND_STMT":
        inner = inner[:1] if node.kind == "DO_STMT" else inner[-1:]
    for child in inner:
        yield from _statements(child)


def counted_statements(functions: Sequence[Node]) -> list[tuple[Node, int]]:
    bodies = {one.start: one.body for one in functions if one.body and not one.body.is_in_macro}
    found = {
        node.start: (node, count) for body in bodies.values() for node, count in _statements(body) if count
    }
    return list(found.values())


def reference_text(unit: Unit, functions: Sequence[Node], pragmas: Pragmas) -> str:
    """It counts its floating-point operations, and keeps the sums of its reductions in long double."""
    edits = Edits(unit.text)
    closings: list[tuple[int, str]] = []
    for statement, directive in governed(functions, pragmas):
        for name in (
            variable.name
            for variable in real_sums(statement, directive)
            if directive.is_loop or directive.forks
        ):
            edits.insert(
                statement.start,
                f"{{ long double lanewarp_{name} = {name}; {{ long double {name} = lanewarp_{name}; ",
            )
            closings.append((statement.stop, f" lanewarp_{name} = {name}; }} {name} = lanewarp_{name}; }}"))
    for statement, count in counted_statements(functions):
        is_alone = statement.parent is not None and statement.parent.kind != "COMPOUND_STMT"
        edits.insert(statement.start, f"{'{ ' * is_alone}LANEWARP_COUNT({count}); ")
        closings.append((statement.stop, " }" * is_alone))
    # Where two end together, the one that began later ends first.
    for offset, closing in reversed(closings):
        edits.insert(offset, closing)
    return edits.render()


def _traced(statement: Node, directive: Directive, pragmas: Pragmas) -> str:
    words = ["parallel"] * directive.forks + ["for"] * directive.is_loop
    kept = [(name, value) for name, value in directive.clauses if name in (*_TRACED_CLAUSES, "num_threads")]
    clauses = [f"{name}({value})" if value else name for name, value in kept]
    # OpenMP allows no schedule on a scan, nor on collapsed loops that form no rectangle.
    is_scan = any("inscan" in value for value in directive.values("reduction"))
    takes_schedule = (
        directive.is_loop
        and not is_scan
        and (directive.depth == 1 or len(nest_of(statement, directive, pragmas)) >= directive.depth)
    )
    return " ".join(["omp", *words, *clauses, *["schedule(static, 1)"] * takes_schedule])


def traced_text(unit: Unit, functions: Sequence[Node], pragmas: Pragmas) -> str:
    """Neighbouring iterations go to different threads."""
    edits = Edits(unit.text)
    for statement, directive in governed(functions, pragmas):
        if (directive.is_loop or directive.forks) and "sections" not in directive.words:
            edits.blank(
                directive.start, directive.end, f'_Pragma("{_traced(statement, directive, pragmas)}")'
            )
    return edits.render()
