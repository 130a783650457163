"""A parallel loop, and what OpenMP makes of each variable in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from lanewarp.trying.port import atomics
from lanewarp.trying.port.context import (
    Context,
    UnportableError,
    declared,
    element_of,
    spelled,
    varying_dimensions,
)
from lanewarp.trying.port.obstacles import obstacles_in
from lanewarp.trying.source.facts import governed
from lanewarp.trying.source.loops import Loop, nest_of, only_statement
from lanewarp.trying.source.pragmas import Directive
from lanewarp.trying.source.signature import element_and_dimensions
from lanewarp.trying.source.tree import ARRAYS, LOOPS, VARIABLES, Node, kind_of
from lanewarp.trying.source.uses import (
    calls_in,
    distinct,
    free_uses,
    is_memory,
    is_pointer,
    reached_from,
    uses_in,
)

_OPERATORS = {"+": "Plus", "-": "Plus", "*": "Times", "min": "Min", "max": "Max", "&&": "And", "||": "Or"}
_OPERATORS |= {"&": "BitAnd", "|": "BitOr", "^": "BitXor"}
# Kernels follow one another, and each statement between them runs once, so these need nothing more.
IMPLIED = (("single",), ("master",), ("masked",), ("simd",), ("target", "data"))


def adds_a_partial_sum(context: Context, statement: Node) -> bool:
    """As `sum += own`, under atomic or critical. The port has all threads' shares in `own`, and adds it
    once."""
    update = only_statement(statement).bare
    return update.operator == "+=" and update.children[1].variable in context.partial_sums


def use_rows(context: Context, code: Node) -> None:
    """C++ has no pointer to an array of variable length."""
    for node in code.walk():
        dimensions = varying_dimensions(node) if node.kind in VARIABLES and not node.is_in_macro else []
        if dimensions and node.kind == "PARM_DECL":
            context.edits.replace(node.start, node.end, declared(node))
        elif dimensions and "=" in node.text:
            value = node.children[-1].bare
            data = context.text(value.children[-1] if value.kind == "CSTYLE_CAST_EXPR" else value)
            rows = f"lanewarp::rows(({element_of(node)} *)({data}), {', '.join(dimensions)})"
            context.edits.replace(node.start, node.end, f"auto {node.name} = {rows}")


def _pass_constants_by_value(context: Context, code: Node) -> None:
    """A kernel knows the value of a global constant, but not its address, which `std::min` would take."""
    for call, callee in calls_in(code):
        if callee and any(kind_of(one.type) == "LVALUEREFERENCE" for one in callee.parameters):
            for argument in call.arguments:
                variable = argument.variable
                if variable and variable.is_global and not is_memory(variable) and not argument.is_in_macro:
                    context.edits.replace(
                        argument.start, argument.end, f"static_cast<{spelled(variable)}>({argument.text})"
                    )


def adopt_for_device(context: Context, code: Node) -> None:
    """Makes code and the helpers that it calls fit to run in a kernel."""
    helpers = [helper for helper in reached_from(code) if helper not in context.on_device]
    context.on_device.update(dict.fromkeys(helpers))
    for one in (code, *helpers):
        context.obstacles.update(dict.fromkeys(obstacles_in(one, on_host=False)))
        use_rows(context, one)
        _pass_constants_by_value(context, one)
    # Templates and overloads can reach one piece of text twice.
    for statement, directive in {one[1]: one for one in governed([code, *helpers], context.pragmas)}.values():
        if adds_a_partial_sum(context, statement):
            continue
        if directive.words == ("atomic",):
            if {"read", "write"}.isdisjoint(name for name, _ in directive.clauses):
                atomics.make_atomic(context, statement)
        elif directive.words not in IMPLIED and not (directive.forks and directive.is_loop):
            raise UnportableError(
                statement, f"omp {' '.join(directive.words)} has no counterpart in a kernel"
            )


@dataclass
class ParallelLoop:
    nest: list[Loop]
    private: list[Node]
    first_private: list[Node]
    reductions: dict[Node, str]
    shared: list[Node]
    """The variables that its iterations write, by `atomic` or all with one value."""
    each: int
    """Iterations for each thread."""

    @property
    def body(self) -> Node:
        return self.nest[-1].body


def _iterations_for_each_thread(body: Node, reduces: bool) -> int:
    """Enough that about 16 bytes of each array are in flight, unless the body has a loop to do that."""
    code = [node for one in (body, *reached_from(body)) for node in one.walk()]
    if any(node.kind in LOOPS and not node.is_in_macro for node in code):
        return 1
    arrays = [
        use.variable
        for use in free_uses(body)
        if use.variable.kind == "PARM_DECL" and is_pointer(use.variable)
    ]
    narrowest = min((element_and_dimensions(one)[0].get_size() for one in arrays), default=8)
    return 8 if reduces or narrowest < 4 else 4 if narrowest <= 8 else 2


def parallel_loop(
    context: Context, statement: Node, directives: Sequence[Directive], regions: Sequence[Node]
) -> ParallelLoop:
    """`directives` are the loop's own, last, and those of the parallel regions that it lies in."""
    nest = nest_of(statement, directives[-1], context.pragmas)
    if not nest:
        raise UnportableError(statement, "this loop is no plain for loop with a counter")
    for clause in ("lastprivate", "linear", "ordered", "copyin"):
        if directives[-1].values(clause):
            raise UnportableError(statement, f"the clause {clause} has no counterpart in a kernel")
    body, counters = nest[-1].body, [loop.counter for loop in nest]
    uses = [use for use in free_uses(body) if use.variable not in counters]
    variables = distinct(use.variable for use in uses)
    written = distinct(use.variable for use in uses if use.mode != "read")

    def named(clause: str) -> list[Node]:
        return [
            one
            for one in variables
            if any(one.name in directive.names_in(clause) for directive in directives)
        ]

    reductions: dict[Node, str] = {}
    for name, operator in (found for directive in directives for found in directive.reductions):
        for variable in (one for one in variables if one.name == name):
            if is_pointer(variable):
                for update in atomics.updates_of(variable, body):
                    atomics.make_atomic(context, update)
            elif operator not in _OPERATORS or kind_of(variable.type) in (
                *ARRAYS,
                "RECORD",
                "LVALUEREFERENCE",
            ):
                raise UnportableError(
                    statement, f"only plain variables and arrays that are passed can be reduced, not {name}"
                )
            else:
                reductions[variable] = _OPERATORS[operator]

    # OpenMP makes private what is declared in the region, and the counters of the inner loops that it
    # governs.
    inner = (nest_of(one, directive, context.pragmas) for one, directive in governed([body], context.pragmas))
    implied = [loop.counter for loops in inner for loop in loops]
    of_thread = [one for one in written if any(region.holds(one) for region in regions)]
    for variable in of_thread:
        if all(
            use.at.parent and use.at.parent.operator in ("+=", "-=", "++")
            for use in uses
            if use.variable is variable
        ):
            reductions[variable] = "Plus"
            context.partial_sums.add(variable)
    implied += [one for one in of_thread if one not in reductions]
    first_private = [one for one in named("firstprivate") if one in written]
    private = [one for one in distinct([*named("private"), *implied]) if one in written]
    for variable in private:
        if (
            next(use for use in uses if use.variable is variable).mode == "updated"
            and kind_of(variable.type) not in (*ARRAYS, "RECORD")
            and not _is_filled(variable, body)
        ):
            raise UnportableError(
                statement, f"each thread carries {variable.name} from one iteration to the next"
            )
    shared = [
        one for one in written if one not in (*private, *first_private, *reductions) and not is_memory(one)
    ]
    adopt_for_device(context, body)
    each = _iterations_for_each_thread(body, bool(reductions))
    context.suits_mapping &= each > 1
    if only_statement(body).kind == "FOR_STMT" and directives[-1].depth == len(nest) == 1:
        context.notes.append(
            f"{statement.place}: each GPU thread runs the whole inner loop; "
            "if its iterations are independent, collapse(2) shares them out"
        )
    return ParallelLoop(nest, private, first_private, reductions, shared, each)


def _is_filled(variable: Node, body: Node) -> bool:
    """Whether its first use hands it to a function, as in `sincos(x, &s, &c)`."""
    first = next(use.at for use in uses_in(body) if use.variable is variable)
    return first.parent is not None and (first.parent.operator == "&" or first.parent.kind == "CALL_EXPR")
