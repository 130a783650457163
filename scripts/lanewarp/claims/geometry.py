"""Claims on how a launch's geometry is fitted to n."""

from lanewarp import text
from lanewarp.claims.experiment import (
    Claim,
    Experiment,
    Ruling,
    fastest,
    gb_per_second,
    largest_sweep,
    launch_name,
    sweeps,
    thread_count,
    whole,
)
from lanewarp.claims.finding import Notes, times
from lanewarp.claims.logic import NEGLIGIBLE, WORTHWHILE, exceeds, severity, under, verdict_of
from lanewarp.model import Case
from lanewarp.stats import Estimate


def _bounds_check(experiment: Experiment, notes: Notes) -> Ruling:
    found = sweeps(experiment.on_gpu(), "variant") or [[]]
    pairs = [experiment.pick("gpu", sweep, "checked", "unchecked") for sweep in found]
    experiment.require_full_gpu(pairs[-1][0])
    costs = [(f"n = {text.size(checked.n)}", checked.seconds / bare.seconds) for checked, bare in pairs]
    for size, cost in costs:
        notes.figure(f"time with the check over time without, {size}", cost)
    notes.curve("cost", "with the check", "gpu", "times", costs)
    size, worst = max(costs, key=lambda cost: severity(cost[1], NEGLIGIBLE))
    notes.headline = f"At worst, the bounds check makes an add take {times(worst)} as long"
    reason = f"with the check an add takes at most {times(worst)} as long, at {size}"
    return verdict_of(under(cost, NEGLIGIBLE) for _, cost in costs), reason


BOUNDS_CHECK = Claim(
    id="bounds-check",
    sentence="`if (i >= n) return` costs nothing.",
    rule=f"Holds if at every size the add takes under {NEGLIGIBLE:g} times as long with the check as "
    "without; refuted if it takes more at every size.",
    why="The check is a comparison and a predicated exit, issued once for a whole warp. All lanes agree on "
    "it except in the one warp that straddles the end. Those few cycles stand beside the hundreds that the "
    "same warp waits for memory.",
    decide=_bounds_check,
)


def _grid_stride(experiment: Experiment, notes: Notes) -> Ruling:
    sweep = largest_sweep(experiment.on_gpu(), "variant", "block", "grid")
    (each,) = experiment.pick("gpu", sweep, "naive")
    experiment.require_device_memory(each)
    grids = sorted(
        (case for case in sweep if case.variant == "strided" and thread_count(case)), key=thread_count
    )
    sms = experiment.gpu.sm_count
    if len(grids) < 2 or not whole(grids[0], "grid") <= sms < whole(grids[-1], "grid"):
        raise experiment.missing("gpu", "fixed grids both of at most and of more than a block for each SM")

    notes.figure("one thread per element", gb_per_second(each), "GB/s")
    gains = [(launch_name(case), each.seconds / case.seconds) for case in grids]
    for name, gain in gains:
        notes.figure(f"{name}, speed-up over one thread per element", gain)
    notes.curve("rates", "naive", "gpu", "GB/s", [("one thread per element", gb_per_second(each))])
    notes.curve(
        "rates", "strided", "gpu", "GB/s", ((launch_name(case), gb_per_second(case)) for case in grids)
    )
    (worst_name, worst), *_, (best_name, best) = sorted(gains, key=lambda gain: gain[1].value)
    notes.headline = (
        f"A fixed grid is {text.with_interval(worst)} to {text.with_interval(best)} times as fast as "
        "one thread per element"
    )
    reason = (
        f"against one thread per element, the best grid, {best_name}, is {times(best)} as fast "
        f"and the worst, {worst_name}, {times(worst)}"
    )
    return verdict_of(exceeds(gain, 1) for _, gain in gains), reason


GRID_STRIDE = Claim(
    id="grid-stride",
    sentence="A fixed grid with a loop beats one thread per element.",
    rule="Holds if every fixed grid is faster than one thread per element; refuted if every one is slower.",
    why="A loop saves starting blocks and computing indices, and both are cheap. What decides is whether "
    "the grid keeps enough loads in flight: a constant that filled one generation of GPU leaves most of a "
    "later one idle. A grid that is computed from the number of SMs grows with the chip.",
    decide=_grid_stride,
)


def _against_the_best(experiment: Experiment, sweep: list[Case], notes: Notes) -> Estimate:
    """The automatic geometry's time over that of the best in one size's sweep."""
    chosen = sorted((case for case in sweep if thread_count(case)), key=lambda case: whole(case, "grid"))
    blocks = sorted({whole(case, "block") for case in chosen})
    automatic = [case for case in sweep if case.matches(block=None, grid=None)]
    size = f"n = {text.size(sweep[0].n)}"
    if not automatic or len(blocks) < 2 or len({whole(case, "grid") for case in chosen}) < 2:
        raise experiment.missing("gpu", f"the automatic geometry and a sweep of blocks and grids at {size}")
    best = fastest(chosen)
    loss = automatic[0].seconds / best.seconds
    notes.figure(f"{size}, automatic geometry's time over that of the best, {launch_name(best)}", loss)
    worst = max(chosen, key=lambda case: case.seconds.value)
    notes.figure(f"{size}, the same for the worst, {launch_name(worst)}", worst.seconds / best.seconds)
    notes.curve(size, "automatic", "gpu", "times", [("automatic", loss)])
    for block in blocks:
        row = (case for case in chosen if whole(case, "block") == block)
        notes.curve(
            size, str(block), "gpu", "times", ((whole(c, "grid"), c.seconds / best.seconds) for c in row)
        )
    return loss


def _any_size(experiment: Experiment, notes: Notes) -> Ruling:
    parts = experiment.rows("wrong_inside", "changed_outside")
    wrong, disturbed = (sum(column) for column in zip(*parts, strict=True))
    notes.count(f"wrong inside {len(parts)} sub-ranges", wrong, "elements")
    notes.count("changed outside them", disturbed, "elements")
    if wrong or disturbed:
        return (
            "refuted",
            f"adding sub-ranges left {wrong:,} elements wrong and changed {disturbed:,} outside them",
        )

    found = sweeps(experiment.on_gpu(), "block", "grid")
    if len({sweep[0].n for sweep in found}) < 2:
        raise experiment.missing("gpu", "sweeps of the geometry at two sizes")
    losses = [(sweep[0].n, _against_the_best(experiment, sweep, notes)) for sweep in found]
    n, worst = max(losses, key=lambda loss: severity(loss[1], WORTHWHILE))
    notes.headline = (
        f"The automatic geometry takes at most {text.with_interval(worst)} times the best one's time"
    )
    reason = (
        f"the automatic geometry takes at most {times(worst)} as long as the best of the sweep, at "
        f"n = {text.size(n)}, and all {len(parts)} sub-ranges were exact"
    )
    return verdict_of(under(loss, WORTHWHILE) for _, loss in losses), reason


ANY_SIZE = Claim(
    id="any-size",
    sentence="One launch rule can serve every n.",
    rule=f"Holds if at every size the automatic geometry takes under {WORTHWHILE:g} times as long as the "
    "best of the sweep, and every sub-range is right and leaves its neighbours untouched; refuted if it "
    "takes more at every size, or a sub-range is wrong.",
    why="A grid-stride loop is right at any geometry, so the rule has only speed to get right. Too few "
    "threads leave the memory idle, and blocks without work still have to be started. Between the two lies "
    "a plateau, at which the rule aims: a thread for each element, up to a fixed multiple of what the GPU "
    "holds at once.",
    decide=_any_size,
)
