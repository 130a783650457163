"""Ratios, winners and intervals from paired rounds."""

import random
import statistics

import pytest

from lanewarp import stats
from lanewarp.analysis.fastest import fastest
from lanewarp.analysis.problems import Problem, best
from lanewarp.model import Case
from lanewarp.report import sentences
from lanewarp.stats import Rounds
from synthetic import cpu, load, make_document, make_run

DRIFT = [1, 3, 2, 1.5, 1, 2.5, 1.2, 3, 2]
OURS, PEER, LARGER = cpu("add", 64), cpu("add", 64, "auto"), cpu("add", 128)


def test_a_groups_ratio_cancels_the_drift_and_others_do_only_in_passes():
    times = {OURS: DRIFT, PEER: [1.1 * one for one in DRIFT], LARGER: [2 * one for one in DRIFT]}
    ours, peer, larger = (case.seconds for case in make_run(times).cases)
    assert (peer / ours).bounds == pytest.approx((1.1, 1.1))
    assert (stats.order(ours, peer), stats.order(ours, larger)) == ("less", "tie")
    assert stats.order(ours, make_run(times, seed=2).cases[1].seconds) == "tie"

    ours, _, larger = (
        case.seconds for case in make_run(times, {name: {"passes": 9} for name in times}).cases
    )
    assert stats.order(ours, larger) == "less"


def test_rounds_pair_by_their_number_and_not_by_their_place():
    document = make_document({OURS: DRIFT, PEER: [1.1 * one for one in DRIFT]})
    del document["benchmarks"][1]
    random.Random(1).shuffle(document["benchmarks"])
    run = load(document)
    ratio = run.select(variant="auto")[0].seconds / run.select(variant="avx512")[0].seconds
    assert ratio.bounds == pytest.approx((1.1, 1.1))


def test_failed_and_repeated_rows_count_for_nothing():
    document = make_document({OURS: DRIFT})
    (clean,) = load(document).cases
    failed = {
        "name": OURS,
        "run_type": "iteration",
        "error_occurred": True,
        "real_time": 0,
        "repetition_index": 0,
    }
    document["benchmarks"] = [failed, failed | {"name": PEER}, *document["benchmarks"] * 10]
    assert [case.seconds for case in load(document).cases] == [clean.seconds]


@pytest.mark.parametrize("count", [7, 21, 100])
def test_an_interval_holds_the_next_runs_median(count):
    draw = random.Random(count).lognormvariate
    runs = [stats.median_of_rounds(Rounds(k, {r: draw(0, 1) for r in range(count)})) for k in range(2000)]
    assert (
        0.92
        < statistics.fmean(a.low <= b.value <= a.high for a, b in zip(runs[::2], runs[1::2], strict=True))
        < 0.99
    )


def test_the_clocks_error_widens_a_time_and_a_ratio_less():
    times = {OURS: [4e-6] * 9, PEER: [4e-6] * 9}
    ours, peer = make_run(times, {name: {"clock_error_ns": 250} for name in times}).cases
    assert ours.seconds.bounds == pytest.approx((3.75e-6, 4.25e-6))
    assert (peer.seconds / ours.seconds).bounds == pytest.approx((0.978, 1.022), abs=0.001)


def test_the_fastest_of_equals_is_not_reported_as_faster_than_they_are():
    draw = random.Random(1).lognormvariate
    reported, lowest = [], []
    for _ in range(300):
        cases = [
            Case(str(k), None, "add", "cpu", "auto", "f32", 1, {}, tuple(draw(0, 0.2) for _ in range(9)), {})
            for k in range(6)
        ]
        reported.append(fastest(cases).seconds.value)
        lowest.append(min(case.seconds.value for case in cases))
    assert statistics.geometric_mean(lowest) < 0.92
    assert statistics.geometric_mean(reported) == pytest.approx(1, abs=0.02)


def test_a_peer_that_is_clearly_ahead_is_the_best_however_the_machine_drifts():
    run = make_run({OURS: DRIFT, PEER: [0.97 * one for one in DRIFT]})
    assert best(run, Problem("add", "f32", "hot"), None)[64].name == PEER


def test_rounds_decide_where_the_medians_mislead():
    """A sum's times on a host whose memory has two speeds. The ratio of the medians is 0.83."""
    run = make_run(
        {
            OURS: [11.97, 8.61, 12.36, 8.52, 11.9, 12.42, 11.75, 8.48, 8.77],
            PEER: [11.91, 9.79, 11.16, 9.12, 9.59, 12.16, 12.09, 9.49, 9.28],
        }
    )
    ours, peer = run.cases
    assert (peer.seconds / ours.seconds).value == pytest.approx(1.03, abs=0.01)
    assert best(run, Problem("add", "f32", "hot"), None)[64].name == OURS


@pytest.mark.parametrize(("seconds", "warned"), [(1e-3, False), (1e-6, True)])
def test_a_share_far_past_the_limit_gets_a_warning(seconds, warned):
    name, probe = cpu("reduce", 2**20), {"variant": "limit", "type": "i32"}
    times = {name: seconds, cpu("probe/read", 2**20, **probe): 1e-3, cpu("probe/latency", 1, **probe): 1e-7}
    assert any(name in warning for warning in sentences.warnings(make_run(times))) == warned
