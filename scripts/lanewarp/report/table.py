"""A table of text, and its forms in Markdown and LaTeX. No cell can become markup."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from lanewarp.text import printable

_LATEX = {letter: f"\\{letter}" for letter in "#$%&_"} | {
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    "[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}",
    "\N{MULTIPLICATION SIGN}": r"$\times$", "\N{GREEK SMALL LETTER MU}": r"$\mu$", "ß": r"\ss{}",
    "\N{EN DASH}": r"\textendash{}", "\N{REGISTERED SIGN}": r"\textregistered{}",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0308": '"',
    "\u030c": "v",
    "\u0327": "c",
}
# A column with longer cells than this is wrapped.
LONG_CELL = 44
# Only TeX knows how wide a table is, and how wide the line.
_INTO_BOX = r"\leavevmode{\sbox8{%"
_FIT_BOX = (
    r"}\ifdim\wd8>\linewidth\ifdefined\resizebox\sbox8{\resizebox{\linewidth}{!}{\usebox8}}\fi\fi\usebox8}"
)


@dataclass(frozen=True)
class Table:
    name: str
    """The files' stem."""
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def markdown_text(text: str) -> str:
    # An underscore inside a word is not emphasis, and names are full of them.
    escaped = re.sub(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(table: Table) -> str:
    lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in (table.header, *table.rows)]
    lines.insert(1, "|" + "---|" * len(table.header))
    return "\n".join(lines) + (f"\n\n{markdown_text(table.note)}\n" if table.note else "\n")


def _latex_letter(letter: str) -> str:
    if letter in _LATEX or letter.isascii():
        return _LATEX.get(letter, letter)
    plain = unicodedata.normalize("NFKD", letter)
    if len(plain) == 2 and plain[0].isascii() and plain[0].isalpha() and plain[1] in _ACCENTS:
        return f"\\{_ACCENTS[plain[1]]}{{{plain[0]}}}"
    # pdfLaTeX stops at a letter that its fonts lack.
    return f"(U+{ord(letter):04X})" if plain == letter else "".join(map(_latex_letter, plain))


def latex_text(text: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", "".join(map(_latex_letter, printable(text))))
    return re.sub(r"\b2\\textasciicircum\{\}(\d+)", r"$2^{\1}$", escaped)


def _latex_cell(cell: str) -> str:
    """A case's name is one word, and longer than a wrapped column is wide."""

    def breakable(word: re.Match[str]) -> str:
        return re.sub("[/:]", r"\g<0>\\allowbreak{}", word[0])

    return re.sub(r"\S{20,}", breakable, latex_text(cell)) if len(cell) > LONG_CELL else latex_text(cell)


def latex(table: Table) -> str:
    """A `tabular` for any float. It needs no package, and with graphicx it shrinks to fit the line."""
    long = [any(len(row[k]) > LONG_CELL for row in table.rows) for k in range(len(table.header))]
    columns = "".join(f"p{{{0.6 / sum(long):.2f}\\linewidth}}" if is_long else "l" for is_long in long)
    header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (table.header, *table.rows))
    comments = (f"% {latex_text(line)}" for line in (table.title, table.note) if line)
    body = (r"\hline", header, r"\hline", *rows, r"\hline")
    tabular = (f"\\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}%")
    return "\n".join((*comments, _INTO_BOX, *tabular, _FIT_BOX)) + "\n"
