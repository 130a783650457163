"""Advice and the report on a function whose arrays grow with the square of n, from the recorded run."""

import dataclasses
import shlex
from pathlib import Path

import pytest

from lanewarp import results
from lanewarp.analysis import growth, link, suggestion
from lanewarp.analysis.curves import predict
from lanewarp.analysis.problems import BACK_TO_BACK, CALL, best, leading_problems, rivals
from lanewarp.report import sentences

RECORDED = Path(__file__).resolve().parents[2] / "results/h200"


@pytest.fixture(scope="module")
def heat():
    return results.load(RECORDED / "heat.json.gz")


def test_its_arrays_and_its_time_grow_with_the_square(heat):
    (problem,) = leading_problems(heat)
    calls = best(heat, problem, CALL)
    largest = calls[max(calls)]
    assert growth.work_exponent(heat, largest) == pytest.approx(2, abs=0.01)
    assert list(link.array_bytes(heat, largest, 3000).values()) == pytest.approx([8 * 3000**2] * 2)
    assert predict(heat, calls, 3 * largest.n).seconds.value == pytest.approx(9 * largest.seconds.value, 0.01)


def test_a_withheld_size_lies_in_its_predicted_interval(heat):
    (problem,) = leading_problems(heat)
    calls = dict(best(heat, problem, CALL))
    withheld = calls.pop(4096)
    low, high = predict(heat, calls, 4096).seconds.bounds
    assert low < withheld.seconds.value < high


def test_queued_calls_meet_all_the_functions_threads_and_not_one(heat):
    (problem,) = leading_problems(heat)
    assert rivals(heat, problem, BACK_TO_BACK[0])[1024].counters["cpu_threads"] > 1


def test_the_report_says_that_the_port_is_direct_and_how_far_from_the_limit(heat):
    (note,) = (note for note in sentences.notes(heat) if "direct port" in note)
    assert "at n = 2^13 it reaches" in note
    assert "% of the GPU's limit (DRAM)" in note


def test_a_suggested_command_repeats_the_code_and_the_files(monkeypatch):
    monkeypatch.setenv("LANEWARP_COMMAND", "./run")
    run = results.load(RECORDED / "csr_product.json.gz")
    (problem,) = leading_problems(run)
    words = shlex.split(suggestion.command(run, problem, 2003))
    assert words[:6] == ["./run", "try", "examples/solver.c", "--function", "csr_product", "bench"]
    assert [word for word in words if "=" in word] == [
        "start=bcsstk13.mtx:indptr",
        "column=bcsstk13.mtx:indices",
        "value=bcsstk13.mtx:data",
    ]
    assert suggestion.command(
        dataclasses.replace(run, command="lanewarp --with a.cu bench"), problem, 5
    ).startswith("./run --with a.cu bench ")
