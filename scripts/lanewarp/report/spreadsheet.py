"""Every case as a row of a CSV file. docs/reports.md describes the columns, which are a contract."""

import csv
import io
import re
from collections.abc import Collection, Mapping

from lanewarp.analysis import limits
from lanewarp.model import PLACEMENT_AXES, Case, Run

_COUNTERS = ("cpu_threads", "bytes", "working_set", "upload_bytes", "download_bytes", "rel_error", "checksum")
COLUMNS = (
    "label", "file", "name", "kind", "claim", "workload", "side", "variant", "type", "n", "input",
    *PLACEMENT_AXES,
    "repetitions", "seconds", "seconds_low", "seconds_high", "gb_per_second", "share_of_limit", *_COUNTERS,
    "inaccurate", "team", "implementation",
)  # fmt: skip


def cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value)
    is_number = re.fullmatch(r"[+-]?\d+\.?\d*(e[+-]?\d+)?", str(value))
    # A spreadsheet would run it as a formula.
    return (
        f"'{value}" if str(value).lstrip().startswith(("=", "+", "-", "@")) and not is_number else str(value)
    )


def _column(axis: str) -> str:
    name = axis.replace("-", "_")
    return f"axis_{name}" if name in COLUMNS or name.endswith("joules") else name


def _row(label: str, run: Run, case: Case) -> dict[str, object]:
    is_plain = case.claim is None and not case.is_probe
    share = limits.share_of_limit(run, case) if is_plain else None
    # A file takes the place of some axes, and their defaults would be false.
    unnamed = run.found_axes(case) if "input" in case.axes else run.defaults(case.workload)
    own = {**unnamed, **case.input_axes}
    measured = {
        "seconds": case.seconds.value,
        "seconds_low": case.seconds.low,
        "seconds_high": case.seconds.high,
        "gb_per_second": case.bytes_per_second.value / 1e9,
        "share_of_limit": share.value if share else None,
    }
    return {
        "label": label,
        "file": run.file_name,
        "kind": "workload" if is_plain else "probe" if case.is_probe else "experiment",
        **{key: getattr(case, key) for key in ("name", "claim", "workload", "side", "variant", "type", "n")},
        **{key: case.axes.get(key) for key in ("input", *PLACEMENT_AXES)},
        "repetitions": len(case.repetitions),
        **{key: None if value is None else float(f"{value:.9g}") for key, value in measured.items()},
        **{key: case.counters.get(key) for key in _COUNTERS},
        "inaccurate": int(case.is_inaccurate),
        "team": case.team,
        "implementation": case.way,
        **{key: readings[0] for key, readings in case.energy.items()},
        **{_column(axis): value for axis, value in own.items() if axis != "input"},
    }


def cases(runs: Collection[Run]) -> tuple[list[str], list[dict[str, object]]]:
    """The columns, and a row for each case."""
    rows = [_row(run.label, run, case) for run in runs for case in run.cases]
    declared = {_column(axis) for run in runs for one in run.workloads.values() for axis in one.defaults}
    return [*COLUMNS, *sorted(declared.union(*rows) - set(COLUMNS))], rows


def cases_csv(runs: Mapping[str, Run]) -> str:
    columns, rows = cases(runs.values())
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows([cell(row.get(column)) for column in columns] for row in rows)
    return buffer.getvalue()
