"""Which side to use for one loop, at one size, with its data in one place."""

import bisect
import contextlib
import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass

from lanewarp import text
from lanewarp.analysis import link, lookup, suggestion
from lanewarp.analysis.crossover import Winner, winner_of
from lanewarp.analysis.curves import Prediction, between_inputs, predict
from lanewarp.analysis.problems import (
    CALL,
    MAPPED,
    TRANSFERS,
    Place,
    Problem,
    best,
    cases_at,
    fastest_by_size,
    in_either_team,
    problems,
)
from lanewarp.errors import InputError
from lanewarp.model import Run
from lanewarp.stats import Estimate

SCOPE_OF_DATA = {"host": "pageable", "pinned": "pinned", "device": "call"}
SCOPE_OF_LAUNCH = {"wait": "call", "queued": "queued", "graph": "graph"}
# Indices are 32-bit and signed.
MOST_INDEXED = 2**31
_MOST_CALLS = 2**40
# How far plain copies may be from the probes' rate, which is that of one large size.
_COPIES_DOUBT = {"pinned": 1.4, "pageable": 1.7}


@dataclass(frozen=True)
class Question:
    problem: Problem
    n: int
    data: str = "host"
    reuse: int = 1
    """Calls for each round trip."""
    resident: tuple[str, ...] = ()
    transfer: str | None = None
    """None for `copy`, which is what a user's own program does, unless the run can say nothing of it."""
    threads: str | None = None
    """None for the best number."""
    launch: str | None = None
    """Of the GPU's calls after the first. None for `queued`, unless each call returns a value to the host
    or the run can say nothing of it."""


@dataclass(frozen=True)
class Cost:
    first: Estimate
    """One call, with any transfers."""
    further: Estimate | None
    """Each further call on the same data; None if the run does not say."""
    sources: tuple[Prediction, ...]
    """Of the first call."""
    transfer: str | None = None
    """Of the GPU's round trip, if it makes one."""
    is_computed: bool = False
    """That round trip comes from the probes of PCIe, since no case measured it."""
    back_to_back: Prediction | None = None
    """Where `further` comes from, if not from a call on its own."""

    @property
    def predictions(self) -> tuple[Prediction, ...]:
        return (*self.sources, self.back_to_back) if self.back_to_back else self.sources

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
    launch: str = "wait"

    @property
    def cpu_seconds(self) -> Estimate:
        return self.cpu.total(self.question.reuse)

    @property
    def gpu_seconds(self) -> Estimate:
        return self.gpu.total(self.question.reuse)

    @property
    def speedup(self) -> Estimate:
        """Of the GPU: over 1 where it is faster."""
        return self.cpu_seconds / self.gpu_seconds

    @property
    def choice(self) -> Winner:
        return winner_of(self.cpu_seconds, self.gpu_seconds)

    @property
    def mover(self) -> Winner:
        """The side that needs the transfer."""
        return "cpu" if self.question.data == "device" else "gpu"

    @property
    def is_extrapolated(self) -> bool:
        return any(source.is_extrapolated for source in self.cpu.predictions + self.gpu.predictions)

    @property
    def break_even(self) -> float | None:
        """The fewest calls with which the mover wins; a tie is no win. Infinite if it never does, None if the
        run does not say."""
        return self._fewest_calls(winner_of)

    @property
    def break_even_of_medians(self) -> float | None:
        """The same without the intervals."""
        return self._fewest_calls(lambda cpu, gpu: "cpu" if cpu.value < gpu.value else "gpu")

    @property
    def loses_in_the_long_run(self) -> bool:
        """Whether the mover's further calls are clearly the slower."""
        winner = winner_of(self.cpu.total(_MOST_CALLS), self.gpu.total(_MOST_CALLS))
        return winner in ("cpu", "gpu") and winner != self.mover

    def _fewest_calls(self, winner: Callable[[Estimate, Estimate], Winner]) -> float | None:
        def wins(calls: int) -> bool:
            return winner(self.cpu.total(calls), self.gpu.total(calls)) == self.mover

        if wins(1):
            return 1
        if self.cpu.further is None or self.gpu.further is None:
            return None
        calls = bisect.bisect_left(range(_MOST_CALLS), True, lo=2, key=wins)
        return calls if calls < _MOST_CALLS else math.inf


def _predict_measured(
    run: Run, question: Question, problem: Problem, place: Place | None, either_team: bool
) -> Prediction | None:
    if place or not (question.threads or either_team):
        return predict(run, best(run, problem, place), question.n)
    cases = (
        case
        for case in (in_either_team(run, problem) if either_team else cases_at(run, problem, None))
        if question.threads in (None, case.axes["threads"], f"{case.counters['cpu_threads']:.0f}")
    )
    return predict(run, fastest_by_size(cases), question.n)


def _predict(
    run: Run, question: Question, place: Place | None, *, either_team: bool = False
) -> Prediction | None:
    share = lookup.selectivity(run, question.problem)
    if question.problem in problems(run) or share is None:
        return _predict_measured(run, question, question.problem, place, either_team)
    known = {
        measured: prediction
        for measured, problem in lookup.selectivities(run, question.problem).items()
        if (prediction := _predict_measured(run, question, problem, place, either_team))
    }
    below, above = [one for one in known if one < share], [one for one in known if one > share]
    if not (below and above):
        return None
    return between_inputs(
        known[max(below)], known[min(above)], (share - max(below)) / (min(above) - max(below))
    )


def _refusal(run: Run, question: Question, scope: str | None) -> InputError:
    problem = question.problem
    places = [Place(scope, one) for one in (None, *_transfers(question))] if scope else [None]
    held = sorted({case.n for place in places for case in cases_at(run, problem, place)})
    what = f"GPU time in the scope {scope}" if scope else "CPU time"
    if scope in ("pinned", "pageable") and question.transfer:
        what += f" with the transfer {question.transfer}"
    if not scope and question.threads:
        what, held = f"{what} with threads:{question.threads}", []
    span = " to ".join(dict.fromkeys(map(text.size, held[:1] + held[-1:])))
    cause = f"near {problem.at(text.size(question.n))}, only at {span}" if held else "at such a size"
    if run.gpu is None and scope:
        return InputError(f"the run has no GPU times ({run.why_no_gpu or 'the GPU was left out'})")
    more = []
    if scope in ("pinned", "pageable") and question.transfer:
        more = ["--scope", f"call,{scope}", "--transfer", question.transfer]
    command = suggestion.command(run, problem, question.n, *more)
    return InputError(f"the run has no {what} for {problem} {cause}; measure it: {command}")


def _transfers(question: Question) -> tuple[str, ...]:
    return (question.transfer,) if question.transfer else TRANSFERS


def _measured_trip(run: Run, question: Question, place: Place, call: Prediction | None) -> Cost | None:
    if (trip := _predict(run, question, place)) is None:
        return None
    if place == MAPPED:  # nothing stays on the device, so every call crosses PCIe
        return Cost(trip.seconds, trip.seconds, (trip,), place.transfer)
    if call is None:
        if question.reuse > 1 or question.resident:
            raise _refusal(run, question, "call")
        return Cost(trip.seconds, None, (trip,), place.transfer)
    first = trip.seconds
    if question.resident:
        share = link.share_still_moved(run, trip.nearest, question.n, question.resident)
        first = first.scaled(share) + call.seconds.scaled(1 - share)
    return Cost(first, call.seconds, (trip, call), place.transfer)


def _computed_trip(run: Run, question: Question, place: Place, call: Prediction | None) -> Cost | None:
    """Plain copies follow one another, so their times add up."""
    if call is None or place.transfer != "copy":
        return None
    copies = link.plain_copies(run, call.nearest, question.n, question.resident, place.scope, to_device=True)
    if copies is None:
        return None
    first = copies.widened(_COPIES_DOUBT[place.scope]) + call.seconds
    return Cost(first, call.seconds, (call,), place.transfer, is_computed=True)


def _round_trip(run: Run, question: Question, call: Prediction | None) -> Cost:
    scope = SCOPE_OF_DATA[question.data]
    for transfer in _transfers(question):
        for find in (_measured_trip, _computed_trip):
            if cost := find(run, question, Place(scope, transfer), call):
                return cost
    raise _refusal(run, question, scope)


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
    element_bytes = link.element_bytes(cpu.nearest.type)
    for array, count in arrays.items():
        is_indexed = array.extent == "whole" and any(other.indices for other in arrays)
        if is_indexed and count / element_bytes > MOST_INDEXED:
            raise InputError(
                f"{array.role} would have {text.size(round(count / element_bytes))} entries, and 32-bit "
                f"indices reach {text.size(MOST_INDEXED)}; ask with a --table-size that was measured"
            )
    for where, key in (("GPU", "machine.gpu.memory_bytes"), ("host", "machine.memory_bytes")):
        memory = text.parse_count(run.settings.get(key, ""))
        if memory and (needed := sum(arrays.values())) > memory:
            raise InputError(
                f"the arrays take {text.byte_count(needed)} and the {where} has {text.byte_count(memory)}: "
                "no case measured data that does not fit"
            )


def _waiting_for_each(run: Run, question: Question) -> Advice:
    if question.transfer == "mapped" and (question.data != "pinned" or question.resident):
        raise InputError("the transfer mapped needs --data pinned, and keeps no array resident")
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


def returns_a_value(run: Run, problem: Problem) -> bool:
    """Such as a sum, for which the host usually waits."""
    return any(
        one.extent == "scalar" and one.access != "in" for one in run.workloads[problem.workload].arrays
    )


def _back_to_back(run: Run, waiting: Advice, launch: str) -> Advice:
    """The calls after the first are queued or replayed on the GPU, and made by the CPU's better team."""
    question, scope = waiting.question, SCOPE_OF_LAUNCH[launch]
    if question.transfer == "mapped":
        raise InputError("the transfer mapped is measured only with --launch wait")
    if question.problem.cache == "cold":
        raise InputError("calls that run back to back have no cold cache")
    gpu, cpu = _predict(run, question, Place(scope)), _predict(run, question, None, either_team=True)
    # Past the measured sizes a fork or a wait counts for little, and those times are known better.
    if gpu is None or cpu is None or question.n > min(gpu.cases[-1].n, cpu.cases[-1].n):
        what = f"{scope} calls{'' if question.problem.size_name else ' beside a kept team'}"
        raise InputError(
            f"the run has no {what} for {question.problem} at {question.problem.at(text.size(question.n))}; "
            f"measure them: {suggestion.command(run, question.problem, question.n)}"
        )
    # Between the kept team's sizes the forked one, or one thread, may be known to be faster.
    cpu = min(cpu, waiting.cpu.sources[0], key=lambda one: one.seconds.value)
    return Advice(
        question,
        dataclasses.replace(waiting.cpu, further=cpu.seconds, back_to_back=cpu),
        dataclasses.replace(waiting.gpu, further=gpu.seconds, back_to_back=gpu),
        launch,
    )


def advise(run: Run, question: Question) -> Advice:
    """Raises InputError, with the cause, where the run cannot answer."""
    waiting = _waiting_for_each(run, question)
    if question.launch in ("queued", "graph"):
        return _back_to_back(run, waiting, question.launch)
    if question.launch is None and not returns_a_value(run, question.problem):
        with contextlib.suppress(InputError):
            return _back_to_back(run, waiting, "queued")
    return waiting


def _or_why_not(run: Run, question: Question) -> Advice | str:
    try:
        return advise(run, question)
    except InputError as error:
        return str(error)


def by_transfer(run: Run, question: Question) -> dict[str, Advice | str]:
    """The advice with each transfer, or why there is none. Data on the device has no such choice."""
    found = {
        transfer: _or_why_not(run, dataclasses.replace(question, transfer=transfer))
        for transfer in (TRANSFERS if question.data != "device" else ())
    }
    mapped = _or_why_not(run, dataclasses.replace(question, transfer="mapped"))
    return found | ({"mapped": mapped} if isinstance(mapped, Advice) else {})


def by_launch(run: Run, question: Question) -> dict[str, Advice | str]:
    """The advice with each way to launch, or why there is none. A single call has no such choice."""
    launches = SCOPE_OF_LAUNCH if question.reuse > 1 and question.transfer != "mapped" else ()
    return {launch: _or_why_not(run, dataclasses.replace(question, launch=launch)) for launch in launches}


def winners_by_reuse(run: Run, question: Question, reuses: tuple[int, ...]) -> list[Winner] | None:
    """None where the run cannot say without extrapolating."""
    try:
        advice = advise(run, question)
    except InputError:
        return None
    if advice.is_extrapolated or advice.gpu.is_computed or advice.gpu.further is None:
        return None
    return [winner_of(advice.cpu.total(calls), advice.gpu.total(calls)) for calls in reuses]
