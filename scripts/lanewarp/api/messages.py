"""What the program says while it runs, brought to a terminal, a log or a notebook."""

import html
import inspect
import re
import shutil
import sys
import warnings
from typing import Any

from lanewarp.errors import LanewarpWarning

PROGRESS = re.compile(r"\[(\d+)/(\d+)\] (about .*)")


def warn(message: str) -> None:
    """From the user's own line, however deep in the package this is called."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("lanewarp."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LanewarpWarning, stacklevel=level)


class Log:
    """Every line stays."""

    def show_progress(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def clear_progress(self) -> None:
        pass

    def say(self, line: str) -> None:
        self.clear_progress()
        print(line, file=sys.stderr, flush=True)


class Silence(Log):
    def show_progress(self, line: str) -> None:
        pass

    def say(self, line: str) -> None:
        pass


class Terminal(Log):
    """Progress is one line, which is written over."""

    def show_progress(self, line: str) -> None:
        print(
            f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True
        )

    def clear_progress(self) -> None:
        self.show_progress("")


class Notebook(Log):
    """Progress is a bar in the cell's output, which leaves nothing behind."""

    _handle: Any = None

    def show_progress(self, line: str) -> None:
        from IPython.display import display

        found = PROGRESS.fullmatch(line)
        bar = f'<progress value="{found[1]}" max="{found[2]}"></progress> ' if found else ""
        shown = {"text/plain": line, "text/html": bar + html.escape(line)}
        if self._handle is None:
            self._handle = display(shown, raw=True, display_id=True)
        else:
            self._handle.update(shown, raw=True)

    def clear_progress(self) -> None:
        if self._handle is not None:
            self.show_progress("")

    def say(self, line: str) -> None:
        print(line, flush=True)  # standard error would look like a fault


def screen(*, quiet: bool) -> Log:
    if quiet:
        return Silence()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return Notebook()
    return Terminal() if sys.stderr.isatty() else Log()
