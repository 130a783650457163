"""The examples as the bundle has them, and `./run try` on a file outside the checkout."""

import hashlib
import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

from corpus import SOUND
from lanewarp import results

ROOT = Path(__file__).resolve().parents[2]
BRIEF = ("--benchmark_min_time=2x", "--benchmark_repetitions=1")


@pytest.fixture(scope="module")
def program(program):
    return program.with_name("lanewarp-examples")


@pytest.fixture
def try_loop(program, tmp_path):
    if not (program.parent / ".stamp").exists():
        pytest.skip("./run did not make this build, and would make another")

    def run(*arguments, status=0):
        done = subprocess.run(
            [ROOT / "run", "try", *arguments],
            cwd=tmp_path,
            env={**os.environ, "LANEWARP_BUILD": str(program.parent)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def test_each_example_gives_what_numpy_gives(lanewarp, tmp_path):
    x, y = np.random.default_rng(1).random((2, 1000))
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    for name, more, expected in [
        ("plus_four", (), (x + 4).sum()),
        ("dot", ("--input=y=y.npy",), x @ y),
        ("polynomial", ("--degree=20",), np.polyval(np.ones(21), x).sum()),
    ]:
        lanewarp(f"--workload={name}", "--input=x=x.npy", *more, *BRIEF, "--out=r.json")
        run = results.load(tmp_path / "r.json")
        cases = run.select(workload=name)
        assert {case.variant for case in cases} >= {"scalar", "auto", *run.cpu.instruction_sets}
        assert [case.counters["checksum"] for case in cases] == pytest.approx([expected] * len(cases), 1e-13)


def test_integers_do_not_wrap_in_a_loop_unless_asked_to(lanewarp, tmp_path):
    np.save(tmp_path / "a.npy", [50_000, 2])
    for more, expected in (((), 2_500_000_004), (("--type=i32",), 2_500_000_004 - 2**32)):
        done = lanewarp(
            "--input=x=a.npy", "--input=y=a.npy", *more, *BRIEF, "--benchmark_filter=dot", "--json"
        )
        assert {row["checksum"] for row in json.loads(done.stdout)["benchmarks"]} == {expected}


def test_the_polynomial_gets_its_roofline(lanewarp, tmp_path):
    lanewarp("--workload=polynomial", "--size=4096", "--type=f32", "--threads=1", *BRIEF, "--out=r.json")
    lanewarp("report", "r.json", "--out=page")
    assert (tmp_path / "page/charts/roofline-polynomial-f32.svg").exists()
    assert (
        "| CPU | degree 1024 | 256 |" in (tmp_path / "page/tables/roofline-polynomial-f32-hot.md").read_text()
    )
    assert (
        "polynomial in i32: it has kernels for f32 and f64 only"
        in lanewarp("--workload=polynomial", "--type=i32", status=2).stderr
    )


OWN = """\
#include "limit.hpp"

struct Loop : lanewarp::ElementWise {
  static constexpr auto inputs = "x, y, z";
  static constexpr auto output = "y";
  static constexpr lanewarp::Parameter axis{"shrink"};

  template <class V>
  LANEWARP_PORTABLE static V element(V x, V y, V z, int shrink) {
    return shrink ? y * 1e-10 : select(x > limit, y + z, y);
  }
};
"""


def test_a_file_anywhere_is_measured_beside_a_built_in_workload(try_loop, tmp_path):
    def git_status():
        return subprocess.run(
            ["git", "status", "--porcelain"], cwd=ROOT, capture_output=True, check=False
        ).stdout

    (folder := tmp_path / 'my "löops" $HOME').mkdir()
    (folder / "limit.hpp").write_text("constexpr int limit = 3;\n")
    (file := folder / "cond_add.hpp").write_bytes(b"\xef\xbb\xbf" + OWN.replace("\n", "\r\n").encode())
    before = git_status()
    inputs = []
    for role, values in zip("xyz", np.random.default_rng(2).random((3, 999)) * 6, strict=True):
        np.save(tmp_path / f"{role}.npy", values)
        inputs.append(f"--input={role}={role}.npy")

    both = ("--workload=cond_add,own_cond_add", "--benchmark_filter=-probe")
    document = json.loads(try_loop(file, *both, *inputs, *BRIEF, "--benchmark_format=json").stdout)
    assert {row["name"].split("/")[0] for row in document["benchmarks"]} == {"cond_add", "own_cond_add"}
    assert len({row["checksum"] for row in document["benchmarks"]}) == 1
    own = document["lanewarp"]
    assert own["command"].startswith("./run try cond_add.hpp bench --workload")
    assert own["workloads"]["own_cond_add"]["loop"]["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()

    one_case = (
        "--shrink=1",
        "--size=99",
        "--type=f32",
        "--variant=scalar",
        "--threads=1",
        "--benchmark_filter=-probe",
    )
    decayed = try_loop(file, "bench", *one_case, "--benchmark_min_time=1x", "--benchmark_repetitions=1")
    assert "turns its values denormal" in decayed.stderr
    assert git_status() == before


@pytest.mark.parametrize(
    "body", ["return x + missing;", "if (x > 3) return x; else return -x;", "return std::cos(x);"]
)
def test_a_mistake_gets_the_compilers_message_at_the_users_line(try_loop, tmp_path, body):
    (tmp_path / "mine.hpp").write_text(
        "struct Loop : lanewarp::Sum {\n  template <class V>\n  LANEWARP_PORTABLE static V element(V x) {\n"
        f"    {body}\n  }}\n}};\n"
    )
    lines = try_loop("mine.hpp", status=2).stderr.splitlines()
    first = next(line for line in lines if "error" in line)
    assert f"{tmp_path}/mine.hpp:4:" in first
    assert lines[-1] == "lanewarp: mine.hpp does not compile"


def test_advice_takes_a_loops_axis_and_suggests_a_command_that_runs(lanewarp, program, tmp_path):
    question = ("advise", ROOT / "results/h200/polynomial.json.gz", "--degree", "64")
    assert json.loads(lanewarp(*question, "--size=2^24", "--json").stdout)["axes"] == {"degree": "64"}
    command = shlex.split(lanewarp(*question, "--size=99", status=2).stderr.partition("measure it: ")[2])
    listed = subprocess.run(
        [*command, "--benchmark_list_tests"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "polynomial/cpu/auto/f32/n:99/degree:64/" in listed.stdout


def test_a_function_takes_the_place_of_a_programs_own_workloads(lanewarp):
    done = lanewarp("try", *SOUND["dot"], "list", "--size=99", "--benchmark_filter=-probe")
    assert {name.partition("/")[0] for name in done.stdout.split()} == {"dot"}
    assert "sse2" not in done.stdout


def test_what_is_no_loop_is_refused(try_loop, tmp_path):
    (tmp_path / "empty.hpp").touch()
    assert "defines no struct Loop" in try_loop("empty.hpp", status=2).stderr
    for out in (("--out", "./empty.hpp"), ("--benchmark_out=empty.hpp",)):
        assert "would be lost" in try_loop("empty.hpp", *out, status=2).stderr
    assert "absent.hpp: no such file" in try_loop("absent.hpp", status=2).stderr
    assert "usage: ./run try FILE" in try_loop(status=2).stderr
