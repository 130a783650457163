"""The arithmetic of --length, --values and --set. The program evaluates it, from its postfix form."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from lanewarp.errors import InputError

_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "/",
    ast.Mod: "%",
    ast.Pow: "^",
}
_APPLIED: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "^": math.pow,
}
_MOST_LETTERS = 200


@dataclass(frozen=True)
class Expression:
    text: str
    postfix: list[str]

    @property
    def names(self) -> set[str]:
        return {word for word in self.postfix if word[0].isalpha() or word[0] == "_"}


def _postfix(node: ast.expr, source: str) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        yield from (*_postfix(node.left, source), *_postfix(node.right, source), _OPERATORS[type(node.op)])
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        yield from ("0", *_postfix(node.operand, source), "-" if isinstance(node.op, ast.USub) else "+")
    elif (
        isinstance(node, ast.Constant) and isinstance(node.value, int | float) and abs(node.value) < math.inf
    ):
        yield repr(node.value + 0)
    elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        yield ast.get_source_segment(source, node) or ""
    else:
        raise SyntaxError


def parse(text: str, option: str, names: Mapping[str, str] | None = None) -> Expression:
    """`names` gives each name that may occur its meaning. Without it any may."""
    text = "".join(text.split())
    source = {"true": "1", "false": "0"}.get(text, text).replace("^", "**")
    # A parameter may have the name of one of Python's keywords, as `lambda` and `in` often do.
    escaped = "".join(f"_{word}" if word.isidentifier() else word for word in _words(source))
    try:
        if len(text) > _MOST_LETTERS:
            raise SyntaxError
        words = list(_postfix(ast.parse(escaped, mode="eval").body, escaped))
    except (SyntaxError, ValueError):
        raise InputError(
            f"{option}: '{text}' is not arithmetic; write numbers and parameters with + - * / % ^"
        ) from None
    words = [word[1:].replace("._", ".") if word[0] == "_" else word for word in words]
    if names is not None:
        if unknown := sorted(Expression(text, words).names - names.keys()):
            raise InputError(f"{option}: '{unknown[0]}' is no scalar parameter; valid: {', '.join(names)}")
        words = [names.get(word, word) for word in words]
    return Expression(text, words)


def _words(source: str) -> list[str]:
    return re.findall(r"\d[\w.]*(?:(?<=[eE])[+-]\d+)?|\w+|.", source)


def constant(expression: Expression) -> float | None:
    """Its value, if it names no parameter. A whole number stays exact."""
    if expression.names:
        return None
    stack: list[float] = []
    try:
        for word in expression.postfix:
            if word in _APPLIED:
                right = stack.pop()
                stack.append(_APPLIED[word](stack.pop(), right))
            else:
                stack.append(ast.literal_eval(word))
    except (ArithmeticError, ValueError):
        raise InputError(f"{expression.text} has no finite value") from None
    return stack[0]
