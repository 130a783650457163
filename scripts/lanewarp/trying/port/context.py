"""What the parts of a port share."""

from dataclasses import dataclass, field

from lanewarp.trying.source.edits import Edits
from lanewarp.trying.source.pragmas import Pragmas
from lanewarp.trying.source.signature import element_and_dimensions, is_const_data
from lanewarp.trying.source.tree import ARRAYS, Node, Unit, kind_of
from lanewarp.trying.source.uses import is_pointer, reached_from


class UnportableError(Exception):
    def __init__(self, node: Node, cause: str) -> None:
        super().__init__(f"{node.place}: {cause}")


@dataclass
class Context:
    unit: Unit
    entry: Node
    pragmas: Pragmas
    edits: Edits
    on_device: dict[Node, None] = field(default_factory=dict)
    """The helpers that kernels call."""
    on_host: dict[Node, None] = field(default_factory=dict)
    scalars: dict[Node, str] = field(default_factory=dict)
    """The variables that kernels leave on the device, with their members' names."""
    names: dict[str, str] = field(default_factory=dict)
    kernel_names: set[str] = field(default_factory=set)
    obstacles: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    partial_sums: set[Node] = field(default_factory=set)
    """The variables in which each thread of a region adds up its share."""
    serial_places: list[str] = field(default_factory=list)
    """Of the statements outside loops that touch an array."""
    waits: bool = False
    suits_mapping: bool = True

    def __post_init__(self) -> None:
        self._taken = {token.text for token in self.unit.tokens if token.is_word}

    def name(self, wanted: str) -> str:
        """For something of the port's own: one that the user's text does not have."""
        while wanted in self._taken:
            wanted += "_"
        return wanted

    def launches(self, function: Node) -> bool:
        """Whether it has a parallel loop, or calls a function that does."""
        functions = (function, *reached_from(function)) if function.is_users else ()
        return any(
            directive.forks or directive.is_loop
            for one in functions
            for directive in self.pragmas.within(one)
        )

    def text(self, node: Node) -> str:
        return self.edits.render(node.start, node.end)

    def statement_text(self, node: Node, indent: str) -> str:
        """Its further lines move with the first."""
        line_start = self.unit.text.rfind("\n", 0, node.start) + 1
        line = self.unit.text[line_start : node.start]
        own = line[: len(line) - len(line.lstrip())]
        first, *rest = self.edits.render(node.start, node.stop).split("\n")
        return "\n".join([indent + first, *(indent + one.removeprefix(own) for one in rest if one.strip())])

    def member(self, variable: Node) -> str:
        """Where a variable lies on the device."""
        if variable not in self.scalars:
            name = variable.name
            while name in self.scalars.values():
                name += "_"
            self.scalars[variable] = name
        return f"{self.name('scalars')}.{self.scalars[variable]}"


def spelled(variable: Node) -> str:
    """Its type, without const and restrict. A typedef of the function's own would be unknown to a kernel."""
    type = variable.type.get_pointee() if kind_of(variable.type) == "LVALUEREFERENCE" else variable.type
    names = (node.target for node in variable.walk() if node.kind == "TYPE_REF")
    is_local = any(one and one.cursor.semantic_parent.kind.name == "FUNCTION_DECL" for one in names)
    if is_local or "auto" in type.spelling.split() or not type.spelling:
        type = type.get_canonical()
    words = str(type.spelling).replace("*", "* ").split()
    outermost = max((k for k, word in enumerate(words) if word.endswith("*")), default=-1)
    kept = [
        word for k, word in enumerate(words) if "restrict" not in word and (word != "const" or k < outermost)
    ]
    return " ".join(kept).replace("* *", "**")


def varying_dimensions(parameter: Node) -> list[str]:
    """All but the first, if any of those varies."""
    inner = element_and_dimensions(parameter)[1][1:] if is_pointer(parameter) else []
    return [] if all(map(str.isdigit, inner)) else inner


def element_of(parameter: Node) -> str:
    element = str(element_and_dimensions(parameter)[0].spelling).removeprefix("const ")
    return f"{'const ' * is_const_data(parameter)}{element}"


def declared(variable: Node, *, name: str | None = None, restricted: bool = False) -> str:
    name = variable.name if name is None else name
    restrict = "__restrict__ " * restricted
    if varying := varying_dimensions(variable):
        return f"lanewarp::Rows<{element_of(variable)}, {len(varying) + 1}> {name}"
    if (
        variable.kind == "PARM_DECL"
        and is_pointer(variable)
        and (kind_of(variable.type) in ARRAYS or "[" in spelled(variable))
    ):
        brackets = "".join(f"[{one}]" for one in element_and_dimensions(variable)[1][1:])
        return (
            f"{element_of(variable)} (*{restrict}{name}){brackets}"
            if brackets
            else f"{element_of(variable)} *{restrict}{name}"
        )
    type = spelled(variable)
    if "(" in type:
        return f"lanewarp::Type<{type}> {restrict}{name}"
    element, bracket, rest = type.partition("[")
    return f"{element.rstrip()}{'' if element.endswith('*') else ' '}{restrict}{name}{bracket}{rest}"
