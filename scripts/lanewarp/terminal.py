"""Messages for the user, and how a command ends. It imports nothing that is slow to load."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable

from lanewarp.errors import InputError


def printable(text: str) -> str:
    """Without what a terminal would obey, and on one line."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def say(message: str) -> None:
    print(f"lanewarp: {printable(message)}", file=sys.stderr, flush=True)


def launcher() -> str:
    """How the user started the program, for the commands that it suggests."""
    return os.environ.get("LANEWARP_COMMAND", "lanewarp")


def _flush_output() -> None:
    """Python would flush only as it ends, with a traceback and status 120 if that fails."""
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        sys.stdout.flush()
    except OSError as error:
        sys.stdout = None
        raise type(error)(f"cannot write to standard output: {error.strerror}") from None


def exit_status_of(command: Callable[[], int]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(write_through=False)  # argparse ignores a write that fails at once
    try:
        try:
            return command()
        finally:
            _flush_output()
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        return 128 + signal.SIGPIPE
    except InputError as error:
        for line in error.details.splitlines():
            print(printable(line), file=sys.stderr)
        say(str(error))
        if error.command:
            print(printable(error.command), file=sys.stderr)
        return 2
    except OSError as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
