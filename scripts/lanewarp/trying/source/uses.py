"""What a piece of code does with variables and with memory, and what it calls."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lanewarp.trying.source.tree import ARRAYS, FUNCTIONS, VARIABLES, Node, kind_of


@dataclass(frozen=True)
class Use:
    variable: Node
    at: Node
    mode: str
    """`read`; `assigned`, as a whole; or `updated`, which is whatever else may change it."""


def is_pointer(variable: Node) -> bool:
    """A parameter that is declared as an array is one too."""
    kind = kind_of(variable.type)
    return kind == "POINTER" or (kind in ARRAYS and variable.kind == "PARM_DECL")


def is_true_array(expression: Node) -> bool:
    variable = expression.variable
    return kind_of(expression.bare.type) in ARRAYS and not (variable and is_pointer(variable))


def mode_of(reference: Node) -> str:
    """As in `Use`, of a variable or an element."""
    node, is_whole = reference, True
    while parent := node.parent:
        decays = parent.kind == "UNEXPOSED_EXPR" and is_true_array(node)
        selects = parent.kind == "MEMBER_REF_EXPR" or (
            parent.kind == "ARRAY_SUBSCRIPT_EXPR" and is_true_array(node)
        )
        if decays or selects or parent.kind == "PAREN_EXPR":
            node, is_whole = parent, is_whole and parent.kind == "PAREN_EXPR"
        elif parent.operator == "=" and parent.children[0] is node:
            return "assigned" if is_whole else "updated"
        else:
            # A value is read through an implicit conversion, and so is a const reference bound.
            to_const = node.type.is_const_qualified() or node.type.get_pointee().is_const_qualified()
            return "read" if to_const or parent.kind in ("UNEXPOSED_EXPR", "CXX_UNARY_EXPR") else "updated"
    return "read"


def uses_in(*nodes: Node) -> list[Use]:
    found = (one for node in nodes for one in node.walk() if one.kind == "DECL_REF_EXPR")
    return [
        Use(one.target, one, mode_of(one))
        for one in found
        if one.target and one.target.kind in VARIABLES and one.target.is_users
    ]


def free_uses(node: Node) -> list[Use]:
    """Of the variables that are declared outside it."""
    return [use for use in uses_in(node) if not node.holds(use.variable)]


def distinct(variables: Iterable[Node]) -> list[Node]:
    """In the order of their declarations."""
    return sorted(dict.fromkeys(variables), key=lambda variable: variable.key)


def declared_in(statement: Node) -> list[Node]:
    children = statement.children if statement.kind == "DECL_STMT" else []
    return [statement.unit.declaration(child.cursor) for child in children if child.kind == "VAR_DECL"]


def calls_in(node: Node) -> Iterator[tuple[Node, Node | None]]:
    """Each call, with what it calls; None for a function pointer."""
    for one in node.walk():
        if one.kind == "CALL_EXPR":
            yield one, one.target if one.target and one.target.kind in FUNCTIONS else None


def reached_from(*roots: Node) -> list[Node]:
    """The user's functions that these call, directly or not."""
    found: dict[Node, None] = {}
    pending = list(roots)
    while pending:
        for node in pending.pop().walk():
            target = node.target
            if target and target.kind in FUNCTIONS and target.is_users and target not in found:
                found[target] = None
                pending.append(target)
    return list(found)


def is_own_memory(expression: Node) -> bool:
    """Whether it is, or points into, a variable of the function's own."""
    node = expression.bare
    if node.kind == "STRING_LITERAL":
        return True
    if node.kind == "DECL_REF_EXPR":
        variable = node.variable
        is_reference = variable is not None and kind_of(variable.type) == "LVALUEREFERENCE"
        return variable is not None and not (is_pointer(variable) or variable.is_global or is_reference)
    if node.kind == "MEMBER_REF_EXPR" and kind_of(node.type) == "POINTER":
        return False
    derives = node.kind in ("MEMBER_REF_EXPR", "ARRAY_SUBSCRIPT_EXPR") or node.operator in (
        "&",
        "*",
        "+",
        "-",
    )
    if node.kind.endswith("CAST_EXPR"):
        return is_own_memory(node.children[-1])
    if node.operator == "&" and node.kind == "UNARY_OPERATOR" and (variable := node.children[0].variable):
        return not variable.is_global and kind_of(variable.type) != "LVALUEREFERENCE"
    return derives and bool(node.children) and is_own_memory(node.children[0])


def accesses_in(node: Node) -> Iterator[Node]:
    """The expressions that load or store an array's element."""
    for one in node.walk():
        base = one.children[0] if one.children else None
        follows = one.kind == "ARRAY_SUBSCRIPT_EXPR" or (one.kind, one.operator) == ("UNARY_OPERATOR", "*")
        follows |= one.kind == "MEMBER_REF_EXPR" and base is not None and kind_of(base.type) == "POINTER"
        is_access = (
            follows and base is not None and not is_own_memory(base) and kind_of(one.type) not in ARRAYS
        )
        if one.kind == "DECL_REF_EXPR" and (variable := one.variable):
            is_access = is_memory(variable)
        parent = next((above for above in one.ancestors() if above.kind != "PAREN_EXPR"), None)
        is_unevaluated = any(above.kind == "CXX_UNARY_EXPR" for above in one.ancestors())
        is_address = parent is not None and (parent.kind, parent.operator) == ("UNARY_OPERATOR", "&")
        if is_access and not is_unevaluated and not is_address:
            yield one


def is_memory(variable: Node) -> bool:
    """Whether merely naming it reaches what lies on the device: an output by reference, or a global table."""
    kind = kind_of(variable.type)
    if kind == "LVALUEREFERENCE":
        return not variable.type.get_pointee().is_const_qualified()
    return variable.is_global and variable.is_users and kind in (*ARRAYS, "RECORD")
