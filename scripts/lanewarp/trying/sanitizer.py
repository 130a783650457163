"""Runs a user's code under AddressSanitizer, which also watches its local arrays and what it allocates."""

import re
from collections.abc import Sequence
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.trying.compiling import answer, cxx
from lanewarp.trying.manifest import Manifest
from lanewarp.trying.program import Program

_SECONDS = 30
_SECONDS_WITH_FILES = 600


def sanitize(program: Program, manifest: Manifest, library: Path, sizes: Sequence[int], subject: str) -> None:
    """Raises InputError, whose message starts with the line and `subject`."""
    runtime = Path(answer(cxx(), "-print-file-name=libasan.so")).resolve()
    environment = {
        "LD_PRELOAD": str(runtime),
        "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigill=1:color=never",
    }
    seconds = (
        _SECONDS_WITH_FILES if any(word.startswith("--input") for word in program.arguments) else _SECONDS
    )
    outcome = program.trial(
        manifest, "sanitize", seconds, environment, library=str(library), sizes=list(sizes)
    )
    if outcome.status == 0:
        return
    if not outcome.findings:
        manifest.notes.append(f"AddressSanitizer does not start here, so it has not watched {subject}")
        return
    subject = f"{subject}, at n = {outcome.findings[-1]['n']},"
    if (kind := re.search(r"SUMMARY: AddressSanitizer: (\S+)", outcome.said)) is None:
        raise InputError(f"{subject} {outcome.ending}")
    frames = re.findall(r"^ +#\d+ .* (\S+):(\d+)(?::\d+)?$", outcome.said.partition("\n\n")[0], re.MULTILINE)
    own = [
        f"{Path(file).name}:{line}: "
        for file, line in frames
        if not re.search(r"/include/|libsanitizer|lanewarp_", file)
    ]
    is_ours = "posix_memalign" in outcome.said and manifest.function is not None
    cure = "; --length ROLE=EXPR sets an array's length" if is_ours else ""
    what = {"SEGV": "crashed", "ABRT": "ended the program", "FPE": "divided an integer by zero"}.get(
        kind[1], "reads or writes memory that is not its own"
    )
    raise InputError(f"{''.join(own[:1])}{subject} {what} (AddressSanitizer: {kind[1]}){cure}")
