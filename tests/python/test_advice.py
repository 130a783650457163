import dataclasses
import itertools
import json
import re
import statistics

import pytest

from lanewarp import cli, results
from lanewarp.analysis.advice import Question, advise
from lanewarp.analysis.curves import predict
from lanewarp.analysis.lookup import find_problem
from lanewarp.analysis.problems import PLACES, best, leading_problems
from machines import LINK, RECORDED, gather_times
from synthetic import cpu, gpu, make_document, make_run, opposed, write

CALL = 1e-5 + 5e6 * 1e-11


@pytest.fixture
def ask(tmp_path, capsys):
    """The JSON of an answer, or the line of a refusal."""

    def ask(options, times=None):
        path = write(tmp_path / "run.json", make_document(times or gather_times()))
        status = cli.main(["advise", str(path), "--json", *options.split()])
        printed = capsys.readouterr()
        assert status == (2 if printed.err else 0)
        return printed.err or json.loads(printed.out)

    return ask


@pytest.mark.parametrize(
    ("options", "choice", "cpu_seconds", "gpu_seconds", "calls"),
    [
        ("", "cpu", 5e-3, CALL + 12e-3, 3),
        ("--data pinned", "cpu", 5e-3, CALL + 6e-3, 2),
        ("--reuse 10", "gpu", 50e-3, 10 * CALL + 12e-3, 3),
        ("--data pinned --resident indices", "gpu", 5e-3, CALL + 4e-3, 1),
        ("--data device", "gpu", 5e-3 + 6e-3 + 3e-5, CALL, None),
    ],
)
def test_times_between_two_sizes(ask, options, choice, cpu_seconds, gpu_seconds, calls):
    answer = ask(f"--workload gather --size 5e6 {options}")
    assert (answer["choice"], answer["break_even_calls"], answer["extrapolated"]) == (choice, calls, False)
    assert (answer["cpu_seconds"], answer["gpu_seconds"]) == pytest.approx((cpu_seconds, gpu_seconds))


def test_a_tie_is_no_win_and_does_not_pay_for_the_transfer(ask):
    times = {cpu("add", 64): 1.0, gpu("add", 64, scope="pageable"): opposed(0.995), gpu("add", 64): 0.5}
    answer = ask("--size 64", times)
    assert (answer["choice"], answer["break_even_calls"]) == ("tie", 2)


def test_both_transfers_are_shown_and_the_plain_one_decides(capsys):
    question = ["advise", str(RECORDED / "full.json.gz"), "--workload=gather", "--size=1e8"]
    for options, choice in (([], "cpu"), (["--transfer=pipelined"], "gpu")):
        assert cli.main([*question, *options, "--json"]) == 0
        answer = json.loads(capsys.readouterr().out)
        assert answer["choice"] == choice
        assert {name: one["choice"] for name, one in answer["transfers"].items()} == {
            "copy": "cpu",
            "pipelined": "gpu",
        }
        assert cli.main([*question, *options]) == 0
        assert set(re.findall(r"Use the (.PU): it is [\d.]+ \([\d.]+ to", capsys.readouterr().out)) == {
            "CPU",
            "GPU",
        }


def test_plain_copies_that_were_not_measured_are_computed_and_hold_the_true_time():
    run = results.load(RECORDED / "full.json.gz")
    without = dataclasses.replace(
        run, cases=tuple(c for c in run.cases if c.is_probe or not c.matches(transfer="copy"))
    )
    held = []
    for problem, data, exponent in itertools.product(
        leading_problems(run), ("host", "pinned"), range(10, 27)
    ):
        computed, measured = (advise(one, Question(problem, 2**exponent, data)).gpu for one in (without, run))
        assert (computed.transfer, computed.is_computed, measured.is_computed) == ("copy", True, False)
        held.append(computed.first.low <= measured.first.value <= computed.first.high)
    assert statistics.fmean(held) > 0.88


def test_extrapolated_intervals_hold_the_sizes_that_were_withheld():
    run = results.load(RECORDED / "full.json.gz")
    held = []
    for problem, place in itertools.product(leading_problems(run), (None, *PLACES)):
        series = best(run, problem, place)
        for last, n in itertools.combinations(list(series)[1:], 2):
            if found := predict(run, {size: case for size, case in series.items() if size <= last}, n):
                held.append(found.seconds.low <= series[n].seconds.value <= found.seconds.high)
    assert len(held) > 500
    assert statistics.fmean(held) > 0.88


def test_a_table_that_no_index_reaches_is_refused(ask):
    assert ask("--size 2^31")["extrapolated"]
    assert "32-bit indices reach 2^31" in ask("--size 2^33")


def test_a_selectivity_between_two_measured_ones_is_interpolated(ask):
    times = {}
    for share, seconds in ((0, 1.0), (0.5, 3.0), (1, 2.0)):
        axes = f"selectivity:{share}"
        times |= {
            cpu("cond_add", 64, axes=axes): seconds,
            gpu("cond_add", 64, axes=axes, scope="pageable"): 9.0,
        }
    answer = ask("--size 64 --selectivity 0.125", times)
    assert (answer["cpu_seconds"], answer["axes"]["selectivity"]) == (pytest.approx(1.5), "0.125")
    assert answer["cpu_interval"] == pytest.approx([1, 3], rel=0.01)
    assert answer["notes"] == ["This is interpolated between the selectivities 0 and 0.5."]
    assert "no cond_add with selectivity:1.5" in ask("--size 64 --selectivity 1.5", times)


def test_extrapolation_is_named_and_does_not_cross_a_cache(ask):
    answer = ask("--size 1e8")
    assert (answer["extrapolated"], answer["cpu_seconds"]) == (True, pytest.approx(0.1))
    assert "only at 2^10 to 2^12" in ask("--size 1e8", gather_times((1024, 4096)))


@pytest.mark.parametrize("n", [2**23, 2**28])
def test_extrapolation_uploads_a_table_of_fixed_size_once(n):
    measured, axes = 2**24, "pattern:random/table-size:268435456"

    def uploaded(n):
        return 2**30 + 4 * n

    def round_trip(n):
        return (uploaded(n) + 4 * n) / LINK

    times = {
        cpu("gather", measured, axes=axes): 0.05,
        gpu("gather", measured, axes=axes, scope="pageable", transfer="copy"): round_trip(measured),
    }
    run = make_run(times, {name: {"upload_bytes": uploaded(measured)} for name in times})
    advice = advise(run, Question(find_problem(run, None, None, "hot", {"table-size": "2^28"}), n))
    assert advice.cpu_seconds.value == pytest.approx(0.05 * n / measured)
    assert advice.gpu_seconds.value == pytest.approx(round_trip(n))


def test_an_input_gets_its_own_verdict(ask):
    times = gather_times()
    for axes in ("pattern:window-1000", "input:band.json:0:ab12"):
        times |= {
            cpu("gather", 4096, axes=axes): 3e-6,
            gpu("gather", 4096, axes=axes, scope="pageable"): 1e-6,
        }
    for options in ("--pattern window-1e3 --size 4096", "--input data/band.json"):
        assert ask(options, times)["cpu_seconds"] == pytest.approx(3e-6)
    assert "other sizes" in ask("--input band.json --size 5000", times)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 8 --pattern sequential", "no gather with pattern:sequential"),
        ("--size 8 --type f64", "it has: f32 hot"),
        ("--size 8 --workload scan", "it has: gather"),
        ("--size 8 --selectivity 0.1", "no axis 'selectivity'"),
        ("--size 8 --resident out", "valid: indices, table"),
        ("--size 8 --transfer pipelined", "no GPU time in the scope pageable"),
        ("--size 8 --reuse 0", "--reuse"),
        ("", "--size is missing"),
    ],
)
def test_what_the_file_cannot_answer_is_refused(ask, options, cause):
    assert cause in ask(options)


def test_the_check_counts_misses_and_skips_known_sizes(ask, tmp_path):
    times = gather_times((4096, 3_000_000, 5_000_000))
    times[cpu("gather", 5_000_000)] *= 2  # now pinned memory wins there
    score = ask(f"--check {write(tmp_path / 'held.json', make_document(times))}")
    assert (score["cases"], score["right"], score["median_error"]) == (6, 5, pytest.approx(0, abs=1e-9))
    assert [(miss["size"], miss["data"]) for miss in score["misses"]] == [(5_000_000, "pinned")]


@pytest.mark.parametrize("asked", [{}, {"input": "x=data/a.npy"}, {"input": "a.npy", "selectivity": "0.5"}])
def test_a_file_is_found_as_it_was_given_and_the_only_one_needs_no_name(asked):
    run = make_run({cpu("cond_add", 1024, axes="input:a.npy:y:0badf00d/selectivity:0.5"): 1e-6})
    assert find_problem(run, None, None, "hot", asked).input_name == "a.npy:y:0badf00d"


@pytest.mark.parametrize("option", ["--size 8", "--reuse 2"])
def test_the_check_refuses_an_option_that_it_would_ignore(ask, tmp_path, option):
    held_out = write(tmp_path / "held.json", make_document(gather_times((5_000_000,))))
    assert "takes no other option" in ask(f"--check {held_out} {option}")


@pytest.mark.parametrize("option", ["--data=device", "--cache=cold"])
def test_the_check_says_that_it_ignores_a_place_or_a_cache_state(tmp_path, capsys, option):
    run = write(tmp_path / "run.json", make_document(gather_times()))
    held_out = write(tmp_path / "held.json", make_document(gather_times((5_000_000,))))
    assert cli.main(["advise", str(run), "--check", str(held_out), option]) == 0
    assert f"ignores {option.split('=')[0]}" in capsys.readouterr().err
