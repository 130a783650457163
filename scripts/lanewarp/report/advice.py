"""Advice in words."""

import math

from lanewarp import text
from lanewarp.analysis.advice import Advice, Question
from lanewarp.analysis.bounds import bound
from lanewarp.analysis.problems import runner
from lanewarp.model import Run
from lanewarp.report import sentences

_DATA = {"host": "in pageable host memory", "pinned": "in pinned host memory", "device": "on the device"}
# Between sizes further apart than this, a cache's edge may hide.
_WIDE_GAP = 4


def axes(run: Run, question: Question) -> dict[str, str]:
    """With the defaults, which the user may not have thought about."""
    problem = question.problem
    return {**({} if problem.input_name else run.workloads[problem.workload].defaults), **dict(problem.axes)}


def case_names(advice: Advice) -> list[str]:
    return [case.name for source in advice.cpu.sources + advice.gpu.sources for case in source.cases]


def reason(run: Run, advice: Advice) -> str:
    on_device = advice.question.data == "device"
    calls = {"CPU": advice.cpu.sources[0], "GPU": advice.gpu.sources[-1]}
    if advice.gpu.further is None:
        del calls["GPU"]
    said = []
    for side, call in calls.items():
        limit = "" if call.is_extrapolated else bound(run, call.nearest)
        how = runner(call.nearest) + ("" if limit in ("", "unknown") else f"; bound: {limit}")
        said.append(f"{text.seconds(call.seconds.value)} on the {side} ({how})")
    sentence = f"One call takes {' and '.join(said)}."
    if on_device:
        moving = advice.cpu.first.value - advice.cpu.sources[0].seconds.value
        return f"{sentence} Fetching the data for the CPU and returning it adds {text.seconds(moving)}."
    transfer = advice.gpu.sources[0].nearest.axes["transfer"]
    first = text.seconds(advice.gpu.first.value)
    return f"{sentence} With its transfers ({transfer}) the GPU's first call takes {first}."


def _break_even(advice: Advice) -> str:
    calls, mover = advice.break_even, "CPU" if advice.question.data == "device" else "GPU"
    if calls is None:
        return "Without the scope call, the run cannot say how many calls would pay for the transfer."
    if calls == math.inf:
        return f"No number of calls pays for the transfer: a call on the {mover} is no faster."
    if calls == 1:
        return f"One call already pays for the transfer to the {mover}."
    return f"{calls:,.0f} calls on the same data pay for the transfer to the {mover}."


def notes(advice: Advice) -> list[str]:
    found = []
    for source in advice.cpu.sources + advice.gpu.sources:
        first, last = source.cases[0].n, source.cases[-1].n
        if source.is_extrapolated:
            found.append(f"This is extrapolated: the nearest measured size is {text.size(source.nearest.n)}.")
        elif last > _WIDE_GAP * first:
            found.append(f"This is interpolated over a wide gap, {text.size(first)} to {text.size(last)}.")
    if advice.question.data == "device":
        found.append("The CPU's transfers are computed from PCIe's measured bandwidth to pinned memory.")
    elif advice.question.resident:
        found.append("The round trip without the resident arrays is computed from the measured whole one.")
    return list(dict.fromkeys(found))


def explanation(run: Run, advice: Advice) -> str:
    question, ratio = advice.question, advice.cpu_seconds.value / advice.gpu_seconds.value
    verdict = f"Use the {advice.choice.upper()}: it is {text.number(max(ratio, 1 / ratio))} times as fast."
    problem = question.problem
    asked = [
        problem.workload, problem.type, f"{text.size(question.n)} elements",
        *(f"{key}:{value}" for key, value in axes(run, question).items()), f"{problem.cache} cache",
        f"data {_DATA[question.data]}", f"{text.counted(question.reuse, 'call')} per round trip",
        *(f"{role} resident" for role in question.resident),
    ]  # fmt: skip
    lines = [
        "A tie: the intervals of the two times overlap." if advice.choice == "tie" else verdict,
        f"  CPU  {text.seconds_with_interval(advice.cpu_seconds)}",
        f"  GPU  {text.seconds_with_interval(advice.gpu_seconds)}",
        reason(run, advice),
        _break_even(advice),
        *notes(advice),
        "",
        f"Case: {', '.join(asked)}",
        f"Machine: {run.label}",
        "Measurements used:",
        *(f"  {name}" for name in case_names(advice)),
        *(f"warning: {warning}" for warning in sentences.warnings(run)),
    ]
    return "\n".join(lines)
