"""Makes one text of a file and its own headers, so that everything after works on that text alone."""

import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying.source import tree
from lanewarp.trying.source.edits import Edits
from lanewarp.trying.texts import line_mark, read_source

_MOST_ERRORS = 10


def _require_sound(parsed: Any, file: Path) -> None:
    errors = [str(found.format()) for found in parsed.diagnostics if found.severity >= 3]
    hint = "; -I DIR names a folder of headers" * any("file not found" in error for error in errors)
    if errors:
        raise InputError(f"{file.name} does not compile{hint}", details="\n".join(errors[:_MOST_ERRORS]))


def flattened(file: Path, flags: Sequence[str], macros: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The text, and the hash of each header in it. Raises InputError if the file does not compile."""
    parsed = tree.parse(str(file), read_source(file), [*flags, *(f"-D{macro}" for macro in macros)])
    _require_sound(parsed, file)
    entered = Counter(inclusion.include.name for inclusion in parsed.get_includes())
    directives: dict[str, dict[int, Any]] = {}
    for cursor in parsed.cursor.get_children():
        if cursor.kind.name == "INCLUSION_DIRECTIVE" and not cursor.location.is_in_system_header:
            directives.setdefault(cursor.location.file.name, {})[cursor.extent.start.offset] = cursor
    hashes: dict[str, str] = {}

    def inlined(path: str) -> str:
        # libclang has read a header from the disk, byte-order mark and all.
        raw = read_source(file) if path == str(file) else Path(path).read_bytes().decode("latin-1")
        edits = Edits(raw)
        for cursor in directives.get(path, {}).values():
            header, extent = cursor.get_included_file(), cursor.extent
            if parsed.get_location(header.name, 0).is_in_system_header:
                continue
            inner = ""
            if entered[header.name] > 0:
                entered[header.name] -= 1
                digest = hashlib.sha256(Path(header.name).read_bytes()).hexdigest()
                hashes[os.path.relpath(header.name, file.parent)] = digest
                inner = f"\n{inlined(header.name)}\n{line_mark(Path(path).name, extent.end.line)}"
            edits.replace(extent.start.offset, extent.end.offset, inner)
        return line_mark(Path(path).name) + edits.render().removeprefix("\xef\xbb\xbf")

    defines = "".join(
        f"#define {name} {value or 1}\n" for name, _, value in (one.partition("=") for one in macros)
    )
    return line_mark("the command line") + defines + inlined(str(file)) + "\n", hashes
