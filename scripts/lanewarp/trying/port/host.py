"""A function that has parallel loops, as host code that launches them.

Its scalar code stays on the host. What depends on a reduction runs on the device instead, in one thread,
so that the host need not wait. Where the host must have such a value, as in a condition, it fetches it.
"""

from collections.abc import Iterable, Sequence

from lanewarp.trying.port.context import Context, UnportableError, declared, element_of, varying_dimensions
from lanewarp.trying.port.kernel import Kernel, declares_a_lambda, result_type
from lanewarp.trying.port.obstacles import MEMORY_FUNCTIONS, obstacles_in
from lanewarp.trying.port.parallel import (
    IMPLIED,
    adds_a_partial_sum,
    adopt_for_device,
    parallel_loop,
    use_rows,
)
from lanewarp.trying.source.pragmas import Directive
from lanewarp.trying.source.tree import ARRAYS, LOOPS, Node, kind_of
from lanewarp.trying.source.uses import (
    accesses_in,
    calls_in,
    declared_in,
    distinct,
    free_uses,
    is_memory,
    is_own_memory,
    is_pointer,
    reached_from,
    uses_in,
)


def signature(context: Context, function: Node) -> str:
    """The entry stores its value on the device. Every function takes the stream last."""
    parameters = []
    for node in function.parameters:
        if varying_dimensions(node) and function is context.entry:
            parameters.append(f"{element_of(node)} *{context.name(f'{node.name}_data')}")
        else:
            is_plain = (
                kind_of(node.type) not in ARRAYS and not varying_dimensions(node) and not node.is_in_macro
            )
            parameters.append(node.text.partition("=")[0].rstrip() if is_plain else declared(node))
    returned = result_type(function)
    if function is context.entry and returned != "void":
        parameters.append(f"{returned} *{context.name('result')}")
        returned = "void"
    return f"{returned} {function.name}({', '.join([*parameters, 'cudaStream_t ' + context.name('stream')])})"


def comment_start(function: Node) -> int:
    """Of the comment that stands directly above it; or else its own."""
    unit = function.unit
    previous_end = unit.tokens_in(0, function.start)[-1].end
    gap = unit.text[previous_end : function.start]
    return (
        previous_end + gap.rindex("\n\n") + 2
        if "\n\n" in gap and "*/" not in gap.rpartition("\n\n")[2].partition("/*")[0]
        else function.start
    )


class HostFunction:
    def __init__(self, context: Context, function: Node) -> None:
        self.context, self.function = context, function
        self.stores_result = function is context.entry and result_type(function) != "void"
        self.on_device: set[Node] = set()
        self.kernels: list[Kernel] = []
        self.open_kernel: Kernel | None = None
        """The one just before, if its single thread can take another statement."""
        self.regions: list[tuple[Node, Directive]] = []
        self.before: dict[Node, list[str]] = {}
        """The lines that are added before a statement."""
        self.after: dict[Node, list[str]] = {}

    def port(self) -> None:
        context, body = self.context, self.function.body
        if (
            body is None
            or body.is_in_macro
            or self.function.kind != "FUNCTION_DECL"
            or self.function.is_instance
        ):
            raise UnportableError(
                self.function, f"{self.function.name} has parallel loops, but is no plain function"
            )
        for statement in (one for one in body.walk() if one.kind == "DECL_STMT"):
            use_rows(context, statement)
        self._block(body.children)
        definitions = "".join(kernel.definition() for kernel in self.kernels)
        replaced = {
            kernel.statement: kernel.launch(self._indent(kernel.statement))
            for kernel in self.kernels
            if kernel.loop or kernel.tail
        }
        for kernel in self.kernels:
            if not (kernel.loop or kernel.tail):
                self.before.setdefault(kernel.statement, []).append(kernel.launch(""))
            for statement in kernel.tail:
                replaced.setdefault(statement, "")
        for statement in sorted({*replaced, *self.before, *self.after}, key=lambda one: one.stop - one.start):
            own = (
                replaced[statement]
                if statement in replaced
                else context.edits.render(statement.start, statement.stop)
            )
            lines = [*self.before.get(statement, ()), *filter(None, [own]), *self.after.get(statement, ())]
            text = f"\n{self._indent(statement)}".join(lines)
            is_alone = statement.parent is not None and statement.parent.kind != "COMPOUND_STMT"
            context.edits.replace(
                statement.start, statement.stop, f"{{ {text} }}" if is_alone and len(lines) != 1 else text
            )
        rows = "".join(
            f"\n  const auto {one.name} = lanewarp::rows({context.name(f'{one.name}_data')}, "
            f"{', '.join(varying_dimensions(one))});"
            for one in self.function.parameters
            if varying_dimensions(one) and self.function is context.entry
        )
        context.edits.insert(comment_start(self.function), definitions)
        context.edits.replace(
            self.function.start, body.start + 1, f"{signature(context, self.function)} {{{rows}"
        )

    def _indent(self, statement: Node) -> str:
        text = self.context.unit.text
        line = text[text.rfind("\n", 0, statement.start) + 1 : statement.start]
        return line[: len(line) - len(line.lstrip())]

    def _block(self, statements: Sequence[Node]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except UnportableError as error:
                self.context.obstacles[str(error)] = None

    def _statement(self, statement: Node) -> None:
        directives = self.context.pragmas.on(statement)
        for directive in directives:
            is_implied = directive.words in (("parallel",), *IMPLIED) or adds_a_partial_sum(
                self.context, statement
            )
            if not (directive.is_loop or is_implied):
                raise UnportableError(
                    statement, f"omp {' '.join(directive.words)} has no counterpart in a port"
                )
        regions = [(statement, one) for one in directives if one.words == ("parallel",)]
        self.regions += regions
        try:
            if loops := [one for one in directives if one.is_loop]:
                self._loop(statement, loops[0])
            elif statement.kind == "COMPOUND_STMT" and not statement.is_in_macro:
                self.open_kernel = None
                self._block(statement.children)
                self.on_device = {one for one in self.on_device if not statement.holds(one)}
                self.open_kernel = None
            elif (
                statement.kind in ("IF_STMT", *LOOPS)
                and not statement.is_in_macro
                and self._has_host_work(statement)
            ):
                self._control(statement)
            elif not declares_a_lambda(statement):  # a kernel that calls it declares it again
                self._serial(statement)
        finally:
            del self.regions[len(self.regions) - len(regions) :]

    def _host_calls(self, node: Node) -> list[Node]:
        """Those that queue work on the stream."""
        return [
            call
            for call, callee in calls_in(node)
            if callee and (self.context.launches(callee) or self._moves_device_memory(call, callee))
        ]

    @staticmethod
    def _moves_device_memory(call: Node, callee: Node) -> bool:
        pointers = [one for one in call.arguments if kind_of(one.type) == "POINTER"]
        return (
            not callee.is_users and callee.name in MEMORY_FUNCTIONS and not any(map(is_own_memory, pointers))
        )

    def _has_host_work(self, statement: Node) -> bool:
        returns = any(node.kind == "RETURN_STMT" for node in statement.walk())
        has_loop = any(one.is_loop or one.forks for one in self.context.pragmas.within(statement))
        return has_loop or returns or bool(self._host_calls(statement))

    def _loop(self, statement: Node, directive: Directive) -> None:
        regions = [node for node, _ in self.regions if node is not statement]
        loop = parallel_loop(self.context, statement, [*(one for _, one in self.regions), directive], regions)
        self._on_host(statement, [part for one in loop.nest for part in one.header])
        for variable in loop.shared:
            if kind_of(variable.type) in ARRAYS:
                raise UnportableError(
                    statement, f"its iterations write {variable.name}, which is a local array"
                )
        if missing := [one for one in loop.shared if one not in self.on_device]:
            self.kernels.append(
                Kernel(self.context, self.function, statement, set(self.on_device), kept=missing)
            )
            self.on_device.update(missing)
        kernel = Kernel(
            self.context, self.function, statement, set(self.on_device), loop, kept=list(loop.reductions)
        )
        self.kernels.append(kernel)
        self.on_device.update(loop.reductions)
        self.open_kernel = kernel if loop.reductions and not loop.shared else None

    def _control(self, statement: Node) -> None:
        """Whichever way it goes, each variable is then where it was before."""
        inner = statement.children
        if statement.kind == "IF_STMT":
            count = (
                2
                if any(
                    token.text == "else" for token in statement.unit.tokens_in(inner[-2].end, inner[-1].start)
                )
                else 1
            )
            header, bodies = inner[:-count], inner[-count:]
        else:
            header, bodies = (
                (inner[1:], inner[:1]) if statement.kind == "DO_STMT" else (inner[:-1], inner[-1:])
            )
            self.context.suits_mapping = False
        self._fetch(
            self.before, statement, (use.variable for use in free_uses(statement) if use.mode != "read")
        )
        self._on_host(statement, header)
        found = set(self.on_device)
        for body in bodies:
            self._block([body])
            last = body.children[-1] if body.kind == "COMPOUND_STMT" and body.children else body
            if last.kind != "RETURN_STMT":
                self._fetch(self.after, last, (one for one in self.on_device - found if not body.holds(one)))
            self.on_device, self.open_kernel = set(found), None

    def _fetch(self, where: dict[Node, list[str]], statement: Node, variables: Iterable[Node]) -> None:
        if wanted := distinct(one for one in variables if one in self.on_device):
            context, scalars = self.context, self.context.name("scalars")
            now = context.name("fetched")
            copies = " ".join(
                f"{one.name} = {context.member(one).replace(scalars, now, 1)};" for one in wanted
            )
            where.setdefault(statement, []).append(
                f"{{ const auto {now} = lanewarp::fetch({scalars}, {context.name('stream')}); {copies} }}"
            )
            self.on_device.difference_update(wanted)
            context.waits = True

    def _touching(self, node: Node) -> Node | None:
        """The first place where it touches an array."""
        host_calls = self._host_calls(node)
        for call, callee in calls_in(node):
            passed = [
                one for one in call.arguments if kind_of(one.type) == "POINTER" and not is_own_memory(one)
            ]
            helpers = (callee, *reached_from(callee)) if callee and callee.is_users else ()
            reads_tables = any(
                is_memory(use.variable) and use.variable.is_global for use in uses_in(*helpers)
            )
            is_lambda = callee is not None and call.name == "operator()" and any(accesses_in(callee))
            is_harmless = call.name == "swap" or call.name.startswith("__") or call in host_calls
            if callee and not is_harmless and (reads_tables or passed or is_lambda):
                return call
        # An output that is a reference is only passed on to a function that launches.
        passed_on = [one.bare for call in host_calls for one in call.arguments]
        return next((one for one in accesses_in(node) if not (one.variable and one in passed_on)), None)

    def _on_host(self, statement: Node, parts: Sequence[Node]) -> None:
        """These parts of the statement run on the host."""
        context = self.context
        self.open_kernel = None
        for part in parts:
            context.obstacles.update(dict.fromkeys(obstacles_in(part, on_host=True)))
            if touching := self._touching(part):
                raise UnportableError(touching, "serial code touches an array")
            for call in self._host_calls(part):
                self._pass_stream(call)
            for helper in (one for one in reached_from(part) if not context.launches(one)):
                if any(callee is not None and not context.launches(callee) for _, callee in calls_in(part)):
                    context.on_host[helper] = None
                    context.obstacles.update(dict.fromkeys(obstacles_in(helper, on_host=False)))
        uses = uses_in(*parts)
        replaced = {
            use.variable for use in uses if use.mode == "assigned" and use.at.parent is statement.bare
        }
        self._fetch(
            self.before,
            statement,
            (use.variable for use in uses if use.mode != "assigned" or use.variable not in replaced),
        )
        self.on_device -= replaced

    def _pass_stream(self, call: Node) -> None:
        if call.is_in_macro:
            raise UnportableError(call, f"{call.name} is called inside a macro")
        for argument in call.arguments:
            is_address = kind_of(argument.type) == "POINTER" or argument.kind == "DECL_REF_EXPR"
            if is_address and is_own_memory(argument) and kind_of(argument.type) not in ("RECORD",):
                raise UnportableError(call, f"{call.name} gets the address of a local variable")
        if call.target and not call.target.is_users:
            self.context.edits.replace(call.children[0].start, call.children[0].end, f"lanewarp::{call.name}")
        self.context.edits.insert(
            call.end - 1, f"{', ' if call.arguments else ''}{self.context.name('stream')}"
        )

    def _serial(self, statement: Node) -> None:
        is_result = self.stores_result and statement.kind == "RETURN_STMT"
        uses = uses_in(statement)
        touching = self._touching(statement)
        if any(one.is_loop or one.forks for one in self.context.pragmas.within(statement)):
            raise UnportableError(statement, "a parallel loop lies in a switch, a lambda or a macro")

        def leaves(node: Node) -> bool:
            inside = (
                above for above in node.ancestors() if statement.holds(above) and above.end <= statement.end
            )
            is_jump = node.kind in ("BREAK_STMT", "CONTINUE_STMT")
            return is_jump and not any(above.kind in (*LOOPS, "SWITCH_STMT") for above in inside)

        jumps = any(map(leaves, statement.walk()))
        returns = any(node.kind == "RETURN_STMT" for node in statement.walk())
        written = distinct(
            [*(use.variable for use in free_uses(statement) if use.mode != "read"), *declared_in(statement)]
        )
        written = [one for one in written if not is_memory(one)]
        code = [node for one in (statement, *reached_from(statement)) for node in one.walk()]
        suits_device = not (jumps or (returns and not is_result) or self._host_calls(statement))
        suits_device &= not (touching and any(node.kind in LOOPS and not node.is_in_macro for node in code))
        suits_device &= all(
            kind_of(one.type) not in (*ARRAYS, "LVALUEREFERENCE") or is_pointer(one) for one in written
        )
        follows = any(
            use.variable in self.on_device and (use.mode != "assigned" or use.at.parent is not statement.bare)
            for use in uses
        )
        if suits_device and (touching or follows) and not any(obstacles_in(statement, on_host=False)):
            self._on_device(statement, written, touching)
            return
        if returns and self.stores_result and not is_result:
            raise UnportableError(statement, "a return lies in a switch or a macro")
        if jumps:
            self._fetch(self.before, statement, list(self.on_device))
        self._on_host(statement, [statement])
        if is_result:
            name, value = self.context.name, self.context.text(statement.children[0])
            self.context.edits.replace(
                statement.start,
                statement.stop,
                f"return lanewarp::store({name('result')}, {value}, {name('stream')});",
            )

    def _on_device(self, statement: Node, written: Sequence[Node], touching: Node | None) -> None:
        context, kernel = self.context, self.open_kernel
        adopt_for_device(context, statement)
        # The last block need not see what the others wrote to the loop's arrays.
        in_loop = {use.variable for use in uses_in(kernel.loop.body)} if kernel and kernel.loop else set()
        if kernel is None or (
            touching
            and any(
                use.variable in in_loop and (is_pointer(use.variable) or is_memory(use.variable))
                for use in uses_in(statement)
            )
        ):
            kernel = self.open_kernel = Kernel(context, self.function, statement, set(self.on_device))
            self.kernels.append(kernel)
        kernel.tail.append(statement)
        kernel.kept += written
        self.on_device.update(written)
        if touching:
            context.serial_places.append(touching.place)
        self.before.setdefault(statement, []).extend(
            f"[[maybe_unused]] {declared(one)}{{}};" for one in declared_in(statement)
        )
        if statement.kind == "RETURN_STMT" and statement.parent is not self.function.body:
            self.after.setdefault(statement, []).append("return;")
