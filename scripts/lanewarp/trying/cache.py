"""What was parsed, compiled or converted before: a folder for each, named by a hash of what made it."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

_KEPT_SECONDS = 14 * 24 * 3600
_NEEDS = "needs.json"


def _folder() -> Path:
    (folder := Path(os.environ["LANEWARP_CACHE"], "try")).mkdir(exist_ok=True)
    return folder


def sha256(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()
    except OSError:
        return ""


def entry(key: object, make: Callable[[Path], Iterable[str]], base: Path = Path()) -> Path:
    """`make` fills an empty folder, and returns the further files that it read, from `base`. The entry
    holds as long as they stay the same."""
    folder = _folder() / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
    if (needs := folder / _NEEDS).exists():
        if all(sha256(base / path) == digest for path, digest in json.loads(needs.read_text()).items()):
            folder.touch()
            return folder
        shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (made := Path(scratch, "new")).mkdir()
        (made / _NEEDS).write_text(json.dumps({path: sha256(base / path) for path in make(made)}))
        try:
            made.rename(folder)
        except OSError:  # another run was quicker
            if not needs.exists():
                raise
    return folder


def file_of(name: str, content: bytes) -> Path:
    def write(folder: Path) -> list[str]:
        (folder / name).write_bytes(content)
        return []

    return entry([name, hashlib.sha256(content).hexdigest()], write) / name


def prune() -> None:
    for folder in _folder().iterdir():
        try:
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder)
        except FileNotFoundError:  # another run's
            continue
