"""Changes to a text, each by its offsets in the original."""


class Edits:
    def __init__(self, text: str) -> None:
        self._text = text
        self._changes: list[tuple[int, int, str]] = []

    def replace(self, start: int, end: int, new: str) -> None:
        """It overrides any changes inside that range."""
        self._changes.append((start, end, new))

    def insert(self, offset: int, new: str, *, before_others: bool = False) -> None:
        self._changes.insert(0 if before_others else len(self._changes), (offset, offset, new))

    def blank(self, start: int, end: int, new: str = "") -> None:
        """As `replace`, but the lines that follow keep their numbers."""
        self.replace(start, end, new + "\n" * self._text.count("\n", start, end))

    def render(self, start: int = 0, end: int | None = None) -> str:
        """A part is rendered without the insertions at its ends, which belong to its surroundings."""
        whole, end = end is None, len(self._text) if end is None else end
        inside = [
            (first, last, new)
            for first, last, new in self._changes
            if start <= first and last <= end and (whole or first < last or start < first < end)
        ]
        pieces, done = [], start
        for first, last, new in sorted(
            inside, key=lambda change: (change[0], change[1] > change[0], -change[1])
        ):
            if first >= done:
                pieces += [self._text[done:first], new]
                done = last
        return "".join(pieces) + self._text[done:end]
