"""`lanewarp.to_frame`."""

import contextlib

import pandas as pd

from lanewarp import model
from lanewarp.api.options import FilePath
from lanewarp.api.run import as_run
from lanewarp.report import spreadsheet

_TEXT = (
    "label", "file", "name", "kind", "claim", "workload", "side", "variant", "type", "input", "threads",
    "cache", "scope", "transfer", "team", "implementation",
)  # fmt: skip
# Every case has these. Other numbers are floats, which can be absent.
_COUNTS = (
    "n", "repetitions", "cpu_threads", "bytes", "working_set", "upload_bytes", "download_bytes", "inaccurate",
)  # fmt: skip


def to_frame(*runs: model.Run | FilePath) -> pd.DataFrame:
    """A row for each case of these runs or result files, with the columns of cases.csv.

    `threads` is always text, since it may be `all`; `cpu_threads` is the number. A workload's own axis is a
    number if all its values are.
    """
    columns, rows = spreadsheet.cases([as_run(run) for run in runs])
    frame = pd.DataFrame(
        [{key: cell for key, cell in row.items() if cell != ""} for row in rows], columns=columns
    )
    for column in (column for column in columns if column not in _TEXT):
        with contextlib.suppress(ValueError):
            frame[column] = frame[column].astype("int64" if column in _COUNTS else "float64")
    return frame
