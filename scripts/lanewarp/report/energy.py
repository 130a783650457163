"""The table of a run's energy."""

from collections.abc import Sequence

from lanewarp import text
from lanewarp.analysis import energy
from lanewarp.analysis.energy import Metered
from lanewarp.analysis.problems import place_of
from lanewarp.model import Run
from lanewarp.report.table import Table

_HEADER = ("loop", "size", "where", "J a call", "nJ an element", "CPU, W", "GPU, W", "more frugal")


def _verdict(one: Metered, among: Sequence[Metered]) -> str:
    if (cpu := energy.rival(one, among)) is None:
        return ""
    side = energy.more_frugal(cpu, one)
    ratio = cpu.joules.value / one.joules.value
    return side if side == "unclear" else f"{side.upper()}, {text.number(max(ratio, 1 / ratio))} times"


def _note(run: Run, found: Sequence[Metered]) -> str:
    idle = [f"the {side.upper()} {text.number(watts)} W" for side, watts in energy.idle_watts(run).items()]
    sentences = [
        "In brackets, the least and the most of a case's windows.",
        f"While idle, {text.listed(idle)}; that is included." * bool(idle),
    ]
    if any(one.lacks_host for one in found):
        sentences.append(
            "The CPU had no meter, so the GPU's energy lacks the waiting host and no side is named."
        )
    elif any(one.case.side == "gpu" for one in found):
        sentences.append("The GPU's energy includes the waiting host's.")
    else:
        sentences.append("Only the CPU was metered, so no side is named.")
    return " ".join(filter(None, sentences))


def energy_table(run: Run) -> Table:
    found = energy.metered(run)
    lines = [
        [
            f"{one.problem.name}, {one.problem.type}",
            text.size(one.case.n),
            f"GPU {place_of(one.case)}" if one.case.side == "gpu" else "CPU",
            f"{one.joules.value:.3g}",
            # A function's n need not count elements.
            "" if one.problem.size_name else text.with_interval(one.nanojoules_per_element),
            *(text.number(one.watts[side]) if side in one.watts else "" for side in ("cpu", "gpu")),
            _verdict(one, found),
        ]
        for one in found
    ]
    kept = [k for k in range(len(_HEADER)) if any(line[k] for line in lines)]
    rows = [[line[k] for k in kept] for line in lines]
    return Table("energy", "Energy", [_HEADER[k] for k in kept], rows, _note(run, found))
