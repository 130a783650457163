"""A made-up machine whose times follow simple laws, so that the right answers can be worked out by hand."""

from pathlib import Path

from synthetic import cpu, gpu

LAUNCH = 1e-5
RECORDED = Path(__file__).resolve().parents[2] / "results/h200"
LINK = 1e10
SIZES = tuple(2**k for k in range(10, 25, 2))


def gather_times(sizes=SIZES):
    """An element takes the CPU 1 ns, the kernel 0.01 ns, and the link 1.2 ns pinned or 2.4 pageable."""
    times = {gpu("probe/latency", 1, "limit", type="i32"): LAUNCH}
    for scope, rate in (("pinned", LINK), ("pageable", LINK / 2)):
        for kind in ("upload", "download", "duplex"):
            times[gpu(f"probe/{kind}", 2**24, "limit", scope=scope, transfer="copy")] = 2**26 / rate
        for n in sizes:
            call = LAUNCH + n * 1e-11
            times[cpu("gather", n)] = n * 1e-9
            times[gpu("gather", n)] = call
            times[gpu("gather", n, scope=scope, transfer="copy")] = call + 12 * n / rate
    return times
