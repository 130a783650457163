"""Makes plain C++ of a user's text before it is ported. Every line keeps its number."""

from collections.abc import Callable, Sequence

from lanewarp.trying.source.edits import Edits
from lanewarp.trying.source.pragmas import Pragmas, expanded, macros_of
from lanewarp.trying.source.tree import Node, Unit, kind_of
from lanewarp.trying.source.uses import reached_from

# Names in C, and keywords in C++ or CUDA.
_RESERVED = frozenset(
    """catch class concept delete explicit export friend mutable namespace new operator private
    protected public requires template this throw try typename using virtual
    blockIdx blockDim gridDim threadIdx warpSize""".split()  # noqa: SIM905
)
# What a port names in its templates' namespace, where no macro may replace it.
_OF_THE_TEMPLATES = frozenset(
    "threads blocks nest until through store fetch copy rows finish Min Max And Or Plus Times".split()  # noqa: SIM905
)
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")


def _keep_active_lines(unit: Unit, edits: Edits) -> None:
    for start, end in unit.skipped:
        edits.blank(start, end)
    for line in unit.directives:
        if len(line) > 1 and line[1].text in _CONDITIONALS:
            edits.blank(line[0].start, line[-1].end)


def _respell(unit: Unit, edits: Edits) -> None:
    pragmas, tokens = Pragmas(unit), unit.tokens
    clashing = (_OF_THE_TEMPLATES & macros_of(unit).keys()) | (_RESERVED if unit.is_c else set())
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_clause = after.text == "(" and any(one.start <= token.start < one.end for one in pragmas.all)
        if token.text in clashing and not is_clause and (before.text, after.text) != ("<", "."):
            edits.replace(token.start, token.end, f"{token.text}_")
        elif token.text in ("static", "restrict", "const") and before.text in ("[", "restrict") and unit.is_c:
            edits.replace(token.start, token.end, "")
        elif (before.text, token.text) == ("extern", '"C"'):  # a kernel's template cannot have C linkage
            edits.replace(before.start, after.start, 'extern "C++" ' if after.text == "{" else "")


def _expand_loops(unit: Unit, edits: Edits) -> None:
    """A loop's bounds must stand in the text, as they do not in `FOR(i, n)`."""
    macros = macros_of(unit)
    for start, end in unit.macro_ends.items():
        words = [token.text for token in unit.tokens_in(start, end)]
        if "for" in macros.get(words[0], ()) and (text := expanded(words, macros))[0] == "for":
            edits.blank(start, end, " ".join(text))


def _spell_conversions(functions: Sequence[Node], edits: Edits) -> None:
    """C converts an int to an enumeration and a void* to any pointer, unasked."""
    for node in (node for function in functions for node in function.walk()):
        if node.kind != "UNEXPOSED_EXPR" or len(node.children) != 1 or node.is_in_macro:
            continue
        source, bare = node.children[0].type.get_canonical(), node.bare
        is_enumerator = bare.target is not None and bare.target.kind == "ENUM_CONSTANT_DECL"
        to_enum = kind_of(node.type) == "ENUM" and kind_of(source) != "ENUM" and not is_enumerator
        from_void = (
            kind_of(source.get_pointee()) == "VOID" != kind_of(node.type.get_canonical().get_pointee())
        )
        if to_enum or (from_void and kind_of(node.type) == "POINTER" and bare.kind != "CALL_EXPR"):
            edits.insert(node.start, f"({node.type.spelling})(")
            edits.insert(node.end, ")")


def _instantiate(unit: Unit, functions: Sequence[Node], edits: Edits) -> None:
    """A template with a parallel loop becomes the plain function that is called, if there is just one."""
    pragmas = Pragmas(unit)
    instances = [
        one for one in functions if one.is_instance and any(found.forks for found in pragmas.within(one))
    ]
    for instance in instances:
        template = next(
            (one for one in unit.declarations() if one.kind == "FUNCTION_TEMPLATE" and one.holds(instance)),
            None,
        )
        if template is None or sum(template.holds(other) for other in instances) > 1:
            continue
        cursor, parameters = (
            instance.cursor,
            [
                one
                for one in template.children
                if one.kind.startswith("TEMPLATE_") and one.kind.endswith("PARAMETER")
            ],
        )
        aliases = [
            f"using {one.name} = {cursor.get_template_argument_type(k).spelling}; "
            if one.kind == "TEMPLATE_TYPE_PARAMETER"
            else f"constexpr {one.type.spelling} {one.name} = {cursor.get_template_argument_value(k)}; "
            for k, one in enumerate(parameters)
        ]
        closing = unit.tokens_in(parameters[-1].end, template.end)[0]
        edits.blank(template.start, closing.end, "".join(aliases))
        for node in (node for function in functions for node in function.walk()):
            if node.kind == "DECL_REF_EXPR" and node.target is instance:
                edits.replace(node.start, node.end, node.text.partition("<")[0])


def as_cpp(unit: Unit, find_entry: Callable[[Unit], Node]) -> Unit:
    """In two steps, since the second edits what the first may have replaced."""
    edits = Edits(unit.text)
    _keep_active_lines(unit, edits)
    _expand_loops(unit, edits)
    unit = Unit(edits.render(), unit.flags)

    edits, entry = Edits(unit.text), find_entry(unit)
    _respell(unit, edits)
    if unit.is_c:
        _spell_conversions([entry, *reached_from(entry)], edits)
    else:
        _instantiate(unit, [entry, *reached_from(entry)], edits)
    return Unit(edits.render(), unit.flags)
