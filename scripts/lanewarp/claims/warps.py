"""Claims on threads that work together."""

from lanewarp import text
from lanewarp.claims.experiment import (
    WARP,
    Claim,
    Experiment,
    NotMeasuredError,
    Ruling,
    largest_sweep,
    plural,
    whole,
)
from lanewarp.claims.finding import Notes, times
from lanewarp.claims.logic import FAR, exceeds, verdict_of
from lanewarp.stats import Estimate

# From this many dependent multiplications for each element, arithmetic outweighs its load and its store.
ARITHMETIC_ROUNDS = 64
# Paths that took turns would multiply the time by their number; the work outside the branch is shared.
TURNS_SHARE = 0.5


def _slowdowns(experiment: Experiment, rounds: int, notes: Notes) -> dict[int, Estimate]:
    """By paths in a warp, against one path."""
    sweep = largest_sweep(experiment.on_gpu(rounds=rounds), "paths")
    by_paths = {paths: case for case in sweep if (paths := whole(case, "paths"))}
    if 1 not in by_paths or len(by_paths) == 1:
        return {}
    one = by_paths.pop(1)
    experiment.require_full_gpu(one)
    slowdowns = {paths: by_paths[paths].seconds / one.seconds for paths in sorted(by_paths)}
    work = f"{'arithmetic' if rounds >= ARITHMETIC_ROUNDS else 'memory'}-bound ({plural(rounds, 'round')})"
    notes.curve("slowdown", work, "gpu", "times", [(1, Estimate.exact(1)), *slowdowns.items()])
    for paths in sorted({min(slowdowns), max(slowdowns)}):
        notes.figure(f"{work}, time with {paths} paths over time with 1", slowdowns[paths])
    return slowdowns


def _divergence(experiment: Experiment, notes: Notes) -> Ruling:
    lanes = {row[0]: row[1] for row in experiment.rows("paths", "lanes_together")}
    for paths, together in lanes.items():
        notes.count(f"lanes that ran together, {plural(paths, 'path')}", together, f"of {WARP}")
    if not {1, WARP} <= lanes.keys():
        raise experiment.missing("gpu", f"a count of the lanes at 1 and at {WARP} paths")
    for paths, together in lanes.items():
        if paths * together > WARP:
            raise NotMeasuredError(
                f"the branch did not survive compilation: {together} lanes ran together on {paths} paths"
            )

    all_rounds = sorted({whole(case, "rounds") for case in experiment.on_gpu()}, reverse=True)
    found = [_slowdowns(experiment, rounds, notes) for rounds in all_rounds]
    if not found or all_rounds[0] < ARITHMETIC_ROUNDS or WARP not in found[0]:
        raise experiment.missing("gpu", f"arithmetic-bound work at 1 and at {WARP} paths")
    slowdown = found[0][WARP]
    notes.headline = (
        f"With {WARP} paths in a warp, arithmetic takes {text.with_interval(slowdown)} times as long"
    )
    reason = (
        f"{lanes[1]} lanes ran together on one path and {lanes[WARP]} on {WARP} paths, where "
        f"arithmetic-bound work takes {times(slowdown)} as long"
    )
    if all_rounds[-1] < ARITHMETIC_ROUNDS and WARP in found[-1]:
        reason += f" and memory-bound work {times(found[-1][WARP])}"
    if lanes[1] != WARP:
        return "refuted", reason
    return verdict_of([exceeds(slowdown, TURNS_SHARE * WARP)]), reason


DIVERGENCE = Claim(
    id="divergence",
    sentence="A warp runs as one unless a condition splits it.",
    rule=f"Holds if all {WARP} lanes run together on one path, and {WARP} paths make arithmetic-bound work "
    f"take over {TURNS_SHARE * WARP:g} times as long. If lanes on different paths ran together, the compiler "
    "removed the branch: not measured.",
    why="A warp issues one instruction at a time, for all lanes that are at it. When lanes disagree on a "
    "branch, each path is issued in turn with the other lanes masked off. Different warps may take "
    "different paths at no cost. Work that waits for memory has issue slots to spare, so it loses less, "
    "until the turns use them up.",
    decide=_divergence,
)

_STEPS = {
    "contiguous": "1,000 threads, contiguous slices",
    "interleaved": "1,000 threads, interleaved slices",
    "more-threads": "a block on each SM, serial finish",
    "atomics": "full GPU, an atomic for each thread",
    "tree": "shared-memory tree",
    "shuffles": "shuffles",
    "tuned": "tuned",
}


def _block_reduction(experiment: Experiment, notes: Notes) -> Ruling:
    sweep = {case.variant: case for case in largest_sweep(experiment.on_gpu(), "variant")}
    *schemes, tree = experiment.pick("gpu", sweep.values(), "contiguous", "interleaved", "tree")
    experiment.require_full_gpu(tree)
    steps = [
        (label, sweep[variant].seconds.scaled(1e6)) for variant, label in _STEPS.items() if variant in sweep
    ]
    for label, microseconds in steps:
        notes.figure(label, microseconds, "us")
    notes.curve("steps", f"sum of {text.size(tree.n)}", "gpu", "us", steps)
    contiguous, interleaved = (
        notes.figure(f"time with {case.variant} slices over the tree's", case.seconds / tree.seconds)
        for case in schemes
    )
    notes.figure(
        "time with interleaved slices over that with contiguous", schemes[1].seconds / schemes[0].seconds
    )
    least, most = map(text.with_interval, sorted((contiguous, interleaved), key=lambda one: one.value))
    notes.headline = f"1,000 threads take {least} to {most} times as long as a block reduction"
    reason = (
        f"against the shared-memory tree on a full GPU, 1,000 threads take {times(contiguous)} as long with "
        f"contiguous slices and {times(interleaved)} with interleaved ones"
    )
    return verdict_of(exceeds(ratio, FAR) for ratio in (contiguous, interleaved)), reason


BLOCK_REDUCTION = Claim(
    id="block-reduction",
    sentence="1,000 independent threads and a serial finish are far slower than a block reduction in shared "
    "memory.",
    rule=f"Holds if that scheme takes over {FAR:g} times as long as the shared-memory tree, with contiguous "
    "and with interleaved slices; refuted if it takes less with both.",
    why="1,000 threads keep far too few bytes in flight. Interleaving them need not help: a warp's "
    "coalesced load asks for one line, while with contiguous slices it touches 32 lines, whose data then "
    "serves its next loads from L1. More threads cure that, but lengthen a serial finish, and atomics on "
    "one word queue up too. A block reduction lets a full GPU read and leaves only one value for each "
    "block.",
    decide=_block_reduction,
)
