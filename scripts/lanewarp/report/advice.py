"""Advice in words."""

import math
from collections.abc import Mapping

from lanewarp import text
from lanewarp.analysis.advice import Advice, Question, by_launch, by_transfer, returns_a_value
from lanewarp.analysis.bounds import bound
from lanewarp.analysis.curves import Prediction
from lanewarp.analysis.problems import runner
from lanewarp.model import Run
from lanewarp.report import sentences

_DATA = {"host": "in pageable host memory", "pinned": "in pinned host memory", "device": "on the device"}
_TRANSFERS = {
    "copy": "plain cudaMemcpy (copy)",
    "pipelined": "lanewarp's overlapped transfer (pipelined)",
    "mapped": "the kernel on mapped host memory (mapped)",
}
_LAUNCHES = {
    "wait": "a wait after each call (wait)",
    "queued": "the calls queued, and one wait (queued)",
    "graph": "the calls replayed as a CUDA graph that was built beforehand (graph)",
}
# Between sizes further apart than this, a cache's edge may hide.
_WIDE_GAP = 4


def axes(run: Run, question: Question) -> dict[str, str]:
    """With the defaults, which the user may not have thought about."""
    problem = question.problem
    return {**({} if problem.input_name else run.workloads[problem.workload].defaults), **dict(problem.axes)}


def case_names(advice: Advice) -> list[str]:
    sources = advice.cpu.predictions + advice.gpu.predictions
    names = (case.name for one in sources for part in (one, one.other_input) if part for case in part.cases)
    return list(dict.fromkeys(names))


def _times(run: Run, calls: Mapping[str, Prediction]) -> str:
    said = []
    for side, call in calls.items():
        limit = "" if call.is_extrapolated else bound(run, call.nearest)
        how = runner(call.nearest) + ("" if limit in ("", "unknown") else f"; bound: {limit}")
        said.append(f"{text.seconds(call.seconds.value)} on the {side} ({how})")
    return " and ".join(said)


def reason(run: Run, advice: Advice) -> str:
    on_device = advice.question.data == "device"
    calls = {"CPU": advice.cpu.sources[0], "GPU": advice.gpu.sources[-1]}
    if advice.gpu.further is None:
        del calls["GPU"]
    sentence = f"One call takes {_times(run, calls)}."
    if advice.cpu.back_to_back and advice.gpu.back_to_back:
        further = _times(run, {"CPU": advice.cpu.back_to_back, "GPU": advice.gpu.back_to_back})
        sentence += f" With {_LAUNCHES[advice.launch]}, each further one takes {further}."
    if on_device:
        moving = advice.cpu.first.value - advice.cpu.sources[0].seconds.value
        return f"{sentence} Fetching the data for the CPU and returning it adds {text.seconds(moving)}."
    first = text.seconds(advice.gpu.first.value)
    return f"{sentence} With its transfers ({advice.gpu.transfer}) the GPU's first call takes {first}."


def _never_clearly(advice: Advice) -> str:
    mover = advice.mover.upper()
    if advice.loses_in_the_long_run:
        return f"No number of calls pays for the transfer: a call on the {mover} is slower."
    calls = advice.break_even_of_medians
    if calls == math.inf:
        return "The further calls are a tie, so the run cannot say whether any number pays for the transfer."
    return (
        f"By the medians, the transfer to the {mover} pays from call {calls:,.0f} on. "
        "But the further calls are a tie, so it may never pay."
    )


def _break_even(advice: Advice) -> str:
    calls, mover = advice.break_even, advice.mover.upper()
    if calls is None:
        return "Without the scope call, the run cannot say how many calls would pay for the transfer."
    if calls == math.inf:
        return _never_clearly(advice)
    if calls == 1:
        return f"One call already pays for the transfer to the {mover}."
    return f"{calls:,.0f} calls on the same data pay for the transfer to the {mover}."


def _verdict(advice: Advice) -> str:
    if advice.choice not in ("cpu", "gpu"):
        return f"A tie: the GPU's speed-up is {text.with_interval(advice.speedup)}, an interval that holds 1."
    lead = advice.speedup if advice.choice == "gpu" else advice.speedup.inverse()
    return f"Use the {advice.choice.upper()}: it is {text.with_interval(lead)} times as fast."


def _instead(run: Run, advice: Advice, how: str, other: Advice | str) -> list[str]:
    lines = [str(other)]
    if isinstance(other, Advice):
        cpu, gpu = (text.seconds_with_interval(one) for one in (other.cpu_seconds, other.gpu_seconds))
        times = [f"CPU  {cpu}"] * (other.cpu_seconds.value != advice.cpu_seconds.value) + [f"GPU  {gpu}"]
        own_notes = [note for note in notes(run, other) if note not in notes(run, advice)]
        lines = [_verdict(other), *times, _break_even(other), *own_notes]
    return ["", f"With {how} instead:", *(f"  {line}" for line in lines)]


def _alternatives(run: Run, advice: Advice) -> list[str]:
    launches, transfers = by_launch(run, advice.question), by_transfer(run, advice.question)
    others = {_LAUNCHES[name]: one for name, one in launches.items() if name != advice.launch}
    others |= {_TRANSFERS[name]: one for name, one in transfers.items() if name != advice.gpu.transfer}
    return [line for how, other in others.items() for line in _instead(run, advice, how, other)]


def _why_it_waits(run: Run, advice: Advice) -> list[str]:
    question = advice.question
    if advice.launch != "wait" or question.launch or question.transfer == "mapped":
        return []
    if question.reuse == 1 and advice.break_even in (1, None):
        return []
    if returns_a_value(run, question.problem):
        return ["Each call returns a value to the host, so each is charged a wait, and on the CPU a fork."]
    if question.problem.size_name:
        return ["The run has no queued calls here, so each call on the GPU is charged a wait."]
    return ["The run has no queued calls beside a kept team here, so each call is charged a wait or a fork."]


def notes(run: Run, advice: Advice) -> list[str]:
    found = _why_it_waits(run, advice)
    for source in advice.cpu.predictions + advice.gpu.predictions:
        first, last = source.cases[0].n, source.cases[-1].n
        if source.is_extrapolated:
            nearest = text.size(
                (source.other_input or source).nearest.n if first <= source.n <= last else source.nearest.n
            )
            found.append(
                f"This is extrapolated from {advice.question.problem.at(nearest)}, "
                "and its interval is widened for that."
            )
        elif last > _WIDE_GAP * first:
            found.append(f"This is interpolated over a wide gap, {text.size(first)} to {text.size(last)}.")
        if source.other_input:
            ends = sorted(
                (one.nearest.axes["selectivity"] for one in (source, source.other_input)), key=float
            )
            found.append(f"This is interpolated between the selectivities {ends[0]} and {ends[1]}.")
    if advice.question.data == "device":
        found.append("The CPU's transfers are computed from PCIe's measured bandwidth to pinned memory.")
    elif advice.gpu.is_computed:
        found.append("No case measured these plain copies; they are computed from PCIe's measured bandwidth.")
    elif advice.question.resident:
        found.append("The round trip without the resident arrays is computed from the measured whole one.")
    return list(dict.fromkeys(found))


def explanation(run: Run, advice: Advice) -> str:
    question, problem = advice.question, advice.question.problem
    asked = [
        problem.workload, problem.type, problem.at(text.size(question.n)),
        *(f"{key}:{value}" for key, value in axes(run, question).items()), f"{problem.cache} cache",
        f"data {_DATA[question.data]}", f"{text.counted(question.reuse, 'call')} per round trip",
        *(f"{role} resident" for role in question.resident),
    ]  # fmt: skip
    lines = [
        _verdict(advice),
        f"  CPU  {text.seconds_with_interval(advice.cpu_seconds)}",
        f"  GPU  {text.seconds_with_interval(advice.gpu_seconds)}"
        + (f" with {_TRANSFERS[advice.gpu.transfer]}" if advice.gpu.transfer in _TRANSFERS else ""),
        reason(run, advice),
        _break_even(advice),
        *notes(run, advice),
        *_alternatives(run, advice),
        "",
        f"Case: {', '.join(asked)}",
        f"Machine: {run.label}",
        "Measurements used:",
        *(f"  {name}" for name in case_names(advice)),
        *(f"note: {note}" for note in sentences.notes(run)),
        *(f"warning: {warning}" for warning in sentences.warnings(run)),
    ]
    return "\n".join(lines)
