"""Source code, with a character for each byte, so that any encoding reaches the compiler as it was."""

import os
import re
from pathlib import Path

from lanewarp.errors import InputError

MAX_BYTES = 1 << 20
FILES = Path(__file__).parent / "files"


def read_source(file: Path) -> str:
    """Without a byte-order mark, which a compiler takes only at the start of a file."""
    try:
        with file.open("rb") as opened:
            raw = opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{file}: larger than the limit of 1 MiB")
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", errors="replace").encode()
    if b"\0" in raw:
        raise InputError(f"{file}: it is not C or C++ source, since it holds a zero byte")
    return re.sub(r"\r\n?", "\n", raw.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))


def literal(text: str) -> str:
    """As C spells it, whatever its bytes."""
    return (
        '"'
        + re.sub(r'["\\\n?]', lambda found: f"\\{ord(found[0]):03o}", os.fsencode(text).decode("latin-1"))
        + '"'
    )


def line_mark(file: str, line: int = 1) -> str:
    return f"#line {line} {literal(file)}\n"
