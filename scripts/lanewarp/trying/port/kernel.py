"""One kernel: a parallel loop or none, and then statements that a single thread runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from lanewarp.trying.port.context import Context, UnportableError, declared, spelled
from lanewarp.trying.port.parallel import ParallelLoop
from lanewarp.trying.source.loops import Loop
from lanewarp.trying.source.tree import ARRAYS, LOOPS, Node, kind_of
from lanewarp.trying.source.uses import (
    declared_in,
    distinct,
    free_uses,
    is_memory,
    is_own_memory,
    is_pointer,
    reached_from,
    uses_in,
)

_TYPES = (
    "TYPEDEF_DECL",
    "TYPE_ALIAS_DECL",
    "STRUCT_DECL",
    "ENUM_DECL",
    "USING_DECLARATION",
    "USING_DIRECTIVE",
)


def declares_a_lambda(statement: Node) -> bool:
    return any("(lambda" in one.type.get_canonical().spelling for one in declared_in(statement))


def _host_pointers(function: Node) -> set[Node]:
    """Those that may point at a variable or a table of the host's."""
    sources: list[tuple[Node, Node]] = []
    for node in function.walk():
        if node.kind == "VAR_DECL" and "=" in node.text:
            sources.append((function.unit.declaration(node.cursor), node.children[-1]))
        elif node.operator == "=" and (variable := node.children[0].variable):
            sources.append((variable, node.children[1]))
    found: set[Node] = set()

    def is_on_host(value: Node) -> bool:
        named = (use.variable for use in uses_in(value))
        return is_own_memory(value) or any(
            one in found or (one.is_global and is_memory(one)) for one in named
        )

    while more := {one for one, value in sources if is_pointer(one) and is_on_host(value)} - found:
        found |= more
    return found


def _constants(function: Node) -> dict[Node, Node]:
    """What a kernel declares again, each with its statement: the function's own types, its lambdas, and its
    variables that are known when it is compiled."""
    found: dict[Node, Node] = {}
    for statement in (node for node in function.walk() if node.kind == "DECL_STMT"):
        variables = declared_in(statement)
        is_known = all(
            one.type.get_canonical().is_const_qualified() and not is_pointer(one) for one in variables
        )
        is_known &= all(use.variable in found or use.variable in variables for use in uses_in(statement))
        if declares_a_lambda(statement):
            found |= dict.fromkeys(variables, statement)
        elif is_known and not reached_from(statement):
            inner = (
                node for node in statement.walk() if node.kind in ("VAR_DECL", "ENUM_CONSTANT_DECL", *_TYPES)
            )
            found |= {function.unit.declaration(node.cursor): statement for node in inner}
    return found


@dataclass
class Kernel:
    context: Context
    function: Node
    statement: Node
    """The one that its launch replaces."""
    found_on_device: Collection[Node]
    """The variables whose values are there when it starts."""
    loop: ParallelLoop | None = None
    tail: list[Node] = field(default_factory=list)
    kept: list[Node] = field(default_factory=list)
    """The variables that it leaves on the device."""

    def __post_init__(self) -> None:
        name = f"{self.function.name}_line_{self.context.unit.line(self.statement.start)[1]}"
        while name in self.context.kernel_names:
            name += "_again"
        self.context.kernel_names.add(name)
        self.name = self.context.name(name)
        self._constants = _constants(self.function)

    def _code(self) -> list[Node]:
        return [*([self.loop.body] if self.loop else []), *self.tail]

    def _copied_statements(self) -> list[Node]:
        """Of the function's constants and types, those that it needs."""
        found: dict[Node, None] = {}
        pending = self._code()
        while pending:
            for node in pending.pop().walk():
                statement = self._constants.get(node.target) if node.target else None
                if (
                    statement
                    and statement not in found
                    and not any(code.holds(statement) for code in self._code())
                ):
                    found[statement] = None
                    pending.append(statement)
        return sorted(found, key=lambda statement: statement.start)

    def _outer_variables(self) -> list[Node]:
        own = [*(loop.counter for loop in self.loop.nest), *self.loop.private] if self.loop else []
        used = (
            [use.variable for use in free_uses(self.loop.body) if use.variable not in own]
            if self.loop
            else []
        )
        used += [*(use.variable for use in uses_in(*self.tail)), *self.kept]
        used += [use.variable for one in self._copied_statements() for use in free_uses(one)]
        inside = [one for one in used if any(code.holds(one) for code in self._code())]
        return distinct(
            one for one in used if one not in inside and not one.is_global and one not in self._constants
        )

    def _may_restrict(self, variable: Node, pointers: Sequence[Node]) -> bool:
        """The arrays that lanewarp passes never overlap. Pointers that the function sets itself may."""
        changed = [use.variable for use in uses_in(self.function) if use.mode != "read"]
        are_given = all(one in self.context.entry.parameters and one not in changed for one in pointers)
        return is_pointer(variable) and (are_given or bool(variable.type.is_restrict_qualified()))

    def _passing(self) -> tuple[list[str], list[str], list[str]]:
        """Its parameters, their arguments, and the lines that it starts with."""
        context, variables = self.context, self._outer_variables()
        pointers = [one for one in variables if is_pointer(one)]
        parameters, arguments, lines, on_host = [], [], [], _host_pointers(self.function)
        for variable in variables:
            name = variable.name
            if variable in on_host:
                raise UnportableError(variable, f"{name} points at a variable of the host's")
            if variable in self.found_on_device:
                is_shared = self.loop and variable in self.loop.shared
                lines.append(f"auto {'&' if is_shared else ''}{name} = {context.member(variable)};")
            elif kind_of(variable.type) in ARRAYS and not is_pointer(variable):
                copy = context.name(f"{name}_copy")
                parameters.append(f"lanewarp::Copy<{spelled(variable)}> {copy}")
                arguments.append(f"lanewarp::copy({name})")
                lines.append(f"auto &{name} = {copy}.values;")
            else:
                shown = f"&{name}" if is_memory(variable) else name
                parameters.append(
                    declared(variable, name=shown, restricted=self._may_restrict(variable, pointers))
                )
                arguments.append(name)
        if any(one.kind == "RETURN_STMT" for one in self.tail):
            parameters.append(f"{result_type(self.function)} *{context.name('result')}")
            arguments.append(context.name("result"))
        return parameters, arguments, lines

    def _loop_lines(self, loop: ParallelLoop) -> list[str]:
        context, name = self.context, self.context.name
        totals = {one: name(f"{one.name}_total") for one in loop.reductions}
        lines = [
            f"const lanewarp::Reduction {totals[one]}(lanewarp::{op}{{}}, {one.name});"
            for one, op in loop.reductions.items()
        ]
        inner = [f"  {declared(one)};" for one in loop.private]
        for one in loop.first_private:
            if kind_of(one.type) in ARRAYS and not is_pointer(one):
                inner.append(f"  auto {name(f'{one.name}_own')} = {name(f'{one.name}_copy')};")
                inner.append(f"  auto &{one.name} = {name(f'{one.name}_own')}.values;")
            else:
                lines.append(f"const auto {name(f'{one.name}_first')} = {one.name};")
                inner.append(f"  auto {one.name} = {name(f'{one.name}_first')};")
        for node in loop.body.walk():
            is_own = node.kind == "CONTINUE_STMT" and not any(
                up.kind in LOOPS and loop.body.holds(up) for up in node.ancestors()
            )
            if is_own and node.is_in_macro:
                raise UnportableError(node, "a continue that is inside a macro")
            if is_own:
                context.edits.replace(node.start, node.end, "return")
        counters = ", ".join(declared(one.counter) for one in loop.nest)
        body = context.statement_text(loop.body, "").split("\n")
        if loop.body.kind == "COMPOUND_STMT" and not loop.body.is_in_macro and not inner and len(body) > 1:
            body = [
                *([f"  {body[0][1:].strip()}"] if body[0][1:].strip() else []),
                *body[1:-1],
                *([body[-1][:-1]] if body[-1][:-1].strip() else []),
            ]
        else:
            body = [f"  {line}" for line in body]
        lines += [f"lanewarp::for_each<{loop.each}>({name('loop')}, [&]({counters}) {{", *inner, *body, "});"]
        return lines + ([f"if (!lanewarp::finish({', '.join(totals.values())})) return;"] if totals else [])

    def definition(self) -> str:
        context = self.context
        parameters, _, lines = self._passing()
        lines += [context.statement_text(one, "") for one in self._copied_statements()]
        head = ""
        if self.loop:
            head = f"template <class {context.name('Loop')}>\n"
            parameters.insert(0, f"{context.name('Loop')} {context.name('loop')}")
            lines += self._loop_lines(self.loop)
        for statement in self.tail:
            if statement.kind == "RETURN_STMT":
                lines.append(f"*{context.name('result')} = {context.text(statement.children[0])};")
            else:
                lines.append(context.statement_text(statement, ""))
        if not any(one.kind == "RETURN_STMT" for one in self.tail):
            lines += [f"{context.member(one)} = {one.name};" for one in distinct(self.kept)]
        body = "".join(f"  {line}\n" for text in lines for line in text.split("\n"))
        return (
            f"// {self.statement.place}\n"
            f"{head}__global__ void {self.name}({', '.join(parameters)}) {{\n{body}}}\n\n"
        )

    def _range(self, loop: Loop) -> str:
        text = self.context.text
        ends = [text(loop.first), text(loop.bound)]
        if loop.step or loop.goes_down:
            amount = text(loop.step) if loop.step else "1"
            ends.append(
                amount
                if not loop.goes_down
                else f"-{amount}"
                if amount.isdigit()
                else f"-(long long)({amount})"
            )
        function = "through" if "=" in loop.comparison else "until"
        return f"lanewarp::{function}<{spelled(loop.counter)}>({', '.join(ends)})"

    def launch(self, indent: str) -> str:
        name, arguments = self.context.name, self._passing()[1]
        if self.loop is None:
            return f"{self.name}<<<1, 1, 0, {name('stream')}>>>({', '.join(arguments)});"
        ranges = [self._range(loop) for loop in self.loop.nest]
        whole = ranges[0] if len(ranges) == 1 else f"lanewarp::nest({', '.join(ranges)})"
        each, blocks = self.loop.each, "reducing_blocks" if self.loop.reductions else "blocks"
        geometry = (
            f"lanewarp::{blocks}<{each}>({name('loop')}), lanewarp::threads<{each}>, 0, {name('stream')}"
        )
        return (
            f"{{\n{indent}  const auto {name('loop')} = {whole};\n"
            f"{indent}  {self.name}<<<{geometry}>>>({', '.join([name('loop'), *arguments])});\n{indent}}}"
        )


def result_type(function: Node) -> str:
    return str(function.cursor.result_type.spelling).removeprefix("const ")
