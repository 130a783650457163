"""Which cases enter which target, and when it is met. The made-up CPU has 32 KiB of L1 and 32 MiB of L3."""

import json
from pathlib import Path

import pytest

import synthetic
from lanewarp.analysis.targets import Outcome, evaluate, table
from lanewarp.cli import main
from lanewarp.model import Run
from synthetic import cpu, gpu, make_run, steady

Times = dict[str, float]


def kernels(workload: str, n: int, ratio: float, type: str = "f32", axes: str | None = None) -> Times:
    times = {"tuned": 1e-3, "vendor": ratio * 1e-3}
    return {
        gpu(workload, n, v, type=type, axes=axes, cache="cold", scope="kernel"): t for v, t in times.items()
    }


def loops(workload: str, n: int, ratio: float, threads: int | str = "all", axes: str | None = None) -> Times:
    times = {"avx512": 1e-3, "avx2": 9e-3, "auto": ratio * 1e-3}
    return {cpu(workload, n, variant, threads=threads, axes=axes): time for variant, time in times.items()}


def outcome(title: str, against: str, *runs: Run) -> Outcome:
    (found,) = (
        one for one in evaluate(*runs) if title in one.target.title and one.target.against.name == against
    )
    return found


def ratios(found: Outcome) -> list[float]:
    return [round(score.ratio.value, 6) for score in found.scores]


@pytest.mark.parametrize(
    ("ratio", "status"), [(2.55, "met"), (2.51, "open"), (2.48, "open"), (2.45, "missed")]
)
def test_only_a_whole_interval_meets_or_misses_a_target(ratio: float, status: str) -> None:
    times = {
        name: synthetic.opposed(time) if "/vendor/" in name else time
        for name, time in kernels("gather", 2**28, ratio).items()
    }
    assert outcome("table of 2^28", "vendor", make_run(times)).status == status


def test_few_repetitions_are_unclear() -> None:
    run = make_run({name: steady(time, count=5) for name, time in kernels("reduce", 2**28, 3).items()})
    assert table(run)[1][0][4:6] == ["3.000 (no interval)", "unclear"]


def test_a_row_of_many_is_their_geometric_mean_with_the_worst_named() -> None:
    times = kernels("reduce", 2**14, 4) | kernels("reduce", 2**22, 1) | kernels("reduce", 2**24, 9)
    times |= kernels("reduce", 2**14, 0.5, "f64")
    header, rows = table(make_run(times))
    assert dict(zip(header, rows[2], strict=True)) == {
        "Side": "GPU", "Case": "reduce, 2^14 to 2^22", "Against": "vendor", "Target": "1.25",
        "Measured": "2.000 (2.000 to 2.000)", "Status": "missed in f64",
        "f64": "0.500 (0.500 to 0.500)", "i32": "",
        "Cases": "3, 2 missed", "Worst case": "0.500 (0.500 to 0.500): reduce f64 2^14",
    }  # fmt: skip


def test_a_row_says_which_of_its_parts_the_run_lacks() -> None:
    assert table(make_run(kernels("reduce", 2**22, 2)))[1][2][5] == "met, without 2^14"


def test_only_cold_kernel_times_enter_the_gpu_rows() -> None:
    times = kernels("reduce", 2**28, 2)
    for old, new in (("cold", "hot"), ("kernel", "call")):
        run = make_run({name.replace(old, new): time for name, time in times.items()})
        assert [one.target.title for one in evaluate(run) if one.scores] == ["every case, each on its own"]


def test_scan_has_a_target_for_each_type() -> None:
    rows = table(make_run(kernels("scan", 2**28, 1.3) | kernels("scan", 2**28, 1.15, "i32")))[1]
    assert [(row[1], row[5]) for row in rows[4:6]] == [("scan, 2^28, i32", "missed"), ("scan, 2^28", "met")]


def test_f64_may_have_a_goal_of_its_own() -> None:
    run = make_run(
        kernels("gather", 2**28, 2.6)
        | kernels("gather", 2**28, 2.1, "f64")
        | kernels("gather", 2**28, 2.1, "i32")
    )
    assert outcome("table of 2^28", "vendor", run).statuses == {"f32": "met", "f64": "met", "i32": "missed"}


def test_one_slow_case_misses_the_target_for_each_whatever_the_mean() -> None:
    fast = loops("add", 2**12, 3) | loops("scan", 2**12, 0.98)
    assert outcome("each on its own", "auto", make_run(fast)).status == "met"
    found = outcome("each on its own", "auto", make_run(fast | loops("reduce", 2**10, 0.95, threads=1)))
    assert (found.status, [score.case.workload for score in found.missing]) == ("missed", ["reduce"])


def test_share_of_the_pin_rate() -> None:
    found = outcome("reduce", "peak bandwidth", make_run(kernels("reduce", 2**28, 1)))
    assert ratios(found) == [round(2**30 / 1e-3 / 3e12, 6)]


def test_traces_come_from_another_file_but_a_ratio_never_spans_two() -> None:
    tuned, vendor = kernels("gather", 4096, 7).items()
    full = kernels("gather", 2**28, 2) | kernels("gather", 2**28, 1.1, axes="pattern:random/table-size:4096")
    traces = kernels("gather", 5000, 0.8, axes="input:amg.json:0:ab12")
    runs = make_run(full | dict([tuned])), make_run(traces | dict([vendor]))
    assert ratios(outcome("table of 2^28", "vendor", *runs)) == [2]
    assert ratios(outcome("real traces", "vendor", *runs)) == [1.1, 0.8]
    assert outcome("real traces", "vendor", *runs).lacking == ("other patterns",)
    assert "real traces" in outcome("real traces", "vendor", runs[0]).lacking


def test_transfers() -> None:
    times = {
        gpu("reduce", 2**26, scope="pageable"): 0.01,
        gpu("reduce", 2**26, scope="pageable", transfer="copy"): 0.04,
        gpu("reduce", 2**26, scope="pinned"): 0.008,
        gpu("probe/latency", 1, "limit"): 1e-12,
    } | {
        gpu(f"probe/{way}", 2**26, "limit", scope="pinned"): 0.006 for way in ("upload", "download", "duplex")
    }
    run = make_run(times)
    assert ratios(outcome("pageable", "copy", run)) == [4]
    assert ratios(outcome("pinned", "PCIe limit", run)) == [0.75]


def test_the_caches_decide_the_cpu_rows_and_every_case_has_one() -> None:
    times = (
        loops("reduce", 2**13, 3, threads=1)
        | loops("reduce", 2**14, 1.1, threads=1)
        | loops("reduce", 2**10, 1.2)
    )
    times |= loops("add", 2**23, 1.5) | loops("add", 2**22, 1.3) | loops("gather", 2**24, 2)
    times |= loops("gather", 2**24, 1.4, axes="pattern:random/table-size:4096")
    run = make_run(times)
    assert ratios(outcome("reduce, in L1", "auto", run)) == [3]
    assert ratios(outcome("add, from DRAM", "auto", run)) == [1.5]
    assert ratios(outcome("gather, random", "auto", run)) == [2]
    assert ratios(outcome("every other", "auto", run)) == [1.1, 1.2, 1.3, 1.4]


def test_scan_against_scalar_and_the_share_of_the_memory_limit() -> None:
    times = loops("scan", 4096, 2, threads=1) | {cpu("scan", 4096, "scalar", threads=1): 6e-3}
    times |= loops("reduce", 2**26, 1) | {
        cpu("probe/read", 2**26, "limit"): 8e-4,
        cpu("probe/latency", 1, "limit"): 1e-6,
    }
    run = make_run(times, has_gpu=False)
    assert ratios(outcome("scan", "scalar", run)) == [6]
    assert ratios(outcome("from DRAM", "memory's limit", run)) == [0.8]


def test_the_command(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    document = synthetic.make_document(
        kernels("reduce", 2**28, 1.25), wrong=[{"name": "add/x", "reason": "off"}]
    )
    path = str(synthetic.write(tmp_path / "a.json", document))
    assert main(["targets", path, path, "--json"]) == 0
    printed = capsys.readouterr()
    rows = json.loads(printed.out)
    assert (len(rows), rows[0]["status"], len(rows[0]["cases"])) == (19, "met", 1)
    assert rows[0]["measured"]["value"] == pytest.approx(1.25)
    assert "add/x gave a wrong result" in printed.err

    assert main(["targets", path]) == 0
    assert "1.250 (1.250 to 1.250): reduce 2^28" in capsys.readouterr().out

    document["lanewarp"]["machine"]["gpu"]["name"] = "Another GPU"
    assert main(["targets", path, str(synthetic.write(tmp_path / "b.json", document))]) == 2
    assert "a.json and b.json are not of one machine" in capsys.readouterr().err


def test_the_irregular_workloads_have_rows_of_their_own() -> None:
    described = {"formula": "", "arrays": [], "axes": {"pattern": "random", "table-size": "n"}}
    workloads = synthetic.WORKLOADS | {"scatter_add": described}
    times: Times = {}
    for n, axes, ratio in [(2**28, "", 2), (2**24, "", 1.2), (2**20, "", 0.5), (2**28, "/table-size:256", 9)]:
        times |= kernels("scatter_add", n, ratio, axes=f"pattern:random{axes}")
    times |= kernels("scatter_add", 2**28, 7, axes="pattern:sequential")
    run = make_run(times, workloads=workloads)
    assert ratios(outcome("2^8 and 2^12 entries", "vendor", run)) == [9]
    large = outcome("as many entries", "vendor", run)
    assert (sorted(ratios(large)), large.status) == ([1.2, 2], "missed")
    assert len(outcome("every irregular case", "vendor", run).missing) == 1
    assert not any("reduce" in row[1] for row in table(run)[1])

    both = make_run(times | kernels("reduce", 2**28, 3), workloads=workloads)
    assert ratios(outcome("every case, each", "vendor", both)) == [3]
