"""`lanewarp.load`, and the run that it and `lanewarp.measure` return."""

import gzip
import os
from pathlib import Path
from typing import TYPE_CHECKING

from lanewarp import model, results
from lanewarp.api.messages import warn
from lanewarp.api.options import FilePath, path_of
from lanewarp.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Run(model.Run):
    """One result file. It prints as its summary, and in a notebook also shows its chart."""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each case, with the columns of cases.csv."""
        from lanewarp.api.frame import to_frame

        return to_frame(self)

    def save(self, path: FilePath) -> Path:
        """Writes the result file as the program wrote it, gzipped if the name ends in `.gz`."""
        file, content = path_of(path), self.content
        if (file.suffix == ".gz") != content.startswith(results.GZIP_SIGNATURE):
            content = gzip.compress(content, mtime=0) if file.suffix == ".gz" else gzip.decompress(content)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file

    def __repr__(self) -> str:
        from lanewarp.api import display

        return display.as_text(self)

    def _repr_html_(self) -> str:
        from lanewarp.api import display

        return display.as_html(self)


def read(path: Path) -> Run:
    return Run(**vars(results.load(path)))


def load(path: FilePath) -> Run:
    """Reads a result file, plain or gzipped.

    Warns of what its rows cannot show: a case that failed its check, or a run that did not finish. Raises
    InputError, with the file's name and the cause, for anything but a usable result.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"this takes the path of a result file, not {type(path).__name__}")
    run = read(path_of(path))
    for note in run.wrong:
        warn(f"{run.file_name}: {note.name} gave a wrong result, and has no time: {note.reason}")
    if not run.complete:
        warn(f"{run.file_name}: the run did not finish")
    return run


def as_run(run: model.Run | FilePath) -> model.Run:
    return run if isinstance(run, model.Run) else load(run)
