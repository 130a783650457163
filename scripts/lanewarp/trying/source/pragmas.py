"""OpenMP's directives, from the tokens. The text is parsed without OpenMP, which would hide the loops."""

import re
from dataclasses import dataclass

from lanewarp.trying.source.tree import Node, Unit

# The words of a directive's name. Whatever follows them is a clause.
_NAMES = frozenset(
    """parallel for simd loop target teams distribute atomic critical single master masked barrier flush
    sections section task taskloop taskwait taskgroup taskyield ordered scan declare threadprivate cancel
    cancellation point end data enter exit""".split()  # noqa: SIM905
)
_STANDS_ALONE = frozenset(("barrier", "flush", "taskwait", "taskyield", "declare", "threadprivate", "end"))
_WORD = re.compile(r"\w+|&&|\|\||::|\S")


@dataclass(frozen=True, eq=False)
class Directive:
    start: int
    end: int
    words: tuple[str, ...]
    clauses: tuple[tuple[str, str], ...]
    """Each one's name, and what its parentheses hold."""
    statement_start: int | None

    @property
    def is_loop(self) -> bool:
        """Whose iterations are shared out among threads."""
        return "for" in self.words or ("loop" in self.words and self.words != ("loop",))

    @property
    def forks(self) -> bool:
        return "parallel" in self.words or (self.is_loop and "teams" in self.words)

    @property
    def depth(self) -> int:
        """Of the loops that it collapses."""
        return max((int(value) for value in self.values("collapse") if value.isdigit()), default=1)

    def values(self, name: str) -> list[str]:
        return [value for clause, value in self.clauses if clause == name]

    def names_in(self, name: str) -> list[str]:
        return [item.strip() for value in self.values(name) for item in value.split(",")]

    @property
    def reductions(self) -> list[tuple[str, str]]:
        """Each variable's name, with its operator."""
        found = []
        for value in self.values("reduction"):
            operator, _, items = value.partition(":")
            names = re.sub(r"\[[^\]]*\]", "", items).split(",")
            found += [(name.strip(), operator.split(",")[-1].strip()) for name in names]
        return found


def _directive(unit: Unit, start: int, end: int, words: list[str]) -> Directive:
    count = next((k for k, word in enumerate(words) if word not in _NAMES), len(words))
    if "ordered" in words[1:count]:
        count = words.index("ordered")
    clauses: list[tuple[str, list[str]]] = []
    depth = 0
    for word in words[count:]:
        depth -= word == ")"
        if depth > 0:
            clauses[-1][1].append(word)
        elif word not in "(),":
            clauses.append((word, []))
        elif not clauses:  # as in `critical (name)`
            clauses.append(("", []))
        depth += word == "("
    # Other lines of the preprocessor, such as an #endif, may stand between a directive and its statement.
    following = unit.token_at(end)
    for line in unit.directives:
        if following and line[0] == following:
            following = unit.token_at(line[-1].end)
    stands_alone = following is None or not _STANDS_ALONE.isdisjoint(words[:1])
    return Directive(
        start,
        end,
        tuple(words[:count]),
        tuple((name, " ".join(inner)) for name, inner in clauses),
        None if stands_alone or following is None else following.start,
    )


def macros_of(unit: Unit) -> dict[str, list[str]]:
    lines = (line for line in unit.directives if len(line) > 2 and line[1].text == "define")
    return {line[2].text: [token.text for token in line[3:]] for line in lines}


def expanded(words: list[str], macros: dict[str, list[str]]) -> list[str]:
    """Enough of the preprocessor for `collapse(DEPTH)`, and for macros that wrap `_Pragma`."""
    done: list[str] = []
    while words:
        word, words = words[0], words[1:]
        body, others = macros.get(word), {name: one for name, one in macros.items() if name != word}
        if body is None:
            done.append(word)
        elif body[:1] == ["("] and words[:1] == ["("]:
            close = next(
                k for k in range(len(words)) if words[: k + 1].count("(") == words[: k + 1].count(")")
            )
            formal = body[1 : body.index(")")]
            actual = " ".join(words[1:close]).split(" , ", formal.count(","))
            values = dict(
                zip(("__VA_ARGS__" if one == "..." else one for one in formal[::2]), actual, strict=False)
            )
            filled = [
                part
                for one in body[len(formal) + 2 :]
                for part in (values[one].split() if one in values else [one])
            ]
            done, words = done + expanded(filled, others), words[close + 1 :]
        else:
            done += expanded(body, others)
    return done


def directives_of(unit: Unit) -> list[Directive]:
    macros, found = macros_of(unit), []
    for line in unit.directives:
        words = [token.text for token in line]
        if words[1:3] == ["pragma", "omp"]:
            found.append(_directive(unit, line[0].start, line[-1].end, expanded(words[3:], macros)))
    if "_Pragma" in unit.text:
        for start, end in unit.macro_ends.items():
            tokens = unit.tokens_in(start, end)
            tokens = unit.tokens_in(start, len(unit.text))[:4] if tokens[0].text == "_Pragma" else tokens
            words = expanded([token.text for token in tokens], macros)
            if words[:1] == ["_Pragma"] and words.count("_Pragma") == 1 and words[-1] == ")":
                inner = _WORD.findall(" ".join(words[2:-1]).replace('"', " ").removeprefix("#"))
                if inner[:1] == ["omp"]:
                    found.append(_directive(unit, start, tokens[-1].end, inner[1:]))
    return sorted(found, key=lambda directive: directive.start)


class Pragmas:
    def __init__(self, unit: Unit) -> None:
        self.all = directives_of(unit)

    def within(self, node: Node) -> list[Directive]:
        return [one for one in self.all if node.start <= one.start < node.end]

    def on(self, statement: Node) -> list[Directive]:
        """Those that stand before it, outermost first."""
        if statement.parent and statement.parent.start == statement.start:
            return []
        return [one for one in self.all if one.statement_start == statement.start]
