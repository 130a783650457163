"""The declarations round the function: which a port keeps, and on which side each lives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lanewarp.trying.port.context import Context
from lanewarp.trying.port.host import signature
from lanewarp.trying.source.tree import Node, Unit
from lanewarp.trying.source.uses import is_memory, reached_from


@dataclass
class _Item:
    """One or more declarations that share their text, as in `typedef struct {...} T;`."""

    nodes: list[Node]
    start: int
    end: int
    gap_start: int
    """Of the comments and attributes before it."""


def _items(unit: Unit, nodes: Sequence[Node], previous_end: int) -> Iterator[_Item]:
    items: list[_Item] = []
    for node in sorted(
        (one for one in nodes if one.cursor.kind.is_declaration() or one.kind == "LINKAGE_SPEC"),
        key=lambda one: one.start,
    ):
        inner = node.children if node.kind in ("NAMESPACE", "LINKAGE_SPEC") else None
        if inner is not None and (
            braces := [
                one
                for one in unit.tokens_in(node.start, inner[0].start if inner else node.end)
                if one.text == "{"
            ]
        ):
            yield from _items(unit, inner, braces[0].end)
        elif items and node.start < items[-1].end:
            items[-1].nodes.append(node)
            items[-1].end = max(items[-1].end, node.stop)
        else:
            directives = [
                line[-1].end for line in unit.directives if previous_end <= line[0].start < node.start
            ]
            items.append(_Item(inner or [node], node.start, node.stop, max([previous_end, *directives])))
        previous_end = max(previous_end, node.stop)
    yield from items


def _needed(context: Context, items: Sequence[_Item]) -> list[_Item]:
    """The entry's, and those that any needed one names."""
    needed = [item for item in items if any(node.kind.startswith("USING") for node in item.nodes)]
    pending = [context.entry]
    while pending:
        declaration = pending.pop()
        for item in items:
            declares = item.start <= declaration.start < item.end or any(
                node.key == declaration.key for node in item.nodes
            )
            if declares and not any(item is one for one in needed):
                needed.append(item)
                pending += [
                    one.target
                    for node in item.nodes
                    for one in node.walk()
                    if one.target and one.target.is_users
                ]
        if declaration.body:  # a template's instance names more than the template does
            pending += [
                one
                for one in reached_from(declaration)
                if not any(item.start <= one.start < item.end for item in needed)
            ]
    return needed


def _qualify(context: Context, item: _Item) -> None:
    """Says where its functions and variables live."""
    unit, edits = context.unit, context.edits
    for node in item.nodes:
        if node.kind == "VAR_DECL" and node is item.nodes[-1]:
            is_table = any(
                is_memory(unit.declaration(one.cursor)) for one in item.nodes if one.kind == "VAR_DECL"
            )
            edits.insert(
                item.start, "__device__ " if is_table else "" if node.type.is_const_qualified() else "const "
            )
            if not is_table and "=" not in node.text and "{" not in node.text:
                edits.insert(node.end, " = {}")
        elif (
            node.kind == "FUNCTION_DECL"
            and not node.body
            and context.launches(defined := unit.declaration(node.cursor.get_definition() or node.cursor))
        ):
            edits.replace(node.start, node.end, signature(context, defined))
    helpers = {one.key: one for one in context.on_device}
    places = {one.start: one for one in helpers.values() if item.start <= one.start < item.end}
    places |= {
        one.start: helpers[one.key]
        for node in item.nodes
        for one in node.walk()
        if one.kind.endswith(("FUNCTION_DECL", "METHOD", "CONSTRUCTOR")) and one.key in helpers
    }
    for start, helper in places.items():
        if helper.cursor.is_default_method() or helper.cursor.semantic_parent.spelling.startswith("(lambda"):
            continue
        tokens = unit.tokens_in(start, item.end)
        if tokens[0].text == "template":
            depths = [
                sum({"<": 1, ">": -1, ">>": -2}.get(one.text, 0) for one in tokens[: k + 1])
                for k in range(1, len(tokens))
            ]
            start = tokens[depths.index(0) + 2].start
        is_for_both = (
            helper in context.on_host
            or helper.kind != "FUNCTION_DECL"
            or "constexpr" in (one.text for one in tokens[:4])
        )
        edits.insert(start, "__host__ __device__ " if is_for_both else "__device__ ")


def keep_what_is_needed(context: Context) -> None:
    items = list(_items(context.unit, context.unit.top, 0))
    needed = _needed(context, items)
    for item in items:
        if any(item is one for one in needed):
            _qualify(context, item)
        else:
            context.edits.replace(item.gap_start, item.end, "")
