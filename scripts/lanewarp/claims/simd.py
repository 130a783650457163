"""Claims on the CPU's vectors. They need no GPU."""

from lanewarp import text
from lanewarp.claims.experiment import (
    Claim,
    Experiment,
    NotMeasuredError,
    Ruling,
    fastest,
    footprint,
    plural,
    sweeps,
    whole,
)
from lanewarp.claims.finding import Notes, times
from lanewarp.claims.logic import WORTHWHILE, Answer, both, exceeds, under, verdict_of
from lanewarp.model import Case
from lanewarp.stats import Estimate

GATHERING_SETS = ("avx2", "avx512")
Labelled = tuple[str, Estimate]


def _extremes(ratios: list[Labelled]) -> tuple[Labelled, Labelled]:
    ordered = sorted(ratios, key=lambda ratio: ratio[1].value)
    return ordered[0], ordered[-1]


def _span(ratios: list[Labelled]) -> str:
    (_, least), (_, most) = _extremes(ratios)
    return f"{text.with_interval(least)} to {text.with_interval(most)} times"


def _require_near_and_far(experiment: Experiment, cases: list[Case]) -> None:
    """These claims turn on where the data is, so one end alone would mislead."""
    # One core's caches: at sizes that fit only a team's, starting the team is most of the time.
    l1, l2 = (experiment.run.cpu.capacity(level) for level in (1, 2))
    if not l1:
        raise NotMeasuredError("the run does not give the size of the CPU's L1 cache")
    hot = [case.counters["working_set"] for case in cases if case.matches(cache="hot")]
    if not any(size <= l1 for size in hot):
        raise experiment.missing("cpu", "a size within the L1 cache")
    if len(hot) == len(cases) and max(hot) <= (l2 or l1):
        raise experiment.missing("cpu", "a size past the L2 cache")


def _selectivity(case: Case) -> float:
    try:
        return float(case.axes.get("selectivity", ""))
    except ValueError:
        raise NotMeasuredError(f"{case.name} names no selectivity") from None


def _condition(case: Case) -> str:
    return f"{100 * _selectivity(case):g}% {case.axes.get('order', 'random')}"


def _rank(case: Case) -> tuple[str, float]:
    return case.axes.get("order", "random"), _selectivity(case)


def _is_unpredictable(case: Case) -> bool:
    """A random branch is mispredicted about as often as its rarer side is taken."""
    return case.axes.get("order", "random") == "random" and 0.1 <= _selectivity(case) <= 0.9


def _simd_masks(experiment: Experiment, notes: Notes) -> Ruling:
    sets = experiment.run.cpu.instruction_sets
    if not sets:
        raise NotMeasuredError("the CPU has no SIMD instruction set")
    found = sweeps(experiment.on_cpu(), "variant") or [[]]
    pairs = [experiment.pick("cpu", sweep, "scalar", sets[-1]) for sweep in found]
    pairs.sort(key=lambda pair: _rank(pair[0]))
    if len({_is_unpredictable(branch) for branch, _ in pairs}) < 2:
        raise experiment.missing("cpu", "both a predictable and an unpredictable condition")

    branches, masked = zip(*pairs, strict=True)
    on_gpu = sorted(experiment.on_gpu(variant="naive"), key=_rank)
    for name, cases in (("scalar", branches), (sets[-1], masked), ("naive", on_gpu)):
        rates = [(_condition(case), case.elements_per_second.scaled(1e-9)) for case in cases]
        notes.curve("rates", name, "gpu" if name == "naive" else "cpu", "G elements/s", rates)
    gains: list[Labelled] = []
    answers: list[Answer] = []
    for branch, masks in pairs:
        gain = notes.figure(
            f"masks' speed-up over the branch, {_condition(branch)}", branch.seconds / masks.seconds
        )
        gains.append((_condition(branch), gain))
        pays = exceeds(gain, WORTHWHILE)
        # Where the branch predicts well, a tie does not count against masks.
        if _is_unpredictable(branch) or pays:
            answers.append(pays)
        elif under(gain, 1):
            answers.append(False)
    for case in on_gpu:
        notes.figure(f"GPU's kernel with a branch, {_condition(case)}", case.seconds.scaled(1e6), "us")

    (worst_at, worst), (best_at, best) = _extremes(gains)
    notes.headline = f"On one core, masks are {_span(gains)} as fast as a branch"
    reason = (
        f"masks ({sets[-1]}) are between {times(worst)} as fast as the scalar branch, at {worst_at}, and "
        f"{times(best)}, at {best_at}"
    )
    return verdict_of(answers), reason


SIMD_MASKS = Claim(
    id="simd-masks",
    sentence="A condition needs masks in SIMD, and they pay.",
    rule=f"Holds if the masked loop is over {WORTHWHILE:g} times as fast as the scalar branch wherever the "
    "condition is unpredictable (random, 10% to 90%), and slower nowhere; refuted if it gains that much "
    "nowhere.",
    why="A vector's lanes share one instruction stream, so a condition becomes a mask: all lanes compute, "
    "and the mask selects what is kept. That also removes the branch, which costs a scalar loop a pipeline "
    "flush at each wrong guess. On sorted or one-sided data the branch predicts well, and what remains is "
    "the vector's width and skipping whole lines. A GPU masks a warp's lanes in hardware.",
    decide=_simd_masks,
    sides=("cpu",),
)


def _table(case: Case) -> str:
    entries = whole(case, "table-size") or case.n
    return f"{case.axes.get('cache')} {text.byte_count(4 * entries)} table"


def _simd_gather(experiment: Experiment, notes: Notes) -> Ruling:
    sets = experiment.run.cpu.instruction_sets
    hardware = [f"bare-{name}" for name in sets if name in GATHERING_SETS]
    emulated = [f"bare-{name}" for name in sets if name not in GATHERING_SETS]
    found = sweeps(experiment.on_cpu(), "variant") or [[]]
    tables = [experiment.pick("cpu", sweep, "scalar", *emulated, *hardware) for sweep in found]
    for k, name in enumerate(emulated + hardware, start=1):
        points = [(_table(cases[0]), cases[0].seconds / cases[k].seconds) for cases in tables]
        notes.curve("gain", name.removeprefix("bare-"), "cpu", "times", points)

    gains: list[Labelled] = []
    answers: list[Answer] = []
    for scalar, *vectors in tables:
        table = _table(scalar)
        by_lanes = fastest(vectors[: len(emulated)] or [scalar])
        notes.figure(
            f"{table}, a load for each lane ({by_lanes.variant}) against scalar",
            scalar.seconds / by_lanes.seconds,
        )
        if hardware:
            best = fastest(vectors[len(emulated) :])
            gain = notes.figure(
                f"{table}, gather instruction ({best.variant}) against scalar", scalar.seconds / best.seconds
            )
            own = notes.figure(
                f"{table}, gather instruction against a load for each lane", by_lanes.seconds / best.seconds
            )
            gains.append((table, gain))
            answers.append(both(exceeds(gain, WORTHWHILE), exceeds(own, 1)))
    if not hardware:
        raise NotMeasuredError("this CPU has no gather instruction: it has neither AVX2 nor AVX-512")
    _require_near_and_far(experiment, [cases[0] for cases in tables])

    (worst_at, worst), (best_at, most) = _extremes(gains)
    notes.headline = f"Gather instructions are {_span(gains)} as fast as scalar loads"
    reason = (
        f"gather instructions are {times(most)} as fast as scalar loads on the {best_at}, "
        f"and {times(worst)} on the {worst_at}"
    )
    if exceeds(most, WORTHWHILE) and True not in answers:
        reason += ", but they do not beat a load for each lane"
    return verdict_of(answers), reason


SIMD_GATHER = Claim(
    id="simd-gather",
    sentence="SSE cannot gather; later hardware gathers help.",
    rule=f"Holds if at every table size the faster gather instruction is over {WORTHWHILE:g} times as fast "
    "as the scalar loop and also beats vectors that are built with a load for each lane; refuted if it does "
    "so at none.",
    why="Before AVX2, and on NEON, a vector is gathered with a load and an insertion for each lane. A "
    "gather instruction still makes one cache access for each lane; it saves only the instructions round "
    "them. That can matter while the table is in the nearest cache. Beyond it, the limit is the number of "
    "misses that a core keeps in flight, which no instruction changes.",
    decide=_simd_gather,
    sides=("cpu",),
)

_ACCUMULATORS = (1, 2, 4, 8)


def _cpu_split(experiment: Experiment, notes: Notes) -> Ruling:
    variants = [f"accumulators-{count}" for count in _ACCUMULATORS]
    found = [
        experiment.pick("cpu", sweep, *variants) for sweep in sweeps(experiment.on_cpu(), "variant") or [[]]
    ]
    _require_near_and_far(experiment, [cases[0] for cases in found])
    gains: list[Labelled] = []
    for one, *more in sorted(found, key=lambda cases: (cases[0].counters["cpu_threads"], cases[0].n)):
        setting = f"{footprint(one)} on {plural(one.counters['cpu_threads'], 'thread')}"
        gain = notes.figure(
            f"{setting}, speed-up from more accumulators", one.seconds / fastest(more).seconds
        )
        gains.append((setting, gain))
        points = zip(
            _ACCUMULATORS, [Estimate.exact(1), *(one.seconds / case.seconds for case in more)], strict=True
        )
        notes.curve("gain", setting, "cpu", "times", points)

    (least_at, least), (most_at, most) = _extremes(gains)
    notes.headline = f"More accumulators make a sum {_span(gains)} as fast as one"
    reason = (
        f"more accumulators are {times(most)} as fast as one for {most_at}, and {times(least)} for {least_at}"
    )
    return verdict_of(under(gain, WORTHWHILE) for _, gain in gains), reason


CPU_SPLIT = Claim(
    id="cpu-split",
    sentence="On a CPU, one slice and one vector accumulator per thread is enough.",
    rule="Holds if at every size and thread count the best of 2, 4 and 8 accumulators is under "
    f"{WORTHWHILE:g} times as fast as one; refuted if it is more everywhere.",
    why="With one accumulator each addition waits for the one before, for 2 to 4 cycles, though a core can "
    "start two or more in a cycle. Independent accumulators fill those slots. That shows only while the "
    "caches deliver data faster than one chain adds it; from farther away, or when starting the threads "
    "takes most of the time, the additions are not the limit.",
    decide=_cpu_split,
    sides=("cpu",),
)
