"""Claims on how the GPU's threads reach memory."""

from lanewarp import text
from lanewarp.claims.experiment import (
    WARP,
    Claim,
    Experiment,
    Ruling,
    fastest,
    footprint,
    gb_per_second,
    largest_sweep,
    plural,
    thread_count,
    whole,
)
from lanewarp.claims.finding import Notes, quantity, times
from lanewarp.claims.logic import NEGLIGIBLE, SERIALISED, exceeds, under, verdict_of
from lanewarp.model import Case, Gpu
from lanewarp.stats import Estimate

WORD_BYTES = 4
SECTOR_BYTES = 32
# Threads hide latency if they multiply the bandwidth several times over, and most of it if that is then
# more than half of what any kernel reached.
HIDING_GAIN = 4.0
MOSTLY_HIDDEN = 0.5


def _nanoseconds_each(case: Case) -> Estimate:
    return case.seconds.scaled(1e9 / case.n)


def _chase(cases: list[Case], notes: Notes) -> Case | None:
    """Notes one side's latencies, and returns the case with the largest working set."""
    sweep = sorted(largest_sweep(cases, "links"), key=lambda case: case.counters["working_set"])
    if not sweep:
        return None
    side = sweep[0].side
    for case in sweep:
        notes.figure(
            f"{side.upper()}, one dependent load within {footprint(case)}", _nanoseconds_each(case), "ns"
        )
    points = ((case.counters["working_set"], _nanoseconds_each(case)) for case in sweep)
    notes.curve("latency", side.upper(), side, "ns", points)
    return sweep[-1]


def _loads(case: Case) -> int:
    count = case.variant.removeprefix("loads-")
    return int(count) if count.isdecimal() else 0


def _warps_per_sm(case: Case, gpu: Gpu) -> float:
    return min(thread_count(case) / gpu.sm_count, gpu.max_threads_per_sm) / WARP


def _bytes_in_flight(case: Case, gpu: Gpu) -> float:
    return _warps_per_sm(case, gpu) * gpu.sm_count * WARP * _loads(case) * WORD_BYTES


def _littles_law(reads: list[Case], latency_ns: Estimate, gpu: Gpu, notes: Notes) -> None:
    """Bandwidth is the bytes in flight over the latency; bytes a nanosecond are GB/s."""
    in_flight = sorted({_bytes_in_flight(case, gpu) for case in reads})
    predicted = [(count, Estimate.exact(count) / latency_ns) for count in in_flight]
    notes.curve("little", "Little's law", "gpu", "GB/s", predicted)
    notes.figure(f"Little's law for {text.byte_count(in_flight[0])} in flight", predicted[0][1], "GB/s")
    if gpu.pin_rate > 0:
        needed = latency_ns.scaled(gpu.pin_rate * 1e-9 / 1024)
        notes.figure("in flight for the peak bandwidth, by Little's law", needed, "KiB")


def _latency_hiding(experiment: Experiment, notes: Notes) -> Ruling:
    if far := _chase(experiment.on_cpu(workload="chase"), notes):
        wait = text.number(_nanoseconds_each(far).value)
        notes.headline = f"A dependent load within {footprint(far)} takes the CPU {wait} ns"
    gpu = experiment.gpu
    far = _chase(experiment.on_gpu(workload="chase"), notes)
    sweep = largest_sweep(experiment.on_gpu(workload="probe/read"), "variant", "block", "grid")
    reads = sorted((case for case in sweep if thread_count(case) and _loads(case)), key=thread_count)
    single = [case for case in reads if _loads(case) == 1]
    full = gpu.max_threads_per_sm / WARP
    if not single or _warps_per_sm(single[0], gpu) > 1 or _warps_per_sm(single[-1], gpu) < full / 2:
        raise experiment.missing(
            "gpu", "reads with one load a thread, from one warp for each SM to a full GPU"
        )
    if len(single) == len(reads):
        raise experiment.missing("gpu", "reads with several loads a thread")
    experiment.require_device_memory(single[0])

    for loads in sorted(set(map(_loads, reads))):
        cases = [case for case in reads if _loads(case) == loads]
        name = f"{plural(loads, 'load')} a thread"
        notes.curve(
            "bandwidth", name, "gpu", "GB/s", ((_bytes_in_flight(c, gpu), gb_per_second(c)) for c in cases)
        )
        for case in (cases[0], cases[-1]):
            notes.figure(
                f"{plural(_warps_per_sm(case, gpu), 'warp')} per SM, {name}", gb_per_second(case), "GB/s"
            )
    if far and far.counters["working_set"] > gpu.l2_bytes:
        _littles_law(reads, _nanoseconds_each(far), gpu, notes)

    few, many = single[0], single[-1]
    warps = f"{_warps_per_sm(many, gpu):g} warps per SM"
    gain = notes.figure(f"speed-up from 1 to {warps}, 1 load a thread", few.seconds / many.seconds)
    share = fastest(reads).seconds / many.seconds
    percent = notes.figure("its share of the experiment's best bandwidth", share.scaled(100), "%")
    notes.headline = f"{warps} read {text.with_interval(gain)} times as fast as one"
    reason = (
        f"with one load a thread, {warps} read {times(gain)} as fast as one, which is "
        f"{quantity(percent, '%')} of the best bandwidth with more loads"
    )
    hides = exceeds(gain, HIDING_GAIN)
    return verdict_of([hides, exceeds(share, MOSTLY_HIDDEN)] if hides else [hides]), reason


LATENCY_HIDING = Claim(
    id="latency-hiding",
    sentence="Many resident threads hide memory latency.",
    rule=f"Holds if, with one load a thread, a full GPU reads over {HIDING_GAIN:g} times as fast as one warp "
    f"per SM and reaches over {MOSTLY_HIDDEN:.0%} of the experiment's best bandwidth; depends if it gains "
    "that much but stays below; refuted if it gains less.",
    why="Threads do not shorten a load's latency; they overlap it. Every resident warp keeps its registers, "
    "so an SM turns to another at no cost while one waits. By Little's law the bandwidth is the bytes in "
    "flight over the latency, up to the memory's limit, and those bytes can come from more threads or from "
    "more loads in each.",
    decide=_latency_hiding,
)

_ACCESSES = {
    "bytes-4x1": "one access of 4 bytes",
    "bytes-8x1": "one access of 8 bytes",
    "bytes-16x1": "one access of 16 bytes",
    "bytes-8x2": "two accesses of 8 bytes",
    "bytes-4x4": "four accesses of 4 bytes",
}


def _vector_loads(experiment: Experiment, notes: Notes) -> Ruling:
    cases = experiment.pick("gpu", largest_sweep(experiment.on_gpu(), "variant"), *_ACCESSES)
    one_4, one_8, one_16, two_8, four_4 = cases
    experiment.require_device_memory(one_4)
    rates = [(_ACCESSES[case.variant], gb_per_second(case)) for case in cases]
    for label, rate in rates:
        notes.figure(label, rate, "GB/s")
    notes.curve("rates", "for each thread and array", "gpu", "GB/s", rates)
    at_one = notes.figure(
        "vectors' speed-up at one access a thread", one_4.seconds / fastest([one_8, one_16]).seconds
    )
    at_equal = notes.figure(
        "vectors' speed-up at 16 bytes a thread", four_4.seconds / fastest([two_8, one_16]).seconds
    )
    notes.headline = (
        f"Vectors' speed-up: {text.with_interval(at_one)} at one access a thread, "
        f"{text.with_interval(at_equal)} at equal bytes"
    )
    reason = (
        f"the faster vector type is {times(at_one)} as fast as 4-byte accesses at one access a thread, and "
        f"{times(at_equal)} at equal bytes a thread"
    )
    return verdict_of(under(gain, NEGLIGIBLE) for gain in (at_one, at_equal)), reason


VECTOR_LOADS = Claim(
    id="vector-loads",
    sentence="Vector types gain nothing in CUDA.",
    rule=f"Holds if the faster of 8- and 16-byte accesses is under {NEGLIGIBLE:g} times as fast as 4-byte "
    "ones, both at one access a thread and at equal bytes a thread; refuted if it is more in both.",
    why="A float4 brings no wider arithmetic: the warp is already the vector, and four floats take four "
    "additions. But one 16-byte load puts four times the bytes in flight for each thread, with one "
    "instruction. Four independent 4-byte loads put the same bytes in flight, so they gain alike while "
    "memory is the limit.",
    decide=_vector_loads,
)


def _strides(cases: list[Case], notes: Notes) -> tuple[Case, int, Estimate] | None:
    """Notes one side's sweep. Returns its case at stride 1, its widest stride and the slowdown there."""
    sweep = largest_sweep(cases, "pattern", "table-size")
    by_stride = {stride: case for case in sweep if (stride := whole(case, "pattern", "stride-"))}
    if 1 not in by_stride or len(by_stride) == 1:
        return None
    dense = by_stride.pop(1)
    side = dense.side.upper()
    slowdowns = [(stride, by_stride[stride].seconds / dense.seconds) for stride in sorted(by_stride)]
    notes.figure(f"{side}, stride 1", gb_per_second(dense), "GB/s")
    for stride, slowdown in slowdowns:
        notes.figure(f"{side}, time at stride {stride} over time at stride 1", slowdown)
    notes.curve("slowdown", side, dense.side, "times", [(1, Estimate.exact(1)), *slowdowns])
    stride, slowdown = slowdowns[-1]
    notes.headline = (
        f"At stride {stride} the {side}'s gather takes {text.with_interval(slowdown)} times as long"
    )
    return dense, stride, slowdown


def _coalescing(experiment: Experiment, notes: Notes) -> Ruling:
    _strides(experiment.on_cpu(), notes)
    found = _strides(experiment.on_gpu(), notes)
    scattered = SECTOR_BYTES // WORD_BYTES
    if found is None or found[1] < scattered:
        raise experiment.missing("gpu", f"gathers at stride 1 and at stride {scattered} or more")
    dense, stride, slowdown = found
    experiment.require_full_gpu(dense)
    reason = f"at stride {stride} the GPU takes {times(slowdown)} as long as at stride 1 for as many elements"
    return verdict_of([exceeds(slowdown, SERIALISED)]), reason


COALESCING = Claim(
    id="coalescing",
    sentence="Scattered accesses serialise a warp.",
    rule=f"Holds if the GPU's gather takes over {SERIALISED:g} times as long at the widest stride, where "
    "each lane reads a sector of its own, as at stride 1.",
    why=f"A warp's load is served in {SECTOR_BYTES}-byte sectors: 4 of them when its lanes read neighbouring "
    "floats, and 32 when they are scattered. The warp waits for all of them, though most of their bytes go "
    "unused, and device memory may fetch a sector's neighbour with it. The gather's indices and output stay "
    "dense, which dilutes the slowdown. A CPU pays in the same way, by the cache line.",
    decide=_coalescing,
)
