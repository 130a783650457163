"""Which side to use for one loop, at one size, with its data in one place."""

import math
from dataclasses import dataclass

from lanewarp import text
from lanewarp.analysis import link
from lanewarp.analysis.crossover import Winner, winner_of
from lanewarp.analysis.curves import Prediction, predict
from lanewarp.analysis.problems import CALL, TRANSFERS, Place, Problem, cases_at, fastest_by_size
from lanewarp.errors import InputError
from lanewarp.model import Run
from lanewarp.stats import Estimate

SCOPE_OF_DATA = {"host": "pageable", "pinned": "pinned", "device": "call"}


@dataclass(frozen=True)
class Question:
    problem: Problem
    n: int
    data: str = "host"
    reuse: int = 1
    """Calls for each round trip."""
    resident: tuple[str, ...] = ()
    transfer: str | None = None
    """None for the faster one."""
    threads: str | None = None
    """None for the best number."""


@dataclass(frozen=True)
class Cost:
    first: Estimate
    """One call, with any transfers."""
    further: Estimate | None
    """Each further call on the same data; None if the run does not say."""
    sources: tuple[Prediction, ...]

    def total(self, calls: int) -> Estimate:
        if calls == 1:
            return self.first
        assert self.further is not None
        return self.first + self.further.scaled(calls - 1)


@dataclass(frozen=True)
class Advice:
    question: Question
    cpu: Cost
    gpu: Cost

    @property
    def cpu_seconds(self) -> Estimate:
        return self.cpu.total(self.question.reuse)

    @property
    def gpu_seconds(self) -> Estimate:
        return self.gpu.total(self.question.reuse)

    @property
    def choice(self) -> Winner:
        return winner_of(self.cpu_seconds, self.gpu_seconds)

    @property
    def is_extrapolated(self) -> bool:
        return any(source.is_extrapolated for source in self.cpu.sources + self.gpu.sources)

    @property
    def break_even(self) -> float | None:
        """The fewest calls at which the side that needs the transfer is ahead, by the medians. Infinite if it
        never is, None if the run does not say."""
        mover, stayer = (self.cpu, self.gpu) if self.question.data == "device" else (self.gpu, self.cpu)
        behind = mover.first.value - stayer.first.value
        if behind < 0:
            return 1
        if mover.further is None or stayer.further is None:
            return None
        gain = stayer.further.value - mover.further.value
        return 2 + math.floor(behind / gain) if gain > 0 else math.inf


def _predict(run: Run, question: Question, place: Place | None) -> Prediction | None:
    cases = cases_at(run, question.problem, place)
    if place is None and question.threads:
        cases = [
            c for c in cases if question.threads in (c.axes["threads"], f"{c.counters['cpu_threads']:.0f}")
        ]
    return predict(run, fastest_by_size(cases), question.n)


def _refusal(run: Run, question: Question, scope: str | None) -> InputError:
    problem = question.problem
    places = [Place(scope, one) for one in (None, *_transfers(question))] if scope else [None]
    held = sorted({case.n for place in places for case in cases_at(run, problem, place)})
    what = f"GPU time in the scope {scope}" if scope else "CPU time"
    if scope and scope != "call" and question.transfer:
        what += f" with the transfer {question.transfer}"
    if not scope and question.threads:
        what, held = f"{what} with threads:{question.threads}", []
    span = " to ".join(dict.fromkeys(map(text.size, held[:1] + held[-1:])))
    cause = f"near {text.size(question.n)} elements, only at {span}" if held else "at such a size"
    if run.gpu is None and scope:
        return InputError(f"the run has no GPU times ({run.why_no_gpu or 'the GPU was left out'})")
    axes = "".join(f" --axis {key}={value}" for key, value in problem.axes)
    given = " --input FILE" if problem.input_name else f"{axes} --size {question.n}"
    command = (
        f"lanewarp bench --workload {problem.workload} --type {problem.type} --cache {problem.cache}{given}"
    )
    return InputError(f"the run has no {what} for {problem} {cause}; measure it: {command}")


def _transfers(question: Question) -> tuple[str, ...]:
    return (question.transfer,) if question.transfer else TRANSFERS


def _round_trip(run: Run, question: Question, call: Prediction | None) -> Cost:
    scope = SCOPE_OF_DATA[question.data]
    trips = [one for way in _transfers(question) if (one := _predict(run, question, Place(scope, way)))]
    if not trips:
        raise _refusal(run, question, scope)
    if call is None and (question.reuse > 1 or question.resident):
        raise _refusal(run, question, "call")
    costs = []
    for trip in [trip for trip in trips if not trip.is_extrapolated] or trips:
        first = trip.seconds
        if call and question.resident:
            share = link.share_still_moved(run, trip.nearest, question.n, question.resident)
            first = first.scaled(share) + call.seconds.scaled(1 - share)
        costs.append(Cost(first, call.seconds, (trip, call)) if call else Cost(first, None, (trip,)))
    return min(costs, key=lambda cost: cost.first.value)


def _check_arrays(run: Run, question: Question, cpu: Prediction) -> None:
    if question.problem.workload not in run.workloads:
        raise InputError(f"the run does not describe the arrays of {question.problem.workload}")
    arrays = link.array_bytes(run, cpu.nearest, question.n)
    inputs = [array.role for array in arrays if array.access == "in"]
    for role in question.resident:
        if role not in inputs:
            raise InputError(
                f"--resident: '{role}' is no array that is only read; valid: {', '.join(inputs)}"
            )
    memory = text.parse_count(run.settings.get("machine.gpu.memory_bytes", ""))
    if memory and (needed := sum(arrays.values())) > memory:
        raise InputError(
            f"the arrays take {text.byte_count(needed)} and the GPU has {text.byte_count(memory)}: "
            "no case measured data that does not fit"
        )


def advise(run: Run, question: Question) -> Advice:
    """Raises InputError, with the cause, where the run cannot answer."""
    cpu, call = _predict(run, question, None), _predict(run, question, CALL)
    if run.gpu is None:
        raise _refusal(run, question, "call")
    if cpu is None:
        raise _refusal(run, question, None)
    _check_arrays(run, question, cpu)
    if question.data != "device":
        return Advice(question, Cost(cpu.seconds, cpu.seconds, (cpu,)), _round_trip(run, question, call))
    if call is None:
        raise _refusal(run, question, "call")
    moving = link.fetch_and_return(run, cpu.nearest, question.n, question.resident)
    if moving is None:
        raise InputError("the run has no PCIe probes, which come with --scope pinned")
    return Advice(
        question, Cost(moving + cpu.seconds, cpu.seconds, (cpu,)), Cost(call.seconds, call.seconds, (call,))
    )


def winners_by_reuse(run: Run, question: Question, reuses: tuple[int, ...]) -> list[Winner] | None:
    """None where the run cannot say without extrapolating."""
    try:
        advice = advise(run, question)
    except InputError:
        return None
    if advice.is_extrapolated or advice.gpu.further is None:
        return None
    return [winner_of(advice.cpu.total(calls), advice.gpu.total(calls)) for calls in reuses]
