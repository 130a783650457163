"""What it costs to move over PCIe some of a workload's arrays, where no case measured just that."""

import re
from collections.abc import Collection

from lanewarp.analysis import growth, limits
from lanewarp.analysis.breakdown import launch_seconds
from lanewarp.errors import InputError
from lanewarp.model import Array, Case, Run, Workload
from lanewarp.stats import Estimate


def element_bytes(type: str) -> int:
    """Raises InputError for a type of a later release whose name does not tell."""
    if found := re.fullmatch(r"(?:b?f|i|u)(8|16|32|64|128)", type):
        return int(found[1]) // 8
    raise InputError(
        f"this version does not know how large an element of the type {type} is; update lanewarp"
    )


def _require_known(workload: Workload) -> None:
    """What a later release may say of an array would change what is moved."""
    for array in workload.arrays:
        if array.access not in ("in", "out", "in_out") or array.extent not in ("streamed", "whole", "scalar"):
            raise InputError(
                f"this version does not know how to transfer {array.role} of {workload.name}, which is "
                f"{array.access} and {array.extent}; update lanewarp"
            )


def array_bytes(run: Run, case: Case, n: int) -> dict[Array, float]:
    """At `n` elements, without scalars. Unless the case says, an array that is needed whole has the rest of
    the upload, and one that is counted the rest of the download."""
    workload = run.workloads[case.workload]
    _require_known(workload)
    arrays = [array for array in workload.arrays if array.extent != "scalar"]
    if workload.size_name or all(f"bytes_of_{array.role}" in case.counters for array in arrays):
        return {array: growth.scaled(run, case, f"bytes_of_{array.role}", n) for array in arrays}
    types = {a: a.type or ("i32" if a.indices else case.type) for a in workload.arrays}
    streamed = {a: element_bytes(type) for a, type in types.items() if a.extent == "streamed"}
    whole = [array for array in workload.arrays if array.extent == "whole"]
    rest = case.counters["upload_bytes"] - case.n * sum(w for a, w in streamed.items() if a.access != "out")
    # Such an array grows with the size only while an axis says that it has n entries.
    grows = "input" not in case.axes and "n" in {**workload.defaults, **case.input_axes}.values()
    each = max(rest, 0) / max(len(whole), 1) * (n / case.n if grows else 1)
    found = {array: float(n * w) for array, w in streamed.items()} | dict.fromkeys(whole, each)
    counted = [array for array in found if array.is_counted]
    valid = case.counters["download_bytes"] * n / case.n - sum(
        count for array, count in found.items() if array.access != "in" and not array.is_counted
    )
    return found | dict.fromkeys(counted, max(valid, 0) / max(len(counted), 1))


def moved_bytes(run: Run, case: Case, n: int) -> float:
    """By a round trip at `n` elements, in both directions together."""
    arrays = array_bytes(run, case, n)
    return sum(count * (2 if array.access == "in_out" else 1) for array, count in arrays.items())


def share_still_moved(run: Run, trip: Case, n: int, resident: Collection[str]) -> float:
    """Of a round trip's transfer time. In a pipeline an upload hides behind a download, and saves less."""
    rates = [limits.link_rate(run, direction) for direction in ("upload", "download", "duplex")]
    up, down, both = (rate.value if rate and all(rates) else 1.0 for rate in rates)

    def seconds(left_out: Collection[str]) -> float:
        moved = {a: count for a, count in array_bytes(run, trip, n).items() if not a.is_among(left_out)}
        first = sum(count for a, count in moved.items() if a.access != "out" and a.extent == "whole")
        sent = sum(count for a, count in moved.items() if a.access != "out") - first
        last = sum(
            count for a, count in moved.items() if a.access != "in" and (a.extent == "whole" or a.is_counted)
        )
        fetched = sum(count for a, count in moved.items() if a.access != "in") - last
        if trip.axes.get("transfer") != "pipelined":
            return (first + sent) / up + (fetched + last) / down
        return first / up + max(sent / up, fetched / down, (sent + fetched) / both) + last / down

    return seconds(resident) / seconds(()) if seconds(()) else 1


def plain_copies(
    run: Run, case: Case, n: int, resident: Collection[str], scope: str, *, to_device: bool
) -> Estimate | None:
    """Inputs go to the side that computes and outputs come back, each by one cudaMemcpy with the latency of a
    launch. None without the probes."""
    up, down = limits.link_rate(run, "upload", scope), limits.link_rate(run, "download", scope)
    launch = launch_seconds(run)
    if up is None or down is None or launch is None:
        return None
    there, back = (up, down) if to_device else (down, up)
    total = Estimate.exact(0)
    for array, count in array_bytes(run, case, n).items():
        for rate, unmoved in ((there, "out"), (back, "in")):
            if array.access != unmoved and not array.is_among(resident):
                total += Estimate.exact(count) / rate + Estimate.exact(launch)
    return total


def fetch_and_return(run: Run, case: Case, n: int, resident: Collection[str]) -> Estimate | None:
    """The CPU's cost for data on the device, through pinned memory."""
    return plain_copies(run, case, n, resident, "pinned", to_device=False)
