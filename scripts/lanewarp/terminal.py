"""Messages for the user, and how a command ends. It imports nothing that is slow to load."""

import os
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


def exit_status_of(command: Callable[[], int]) -> int:
    try:
        return command()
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
