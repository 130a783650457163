"""A parsed text: its tokens, and libclang's cursors as a tree whose nodes know their place in the text."""

import bisect
import ctypes
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from clang import cindex

# By libclang's numbers for them.
_BINARY = "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,"
_UNARY = "? ++ -- ++ -- & * + - ~ ! real imag extension co_await"

FUNCTIONS = (
    "FUNCTION_DECL",
    "CXX_METHOD",
    "CONSTRUCTOR",
    "DESTRUCTOR",
    "CONVERSION_FUNCTION",
    "FUNCTION_TEMPLATE",
)
VARIABLES = ("VAR_DECL", "PARM_DECL")
LOOPS = ("FOR_STMT", "WHILE_STMT", "DO_STMT", "CXX_FOR_RANGE_STMT")
ARRAYS = ("CONSTANTARRAY", "INCOMPLETEARRAY", "VARIABLEARRAY")


class _Ranges(ctypes.Structure):
    _fields_ = (("count", ctypes.c_uint), ("ranges", ctypes.POINTER(cindex.SourceRange)))


def _call(name: str, result: Any, *arguments: Any) -> Any:
    """A function of libclang that its Python module lacks."""
    function = cindex.conf.lib[name]
    function.restype = result
    return function(*arguments)


def parse(name: str, text: str, flags: Sequence[str]) -> Any:
    """`text` has a character for each byte, so that its offsets are libclang's."""
    return cindex.Index.create().parse(
        name,
        list(flags),
        [(name, text.encode("latin-1"))],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )


def kind_of(type: Any) -> str:
    return str(type.get_canonical().kind.name)


def is_real(type: Any) -> bool:
    return kind_of(type) in ("FLOAT", "DOUBLE", "LONGDOUBLE")


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int
    is_word: bool


class Node:
    def __init__(self, unit: "Unit", cursor: Any, parent: "Node | None") -> None:
        self.unit, self.cursor, self.parent = unit, cursor, parent
        self.kind: str = cursor.kind.name
        self.start: int = cursor.extent.start.offset

    @cached_property
    def name(self) -> str:
        return str(self.cursor.spelling)

    @cached_property
    def type(self) -> Any:
        return self.cursor.type

    @cached_property
    def children(self) -> list["Node"]:
        return [Node(self.unit, child, self) for child in self.cursor.get_children()]

    @cached_property
    def end(self) -> int:
        """Past any macro that it ends in, for whose arguments libclang gives the macro's start."""
        last = self.children[-1].end if self.children and self.children[-1].is_users else 0
        return max(int(self.cursor.extent.end.offset), self.unit.macro_ends.get(self.start, 0), last)

    @property
    def stop(self) -> int:
        """As `end`, but past a statement's semicolon."""
        following = self.unit.token_at(self.end)
        is_open = self.unit.text[self.end - 1] != ";" and following is not None and following.text == ";"
        return following.end if following and is_open else self.end

    @property
    def text(self) -> str:
        return self.unit.text[self.start : self.end]

    @cached_property
    def is_users(self) -> bool:
        file = self.cursor.location.file
        return file is not None and file.name == self.unit.name

    @property
    def header(self) -> str:
        file = self.cursor.location.file
        return "" if file is None else Path(file.name).name

    @property
    def is_in_macro(self) -> bool:
        """Whether its first token comes from one."""
        return self.start in self.unit.macro_ends

    @cached_property
    def key(self) -> tuple[int, str]:
        """Of a declaration: the same however it was reached."""
        return int(self.cursor.canonical.location.offset), self.name

    @cached_property
    def operator(self) -> str:
        if self.kind == "UNARY_OPERATOR":
            return _UNARY.split()[int(_call("clang_getCursorUnaryOperatorKind", ctypes.c_int, self.cursor))]
        if self.kind in ("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR"):
            return _BINARY.split()[int(_call("clang_getCursorBinaryOperatorKind", ctypes.c_int, self.cursor))]
        return ""

    @cached_property
    def target(self) -> "Node | None":
        """What it names or calls: the definition, if there is one."""
        named = self.cursor.referenced if self.kind.endswith(("_REF", "_REF_EXPR", "CALL_EXPR")) else None
        return None if named is None else self.unit.declaration(named.get_definition() or named)

    @property
    def variable(self) -> "Node | None":
        """The one that this expression is, and no more."""
        bare = self.bare
        return (
            bare.target
            if bare.kind == "DECL_REF_EXPR" and bare.target and bare.target.kind in VARIABLES
            else None
        )

    @property
    def bare(self) -> "Node":
        """Without parentheses and implicit conversions."""
        is_wrapper = self.kind in ("UNEXPOSED_EXPR", "PAREN_EXPR") and len(self.children) == 1
        return self.children[0].bare if is_wrapper else self

    @property
    def body(self) -> "Node | None":
        """Of a function."""
        return next((child for child in self.children if child.kind == "COMPOUND_STMT"), None)

    @property
    def parameters(self) -> list["Node"]:
        return [self.unit.declaration(child.cursor) for child in self.children if child.kind == "PARM_DECL"]

    @property
    def arguments(self) -> list["Node"]:
        """Of a call."""
        count = len(list(self.cursor.get_arguments()))
        return self.children[len(self.children) - count :]

    @property
    def is_global(self) -> bool:
        """Of a variable."""
        return self.kind == "VAR_DECL" and self.cursor.semantic_parent.kind.name not in FUNCTIONS

    @property
    def is_instance(self) -> bool:
        """Of a function: whether it was made from a template."""
        return self.kind == "FUNCTION_DECL" and bool(self.cursor.get_num_template_arguments() > 0)

    @property
    def place(self) -> str:
        return self.unit.place(self.start)

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def holds(self, other: "Node") -> bool:
        return other.is_users and self.start <= other.start < self.end


class Unit:
    """A text whose only includes are the system's."""

    name = "/lanewarp/source"

    def __init__(self, text: str, flags: Sequence[str]) -> None:
        self.text, self.flags = text, flags
        self.parsed = parse(self.name, text, flags)
        self._declarations: dict[int, list[Node]] = {}
        everything = (Node(self, cursor, None) for cursor in self.parsed.cursor.get_children())
        self.top = [node for node in everything if node.is_users]
        uses = [node for node in self.top if node.kind == "MACRO_INSTANTIATION"]
        self.macro_ends: dict[int, int] = {node.start: node.cursor.extent.end.offset for node in uses}
        self._marks = list(re.finditer(r'^#line (\d+) "(.*)"\n', text, re.MULTILINE))

    @property
    def is_c(self) -> bool:
        return "-xc" in self.flags

    def declaration(self, cursor: Any) -> Node:
        """One node for each, so that they can be told apart by identity."""
        alike = self._declarations.setdefault(cursor.hash, [])
        if not any(node.cursor == cursor for node in alike):
            alike.append(Node(self, cursor, None))
        return next(node for node in alike if node.cursor == cursor)

    @cached_property
    def skipped(self) -> list[tuple[int, int]]:
        """What `#if` leaves out."""
        file = self.parsed.get_file(self.name)
        found = _call("clang_getSkippedRanges", ctypes.POINTER(_Ranges), self.parsed, file).contents
        return [(one.start.offset, one.end.offset) for one in found.ranges[: found.count]]

    @cached_property
    def tokens(self) -> list[Token]:
        """Without comments, and without what is skipped."""
        found = []
        for token in self.parsed.get_tokens(extent=self.parsed.get_extent(self.name, (0, len(self.text)))):
            extent, kind = token.extent, token.kind.name
            start, end = extent.start.offset, extent.end.offset
            if kind != "COMMENT" and not any(first <= start < last for first, last in self.skipped):
                found.append(Token(self.text[start:end], start, end, kind in ("IDENTIFIER", "KEYWORD")))
        return found

    def token_at(self, offset: int) -> Token | None:
        """The first from there on."""
        k = bisect.bisect_left(self.tokens, offset, key=lambda token: token.start)
        return self.tokens[k] if k < len(self.tokens) else None

    def tokens_in(self, start: int, end: int) -> list[Token]:
        first, last = (
            bisect.bisect_left(self.tokens, at, key=lambda token: token.start) for at in (start, end)
        )
        return self.tokens[first:last]

    @cached_property
    def directives(self) -> list[list[Token]]:
        """The tokens of each of the preprocessor's lines."""
        found: list[list[Token]] = []
        previous, is_inside = 0, False
        for token in self.tokens:
            gap = re.sub(r"/\*.*?\*/|\\\r?\n", "", self.text[previous : token.start], flags=re.DOTALL)
            if "\n" in gap or previous == 0:
                is_inside = token.text == "#"
                found += [[]] if is_inside else []
            if is_inside:
                found[-1].append(token)
            previous = token.end
        return found

    def declarations(self, within: Sequence[Node] | None = None) -> Iterator[Node]:
        """Those outside any function or class."""
        for node in self.top if within is None else within:
            if node.kind in ("NAMESPACE", "LINKAGE_SPEC"):
                yield from self.declarations(node.children)
            elif node.cursor.kind.is_declaration():
                yield self.declaration(node.cursor)

    def line(self, offset: int) -> tuple[str, int]:
        """The user's file, and the line in it."""
        mark = [mark for mark in self._marks if mark.end() <= offset][-1]
        return mark[2].encode("latin-1").decode(errors="replace"), int(mark[1]) + self.text.count(
            "\n", mark.end(), offset
        )

    def place(self, offset: int) -> str:
        return "{}:{}".format(*self.line(offset))
