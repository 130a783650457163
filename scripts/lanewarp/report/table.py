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
_FIT_BOX = r"}\ifdim\wd8>WIDTH\ifdefined\resizebox\sbox8{\resizebox{WIDTH}{!}{\usebox8}}\fi\fi\usebox8}"
_INTERVAL = re.compile(r"(.+) (\([\d.,]+ to [\d.,]+\))(, inaccurate)?")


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


def titled_markdown(table: Table) -> str:
    return f"**{markdown_text(table.title)}**\n\n{markdown(table)}"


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


def latex_paragraph(text: str) -> str:
    """A case's name or a hash is one word, and may be longer than a line. Such a word may break after a slash
    or a colon, and otherwise after every eighth letter, but not within a power."""

    def breakable(word: str) -> str:
        pieces = re.findall(r"(?:\d+\^\d+|[^/:]){1,8}[/:]*|[/:]+", word) if len(word) >= 20 else [word]
        return r"\allowbreak{}".join(map(latex_text, pieces))

    return " ".join(map(breakable, printable(text).split(" ")))


def _latex_cell(cell: str) -> str:
    return latex_paragraph(cell) if len(cell) > LONG_CELL else latex_text(cell)


def _lines(lines: Sequence[str], aligned: str) -> str:
    return rf"\begin{{tabular}}[{aligned}]{{@{{}}l@{{}}}}" + r"\\[-0.4ex]".join(lines) + r"\end{tabular}"


def _stacked(cell: str) -> str:
    """An interval goes under its median, in smaller type."""
    if not (found := _INTERVAL.fullmatch(cell)):
        return _latex_cell(cell)
    under = (part.removeprefix(", ").replace(" to ", "--") for part in found.groups()[1:] if part)
    return _lines([latex_text(found[1]), *(rf"\scriptsize {part}" for part in under)], "t")


def _wrapped_heading(cell: str) -> str:
    lines = re.split("(?<=,) ", cell)
    return _latex_cell(cell) if len(lines) == 1 else _lines([latex_text(line) for line in lines], "b")


def latex(table: Table, inches: float | None = None, *, is_narrow: bool = False) -> str:
    """A `tabular` for any float. It needs no package, and with graphicx it shrinks to fit the line, or so
    many inches. A narrow one is set for a journal's column."""
    long = [any(len(row[k]) > LONG_CELL for row in table.rows) for k in range(len(table.header))]
    columns = "".join(f"p{{{0.6 / sum(long):.2f}\\linewidth}}" if is_long else "l" for is_long in long)
    heading, cell = (_wrapped_heading, _stacked) if is_narrow else (_latex_cell, _latex_cell)
    header = r"\rule{0pt}{2.5ex}" * is_narrow + " & ".join(map(heading, table.header)) + r" \\"
    rows = (" & ".join(map(cell, row)) + r" \\" for row in table.rows)
    comments = (f"% {latex_text(line)}" for line in (table.title, table.note) if line)
    body = (r"\hline", header, r"\hline", *rows, r"\hline")
    tight = [r"\small\setlength{\tabcolsep}{3pt}%"] * is_narrow
    tabular = (*tight, f"\\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}%")
    fitted = _FIT_BOX.replace("WIDTH", f"{inches:.4f}in" if inches else r"\linewidth")
    return "\n".join((*comments, _INTO_BOX, *tabular, fitted)) + "\n"
