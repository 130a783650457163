"""Which cases a request's `--where` and axes let through."""

from collections.abc import Mapping, Sequence

from lanewarp.analysis.axes import CPU_AXES, GPU_AXES, Entry, as_number, axes_of, rank, values_of, written
from lanewarp.errors import InputError
from lanewarp.model import Run


def axis_named(name: str, known: Sequence[str]) -> str:
    """With `_` for `-`, as in cases.csv, and `size` for `n`."""
    for candidate in (name, name.replace("_", "-"), {"size": "n", "machine": "run"}.get(name)):
        if candidate in known:
            return str(candidate)
    raise InputError(f"'{name}' is no axis of these cases; valid: {', '.join(known)}")


def _meets(entry: Entry, axis: str, wanted: str, runs: Sequence[Run]) -> bool:
    """Numbers match by value or by a range `LOW:HIGH`, and an input by the start of its name."""
    value, one = entry.axes[axis], entry.subject
    if value == wanted:
        return True
    if axis == "run":
        return wanted in (one.run.label, one.run.file_name, str(runs.index(one.run) + 1))
    if axis == "input":
        return value.startswith(f"{wanted}:")
    if (axis, wanted) == ("threads", "all"):
        return int(value) == one.run.cpu.all_threads or (one.rival or one.case).axes["threads"] == "all"
    low, _, high = wanted.partition(":")
    number, first, last = as_number(value), as_number(low), as_number(high or low)
    return number is not None and first is not None and last is not None and first <= number <= last


def _listed(entries: Sequence[Entry], axis: str, runs: Sequence[Run]) -> str:
    values = sorted(values_of(entries, axis), key=lambda value: rank(axis, value, runs))
    return ", ".join(written(axis, value) for value in values[:24]) + ", ..." * (len(values) > 24)


def conditions_of(
    where: Mapping[str, str], entries: Sequence[Entry], runs: Sequence[Run]
) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    axes = axes_of(entries)
    for name, listed in where.items():
        axis = axis_named(name, axes)
        is_one = listed in values_of(entries, axis)  # a label may hold a comma
        for wanted in [listed] if is_one else map(str.strip, listed.split(",")):
            # Of a speed-up, a CPU's variant is the one that the GPU is compared with.
            own = "cpu-variant" if axis == "variant" and wanted in values_of(entries, "cpu-variant") else axis
            if not any(own in one.axes and _meets(one, own, wanted, runs) for one in entries):
                raise InputError(f"no case has {axis}={wanted}; valid: {_listed(entries, axis, runs)}")
            found.setdefault(own, []).append(wanted)
    return found


def _reason_to_lack(entry: Entry, axis: str) -> str:
    """The axis whose value decides that this entry has no `axis`."""
    if axis in (*CPU_AXES, *GPU_AXES):
        return "scope" if axis == "transfer" and entry.axes["side"] == "gpu" else "side"
    declared = entry.subject.run.defaults(entry.axes["workload"])
    return "claim" if axis == "claim" else "input" if axis in declared else "workload"


def matching(
    entries: Sequence[Entry], shown: Sequence[str], conditions: Mapping[str, list[str]], runs: Sequence[Run]
) -> list[Entry]:
    """A case that lacks an axis of the request stays only if its side or workload is asked for."""
    asked = {*shown, *conditions} - {"claim"}
    if "place" in asked:
        asked |= {"side", "scope"}
    if "scope" in shown or (asked & {*CPU_AXES} and asked & {*GPU_AXES}):
        asked.add("side")
    if "claim" not in (*shown, *conditions):
        entries = [one for one in entries if "claim" not in one.axes]
    named = conditions.get("workload", ())
    found = [one for one in entries if not one.subject.case.is_probe or one.axes["workload"] in named]
    said: list[str] = []
    for axis, wanted in conditions.items():
        kept = [
            one
            for one in found
            if (
                any(_meets(one, axis, value, runs) for value in wanted)
                if axis in one.axes
                else _reason_to_lack(one, axis) in asked
            )
        ]
        if not values_of(kept, axis):
            earlier = f" with {' '.join(said)}" if said else ""
            valid = (
                f"valid there: {_listed(found, axis, runs)}"
                if values_of(found, axis)
                else "none has that axis"
            )
            raise InputError(f"no case{earlier} has {axis}={','.join(wanted)}; {valid}")
        found = kept
        said.append(f"{axis}={','.join(wanted)}")
    for axis in shown:
        if not values_of(found, axis):
            raise InputError(f"none of the chosen cases has the axis {axis}")
        found = [one for one in found if axis in one.axes or _reason_to_lack(one, axis) in asked]
    return found
