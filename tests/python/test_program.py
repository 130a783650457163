"""The program as its users meet it: commands, exit statuses and the result file."""

import csv
import getpass
import gzip
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lanewarp import results

SMALL = ("--side=cpu", "--workload=reduce", "--variant=auto", "--type=f32", "--size=1000", "--threads=1")
CASE = "reduce/cpu/auto/f32/n:1000/threads:1/cache:hot"
BRIEF = ("--benchmark_min_time=2x", "--benchmark_repetitions=3")
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def rows(document, prefix=""):
    return [row for row in document["benchmarks"] if row["name"].startswith(prefix)]


def measured(lanewarp, *arguments, **how):
    return strict_json(lanewarp(*arguments, *BRIEF, "--benchmark_format=json", **how).stdout)


def test_every_repetition_is_a_row_under_the_names_that_list_gives(lanewarp, tmp_path):
    done = lanewarp("bench", *SMALL, *BRIEF, "--out", "r.json", "--label", "ours <1>")
    document = strict_json((tmp_path / "r.json").read_text())
    assert document["context"]["lanewarp_format"] == "1"
    assert document["lanewarp"]["label"] == "ours <1>"
    assert document["lanewarp"]["complete"]
    assert [(row["repetition_index"], row["iterations"]) for row in rows(document, CASE)] == [
        (0, 2),
        (1, 2),
        (2, 2),
    ]
    row = rows(document, CASE)[0]
    assert (row["elements"], row["bytes"], row["cpu_threads"]) == (1000, 4000, 1)
    assert 450 < row["checksum"] < 550  # a thousand values that are uniform in (0, 1]
    assert {row["name"] for row in rows(document)} == set(lanewarp("list", *SMALL).stdout.split())
    assert lanewarp(*SMALL, "--benchmark_list_tests=true").stdout == lanewarp("list", *SMALL).stdout
    assert CASE in done.stdout
    assert "s left" in done.stderr
    assert "\r" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["r.json"]


def test_the_file_names_no_host_user_or_folder(lanewarp, program, tmp_path):
    (tmp_path / "p.json").write_text('[{"pattern": [0, 1], "count": 8}]')
    lanewarp(*BRIEF, "--input", f"indices={tmp_path}/p.json", f"--out={tmp_path}/r.json.gz", "--side=cpu")
    text = gzip.decompress((tmp_path / "r.json.gz").read_bytes()).decode()
    assert "--input indices=p.json --out=r.json.gz" in text
    for private in (
        str(tmp_path),
        str(program.parent),
        f'"{socket.gethostname()}"',
        f"/{getpass.getuser()}/",
    ):
        assert private not in text


def test_the_seed_and_nothing_else_changes_the_data(lanewarp):
    def checksums(*arguments):
        document = measured(
            lanewarp, "--side=cpu", "--workload=gather", "--type=f64", "--size=600000", *arguments
        )
        return {row["checksum"] for row in rows(document, "gather")}

    first = checksums("--variant=auto,scalar", "--threads=1,2")
    assert len(first) == 1
    assert checksums("--variant=auto", "--threads=1", "--seed=2").isdisjoint(first)


def test_the_verdict_and_checksum_of_an_in_place_loop_ignore_the_number_of_calls(lanewarp):
    selection = (
        "--side=cpu",
        "--workload=cond_add",
        "--variant=auto",
        "--type=i32",
        "--size=999",
        "--threads=1",
    )
    few, many = (
        strict_json(lanewarp(*selection, f"--benchmark_min_time={calls}x", "--benchmark_format=json").stdout)
        for calls in (1, 500)
    )
    assert rows(few, "cond_add")[0]["checksum"] == rows(many, "cond_add")[-1]["checksum"]


def test_a_spatter_file_runs_its_gathers_and_names_what_it_leaves_out(lanewarp, tmp_path):
    entries = [
        {"pattern": [0, 5], "delta": 2, "count": 100},
        {"kernel": "Scatter", "pattern": [0]},
        {"pattern": [0, 1], "delta": 0, "count": 10**15},
    ]
    (tmp_path / "my trace.json").write_text(json.dumps(entries))
    done = lanewarp("--input", "my trace.json", "--type=f32", "--variant=auto", *BRIEF, "--out=r.json")
    assert "left out my trace.json:1: its kernel is scatter" in done.stderr
    assert "too large for memory" in done.stderr
    run = results.load(tmp_path / "r.json")
    cases = [case for case in run.cases if not case.is_probe]
    assert {(case.workload, case.n, case.axes["input"][:16]) for case in cases} == {
        ("gather", 200, "my trace.json:0:")
    }
    assert (cases[0].counters["table_size"], cases[0].counters["index_sum"]) == (204, 20300)
    assert len(run.omitted) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--workload sum", "valid: reduce, cond_add, gather"),
        ("--type f8", "valid: f32, f64, i32, i64, u8, f16"),
        ("--variant fast", "valid: scalar, auto"),
        ("--preset long", "valid: quick, full, claims"),
        ("--scope host", "valid: kernel, call, pinned, pageable"),
        ("--pattern zigzag", "valid: sequential, stride-K"),
        ("--pattern stride-0", "the least is 1"),
        ("--selectivity 1.5", "from 0 to 1"),
        ("--threads many", "valid: all, or a number"),
        ("--axis depth=3", "valid: bins, order, pattern"),
        ("--size 1.5", "not a whole number"),
        ("--size 0", "the least is 1"),
        ("--size=-1", "the least is 1"),
        ("--size 1e30", "is too large"),
        ("--size 2^20:2^10", "is empty"),
        ("--size 2^50", "is available"),
        ("--size", "--size"),
        ("--table-size 2^32", "the most is 2147483648"),
        ("--sizes 10", "valid: --preset"),
        ("--benchmark_enable_random_interleaving=true", "is not an option"),
        ("--benchmark_filter=nothing", "valid names start with reduce"),
        ("--benchmark_filter=(", "not a regular expression"),
        ("--side cpu --variant tuned", "valid workloads and variants: reduce (scalar, auto"),
        ("--side gpu", "needs a GPU: "),
        ("--preset claims --size 100", "fixed cases"),
        ("--input absent.json", "absent.json: No such file"),
        ("--input kept.json", "is also an input"),
    ],
)
def test_a_wrong_call_names_what_is_valid_and_leaves_the_file(lanewarp, tmp_path, arguments, message):
    (tmp_path / "kept.json").write_text("earlier")
    done = lanewarp("bench", "--out=kept.json", *arguments.split(), status=2, env=NO_GPU)
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept.json", "earlier")]


def test_an_unknown_command_and_an_unwritable_file_are_refused(lanewarp):
    assert "valid: bench, verify, list, info, inspect, report" in lanewarp("measure", status=2).stderr
    assert "Not a directory" in lanewarp("--out=/dev/null/r.json", status=2).stderr
    assert "Is a directory" in lanewarp("--out=.", status=2).stderr


def test_without_a_gpu_the_cpu_runs_and_one_line_says_why(lanewarp):
    done = lanewarp(*SMALL[1:], *BRIEF, env=NO_GPU)
    assert CASE in done.stdout
    (line,) = [line for line in done.stderr.splitlines() if "GPU" in line]
    assert any(cause in line for cause in ("no NVIDIA driver", "has no CUDA", "CUDA_VISIBLE_DEVICES"))


def test_google_benchmarks_options_work(lanewarp, tmp_path):
    assert lanewarp("list", *SMALL, "--benchmark_filter=^red.*n:[0-9]{4}/").stdout.split() == [CASE]
    assert lanewarp("list", *SMALL, "--benchmark_filter=-probe").stdout.split() == [CASE]
    table = list(csv.DictReader(lanewarp(*SMALL, *BRIEF, "--benchmark_format=csv").stdout.splitlines()))
    assert [row["iterations"] for row in table if row["name"] == CASE] == ["2"] * 3

    lanewarp(*SMALL, "--benchmark_dry_run", "--benchmark_out=dry.json", "--benchmark_out_format=json")
    assert [row["iterations"] for row in rows(strict_json((tmp_path / "dry.json").read_text()), CASE)] == [1]
    assert "dry run" in lanewarp("report", "dry.json", "--out=page", status=2).stderr


def test_google_benchmarks_variables_are_the_defaults_of_its_flags(lanewarp, tmp_path):
    variables = {
        "BENCHMARK_FILTER": "^reduce",
        "BENCHMARK_DRY_RUN": "1",
        "BENCHMARK_OUT": str(tmp_path / "r.json"),
        "BENCHMARK_REPETITIONS": "5",
        "BENCHMARK_MIN_TIME": "3x",
        "BENCHMARK_CONTEXT": "branch=main,runner=a=b",
        "BENCHMARK_OF_ANOTHER_PROGRAM": "x",
    }
    lanewarp(*SMALL, "--benchmark_dry_run=false", "--benchmark_repetitions=2", env=variables)
    document = strict_json((tmp_path / "r.json").read_text())
    assert [(row["name"], row["iterations"]) for row in rows(document)] == [(CASE, 3)] * 2
    assert (document["context"]["branch"], document["context"]["runner"]) == ("main", "a=b")
    assert "--benchmark_min_time=3x --benchmark_out=r.json" in document["lanewarp"]["command"]


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("BENCHMARK_FORMAT", "xml", "BENCHMARK_FORMAT: --benchmark_format: 'xml' is not known"),
        ("BENCHMARK_DRY_RUN", "perhaps", "BENCHMARK_DRY_RUN: "),
        ("BENCHMARK_TIME_UNIT", "ms", "BENCHMARK_TIME_UNIT is set"),
        ("BENCHMARK_CONTEXT", "lanewarp_format=9", "the program sets 'lanewarp_format' itself"),
    ],
)
def test_a_variable_that_cannot_be_honoured_is_refused(lanewarp, variable, value, message):
    assert message in lanewarp(*SMALL, env={variable: value}, status=2).stderr


def test_aggregates_only_gives_dashboards_unique_names_and_loses_no_repetition(lanewarp, tmp_path):
    names = [f"{CASE}_{aggregate}" for aggregate in ("mean", "median", "stddev", "cv")]
    shown = measured(lanewarp, *SMALL, "--benchmark_display_aggregates_only=true", "--out=r.json")
    times = [row["real_time"] for row in rows(strict_json((tmp_path / "r.json").read_text()), CASE)]
    mean, deviation = statistics.mean(times), statistics.stdev(times)
    assert {row["name"]: row["real_time"] for row in rows(shown, CASE)} == pytest.approx(
        dict(zip(names, (mean, statistics.median(times), deviation, deviation / mean), strict=True)), abs=0.01
    )

    only = "--benchmark_report_aggregates_only"
    table = lanewarp(*SMALL, *BRIEF, only, "--benchmark_format=csv", "--out=r.json").stdout.splitlines()
    assert [row["name"] for row in csv.DictReader(table) if CASE in row["name"]] == names
    assert [row["name"] for row in rows(strict_json((tmp_path / "r.json").read_text()), CASE)] == names
    assert len(results.load(tmp_path / "r.json").select(workload="reduce")[0].repetitions) == 3


def test_rounds_are_taken_in_passes_in_which_probes_and_cases_alternate(lanewarp):
    document = measured(lanewarp, *SMALL, "--size=4000", "--benchmark_min_time=0.003s")
    first = {
        (row["name"], row["repetition_index"]): row
        for row in rows(document) + document["lanewarp"].get("replaced", [])
    }
    assert {name.split("/")[0] for name, _ in first} == {"probe", "reduce"}
    in_order = [round for _, round in sorted(first, key=lambda key: (first[key]["elapsed"], key[1]))]
    assert in_order == sorted(in_order)
    assert all(row["reference_ns"] > 0 for row in first.values())


def test_a_busy_loop_that_starts_during_a_run_gets_a_warning_that_names_the_cases(program, tmp_path):
    out = tmp_path / "r.json"
    command = [
        program,
        *SMALL,
        "--benchmark_filter=reduce",
        "--benchmark_min_time=0.3s",
        "--benchmark_repetitions=6",
    ]
    with subprocess.Popen(
        [*command, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        while not out.exists() and run.poll() is None:
            time.sleep(0.01)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as loop:
            messages = run.stderr.read()
            loop.kill()
    assert f"warning: another process was busy during rounds of {CASE}" in messages
    assert [note.name for note in results.load(out).disturbed] == [CASE]


def test_the_slowed_program_has_the_same_cases_and_answers(lanewarp, program):
    selection = ("--side=cpu", "--workload=add", "--type=f32", "--size=1000", *BRIEF, "--json")
    slowed = subprocess.check_output([program.parent / "tests/lanewarp-slowed", *selection], text=True)
    answers = (
        {row["name"]: row["checksum"] for row in rows(strict_json(text), "add")}
        for text in (slowed, lanewarp(*selection).stdout)
    )
    assert next(answers) == next(answers) != {}


@pytest.mark.parametrize(
    ("threads", "how", "ran"),
    [
        ("3", {}, 3),
        ("3", {"env": {"OMP_THREAD_LIMIT": "2"}}, 2),
        ("all", {"env": {"OMP_NUM_THREADS": "1"}}, 1),
        ("all", {"before": ("taskset", "-c", str(max(os.sched_getaffinity(0))))}, 1),
    ],
)
def test_the_file_records_the_threads_that_really_ran(lanewarp, threads, how, ran):
    document = measured(lanewarp, *SMALL[:-1], f"--threads={threads}", "--benchmark_filter=reduce", **how)
    assert {row["cpu_threads"] for row in rows(document)} == {ran}


def test_a_case_that_gets_fewer_threads_than_its_name_is_warned_of(lanewarp):
    arguments = (*SMALL[:-1], "--threads=2", "--benchmark_filter=reduce")
    warnings = measured(lanewarp, *arguments, env={"OMP_THREAD_LIMIT": "1"})["lanewarp"]["warnings"]
    assert "the cases named threads:2 ran on 1, since OMP_THREAD_LIMIT is 1" in warnings


def test_a_size_past_ulimit_is_refused_before_it_is_allocated(lanewarp, program):
    if b"libasan" in program.read_bytes():
        pytest.skip("AddressSanitizer cannot start under ulimit -v")
    limited = ("bash", "-c", 'ulimit -v 2000000; exec "$@"', "bash")
    done = lanewarp("--side=cpu", "--workload=add", "--type=f32", "--size=2^28", before=limited, status=2)
    assert "too large for memory" in done.stderr


def test_energy_without_a_meter_says_why_and_keeps_the_times(lanewarp):
    if list(Path("/sys/class/powercap").glob("intel-rapl:*")):
        pytest.skip("this machine has RAPL")
    document = measured(lanewarp, *SMALL, "--energy")
    assert (
        "the CPU's energy is not measured: this system has no RAPL counters"
        in document["lanewarp"]["warnings"]
    )
    assert rows(document)
    assert not any("joules" in row for row in rows(document))
    assert "needs a timed run" in lanewarp("verify", "--energy", status=2).stderr


def test_openmp_settings_of_the_shell_are_overruled(lanewarp):
    bound = {"OMP_PROC_BIND": "true", "OMP_PLACES": "threads", "OMP_WAIT_POLICY": "passive"}
    cpu = measured(lanewarp, *SMALL, env=bound)["lanewarp"]["machine"]["cpu"]
    assert set(cpu["processors"]) == os.sched_getaffinity(0)
    assert cpu["omp_wait_policy"] == "active"


def test_a_time_limit_drops_the_largest_sizes_and_says_so(lanewarp):
    arguments = (
        "--side=cpu",
        "--workload=reduce",
        "--variant=auto",
        "--type=f32",
        "--threads=1",
        "--size=1,2^28",
    )
    own = measured(lanewarp, *arguments, "--benchmark_filter=reduce", "--time-limit=0.01")["lanewarp"]
    assert [entry["name"] for entry in own["omitted"]] == ["reduce/f32/n:268435456"]
    assert "time limit" in own["omitted"][0]["reason"]


def test_help_has_examples_that_are_accepted(lanewarp):
    examples = [
        line.split()[1:] for line in lanewarp("--help").stdout.splitlines() if line.startswith("  lanewarp ")
    ]
    assert len(examples) >= 5
    for words in examples:
        if "--input" not in words and "gpu" not in words:
            assert lanewarp("list", *words[words[0] == "bench" :]).stdout


def test_verify_and_info_name_the_same_instruction_sets(lanewarp):
    sets = strict_json(lanewarp("info", "--benchmark_format=json").stdout)["machine"]["cpu"][
        "instruction_sets"
    ]
    lines = lanewarp("verify", "--side=cpu", "--workload=add", "--size=17").stdout.splitlines()
    assert set(lines[0].split()[1:]) == {"scalar", "auto", "simple", *sets}
    assert lines[1].endswith("cases right, 0 wrong (seed 1)")
    assert " ".join(sets) in lanewarp("info").stdout


def test_report_is_handed_over_to_python(lanewarp, tmp_path):
    lanewarp(*SMALL, "--out=r.json")
    lanewarp("report", "r.json", "--out", "page", env={"PYTHONPATH": ""})
    assert (tmp_path / "page" / "index.html").exists()
