"""Hands a user's loop to the build: writes FOLDER/own.staged, and links FOLDER/own to the file's folder."""

import hashlib
import os
import re
import sys
from pathlib import Path

MAX_BYTES = 1 << 20
# A case's name starts with its workload's, and these start other things.
TAKEN = ("claim", "probe")


def literal(text: str) -> str:
    """As C++ spells it, whatever its bytes."""
    plain = re.compile(rb"[\w ./+-]")
    letters = (chr(byte) if plain.match(bytes([byte])) else f"\\{byte:03o}" for byte in os.fsencode(text))
    return f'"{"".join(letters)}"'


def name_of(file: Path, built_in: list[str]) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", file.stem).strip("_-") or "loop"
    return f"own_{name}" if name in (*built_in, *TAKEN) else name


def source_of(raw: bytes) -> bytes:
    """Without a byte-order mark, which a compiler takes only at the start of a file."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        return raw.decode("utf-16", errors="replace").encode()
    return raw.removeprefix(b"\xef\xbb\xbf")


def header(file: Path, raw: bytes, built_in: list[str]) -> bytes:
    source = source_of(raw)
    facts = (name_of(file, built_in), file.name, hashlib.sha256(raw).hexdigest())
    lines = (
        f"#define LANEWARP_LOOPS(X) X(Loop, {', '.join(map(literal, facts))})",
        '#include "common/loop.hpp"',
        f"#line 1 {literal(str(file))}",
    )
    return "\n".join(lines).encode() + b"\n" + source + b"\n"


def main() -> int:
    file, folder, built_in = Path(sys.argv[1]).absolute(), Path(sys.argv[2]), sys.argv[3:]
    try:
        with file.open("rb") as opened:
            raw = opened.read(MAX_BYTES + 1)
    except OSError as error:
        print(f"lanewarp: {sys.argv[1]}: {error.strerror}", file=sys.stderr)
        return 2
    if len(raw) > MAX_BYTES or not re.search(rb"\bLoop\b", source_of(raw)):
        cause = "larger than the limit of 1 MiB" if len(raw) > MAX_BYTES else "it defines no struct Loop"
        print(f"lanewarp: {sys.argv[1]}: {cause}; docs/own-loop.md shows a loop", file=sys.stderr)
        return 2

    # Rewriting the same text would compile it again.
    staged, text = folder / "own.staged", header(file, raw, built_in)
    if not staged.exists() or staged.read_bytes() != text:
        staged.write_bytes(text)
    (folder / "own").unlink(missing_ok=True)
    (folder / "own").symlink_to(file.parent)
    return 0


if __name__ == "__main__":
    sys.exit(main())
