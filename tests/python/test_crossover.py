import pytest

from lanewarp.analysis import shared_memory
from lanewarp.analysis.bounds import bound, memory_level
from lanewarp.analysis.breakdown import breakdowns
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.problems import CALL, Problem, best
from lanewarp.report import sentences, tables
from machines import gather_times
from synthetic import cpu, gpu, make_run, opposed

ADD, GATHER = Problem("add", "f32", "hot"), Problem("gather", "f32", "hot")


@pytest.mark.parametrize(
    ("gpu_times", "bracket"),
    [
        ([2, 2, 0.5, 0.5], "2^11 to 2^12"),
        ([2, 0.5, 2, 0.5], "2^12 to 2^13"),
        ([2, 0.5, opposed(0.995), 0.5], "2^12 to 2^13"),
        ([2, 0.5, 0.5, opposed(0.995)], "none up to 2^13"),
        ([0.5, 0.5, 0.5, 0.5], "2^10 or below"),
        ([2, 2, 0.5, [0.5] * 5], "unclear"),
    ],
)
def test_the_gpu_must_go_on_winning_and_a_tie_is_no_win(gpu_times, bracket):
    times = {cpu("add", 1024 << k): 1.0 for k in range(4)}
    times |= {gpu("add", 1024 << k): seconds for k, seconds in enumerate(gpu_times)}
    assert tables.bracket(crossovers(make_run(times), ADD)[CALL]) == bracket


def test_only_like_is_compared_with_like():
    times = {cpu("gather", 64): 1.0, gpu("gather", 64, scope="kernel"): 0.1, gpu("gather", 128): 0.1}
    for other in ({"cache": "cold"}, {"type": "f64"}, {"axes": "pattern:sequential"}):
        times[gpu("gather", 64, **other)] = 0.1
    assert crossovers(make_run(times), GATHER) == {}


def test_the_best_is_over_variants_and_threads_but_never_inaccurate():
    wrong, one = cpu("add", 64, "auto"), cpu("add", 64, threads=1)
    run = make_run({wrong: 1.0, cpu("add", 64): 3.0, one: 2.0}, {wrong: {"inaccurate": 1}})
    assert best(run, ADD, None)[64].name == one


def test_the_answer_gives_both_sides_of_the_link():
    times = gather_times() | {gpu("gather", 2**24, scope="pageable"): 1e-3}
    times[cpu("gather", 2**24)] = opposed(times[cpu("gather", 2**24)])
    assert sentences.answer(make_run(times), GATHER) == (
        "With the data on the device the GPU wins from 2^14 elements and is 94.4 (93.0 to 95.8) times as "
        "fast at 2^24; from ordinary memory (copy) the GPU never wins, and the CPU is 2.41 (2.37 to 2.45) "
        "times as fast at 2^24; from ordinary memory (pipelined) the GPU is 16.8 (16.5 to 17.0) times as "
        "fast at 2^24."
    )


def test_bounds_and_the_parts_of_a_round_trip():
    run = make_run(gather_times())
    levels = [memory_level(run, best(run, GATHER, None)[2**k]) for k in (14, 16, 20, 22)]
    assert levels == ["L1", "L2", "L3", "DRAM"]
    first, *_, last = breakdowns(run, GATHER, "pinned")
    assert (bound(run, first.plain), bound(run, last.plain)) == ("launch", "PCIe")
    n = 2**24
    expected = {"launch": 1e-5, "upload": 8e-10 * n, "kernel": 1e-11 * n, "download": 4e-10 * n}
    rest = {"copy latency": 0, "staging": 0, "other": 0}
    assert last.parts == pytest.approx(expected | rest)
    # Three arrays, each copied once. The rest of the time that pageable memory adds is staging.
    rest |= {"copy latency": 3e-5, "staging": 12e-10 * n - 3e-5}
    assert breakdowns(run, GATHER, "pageable")[-1].parts == pytest.approx(expected | rest)


@pytest.mark.parametrize(
    ("seconds", "verdict"),
    [(0.5, "gain"), (0.995, "nothing"), (1.03, "nothing"), (0.97, "nothing"), (1.06, "loss")],
)
def test_shared_memory_may_gain_nothing(seconds, verdict):
    cold = {"scope": "kernel", "cache": "cold"}
    run = make_run({gpu("add", 64, "naive", **cold): 1.0, gpu("add", 64, "shared", **cold): opposed(seconds)})
    (gain,) = shared_memory.gains(run)
    assert (gain.verdict, gain.factor.value) == (verdict, pytest.approx(1 / seconds))
