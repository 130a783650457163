"""What the check and the timing need to know of a function's source."""

from collections.abc import Iterator, Sequence

from lanewarp.trying.source.loops import nest_of, only_statement
from lanewarp.trying.source.pragmas import Directive, Pragmas
from lanewarp.trying.source.tree import LOOPS, Node, is_real, kind_of
from lanewarp.trying.source.uses import calls_in, free_uses, is_pointer, mode_of, reached_from, uses_in

_COMPARISONS = ("<", ">", "<=", ">=", "==", "!=")
_BRANCHES = ("IF_STMT", "WHILE_STMT", "CONDITIONAL_OPERATOR", "SWITCH_STMT")
# With these a thread may wait for another anywhere.
_WAITING = frozenset(("task", "taskloop", "sections", "ordered", "scan", "copyprivate", "flush", "cancel"))


def _nodes(functions: Sequence[Node]) -> Iterator[Node]:
    return (node for function in functions for node in function.walk())


def governed(functions: Sequence[Node], pragmas: Pragmas) -> Iterator[tuple[Node, Directive]]:
    """Each statement that has a directive, with it."""
    starts = {directive.statement_start for directive in pragmas.all}
    for node in _nodes(functions):
        if node.start in starts:
            yield from ((node, directive) for directive in pragmas.on(node))


def real_sums(statement: Node, directive: Directive) -> list[Node]:
    """The floating-point variables that its reductions add to."""
    names = [name for name, operator in directive.reductions if operator in "+-"]
    variables = dict.fromkeys(use.variable for use in free_uses(statement))
    return [one for one in variables if one.name in names and is_real(one.type)]


def _truncates(node: Node) -> bool:
    is_cast = node.kind == "UNEXPOSED_EXPR" or node.kind.endswith("CAST_EXPR")
    is_rounding = node.kind == "CALL_EXPR" and node.name.startswith(
        ("floor", "ceil", "trunc", "round", "lround", "rint", "lrint", "fmod")
    )
    from_real = is_cast and bool(node.children) and is_real(node.children[-1].type)
    return is_rounding or (from_real and not is_real(node.type) and kind_of(node.type) != "VOID")


def decides_on_floats(functions: Sequence[Node]) -> bool:
    """Then a last bit may change a result altogether."""
    return any(
        _truncates(node) or (node.operator in _COMPARISONS and is_real(node.children[0].type))
        for node in _nodes(functions)
    )


def has_sums(functions: Sequence[Node], pragmas: Pragmas) -> bool:
    """Of floating-point numbers, in a function that surely stands small whole numbers as its input."""
    if any(_truncates(node) or node.kind in ("WHILE_STMT", "GOTO_STMT") for node in _nodes(functions)):
        return False
    return any(
        real_sums(statement, directive) or (directive.words == ("atomic",) and is_real(statement.type))
        for statement, directive in governed(functions, pragmas)
    )


def can_take_turns(functions: Sequence[Node], pragmas: Pragmas) -> bool:
    directives = [one for function in functions for one in pragmas.within(function)]
    words = {word for one in directives for word in (*one.words, *(name for name, _ in one.clauses))}
    locks = any(
        call.name.startswith("omp_") and "lock" in call.name for one in functions for call, _ in calls_in(one)
    )
    return _WAITING.isdisjoint(words) and not locks


def element_wise_over(function: Node, pragmas: Pragmas) -> str | None:
    statement = only_statement(function.body or function)
    directives = pragmas.on(statement)
    if len(directives) != 1 or not directives[0].is_loop or directives[0].reductions:
        return None
    nest = nest_of(statement, directives[0], pragmas)
    if len(nest) != 1 or (size := nest[0].bound.variable) not in function.parameters:
        return None
    loop = nest[0]

    def is_own_element(node: Node) -> bool:
        above = next((one for one in node.ancestors() if one.kind != "UNEXPOSED_EXPR"), None)
        if (
            above is None
            or above.kind != "ARRAY_SUBSCRIPT_EXPR"
            or (above.parent and above.parent.operator == "&")
        ):
            return False
        return (
            above.children[0].variable in function.parameters and above.children[1].variable is loop.counter
        )

    for use in free_uses(loop.body):
        is_indexed = use.variable is loop.counter or is_pointer(use.variable)
        if (not is_own_element(use.at)) if is_indexed else (use.variable is size or use.mode != "read"):
            return None
    counts_up = (loop.first.text, loop.comparison, loop.step, loop.goes_down) == ("0", "<", None, False)
    return size.name if size and counts_up else None


def written_and_shared(functions: Sequence[Node], pragmas: Pragmas) -> list[str]:
    names = []
    for statement, directive in governed(functions, pragmas):
        if directive.is_loop and directive.forks and (nest := nest_of(statement, directive, pragmas)):
            named = [
                *directive.names_in("private"),
                *directive.names_in("firstprivate"),
                *dict(directive.reductions),
            ]
            written = (use.variable.name for use in free_uses(nest[-1].body) if use.mode != "read")
            names += [name for name in written if name not in named]
    return list(dict.fromkeys(names))


def is_only_read(function: Node, parameter: Node) -> bool:
    """Of an array: whether each use loads an element, or hands it on as const."""

    def loads(node: Node) -> bool:
        while node.parent and node.parent.kind in ("UNEXPOSED_EXPR", "PAREN_EXPR"):
            node = node.parent
        if node.type.get_pointee().is_const_qualified():
            return True
        above = node.parent
        return (
            above is not None
            and above.kind == "ARRAY_SUBSCRIPT_EXPR"
            and above.children[0] is node
            and mode_of(above) == "read"
        )

    return all(loads(use.at) for use in uses_in(function) if use.variable is parameter)


def _is_compared(node: Node) -> bool:
    above = next((one for one in node.ancestors() if one.kind not in ("UNEXPOSED_EXPR", "PAREN_EXPR")), node)
    return above.operator in (*_COMPARISONS, "++", "--", "+=", "-=") or above.kind == "VAR_DECL"


def branches_on(function: Node) -> list[str]:
    """Follows values through assignments and calls, without regard to their order."""
    functions = [function, *reached_from(function)]
    flows: list[tuple[Node, list[Node]]] = []
    deciding: set[Node] = set()

    def variables(*nodes: Node) -> list[Node]:
        return [use.variable for use in uses_in(*nodes)]

    def values(*nodes: Node) -> list[Node]:
        """Comparing two pointers looks at no element."""
        return [
            use.variable
            for use in uses_in(*nodes)
            if not _is_compared(use.at) or not is_pointer(use.variable)
        ]

    for node in _nodes(functions):
        if node.kind in _BRANCHES or node.operator in ("&&", "||"):
            deciding.update(values(node.children[0]))
        elif node.kind in ("FOR_STMT", "DO_STMT"):
            deciding.update(values(*(node.children[:-1] if node.kind == "FOR_STMT" else node.children[1:])))
        elif node.kind == "ARRAY_SUBSCRIPT_EXPR":
            deciding.update(values(node.children[1]))
        elif node.kind == "VAR_DECL":
            flows.append((node.unit.declaration(node.cursor), variables(node)))
        elif node.operator == "=" or node.kind == "COMPOUND_ASSIGNMENT_OPERATOR":
            flows += [(target, variables(node.children[1])) for target in variables(node.children[0])[:1]]
        elif node.kind == "CALL_EXPR" and node.target and node.target.is_users:
            flows += [
                (to, variables(given))
                for to, given in zip(node.target.parameters, node.arguments, strict=False)
            ]
    while more := {one for target, sources in flows if target in deciding for one in sources} - deciding:
        deciding |= more
    return [one.name for one in function.parameters if one in deciding and is_pointer(one)]


def remarks(functions: Sequence[Node], pragmas: Pragmas) -> Iterator[str]:
    for statement, directive in governed(functions, pragmas):
        if directive.is_loop and directive.depth > 1 and "simd" not in directive.words:
            nest = nest_of(statement, directive, pragmas)
            if nest and not any(node.kind in LOOPS for node in nest[-1].body.walk()):
                yield (
                    f"{statement.place}: GCC does not vectorise a collapsed loop, "
                    "so the CPU may be faster without collapse; --with measures such a version beside it"
                )
        if directive.values("num_threads"):
            yield f"{statement.place} chooses its own number of threads, whatever a case's name says"
    for call, _ in (found for function in functions for found in calls_in(function)):
        if call.name == "omp_set_num_threads":
            yield f"{call.place} chooses its own number of threads, whatever a case's name says"
