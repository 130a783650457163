"""Result files with chosen times, for tests.

    run = make_run({cpu("reduce", 1024): 1e-6, gpu("reduce", 1024): [9e-6, 8e-6, 7e-6]})

A single number stands for nine repetitions that rise from 1% under it to 1% over. Counters follow from the
name; `counters` overrides them by case name, and further keywords replace entries of the `lanewarp` key.
"""

import copy
import gzip
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lanewarp import results
from lanewarp.model import Run

Times = Mapping[str, float | Sequence[float]]

CPU = {
    "model": "Test CPU",
    "instruction_sets": ["sse2", "sse4.2", "avx", "avx2", "avx512"],
    "cores": 8,
    "all_threads": 8,
    "caches": [
        {"level": 1, "bytes": 32 << 10, "instances": 8},
        {"level": 2, "bytes": 1 << 20, "instances": 8},
        {"level": 3, "bytes": 32 << 20, "instances": 1},
    ],
    "line_bytes": 64,
}
GPU = {
    "name": "Test GPU",
    "sm_count": 100,
    "max_threads_per_sm": 2048,
    "l2_bytes": 48 << 20,
    "max_shared_bytes": 227 << 10,
    "pin_rate": 3e12,
    "driver": "500.1",
}


def _workload(formula: str, arrays: str, axes: Mapping[str, str]) -> dict[str, Any]:
    entries = [entry.split(":") for entry in arrays.split()]
    described = [{"role": r, "access": a, "extent": e, "indices": r == "indices"} for r, a, e in entries]
    return {"formula": formula, "arrays": described, "axes": dict(axes)}


WORKLOADS = {
    "reduce": _workload("s = x[0] + ... + x[n-1]", "x:in:streamed s:out:scalar", {}),
    "cond_add": _workload(
        "if (x[i] > threshold) y[i] += z[i]",
        "x:in:streamed y:in_out:streamed z:in:streamed",
        {"selectivity": "0.5", "threshold": "3", "order": "random"},
    ),
    "gather": _workload(
        "out[i] = table[indices[i]]",
        "table:in:whole indices:in:streamed out:out:streamed",
        {"pattern": "random", "table-size": "n"},
    ),
    "add": _workload("out[i] = x[i] + y[i]", "x:in:streamed y:in:streamed out:out:streamed", {}),
    "scan": _workload("out[i] = x[0] + ... + x[i]", "x:in:streamed out:out:streamed", {}),
}
VARIANTS = {
    name: {"side": side, "role": role, "description": f"the {name} variant"}
    for side, role, names in (
        ("cpu", "baseline", "scalar"),
        ("cpu", "peer", "auto"),
        ("cpu", "ours", "sse2 sse4.2 avx avx2 avx512 neon"),
        ("gpu", "baseline", "naive shared strided"),
        ("gpu", "peer", "vendor"),
        ("gpu", "ours", "tuned"),
    )
    for name in names.split()
}
_ALWAYS_NAMED = {"cond_add": "/selectivity:0.5", "gather": "/pattern:random"}
_PROBE_ARRAYS = {"read": (1, 0), "upload": (1, 0), "copy": (1, 1), "duplex": (1, 1), "update": (1, 1)}


def _stem(workload: str, side: str, variant: str, type: str, n: int, axes: str | None) -> str:
    own = _ALWAYS_NAMED.get(workload, "") if axes is None else f"/{axes}"
    return f"{workload}/{side}/{variant}/{type}/n:{n}{own}"


def cpu(
    workload: str,
    n: int,
    variant: str = "avx512",
    *,
    type: str = "f32",
    axes: str | None = None,
    threads: int | str = "all",
    cache: str = "hot",
    kept: bool = False,
) -> str:
    """A case's name. `axes` replaces the workload's own, as in `pattern:sequential`."""
    team = "/team:kept" if kept else ""
    return f"{_stem(workload, 'cpu', variant, type, n, axes)}/threads:{threads}{team}/cache:{cache}"


def gpu(
    workload: str,
    n: int,
    variant: str = "tuned",
    *,
    type: str = "f32",
    axes: str | None = None,
    scope: str = "call",
    transfer: str = "pipelined",
    cache: str = "hot",
) -> str:
    moved = f"/transfer:{transfer}" if scope in ("pinned", "pageable") else ""
    return f"{_stem(workload, 'gpu', variant, type, n, axes)}/cache:{cache}/scope:{scope}{moved}"


def steady(seconds: float, spread: float = 0.01, count: int = 9) -> list[float]:
    """Evenly spaced round `seconds`. Of nine, the interval's ends are 0.75 * `spread` away."""
    return [seconds * (1 + spread * (2 * k / (count - 1) - 1)) for k in range(count)]


def opposed(seconds: float) -> list[float]:
    """Fast in the rounds in which a steady case is slow, so their ratio's interval is 1.5% each way."""
    return steady(seconds)[::-1]


def _counters(name: str) -> dict[str, float]:
    parts = name.split("/")
    parts = parts[2:] if parts[0] == "claim" else parts
    axes = dict(part.partition(":")[::2] for part in parts)
    n, width = int(axes["n"]), 8 if "f64" in parts else 4
    read = written = distinct = scalar = 0
    if parts[0] == "probe":
        read, written = (count * n * width for count in _PROBE_ARRAYS.get(parts[1], (0, 1)))
        distinct = read + written
    else:
        for array in WORKLOADS.get(parts[0], WORKLOADS["add"])["arrays"]:
            if array["extent"] == "scalar":
                scalar += width
                continue
            size = n * (4 if array["indices"] else width)
            read += size * (array["access"] != "out")
            written += size * (array["access"] != "in")
            distinct += size
    threads = axes.get("threads", "1")
    return {
        "elements": n,
        "bytes": read + written,
        "read_bytes": read,
        "written_bytes": written,
        "working_set": distinct,
        "upload_bytes": read,
        "download_bytes": written + scalar,
        "cpu_threads": 8 if threads == "all" else int(threads),
        "rel_error": 0,
    }


def make_document(
    times: Times,
    counters: Mapping[str, Mapping[str, float]] | None = None,
    *,
    has_gpu: bool = True,
    **own: object,
) -> dict[str, Any]:
    rows = []
    for name, seconds in times.items():
        repetitions = steady(seconds) if isinstance(seconds, int | float) else seconds
        shared = {"name": name, "run_name": name, "run_type": "iteration", "repetitions": len(repetitions)}
        shared |= {"threads": 1, "iterations": 10, "time_unit": "ns"}
        shared |= _counters(name) | dict((counters or {}).get(name, {}))
        for index, one in enumerate(repetitions):
            rows.append(shared | {"repetition_index": index, "real_time": one * 1e9, "cpu_time": one * 1e9})
    described = {
        "label": "Test CPU + Test GPU" if has_gpu else "Test CPU",
        "command": "lanewarp --preset full",
        "preset": "full",
        "seed": 1,
        "repetitions": 9,
        "min_seconds": 0.002,
        "dry_run": False,
        "complete": True,
        "machine": {
            "system": "Linux 6.1 x86_64",
            "cpu": CPU,
            "gpu": GPU if has_gpu else None,
            "why_no_gpu": "" if has_gpu else "there is no NVIDIA driver",
        },
        "build": {"version": "0.1.0", "commit": "0123abc", "compiler": "gcc 14.2.0", "flags": "-O3"},
        "workloads": WORKLOADS,
        "variants": VARIANTS,
        "warnings": [],
        "omitted": [],
        "wrong": [],
        "observations": {},
    }
    context = {"date": "2026-01-02T03:04:05+00:00", "lanewarp_format": "1"}
    return {"context": context, "benchmarks": rows, "lanewarp": copy.deepcopy(described | own)}


def write(path: Path, document: Mapping[str, Any]) -> Path:
    """Gzipped if the name ends in `.gz`."""
    raw = json.dumps(document).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(raw, mtime=0) if path.suffix == ".gz" else raw)
    return path


def load(document: Mapping[str, Any]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return results.load(write(Path(folder) / "synthetic.json", document))


def make_run(
    times: Times,
    counters: Mapping[str, Mapping[str, float]] | None = None,
    *,
    has_gpu: bool = True,
    **own: object,
) -> Run:
    return load(make_document(times, counters, has_gpu=has_gpu, **own))
