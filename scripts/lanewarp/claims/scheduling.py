"""Claims on where and when a launch's threads run."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from lanewarp import text
from lanewarp.claims.experiment import (
    WARP,
    Claim,
    Experiment,
    Ruling,
    fastest,
    largest_sweep,
    launch_name,
    plural,
    thread_count,
    whole,
)
from lanewarp.claims.finding import Notes, times
from lanewarp.claims.logic import WORTHWHILE, Answer, exceeds, verdict_of
from lanewarp.stats import Estimate

LARGEST_BLOCK = 1024


@dataclass(frozen=True, order=True)
class Stay:
    sm: int
    start_ns: int
    end_ns: int


@dataclass(frozen=True)
class Placement:
    grid: int
    block: int
    stays: tuple[Stay, ...]

    @property
    def name(self) -> str:
        return f"<<<{self.grid},{self.block}>>>"

    @property
    def sms_used(self) -> int:
        return len({stay.sm for stay in self.stays})

    @property
    def has_an_sm_each(self) -> Answer:
        """A block that came after another had left may simply have found that SM free."""
        if self.sms_used == len(self.stays):
            return True
        pairs = pairwise(sorted(self.stays))
        return False if any(a.sm == b.sm and b.start_ns < a.end_ns for a, b in pairs) else None


def placements(experiment: Experiment) -> list[Placement]:
    launches: dict[tuple[int, int, int], list[Stay]] = {}
    for launch, grid, block, *stay in experiment.rows("launch", "grid", "block", "sm", "start_ns", "end_ns"):
        launches.setdefault((launch, grid, block), []).append(Stay(*stay))
    return [Placement(grid, block, tuple(stays)) for (_, grid, block), stays in launches.items()]


def _block_placement(experiment: Experiment, notes: Notes) -> Ruling:
    sms, launches = experiment.gpu.sm_count, placements(experiment)
    for launch in launches:
        notes.count(f"{launch.name} ran on", launch.sms_used, f"of {sms} SMs")
    fitting = [launch for launch in launches if launch.grid <= sms]
    if not fitting:
        raise experiment.missing("gpu", "a launch with no more blocks than SMs")
    answers = [launch.has_an_sm_each for launch in fitting]
    worst = min(fitting, key=lambda launch: (launch.sms_used / launch.grid, -launch.grid))
    notes.headline = f"{worst.grid} blocks ran on {worst.sms_used} of the {sms} SMs"
    reason = (
        f"in {answers.count(True)} of {len(fitting)} launches of at most {sms} blocks, no SM got two; "
        f"{worst.name} ran on {worst.sms_used} SMs"
    )
    if None in answers:
        reason += ", but blocks that shared an SM were not there at the same time"
    return verdict_of(answers), reason


BLOCK_PLACEMENT = Claim(
    id="block-placement",
    sentence="With no more blocks than SMs, each block gets an SM of its own.",
    rule="Holds if in every launch with no more blocks than SMs, all blocks ran on different SMs; refuted "
    "if in every one, two blocks were on one SM at the same time.",
    why="A block runs on one SM from start to end, and an SM holds as many blocks as its threads, registers "
    "and shared memory allow. The hardware hands out blocks as room appears, and those that do not fit wait "
    "for others to end. CUDA promises no placement, so a kernel may profit from one but must not rely on "
    "it.",
    decide=_block_placement,
)


def _cpu_scaling(experiment: Experiment, notes: Notes) -> None:
    sweep = largest_sweep(experiment.on_cpu(), "threads")
    by_threads = dict(sorted({case.counters["cpu_threads"]: case for case in sweep}.items()))
    if 1 not in by_threads or len(by_threads) == 1:
        return
    gains = {
        threads: by_threads[1].seconds / case.seconds for threads, case in by_threads.items() if threads > 1
    }
    most = max(gains)
    notes.figure(f"CPU, speed-up from 1 thread to {most:g}", gains[most])
    notes.curve("cpu", "a thread to a core", "cpu", "times", [(1, Estimate.exact(1)), *gains.items()])
    notes.headline = f"{most:g} CPU threads add {text.with_interval(gains[most])} times as fast as one"


def _thread_scaling(experiment: Experiment, notes: Notes) -> Ruling:
    _cpu_scaling(experiment, notes)
    sweep = sorted(largest_sweep(experiment.on_gpu(), "block", "grid"), key=thread_count)
    sweep = [case for case in sweep if thread_count(case)]
    single = [case for case in sweep if whole(case, "grid") == 1]
    many = [case for case in sweep if whole(case, "grid") > 1]
    if not single or thread_count(single[-1]) < LARGEST_BLOCK:
        raise experiment.missing("gpu", f"one block of {LARGEST_BLOCK} threads")
    if not any(whole(case, "grid") >= experiment.gpu.sm_count for case in many):
        raise experiment.missing("gpu", "a grid with a block for every SM")
    experiment.require_full_gpu(sweep[0])

    for name, cases in (("one block", single), ("many blocks", many)):
        points = ((thread_count(case), sweep[0].seconds / case.seconds) for case in cases)
        notes.curve("gpu", name, "gpu", "times", points)
    for case in sweep:
        notes.figure(f"GPU, {launch_name(case)}, n = {text.size(case.n)}", case.seconds.scaled(1e6), "us")
    block, chip = fastest(single), fastest(many)
    gain = notes.figure(
        "the fastest grid's speed-up over the fastest single block", block.seconds / chip.seconds
    )
    notes.headline = f"The whole GPU adds {text.with_interval(gain)} times as fast as one block"
    reason = f"the grid {launch_name(chip)} is {times(gain)} as fast as one block, {launch_name(block)}"
    return verdict_of([exceeds(gain, WORTHWHILE)]), reason


THREAD_SCALING = Claim(
    id="thread-scaling",
    sentence="One block uses one SM, so <<<1,M>>> cannot fill the GPU.",
    rule=f"Holds if the fastest grid of many blocks is over {WORTHWHILE:g} times as fast as the fastest "
    "single block.",
    why="A block's threads share one SM's barriers and shared memory, so a block cannot spread over SMs, "
    f"and it has at most {LARGEST_BLOCK} threads. An add waits for memory, so its rate follows the number of "
    "threads that have a load under way, wherever they run, until the memory is saturated. CPU threads "
    "bring their cores' caches with them, so their speed-up can exceed their number.",
    decide=_thread_scaling,
)


def _thread_per_sm(experiment: Experiment, notes: Notes) -> Ruling:
    cores = largest_sweep(experiment.on_cpu(threads=1), "variant")
    rates = {f"one CPU core, {case.variant}": case.elements_per_second.scaled(1e-9) for case in cores}
    for label, rate in rates.items():
        notes.figure(label, rate, "G elements/s")
    sms = experiment.gpu.sm_count
    if not cores:
        raise experiment.missing("cpu", "the add on one CPU core")
    same = {"n": cores[0].n, "type": cores[0].type, "cache": cores[0].axes.get("cache")}
    (gpu,) = experiment.pick("gpu", experiment.on_gpu("call", grid=sms, block=1, **same), "strided")
    experiment.require_full_gpu(gpu)

    label = f"one thread on each of {sms} SMs"
    rate = notes.figure(label, gpu.elements_per_second.scaled(1e-9), "G elements/s")
    notes.curve("rates", "CPU", "cpu", "G elements/s", rates.items())
    notes.curve("rates", "GPU", "gpu", "G elements/s", [(label, rate)])
    leads = {case.variant: gpu.seconds / case.seconds for case in cores}
    for variant, lead in leads.items():
        notes.figure(f"the core's speed-up over the GPU, {variant}", lead)
    best = text.with_interval(max(leads.values(), key=lambda lead: lead.value))
    notes.headline = f"One CPU core adds {best} times as fast as one thread on each of {sms} SMs"
    figures = " and ".join(f"{times(lead)} as fast with {variant}" for variant, lead in leads.items())
    return verdict_of(exceeds(lead, 1) for lead in leads.values()), f"against {label}, one core is {figures}"


THREAD_PER_SM = Claim(
    id="thread-per-sm",
    sentence="One thread on each SM is slower than one CPU core.",
    rule="Holds if one core finishes the same add sooner, with scalar code and with SIMD; refuted if it is "
    "later with both.",
    why="A CPU core runs far ahead of a load that misses, and its prefetchers fetch lines before they are "
    "asked for. A GPU thread runs in order and stops at the first use of a value that has not arrived. An "
    "SM fills such waits with other warps; with one thread it has none, and 31 of that warp's 32 lanes are "
    "idle.",
    decide=_thread_per_sm,
    sides=("cpu", "gpu"),
)


def _warp_order(experiment: Experiment, notes: Notes) -> Ruling:
    rows = experiment.rows("grid", "block", "threads", "full_warps", "last_warp")
    lasts: dict[str, Counter[int]] = {}
    counted = in_warps = 0
    for grid, block, threads, full_warps, last in rows:
        counted += threads == grid * block
        in_warps += full_warps == grid * (block // WARP)
        lasts.setdefault(f"<<<{grid},{block}>>>", Counter())[last] += 1
    notes.count("every thread ran once in", counted, f"of {len(rows):,} launches")
    notes.count(f"every warp had {WARP} lanes in", in_warps, f"of {len(rows):,} launches")
    for name, counts in lasts.items():
        notes.count(
            f"{name}, different warps that stored last", len(counts), f"in {counts.total():,} launches"
        )
        points = ((warp, Estimate.exact(count)) for warp, count in sorted(counts.items()))
        notes.curve(name, name, "gpu", "launches", points)

    most = max(map(len, lasts.values()))
    notes.headline = f"In identical launches, {plural(most, 'different warp')} stored last"
    if min(counted, in_warps) < len(rows):
        return (
            "refuted",
            f"of {len(rows):,} launches, {counted:,} ran every thread and {in_warps:,} had whole warps",
        )
    reason = f"all {len(rows):,} launches ran every thread in warps of {WARP}, and "
    if most == 1:
        return "unclear", reason + "the same warp always stored last, which does not show that it must"
    return "holds", reason + f"in identical launches {most} different warps stored last"


WARP_ORDER = Claim(
    id="warp-order",
    sentence="Every thread runs the kernel, in warps of 32, in no defined order.",
    rule=f"Holds if every launch ran all its threads in whole warps of {WARP}, and identical launches differ "
    "in which warp stored last; refuted if a count is off. An order that never varies proves nothing: "
    "unclear.",
    why=f"A block is cut into warps of {WARP} consecutive threads, and each of an SM's schedulers issues "
    "from whichever of its warps is ready. Which is ready depends on caches, queues and the other SMs. Only "
    "barriers, atomics and the end of a kernel order one warp's work against another's.",
    decide=_warp_order,
)
