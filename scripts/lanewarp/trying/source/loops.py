"""A loop in OpenMP's canonical form, and the nest that `collapse` makes of several."""

from dataclasses import dataclass

from lanewarp.trying.source.pragmas import Directive, Pragmas
from lanewarp.trying.source.tree import Node
from lanewarp.trying.source.uses import declared_in, uses_in

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "!=": "!="}


@dataclass(frozen=True)
class Loop:
    counter: Node
    first: Node
    comparison: str
    """With the counter on its left."""
    bound: Node
    step: Node | None
    """None for 1."""
    goes_down: bool
    """Whether the step is subtracted."""
    body: Node

    @property
    def header(self) -> list[Node]:
        return [self.first, self.bound, *([self.step] if self.step else [])]


def _step(advance: Node, counter: Node) -> tuple[Node | None, bool] | None:
    if advance.operator in ("++", "--"):
        return None, advance.operator == "--"
    if advance.operator in ("+=", "-="):
        return advance.children[1], advance.operator == "-="
    if advance.operator == "=" and (value := advance.children[1].bare).operator in ("+", "-"):
        others = [side for side in value.children if side.variable is not counter]
        return (others[0], value.operator == "-") if len(others) == 1 else None
    return None


def canonical(statement: Node) -> Loop | None:
    if statement.kind != "FOR_STMT" or len(statement.children) != 4 or statement.is_in_macro:
        return None
    start, test, advance = (child.bare for child in statement.children[:3])
    if declared := declared_in(start):
        counter: Node | None = declared[0]
        first = start.children[0].children[-1]
    elif start.operator == "=":
        counter, first = start.children[0].variable, start.children[1]
    else:
        return None
    if counter is None or test.operator not in _MIRRORED or (step := _step(advance, counter)) is None:
        return None
    left, right = test.children
    comparison, bound = (
        (test.operator, right) if left.variable is counter else (_MIRRORED[test.operator], left)
    )
    if comparison == "!=":
        comparison = ">" if step[1] else "<"
    amount = None if step[0] and step[0].text == "1" else step[0]
    return Loop(counter, first, comparison, bound, amount, step[1], statement.children[3])


def only_statement(body: Node) -> Node:
    return (
        only_statement(body.children[0]) if body.kind == "COMPOUND_STMT" and len(body.children) == 1 else body
    )


def nest_of(statement: Node, directive: Directive, pragmas: Pragmas) -> list[Loop]:
    """The loops whose iterations are independent and form a rectangle: those that are collapsed, and a plain
    `omp simd` inside them. Empty if the outermost is not canonical."""
    nest: list[Loop] = []
    while loop := canonical(statement):
        inner = pragmas.on(statement)
        is_simd = any(
            one.words == ("simd",) and {name for name, _ in one.clauses} <= {"aligned", "simdlen"}
            for one in inner
        )
        counters = [outer.counter for outer in nest]
        if (len(nest) >= directive.depth and not is_simd) or any(
            use.variable in counters for use in uses_in(*loop.header)
        ):
            break
        nest.append(loop)
        statement = only_statement(loop.body)
    return nest
