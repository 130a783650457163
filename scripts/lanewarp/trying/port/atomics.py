"""`omp atomic`, and the updates of an array that is reduced."""

from lanewarp.trying.port.context import Context, UnportableError
from lanewarp.trying.source.tree import Node

_ADDITIONS = {"+": "add", "-": "subtract"}


def _spelling(node: Node) -> list[str]:
    bare = node.bare
    return [token.text for token in node.unit.tokens_in(bare.start, bare.end)]


def _changes(statement: Node) -> list[Node]:
    assigns = ("=", "++", "--")
    return [
        one
        for one in statement.walk()
        if one.operator in assigns or one.kind == "COMPOUND_ASSIGNMENT_OPERATOR"
    ]


def _target(statement: Node) -> Node:
    """Of a capture's two assignments, it is the one whose left side is also read."""
    changes = _changes(statement)
    if not changes or (statement.is_in_macro and changes[0].end == changes[0].children[0].end):
        raise UnportableError(statement, "an atomic update that is inside a macro")
    for change in changes:
        own = _spelling(change.children[0])
        others = (one for other in changes if other.operator == "=" for one in other.children[1].walk())
        if change.operator != "=" or any(_spelling(one) == own for one in others):
            return change.children[0]
    return changes[0].children[0]


def _addition(context: Context, statement: Node, target: Node) -> tuple[str, str] | None:
    """`add` or `subtract`, and what, if that is all that it does."""
    change = statement.bare
    if not change.children or change.children[0] is not target:
        return None
    if change.operator in ("++", "--"):
        return _ADDITIONS[change.operator[0]], "1"
    operator, amount = change.operator[:1], change.children[-1]
    if change.operator == "=" and amount.bare.operator in ("+", "-"):
        operator, (left, right) = amount.bare.operator, amount.bare.children
        is_first, is_last = (_spelling(side) == _spelling(target) for side in (left, right))
        if not (is_first or (is_last and operator == "+")):
            return None
        amount = right if is_first else left
    return (_ADDITIONS[operator], context.text(amount)) if operator in _ADDITIONS else None


def make_atomic(context: Context, statement: Node) -> None:
    context.suits_mapping = False
    target = _target(statement)
    place = context.text(target)
    if addition := _addition(context, statement, target):
        context.edits.replace(
            statement.start, statement.stop, f"lanewarp::atomic_{addition[0]}({place}, {addition[1]});"
        )
        return
    held = context.name("held")
    for node in statement.walk():
        if node.kind == target.bare.kind and _spelling(node) == _spelling(target):
            context.edits.replace(node.start, node.end, held)
    update = context.edits.render(statement.start, statement.stop)
    context.edits.replace(
        statement.start,
        statement.stop,
        f"lanewarp::atomic_update({place}, [&](auto &{held}) {{ {update} }});",
    )


def updates_of(array: Node, body: Node) -> list[Node]:
    """The statements that change one of its elements."""
    found = []
    for change in _changes(body):
        element = change.children[0].bare
        while element.kind == "ARRAY_SUBSCRIPT_EXPR":
            element = element.children[0].bare
        if element.variable is array:
            parent = change.parent
            if change.operator == "=" or parent is None or not parent.kind.endswith("_STMT"):
                raise UnportableError(
                    change, f"{array.name} is reduced, but not by a plain update such as +="
                )
            found.append(change)
    return found
