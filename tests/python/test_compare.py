import gzip
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lanewarp import cli
from lanewarp.analysis import comparison
from machines import RECORDED
from synthetic import cpu, gpu, load, make_document, make_run, write

TIMES = {cpu("add", n): 1e-6 for n in range(1, 201)} | {gpu("add", 1): 1e-5}
PROBES = {cpu("probe/read", n, "limit", type="i32"): 1e-6 for n in range(1, 41)}
PLANTED = cpu("add", 7)


def drifted(seed, scatter, factor=1):
    draw = random.Random(seed).lognormvariate
    levels = {name: factor * seconds * draw(0, scatter) for name, seconds in (TIMES | PROBES).items()}
    return {name: [level * draw(0, 0.01) for _ in range(9)] for name, level in levels.items()}


def slowed(times, factor, names):
    return times | {name: [factor * seconds for seconds in times[name]] for name in names}


def flagged(old, new):
    changes = comparison.compare([make_run(one) for one in old], [make_run(one) for one in new])
    return {c.name: c.verdict for c in changes if c.verdict in ("faster", "slower") and not c.is_probe}


@pytest.mark.parametrize(("scatter", "factor"), [(0.02, 1), (0.1, 1), (0.3, 1), (0.02, 1.5)])
def test_the_drift_that_the_probes_show_flags_few_cases_and_fails_no_gate(scatter, factor):
    old, new = drifted(1, scatter), drifted(2, scatter, factor)
    assert len(flagged([old], [new]).keys() - {gpu("add", 1)}) <= 0.08 * len(TIMES)
    changes = comparison.compare([make_run(old)], [make_run(new)])
    assert {change.name for change in comparison.failures(changes, 10)} <= {gpu("add", 1)}


@pytest.mark.parametrize("count", [1, 30, 100, 200])
def test_a_slowdown_is_found_however_many_cases_share_it(count):
    names = list(TIMES)[:count]
    changes = comparison.compare(
        [make_run(drifted(1, 0.01))], [make_run(slowed(drifted(2, 0.01), 1.25, names))]
    )
    assert [change.name for change in comparison.failures(changes, 10)] == names


def test_the_reference_explains_a_slow_machine_without_probes():
    def run(seed, machine):
        draw = random.Random(seed).lognormvariate
        document = make_document({name: [1e-6] * 9 for name in list(TIMES)[:20]})
        for row in document["benchmarks"]:
            pace = machine * draw(0, 0.1)
            row |= {"real_time": 1000 * pace, "reference_ns": 5000 * pace, "passes": 9}
        return load(document)

    found = comparison.compare_runs([run(1, 1)], [run(2, 1.4)])
    assert found.drifts["several CPU threads"].reference == pytest.approx(1.4, rel=0.05)
    assert [change.ratio.value for change in found.changes] == pytest.approx([1] * 20, rel=0.03)


def test_a_run_that_was_stopped_before_its_sixth_round_passes_no_gate(tmp_path, capsys):
    old = write(tmp_path / "old.json", make_document({PLANTED: 1.0}))
    new = write(tmp_path / "new.json", make_document({PLANTED: [10.0] * 2}, complete=False))
    assert cli.main(["compare", str(old), str(new), "--fail-on-slower=10"]) == 1
    assert "new.json did not finish" in capsys.readouterr().err


@pytest.mark.parametrize(("rounds", "verdict", "status"), [(3, "same", 0), (9, "unclear", 1)])
@pytest.mark.parametrize("mark", ["disturbed", "throttled"])
def test_disturbed_rounds_are_left_out_or_give_no_verdict(mark, rounds, verdict, status, tmp_path, capsys):
    document = make_document({PLANTED: 1.0})
    old = write(tmp_path / "old.json", document)
    for row in document["benchmarks"][:rounds]:
        row |= {"real_time": 3 * row["real_time"], mark: 1}
    new = write(tmp_path / "new.json", document)
    assert cli.main(["compare", str(old), str(new), "--json", "--fail-on-slower=10"]) == status
    printed = capsys.readouterr()
    assert (json.loads(printed.out)[0]["verdict"], "disturbed" in printed.err) == (verdict, bool(status))


def test_no_drift_is_taken_out_between_two_machines():
    other = make_document(drifted(2, 0, 2))
    other["lanewarp"]["machine"]["cpu"]["model"] = "Another CPU"
    assert comparison.mean_ratio(
        comparison.compare([make_run(drifted(1, 0))], [load(other)])
    ) == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize(
    ("old", "new", "is_slowed", "factor", "status"),
    [
        ("full", "full", lambda row: "/gpu/tuned/" in row["name"] and row["elements"] >= 2**20, 10, 1),
        ("again1", "again2", lambda row: "/avx512/" in row["name"], 2, 1),
        ("full", "full", lambda row: row["name"].startswith("add/cpu/") and row["cpu_threads"] > 1, 2, 1),
        ("again1", "again2", lambda row: "/avx512/" in row["name"] and row["cpu_threads"] > 1, 2, 1),
        ("again1", "again2", bool, 1, 0),
        ("again2", "again1", bool, 1, 0),
    ],
)
def test_the_gate_on_recorded_runs(old, new, is_slowed, factor, status, tmp_path):
    document = json.loads(gzip.decompress((RECORDED / f"{new}.json.gz").read_bytes()))
    for row in filter(is_slowed, document["benchmarks"]):
        row["real_time"] *= factor
    files = RECORDED / f"{old}.json.gz", write(tmp_path / "new.json", document)
    assert cli.main(["compare", *map(str, files), "--fail-on-slower=10"]) == status


def test_a_filter_chooses_the_verdicts_and_leaves_the_probes_their_say(tmp_path, capsys):
    new = slowed(drifted(2, 0, 1.5), 2, [PLANTED])
    files = [str(write(tmp_path / f"{k}.json", make_document(t))) for k, t in enumerate((drifted(1, 0), new))]

    def gate(pattern):
        return cli.main(
            ["compare", *files, f"--filter={pattern}", "--fail-on-slower=10"]
        ), capsys.readouterr()

    status, printed = gate("add/cpu/.*n:8/")
    assert (status, printed.out.count("add/cpu/")) == (0, 1)
    assert re.search(r"several CPU threads +- +1.50 \(40\)", printed.out)
    assert "the probes (several CPU threads) take 1.50 times as long" in printed.err
    assert [gate(pattern)[0] for pattern in ("n:7/", "-n:7/|gpu", "nothing", "(")] == [1, 0, 2, 2]


def test_several_files_show_a_cases_own_drift():
    assert flagged([TIMES, TIMES | {PLANTED: 2e-6}], [TIMES | {PLANTED: 2e-6}]) == {}


@pytest.mark.parametrize(
    ("new", "own", "percent", "status", "verdict"),
    [
        ({PLANTED: 1e-6}, {}, "0", 0, "same"),
        ({PLANTED: 1.5e-6}, {}, "10", 1, "slower"),
        ({PLANTED: 1.5e-6}, {}, "45", 0, "slower"),
        ({PLANTED: [2e-6] * 3}, {}, "10", 0, "unclear"),
        ({}, {}, "10", 1, "missing"),
        ({}, {"wrong": [{"name": PLANTED, "reason": "differs"}]}, "10", 1, "wrong"),
    ],
)
def test_the_gate(new, own, percent, status, verdict, tmp_path, capsys):
    old_file = write(tmp_path / "old.json", make_document({PLANTED: 1e-6}))
    new_file = write(tmp_path / "new.json", make_document(new, **own))
    assert (
        cli.main(["compare", str(old_file), str(new_file), "--json", "--fail-on-slower", percent]) == status
    )
    assert [(one["name"], one["verdict"]) for one in json.loads(capsys.readouterr().out)] == [
        (PLANTED, verdict)
    ]


def test_unpaired_cases_enter_no_average_and_differences_are_listed():
    old, new = make_run({PLANTED: 1.0, gpu("add", 1): 9.0}), make_run({PLANTED: 2.0}, seed=5)
    assert comparison.mean_ratio(comparison.compare([old], [new])) == pytest.approx(2)
    assert comparison.differences([old], [new]) == [("seed", "1", "5")]


def test_google_benchmarks_own_tool_reads_our_files(tmp_path):
    tool = Path(sys.prefix) / "share/googlebenchmark/tools/compare.py"
    if not tool.exists():
        pytest.skip("Google Benchmark's compare.py is not in this environment")
    plain = tmp_path / "run.json"
    plain.write_bytes(gzip.decompress((Path(__file__).parent / "fixtures/format-1.json.gz").read_bytes()))
    done = subprocess.run([sys.executable, tool, "benchmarks", plain, plain], capture_output=True, check=True)
    assert b"reduce/cpu/sse2/f32/n:4096/threads:1/cache:hot_pvalue" in done.stdout
