"""Sorting the program's lines into progress, warnings, notes and the message of a failure."""

import re
import signal
from pathlib import Path

from lanewarp.api import messages

_PREFIX = "lanewarp: "
_WARNING = re.compile(r"warning: |(the GPU|\w+) is left out: ")


class Listener:
    """Only the exit status tells a failure's message from a note, so the latest is held back until the
    program goes on or falls silent."""

    def __init__(self, screen: messages.Log, temporary: Path) -> None:
        self.screen = screen
        self.wrong: list[str] = []
        self._temporary = temporary
        self._latest: list[str] = []
        self._shown = 0

    def hear(self, line: str) -> None:
        line = line.replace(f"{self._temporary}/", "")
        message = line.removeprefix(_PREFIX)
        if messages.PROGRESS.fullmatch(line):
            self._forget()
            self.screen.show_progress(line)
        elif _WARNING.match(message):
            self._forget()
            self.screen.clear_progress()
            messages.warn(message.removeprefix("warning: "))
        elif message.startswith("WRONG RESULT"):
            self.wrong.append(message)
        elif not message.startswith("left out "):  # there may be hundreds, which the result file lists
            # A compiler's lines have no prefix, and stay with the message that follows them.
            if line.startswith(_PREFIX) and self._latest and self._latest[-1].startswith(_PREFIX):
                self._forget()
            self._latest.append(line)

    def flush(self) -> None:
        for line in self._latest[self._shown :]:
            self.screen.say(line)
        self._shown = len(self._latest)

    def _forget(self) -> None:
        self.flush()
        self._latest, self._shown = [], 0

    def failure(self, status: int) -> str:
        said = [line.removeprefix(_PREFIX) for line in self._latest]
        if status < 0 or status > 128:
            number = -status if status < 0 else status - 128
            said.insert(0, f"the program was stopped by signal {number}")
            said[0] += f" ({signal.strsignal(number)})" if number in signal.valid_signals() else ""
        return "\n".join(said) or f"the program ended with status {status}"
