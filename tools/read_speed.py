"""Times the readers against NumPy's and SciPy's on files that it writes, and prints the times as JSON.

usage: python tools/read_speed.py PROGRAM > results/MACHINE/reading.json

Our time is that of the whole process; the peer's is that of its call alone. The files are in the page cache,
which is faster than any disk. It needs 3 GB in the temporary folder.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

COUNTS = (10**7, 10**8)
REPETITIONS = 6
# A text file repeats so many lines.
PERIOD = 10**6


def repeated(head: Callable[[int], str], line: Callable[[int, float], str]) -> Callable[[Path, int], None]:
    def write(path: Path, count: int) -> None:
        values = np.random.default_rng(1).random(min(count, PERIOD)).tolist()
        lines = "".join(map(line, range(count), values)).encode()
        with path.open("wb") as file:
            file.write(head(count).encode())
            file.writelines([lines] * (count // len(values)))

    return write


def numpy_file(kind: str) -> Callable[[Path, int], None]:
    return lambda path, count: np.save(path, np.arange(count, dtype=kind))


@dataclass(frozen=True)
class Format:
    name: str
    file: str
    write: Callable[[Path, int], None]
    peer: str
    """Python, for the file `f`."""
    options: Sequence[str] = ("--workload=reduce",)


FORMATS = (
    Format("NumPy float32", "a.npy", numpy_file("f4"), "numpy.load(f)"),
    Format("NumPy int64", "a.npy", numpy_file("i8"), "numpy.load(f)"),
    Format("text, 17 digits", "a.txt", repeated(lambda n: "", lambda i, x: f"{x}\n"), "numpy.loadtxt(f)"),
    Format("text, integers", "a.txt", repeated(lambda n: "", lambda i, x: f"{i}\n"), "numpy.loadtxt(f)"),
    Format(
        "CSV, one of three columns",
        "a.csv",
        repeated(lambda n: "id,name,value\n", lambda i, x: f"{i},abc,{x:.6f}\n"),
        "numpy.loadtxt(f, delimiter=',', skiprows=1, usecols=2)",
        ("--workload=reduce", "--column=value"),
    ),
    Format(
        "Matrix Market",
        "a.mtx",
        repeated(
            lambda n: f"%%MatrixMarket matrix coordinate real general\n{PERIOD} {PERIOD} {n}\n",
            lambda i, x: f"{1 + int(x * PERIOD)} {1 + i} {x:.6f}\n",
        ),
        "scipy.io.mmread(f, spmatrix=False).tocsr()",
        ("--workload=gather",),
    ),
)


def cost_of(command: Sequence[str]) -> tuple[float, int]:
    """Seconds, and the most bytes resident."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def peer_seconds(format: Format, path: Path) -> float:
    timed = f"start = time.perf_counter(); {format.peer}; print(time.perf_counter() - start)"
    script = f"import time, numpy, scipy.io; f = {str(path)!r}; {timed}"
    return float(subprocess.check_output([sys.executable, "-c", script]))


def measure(program: str, format: Format, folder: Path, count: int) -> dict[str, object]:
    path = folder / format.file
    # In a process of its own, since a child's peak of memory starts from its parent's.
    writer = multiprocessing.get_context("fork").Process(target=format.write, args=(path, count))
    writer.start()
    writer.join()
    if writer.exitcode != 0:
        sys.exit(f"{path} could not be written")
    os.sync()
    command = [program, "list", "--side=cpu", *format.options, f"--input={path}"]
    costs = [(*cost_of(command), peer_seconds(format, path)) for _ in range(REPETITIONS)]
    seconds, peaks, peers = zip(*costs, strict=True)
    return {
        "format": format.name,
        "values": count,
        "file_bytes": path.stat().st_size,
        "peer": format.peer.partition("(")[0],
        "seconds": seconds,
        "peer_seconds": peers,
        "peak_bytes": max(peaks),
    }


def main() -> None:
    program = sys.argv[1]
    info = json.loads(subprocess.check_output([program, "info", "--side=cpu", "--json"]))
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(program, format, Path(folder), count) for format in FORMATS for count in COUNTS]
    print(json.dumps({"cpu": info["machine"]["cpu"], "build": info["build"], "rows": rows}))


if __name__ == "__main__":
    main()
