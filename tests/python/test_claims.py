"""Every rule, on a made-up machine of 100 SMs and 8 cores, and on data that flips its verdict."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import pytest

import synthetic
from lanewarp.claims import Finding, judge
from lanewarp.model import Run
from synthetic import cpu, gpu, steady

Observations = dict[str, dict[str, list[float]]]
Times = dict[str, float]


def kernel(
    workload: str, n: int, variant: str, axes: str | None = None, at: tuple[int, int] | None = None
) -> str:
    name = gpu(workload, n, variant, axes=axes, scope="kernel", cache="cold")
    return f"{name}/block:{at[1]}/grid:{at[0]}" if at else name


def strided(n: int, times: Mapping[tuple[int, int] | None, float]) -> Times:
    return {kernel("add", n, "strided", at=at): time for at, time in times.items()}


def variants(workload: str, names: str, *times: float) -> Times:
    return {kernel(workload, 2**26, name): time for name, time in zip(names.split(), times, strict=True)}


def on_a_core(workload: str, n: int, names: str, *times: float, axes: str | None = None) -> Times:
    return {
        cpu(workload, n, name, axes=axes, threads=1): time
        for name, time in zip(names.split(), times, strict=True)
    }


GATHERS = "scalar bare-sse2 bare-sse4.2 bare-avx bare-avx2 bare-avx512"
SUMS = "accumulators-1 accumulators-2 accumulators-4 accumulators-8"
MICROSECONDS: dict[str, Times] = {
    "thread-scaling": strided(2**20, {(1, 1): 64000, (1, 1024): 400, (100, 256): 20, (800, 256): 8})
    | {cpu("add", 2**20, threads=1): 600, cpu("add", 2**20): 100},
    "thread-per-sm": on_a_core("add", 2**24, "scalar avx512", 20000, 10000)
    | {gpu("add", 2**24, "strided") + "/block:1/grid:100": 40000},
    "bounds-check": variants("add", "checked unchecked", 202, 200),
    "grid-stride": variants("add", "naive", 300) | strided(2**26, {(30, 256): 3000, (800, 256): 250}),
    "any-size": strided(1001, {None: 4.4, (100, 32): 8, (100, 256): 4, (800, 32): 5, (800, 256): 6})
    | strided(30000001, {None: 120, (100, 32): 3000, (100, 256): 400, (800, 32): 400, (800, 256): 120}),
    "latency-hiding": {
        kernel("probe/read", 2**26, "loads-1", at=(100, 32)): 6000,
        kernel("probe/read", 2**26, "loads-1", at=(800, 256)): 120,
        kernel("probe/read", 2**26, "loads-4", at=(800, 256)): 90,
        kernel("chase", 1000, "chase", "links:8388608"): 400,
        cpu("chase", 1000, "chase", axes="links:8388608", threads=1): 100,
    },
    "vector-loads": variants(
        "add", "bytes-4x1 bytes-8x1 bytes-16x1 bytes-4x4 bytes-8x2", 300, 260, 250, 250, 255
    ),
    "divergence": {
        kernel("paths", 2**20, "branches", f"paths:{paths}/rounds:{rounds}"): time
        for paths, rounds, time in ((1, 256, 60), (32, 256, 1800), (1, 1, 10), (32, 1, 40))
    },
    "coalescing": {
        kernel("gather", 2**22, "naive", f"pattern:stride-{k}"): t for k, t in ((1, 20), (32, 100))
    }
    | {cpu("gather", 2**22, "auto", axes=f"pattern:stride-{k}"): t for k, t in ((1, 700), (32, 6300))},
    "block-reduction": variants("reduce", "contiguous interleaved tree tuned", 2000, 6000, 40, 30),
    "simd-masks": on_a_core("cond_add", 2**18, "scalar avx512", 1800, 150)
    | on_a_core("cond_add", 2**18, "scalar avx512", 150, 150, axes="selectivity:1"),
    "simd-gather": on_a_core("gather", 2048, GATHERS, 1, 0.8, 0.8, 0.9, 0.6, 0.5)
    | on_a_core("gather", 2**24, GATHERS, *[9000] * 6),
    "cpu-split": on_a_core("reduce", 4096, SUMS, 0.4, 0.2, 0.1, 0.08)
    | on_a_core("reduce", 2**26, SUMS, *[2e4] * 4),
}
OBSERVATIONS: Observations = {
    "block-placement": {
        "launch": [0] * 3, "grid": [3] * 3, "block": [32] * 3,
        "sm": [4, 9, 2], "start_ns": [0, 10, 500], "end_ns": [400, 410, 900],
    },
    "warp-order": {
        "grid": [2] * 3, "block": [64] * 3,
        "threads": [128] * 3, "full_warps": [4] * 3, "last_warp": [3, 0, 3],
    },
    "any-size": {"wrong_inside": [0, 0], "changed_outside": [0, 0]},
    "divergence": {"paths": [1, 32], "lanes_together": [32, 1]},
}  # fmt: skip
VERDICTS = {
    "block-placement": "holds", "thread-scaling": "holds", "thread-per-sm": "holds", "warp-order": "holds",
    "bounds-check": "holds", "grid-stride": "depends", "any-size": "holds", "latency-hiding": "holds",
    "vector-loads": "depends", "divergence": "holds", "coalescing": "holds", "block-reduction": "holds",
    "simd-masks": "holds", "simd-gather": "depends", "cpu-split": "depends",
}  # fmt: skip
TIMES = {f"claim/{id}/{name}": us * 1e-6 for id, times in MICROSECONDS.items() for name, us in times.items()}


def document(times: Times = TIMES, repetitions: int = 9, **own: Any) -> dict[str, Any]:
    rows = {name: steady(time, count=repetitions) for name, time in times.items()}
    counters = {name: {"working_set": 2**30} for name in times if "/chase/" in name}
    return synthetic.make_document(rows, counters, **({"observations": OBSERVATIONS} | own))


def run_of(times: Times = TIMES, **own: Any) -> Run:
    return synthetic.load(document(times, **own))


def finding(id: str, times: Times = TIMES, **own: Any) -> Finding:
    run = run_of({name: time for name, time in times.items() if f"/{id}/" in name}, **own)
    return next(one for one in judge(run) if one.id == id)


def keeping(wanted: Callable[[str], bool]) -> Times:
    return {name: time for name, time in TIMES.items() if wanted(name)}


def cpu_only() -> Run:
    return run_of(keeping(lambda name: "/cpu/" in name), has_gpu=False, observations={})


def test_all_fifteen_are_judged_in_order() -> None:
    assert [(one.id, one.verdict) for one in judge(run_of())] == list(VERDICTS.items())


@pytest.mark.parametrize(
    ("id", "label", "value"),
    [
        ("thread-scaling", "the fastest grid's speed-up over the fastest single block", 50),
        ("thread-scaling", "CPU, speed-up from 1 thread to 8", 6),
        ("thread-per-sm", "one thread on each of 100 SMs", 2**24 / 0.04 / 1e9),
        ("grid-stride", "<<<30,256>>>, speed-up over one thread per element", 0.1),
        ("any-size", "n = 1,001, automatic geometry's time over that of the best, <<<100,256>>>", 1.1),
        ("latency-hiding", "GPU, one dependent load within 1 GiB", 400),
        ("latency-hiding", "Little's law for 12.5 KiB in flight", 100 * 32 * 4 / 400),
        ("latency-hiding", "in flight for the peak bandwidth, by Little's law", 3000 * 400 / 1024),
        ("latency-hiding", "its share of the experiment's best bandwidth", 75),
        ("vector-loads", "vectors' speed-up at one access a thread", 1.2),
        ("divergence", "memory-bound (1 round), time with 32 paths over time with 1", 4),
        ("block-reduction", "time with interleaved slices over that with contiguous", 3),
        ("simd-gather", "hot 8 KiB table, gather instruction against a load for each lane", 1.6),
        ("cpu-split", "16 KiB on 1 thread, speed-up from more accumulators", 5),
    ],
)
def test_figures(id: str, label: str, value: float) -> None:
    assert {fact.label: fact.estimate.value for fact in finding(id).facts}[label] == pytest.approx(value)


@pytest.mark.parametrize(
    ("id", "microseconds", "verdict"),
    [
        ("thread-scaling", {"block:1024": 9}, "refuted"),
        ("thread-scaling", {"block:1024": 10}, "unclear"),
        ("thread-per-sm", {"/gpu/": 5000}, "refuted"),
        ("thread-per-sm", {"/gpu/": 15000}, "depends"),
        ("thread-per-sm", {"/gpu/": 20000}, "unclear"),
        ("bounds-check", {"/checked": 220}, "refuted"),
        ("bounds-check", {"/checked": 210}, "unclear"),
        ("grid-stride", {"grid:30": 280}, "holds"),
        ("grid-stride", {"grid:800": 320}, "refuted"),
        ("grid-stride", {"grid:800": 300}, "unclear"),
        ("any-size", {"n:1001/cache:cold/scope:kernel/block:256/grid:100": 2}, "depends"),
        ("any-size", {"block:256/grid:100": 2}, "refuted"),
        ("latency-hiding", {"loads-1/f32/n:67108864/cache:cold/scope:kernel/block:256": 2000}, "refuted"),
        ("latency-hiding", {"loads-4": 50}, "depends"),
        ("vector-loads", {"4x1": 252}, "holds"),
        ("vector-loads", {"4x4": 300}, "refuted"),
        ("divergence", {"paths:32/rounds:256": 120}, "refuted"),
        ("coalescing", {"gpu/naive/f32/n:4194304/pattern:stride-32": 30}, "refuted"),
        ("block-reduction", {"/tree": 1000}, "refuted"),
        ("block-reduction", {"/interleaved": 100}, "depends"),
        ("simd-masks", {"scalar/f32/n:262144/selectivity:0.5": 160}, "refuted"),
        ("simd-masks", {"scalar/f32/n:262144/selectivity:1": 100}, "depends"),
        ("simd-gather", {"avx2/f32/n:16777216": 6000}, "holds"),
        ("simd-gather", {"scalar/f32/n:2048": 0.55}, "refuted"),
        ("simd-gather", {"sse2/f32/n:2048": 0.4}, "refuted"),
        ("cpu-split", {"-1/f32/n:4096": 0.09}, "holds"),
        ("cpu-split", {"-1/f32/n:67108864": 3e4}, "refuted"),
    ],
)
def test_times_flip_the_verdict(id: str, microseconds: Times, verdict: str) -> None:
    changed = {name: us * 1e-6 for name in TIMES for part, us in microseconds.items() if part in name}
    found = finding(id, TIMES | changed)
    assert found.verdict == verdict != VERDICTS[id]
    assert found.reason.startswith("An interval includes") == (verdict == "unclear")


def test_an_unclear_cost_quotes_the_size_that_leaves_it_open() -> None:
    def name(n: int, variant: str) -> str:
        return f"claim/bounds-check/{kernel('add', n, variant)}"

    rows = {
        name(2**20, "checked"): steady(5e-6, spread=0.2),
        name(2**20, "unchecked"): steady(5e-6),
        name(2**26, "checked"): steady(204e-6),
        name(2**26, "unchecked"): steady(200e-6),
    }
    found = next(
        one for one in judge(synthetic.load(synthetic.make_document(rows))) if one.id == "bounds-check"
    )
    assert found.verdict == "unclear"
    assert found.reason.endswith("at n = 2^20.")


@pytest.mark.parametrize(
    ("id", "column", "values", "verdict", "words"),
    [
        ("block-placement", "sm", [4, 4, 2], "refuted", "ran on 2 SMs"),
        ("block-placement", "sm", [4, 9, 4], "unclear", "not there at the same time"),
        ("block-placement", "grid", [101] * 3, "not measured", "no more blocks than SMs"),
        ("block-placement", "sm", [4], "not measured", "damaged"),
        ("warp-order", "threads", [128, 127, 128], "refuted", "2 ran every thread"),
        ("warp-order", "full_warps", [4, 3, 3], "refuted", "1 had whole warps"),
        ("warp-order", "last_warp", [3, 3, 3], "unclear", "same warp"),
        ("any-size", "changed_outside", [0, 7], "refuted", "changed 7 outside"),
        ("any-size", "wrong_inside", [2, 3], "refuted", "5 elements wrong"),
        ("divergence", "lanes_together", [32, 32], "not measured", "did not survive compilation"),
        ("divergence", "lanes_together", [16, 1], "refuted", "16 lanes ran together on one path"),
    ],
)
def test_observations_flip_the_verdict(
    id: str, column: str, values: list[float], verdict: str, words: str
) -> None:
    observations = copy.deepcopy(OBSERVATIONS)
    observations[id][column] = values
    found = finding(id, observations=observations)
    assert found.verdict == verdict
    assert words in found.reason


def test_five_repetitions_leave_every_timed_claim_unclear() -> None:
    timed = [one for one in judge(run_of(repetitions=5)) if one.id in MICROSECONDS]
    assert [(one.verdict, one.reason[:19]) for one in timed] == [("unclear", "Under 6 repetitions")] * 13


def test_without_a_gpu_the_cpu_claims_and_halves_remain() -> None:
    found = {one.id: one for one in judge(cpu_only())}
    assert [one.verdict for one in found.values()] == ["not measured"] * 12 + ["holds", "depends", "depends"]
    assert {one.reason for one in list(found.values())[:12]} == {
        "The run has no GPU: there is no NVIDIA driver."
    }
    assert found["coalescing"].evidence[-1] == (
        "CPU, time at stride 32 over time at stride 1",
        "9.00 times (8.87 to 9.14)",
    )


@pytest.mark.parametrize(
    ("id", "absent"),
    [
        ("thread-scaling", "block:1024"), ("grid-stride", "grid:30"), ("grid-stride", "grid:800"),
        ("any-size", "n:1001"), ("latency-hiding", "loads-4"), ("vector-loads", "4x4"),
        ("divergence", "rounds:256"), ("simd-masks", "selectivity:1"), ("simd-gather", "n:2048"),
        ("cpu-split", "n:4096"), ("cpu-split", "n:67108864"),
    ],
)  # fmt: skip
def test_half_an_experiment_gives_no_verdict(id: str, absent: str) -> None:
    assert finding(id, keeping(lambda name: absent not in name)).verdict == "not measured"


def test_one_missing_case_never_changes_a_verdict_to_another() -> None:
    for id, times in MICROSECONDS.items():
        for name in times:
            found = finding(id, keeping(f"claim/{id}/{name}".__ne__))
            assert found.verdict in (VERDICTS[id], "not measured"), name


def test_sizes_that_only_time_a_launch_give_no_verdict() -> None:
    small = {name.replace(f"n:{2**26}", "n:1024"): time for name, time in TIMES.items()}
    for id in ("bounds-check", "grid-stride", "latency-hiding", "vector-loads", "block-reduction"):
        assert finding(id, small).reason.startswith("The run lacks a size"), id


TREE = "claim/block-reduction/" + kernel("reduce", 2**26, "tree")


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ({}, "lacks the GPU's tree; its options did not select that"),
        ({"complete": False}, "cut short"),
        ({"wrong": [{"name": TREE, "reason": "s is 3"}]}, "gave a wrong result: s is 3"),
        ({"omitted": [{"name": TREE, "reason": "too slow"}]}, "was left out: too slow"),
        ({"omitted": [{"name": "reduce/f32/n:67108864", "reason": "no memory"}]}, "n:67108864: no memory"),
    ],
)
def test_a_missing_case_is_explained(own: dict[str, object], words: str) -> None:
    assert words in finding("block-reduction", keeping(TREE.__ne__), **own).reason


def test_a_wrong_result_withholds_only_the_verdict_that_rests_on_its_side() -> None:
    names = (TREE.replace("tree", "shuffles"), "claim/simd-masks/" + kernel("cond_add", 2**18, "naive"))
    wrong = [{"name": name, "reason": "off"} for name in names]
    assert finding("block-reduction", wrong=wrong).verdict == "not measured"
    assert finding("simd-masks", wrong=wrong).verdict == "holds"


def test_a_run_without_experiments_says_how_to_get_them() -> None:
    found = judge(synthetic.make_run({cpu("add", 1024): 1e-6}))
    assert {one.reason for one in found} == {
        "The run has no experiments; `bench --preset claims` measures them."
    }


def test_a_cpu_without_a_gather_instruction() -> None:
    neon = document({name.replace("sse2", "neon"): time for name, time in TIMES.items()})
    neon["lanewarp"]["machine"]["cpu"]["instruction_sets"] = ["neon"]
    found = judge(synthetic.load(neon))[13]
    assert (found.verdict, found.facts[0].estimate.value) == ("not measured", pytest.approx(1.25))
    assert "no gather instruction" in found.reason
