"""What the package raises, and what it warns with."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lanewarp.api.run import Run


class LanewarpError(Exception):
    """The base of the others."""


class InputError(LanewarpError):
    """A wrong call or bad input: one line for the user, and exit status 2."""

    def __init__(self, message: str, *, details: str = "", command: str = "") -> None:
        super().__init__(message)
        self.details = details
        """A compiler's own words, which come before that line."""
        self.command = command
        """Something to paste, which follows it."""


class ProgramNotFoundError(LanewarpError):
    """There is no program to measure with. The message says how to get one."""


class RunError(LanewarpError):
    """The program failed or was killed while it measured."""

    def __init__(self, message: str, run: "Run | None" = None) -> None:
        super().__init__(message)
        self.run = run
        """What it had saved by then, if anything."""


class WrongResultError(RunError):
    """A case failed its check. `run.wrong` names each such case, and `run.cases` has the others' times."""


class LanewarpWarning(UserWarning):
    """Something that bends a figure, or that was converted or left out."""
