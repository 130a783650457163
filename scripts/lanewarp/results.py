"""Reading result files. docs/result-format.md describes them."""

import gzip
import hashlib
import io
import json
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.model import (
    Array,
    CacheLevel,
    Case,
    Cpu,
    Gpu,
    Note,
    Run,
    Variant,
    Window,
    Workload,
    is_placement,
)
from lanewarp.text import printable

FORMAT = 1
MAX_BYTES = 1 << 30
GZIP_SIGNATURE = b"\x1f\x8b"

_SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_PLACED_BY = {"cpu": "threads", "gpu": "scope"}
_REQUIRED_COUNTERS = (
    "elements", "bytes", "read_bytes", "written_bytes", "working_set",
    "upload_bytes", "download_bytes", "cpu_threads", "rel_error",
)  # fmt: skip
_ROW_KEYS = frozenset(
    ("family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations",
     "real_time", "cpu_time")
)  # fmt: skip
SEEN = (
    "elapsed", "reference_ns", "latency_ns", "other_load", "disturbed", "preemptions",
    "sm_clock_hz", "sm_clock_before_hz", "throttled",
)  # fmt: skip
_ENERGY = ("joules", "cpu_joules", "gpu_joules")


def load(path: Path) -> Run:
    """Raises InputError, with the file's name and the cause, for anything but a usable result."""
    try:
        with path.open("rb") as file:
            raw = _read_at_most(file)
        return _run_of(raw, path.name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except KeyError as error:
        raise InputError(f"{path}: the result is damaged: {error} is missing") from None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: the result is damaged: {error}") from None


def load_distinct(paths: Iterable[Path]) -> list[Run]:
    """A file that is given twice is no second run."""
    return list({run.sha256: run for run in map(load, paths)}.values())


def _text(value: object) -> str:
    """Control characters end here: no terminal, XML or LaTeX takes them as text."""
    return printable(str(value))


def _read_at_most(file: io.BufferedIOBase) -> bytes:
    pieces, total = [], 0
    while piece := file.read(1 << 24):
        pieces.append(piece)
        if (total := total + len(piece)) > MAX_BYTES:
            raise InputError("larger than the limit of 1 GiB")
    return b"".join(pieces)


def _document_of(raw: bytes) -> dict[str, Any]:
    if raw.startswith(GZIP_SIGNATURE):
        try:
            raw = _read_at_most(gzip.GzipFile(fileobj=io.BytesIO(raw)))
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError("the gzip data is truncated or damaged") from None
    if not raw.strip():
        raise InputError("the file is empty")
    try:
        document = json.loads(raw)  # which knows UTF-8, -16 and -32, with or without a mark
    except (ValueError, RecursionError) as error:
        cause = "truncated or damaged" if b'"lanewarp_format"' in raw else "not a lanewarp result"
        raise InputError(f"the file is {cause} ({error})") from None

    context = document.get("context") if isinstance(document, dict) else None
    if not isinstance(context, dict) or "lanewarp_format" not in context:
        raise InputError("not a lanewarp result: it has no context.lanewarp_format")
    if int(context["lanewarp_format"]) > FORMAT:
        raise InputError(
            f"its format {context['lanewarp_format']} is newer than this version's {FORMAT}; update lanewarp"
        )
    if document["lanewarp"]["dry_run"]:
        raise InputError("it is a dry run, whose times mean nothing")
    return dict(document)


def _case_of(
    name: str, by_round: Mapping[int, Mapping[str, Any]], roles: Mapping[str, str], run: str
) -> Case:
    rounds = sorted(by_round)
    rows = [by_round[one] for one in rounds]
    parts = name.split("/")
    claim = None
    if parts[0] == "claim":
        claim, parts = parts[1], parts[2:]
    side = 2 if parts[0] == "probe" else 1
    axes = dict(part.partition(":")[::2] for part in parts[side + 3 :])
    if "n" in axes and parts[side] not in _PLACED_BY:
        raise InputError(f"this version does not know the side '{parts[side]}' of {name}; update lanewarp")
    if not {"n", "cache"} <= axes.keys() or _PLACED_BY[parts[side]] not in axes:
        raise ValueError(f"'{name}' is not the name of a case")
    repetitions = tuple(row["real_time"] * _SECONDS_PER_UNIT[row["time_unit"]] for row in rows)
    if not all(0 < seconds < math.inf for seconds in repetitions):
        raise ValueError(f"{name} has a time that is not a positive number")
    counters = {
        key: float(value)
        for key, value in rows[0].items()
        if key in _REQUIRED_COUNTERS
        or (key not in _ROW_KEYS and key not in SEEN and isinstance(value, int | float))
    }
    for key in _REQUIRED_COUNTERS:
        if not 0 <= counters[key] < math.inf:
            raise ValueError(f"{name} has {key} of {counters[key]}")
    n = int(axes.pop("n"))
    if not 0 < n < 2**63 or counters["bytes"] == 0:
        raise ValueError(f"{name} has no elements")
    workload, variant, type = "/".join(parts[:side]), parts[side + 1], parts[side + 2]
    # Rounds that were taken in passes alternate with all others; otherwise only with their group's.
    group = (workload, type, n, *(item for item in axes.items() if not is_placement(*item)))
    return Case(
        name,
        claim,
        workload,
        parts[side],
        variant,
        type,
        n,
        axes,
        repetitions,
        counters,
        way=_text(rows[0].get("label", "")),
        role=roles.get(variant, "baseline"),
        rounds=tuple(rounds),
        series=run if counters.get("passes", 1) > 1 else (run, group),
        seen={
            key: tuple(float(row.get(key, 0)) for row in rows)
            for key in SEEN
            if any(key in row for row in rows)
        },
        energy={
            key: readings
            for key in _ENERGY
            if (readings := tuple(float(row[key]) for row in rows if 0 < row.get(key, 0) < math.inf))
        },
    )


def _rows_by_round(rows: Iterable[Mapping[str, Any]]) -> dict[str, dict[int, Mapping[str, Any]]]:
    """A row that is there twice counts once, and one that failed not at all."""
    found: dict[str, dict[int, Mapping[str, Any]]] = {}
    for row in rows:
        if row.get("error_occurred") or row.get("skipped") or row["run_type"] == "aggregate":
            continue
        if row["run_type"] != "iteration":
            raise ValueError(f"{row['name']} has the run_type '{row['run_type']}'")
        if not isinstance(row["real_time"], int | float):
            raise ValueError(f"{row['name']} has a time that is not a number")
        found.setdefault(row["name"], {}).setdefault(int(row["repetition_index"]), row)
    return found


def _flattened(prefix: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{prefix}.{key}", inner)
    else:
        yield _text(prefix), _text(value) if isinstance(value, str) else json.dumps(value)


def _cache_of(cache: Mapping[str, Any]) -> CacheLevel:
    each = zip(map(int, cache.get("sizes", ())), map(int, cache.get("first_threads", ())), strict=True)
    return CacheLevel(int(cache["level"]), int(cache["bytes"]), int(cache["instances"]), tuple(each))


def _identity_of(cpu: Mapping[str, Any]) -> str:
    if not cpu.get("family"):
        return ""
    numbers = f"family {int(cpu['family'])} model {int(cpu['model_number'])}"
    named = f"{_text(cpu['microarchitecture'])} ({numbers})" if cpu["microarchitecture"] else numbers
    return f"virtualised as {named}" if cpu["virtual"] else named


def _cpu_of(cpu: Mapping[str, Any]) -> Cpu:
    return Cpu(
        model=_text(cpu["model"]),
        cores=int(cpu["cores"]),
        all_threads=int(cpu["all_threads"]),
        instruction_sets=tuple(map(_text, cpu["instruction_sets"])),
        caches=tuple(map(_cache_of, cpu["caches"])),
        identity=_identity_of(cpu),
    )


def _gpu_of(gpu: Mapping[str, Any]) -> Gpu:
    return Gpu(
        name=_text(gpu["name"]),
        sm_count=int(gpu["sm_count"]),
        max_threads_per_sm=int(gpu["max_threads_per_sm"]),
        l2_bytes=int(gpu["l2_bytes"]),
        max_shared_bytes=int(gpu["max_shared_bytes"]),
        pin_rate=float(gpu["pin_rate"]),
        driver=_text(gpu["driver"]),
        link=f"PCIe {int(gpu['pcie_generation'])}.0 x{int(gpu['pcie_width'])}"
        if gpu.get("pcie_width")
        else "",
    )


def _window_of(window: Mapping[str, Any]) -> Window:
    name, seconds, calls = _text(window["name"]), float(window["seconds"]), float(window["calls"])
    joules = {side: float(window[f"{side}_joules"]) for side in _PLACED_BY if f"{side}_joules" in window}
    if not all(0 < value < math.inf for value in (seconds, 1 if name == "idle" else calls, *joules.values())):
        raise ValueError(f"an energy window of {name} is empty")
    return Window(name, seconds, calls, joules)


def _workload_of(name: str, entry: Mapping[str, Any]) -> Workload:
    arrays = (
        Array(
            _text(a["role"]),
            _text(a["access"]),
            _text(a["extent"]),
            bool(a["indices"]),
            _text(a["type"]) if "type" in a else None,
            "counted_by" in a,
            _text(a["part_of"]) if "part_of" in a else None,
        )
        for a in entry["arrays"]
    )
    defaults = {key: _text(value) for key, value in entry["axes"].items()}
    file, size_name = entry.get("loop", {}).get("file", ""), entry.get("size", "")
    return Workload(name, _text(entry["formula"]), tuple(arrays), defaults, _text(file), _text(size_name))


def _run_of(raw: bytes, file_name: str) -> Run:
    document, sha256 = _document_of(raw), hashlib.sha256(raw).hexdigest()
    own = document["lanewarp"]
    rows = _rows_by_round([*document["benchmarks"], *own.get("rows", ())])
    roles = {name: _text(entry["role"]) for name, entry in own["variants"].items()}
    machine = own["machine"]

    def notes(key: str) -> tuple[Note, ...]:
        return tuple(Note(_text(entry["name"]), _text(entry["reason"])) for entry in own[key])

    return Run(
        file_name=file_name,
        sha256=sha256,
        label=_text(own["label"]),
        date=_text(document["context"]["date"]),
        command=_text(own["command"]),
        preset=_text(own["preset"]),
        complete=bool(own["complete"]),
        version=_text(own["build"]["version"]),
        commit=_text(own["build"]["commit"]),
        cpu=_cpu_of(machine["cpu"]),
        gpu=None if machine["gpu"] is None else _gpu_of(machine["gpu"]),
        why_no_gpu=_text(machine["why_no_gpu"]),
        workloads={name: _workload_of(name, entry) for name, entry in own["workloads"].items()},
        variants={
            name: Variant(name, _text(entry["side"]), _text(entry["role"]), _text(entry["description"]))
            for name, entry in own["variants"].items()
        },
        warnings=tuple(map(_text, own["warnings"])),
        notes=tuple(map(_text, own.get("notes", ()))),
        windows=tuple(map(_window_of, own.get("energy", {}).get("windows", ()))),
        omitted=notes("omitted"),
        wrong=notes("wrong"),
        disturbed=notes("disturbed") if "disturbed" in own else (),
        observations={
            claim: {column: tuple(map(float, values)) for column, values in columns.items()}
            for claim, columns in own["observations"].items()
        },
        settings={
            key: text
            for name in ("machine", "build", "seed", "repetitions", "min_seconds")
            for key, text in _flattened(name, own[name])
        },
        cases=tuple(_case_of(_text(name), by_round, roles, sha256) for name, by_round in rows.items()),
        content=raw,
    )
