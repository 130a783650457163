"""Finding the program, and running it."""

import contextlib
import os
import select
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from lanewarp.api.options import FilePath, path_of
from lanewarp.errors import ProgramNotFoundError

_PACKAGE = Path(__file__).resolve().parents[1]
# The program saves and ends within about a second of a signal.
_SECONDS_TO_STOP = 10
_PAUSE_SECONDS = 0.5


def _own_program() -> Path | None:
    """Of the checkout, the install or the bundle that this package lies in."""
    if _PACKAGE.match("share/lanewarp/python/lanewarp"):
        return _PACKAGE.parents[3] / "bin/lanewarp"
    if _PACKAGE.match("scripts/lanewarp"):
        return _PACKAGE.parents[1] / (os.environ.get("LANEWARP_BUILD") or "build") / "lanewarp"
    return None


def find(named: FilePath | None) -> str:
    """One that the user names is never passed over for another."""
    for origin, name in (("program", named), ("LANEWARP_PROGRAM", os.environ.get("LANEWARP_PROGRAM"))):
        if name:
            if found := shutil.which(name if Path(name).parent == Path() else path_of(name)):
                return str(found)
            raise ProgramNotFoundError(f"{origin} names {name}, which is not a program")
    for place in (_own_program(), "lanewarp", path_of("~/.local/bin/lanewarp")):
        if place and (found := shutil.which(place)):
            return str(found)
    raise ProgramNotFoundError(
        "measuring needs the lanewarp program, which pip does not install, and there is none on PATH. "
        "In a clone of lanewarp on Linux, `./run install --prefix ~/.local` installs it, and `./run info` "
        "builds it as build/lanewarp. LANEWARP_PROGRAM or program= names one elsewhere. "
        "load, to_frame and advise need no program."
    )


def run(command: Sequence[str], on_line: Callable[[str], None], on_pause: Callable[[], None]) -> int:
    """Hands on each line of standard error, and returns the exit status. Whatever ends this call ends the
    program too, once it has saved."""
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0
    )
    assert process.stderr is not None
    try:
        for line in process.stderr:
            on_line(line.decode(errors="replace").rstrip("\n"))
            if not select.select([process.stderr], [], [], _PAUSE_SECONDS)[0]:
                on_pause()
        return process.wait()
    except BaseException:
        # It may have had the same SIGINT, and a second one would end it before it saves.
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_SECONDS_TO_STOP)
        raise
    finally:
        process.kill()
        process.wait()
        process.stderr.close()
