"""Kept teams, queued calls, graphs and mapped memory, in crossovers, limits, advice and the report."""

import json

import pytest

from lanewarp import cli
from lanewarp.analysis import limits
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.problems import Place, best, leading_problems
from synthetic import cpu, gpu, make_document, make_run, opposed, write

SIZES = (2**14, 2**16, 2**18)


def step_times(workload="add"):
    """Microseconds at 2^18: the CPU 9 forked and 5 kept; the GPU 10 waiting, 4 queued and 1 in a graph."""
    times = {}
    for n in SIZES:
        work = 4 * n / 2**18
        times |= {cpu(workload, n): 5 + work, cpu(workload, n, kept=True): 1 + work, gpu(workload, n): 10}
        times |= {gpu(workload, n, scope="queued"): 4, gpu(workload, n, scope="graph"): 1}
        times |= {gpu(workload, n, scope=scope, transfer="copy"): 59.5 for scope in ("pinned", "pageable")}
        times[gpu(workload, n, scope="pinned", transfer="mapped")] = 30
    return {name: 1e-6 * time for name, time in times.items()}


@pytest.fixture
def ask(tmp_path, capsys):
    def ask(options, times=None):
        path = write(tmp_path / "run.json", make_document(times or step_times()))
        size = [] if "--size" in options else ["--size=2^18"]
        status = cli.main(["advise", str(path), *size, *options.split()])
        printed = capsys.readouterr()
        assert status == (2 if printed.err else 0)
        return printed.err or (json.loads(printed.out) if "--json" in options else printed.out)

    return ask


def test_only_queued_calls_and_graphs_meet_the_kept_team():
    run = make_run(step_times())
    (problem,) = leading_problems(run)
    found = crossovers(run, problem)
    assert [found[Place(scope)].size for scope in ("call", "queued", "graph")] == [None, 2**18, 2**14]
    teams = {str(place): one.duels[0].cpu.team for place, one in found.items()}
    assert [place for place, team in teams.items() if team == "kept"] == ["queued", "graph"]
    assert {case.team for case in best(run, problem, None).values()} == {"forked"}


def test_one_thread_is_the_better_team_where_it_is_faster():
    run = make_run(step_times() | {cpu("add", 2**14, threads=1): 0.5e-6})
    graph = crossovers(run, leading_problems(run)[0])[Place("graph")]
    assert (graph.size_before, graph.size) == (2**14, 2**16)


def test_queued_calls_never_meet_the_forked_team_alone(ask):
    times = {name: time for name, time in step_times().items() if "kept" not in name}
    run = make_run(times)
    assert Place("queued") not in crossovers(run, leading_problems(run)[0])
    answer = ask("--reuse 100 --json", times)
    assert (answer["launch"], answer["launches"]["queued"]) == ("wait", None)
    assert "no queued calls" in answer["notes"][0]
    assert "measure them: lanewarp bench --workload add" in ask("--reuse 100 --launch queued", times)


def test_a_single_call_never_meets_one_thread_in_place_of_the_forked_team():
    times = {name: time for name, time in step_times().items() if "/cpu/" not in name or "kept" in name}
    run = make_run(times | {cpu("add", n, threads=1): 50e-6 for n in SIZES})
    assert list(map(str, crossovers(run, leading_problems(run)[0]))) == ["queued", "graph"]


def test_a_run_of_one_thread_needs_no_kept_team(ask):
    times = {name: time for name, time in step_times().items() if "/gpu/" in name}
    answer = ask("--reuse 100 --json", times | {cpu("add", n, threads=1): 6e-6 for n in SIZES})
    assert (answer["launch"], answer["cpu_seconds"]) == ("queued", pytest.approx(600e-6))


def test_further_calls_are_never_slower_than_a_measured_first_one(ask):
    times = step_times() | {cpu("add", 2**15, threads=1): 0.5e-6}
    answer = ask("--size 2^15 --reuse 100 --launch graph --json", times)
    assert answer["cpu_seconds"] == pytest.approx(50e-6)


@pytest.mark.parametrize(
    ("option", "launch", "choice", "cpu_time", "gpu_time", "calls"),
    [
        ("", "queued", "gpu", 9 + 99 * 5, 59.5 + 99 * 4, 52),
        ("--launch wait", "wait", "cpu", 100 * 9, 59.5 + 99 * 10, None),
        ("--launch graph", "graph", "gpu", 9 + 99 * 5, 59.5 + 99, 14),
        ("--data pinned --transfer mapped", "wait", "cpu", 100 * 9, 100 * 30, None),
    ],
)
def test_a_hundred_calls(ask, option, launch, choice, cpu_time, gpu_time, calls):
    answer = ask(f"--reuse 100 --json {option}")
    assert (answer["launch"], answer["choice"], answer["break_even_calls"]) == (launch, choice, calls)
    assert (answer["cpu_seconds"], answer["gpu_seconds"]) == pytest.approx((1e-6 * cpu_time, 1e-6 * gpu_time))


@pytest.mark.parametrize(
    ("queued", "words"),
    [
        (4.97e-6, "By the medians, the transfer to the GPU pays from call 1,685 on. But"),
        (5.03e-6, "the run cannot say whether any number pays"),
        (6e-6, "No number of calls pays for the transfer: a call on the GPU is slower."),
    ],
)
def test_only_slower_calls_rule_out_every_number(ask, queued, words):
    times = step_times() | {gpu("add", 2**18, scope="queued"): opposed(queued)}
    assert words in ask("--reuse 100", times).partition("instead:")[0]
    assert ask("--reuse 100 --json", times)["break_even_calls"] is None


def test_the_other_launches_and_the_mapped_transfer_are_shown(ask):
    answer = ask("--reuse 100 --data pinned")
    assert answer.startswith("Use the GPU")
    assert "With a wait after each call (wait) instead:\n  Use the CPU" in answer
    assert "(graph) instead:\n  Use the GPU" in answer
    assert "(mapped) instead:\n  Use the CPU" in answer
    assert cpu("add", 2**18, kept=True) in answer
    assert "(graph) instead" not in ask("--reuse 1")
    assert "needs --data pinned" in ask("--transfer mapped")


def test_a_sum_waits_unless_told_otherwise(ask):
    answer = ask("--reuse 100 --json", step_times("reduce"))
    assert (answer["launch"], answer["choice"], answer["launches"]["queued"]["choice"]) == (
        "wait",
        "cpu",
        "gpu",
    )
    assert "returns a value" in answer["notes"][0]


def test_each_way_has_its_own_limit():
    n = 2**20
    times = {gpu("reduce", n, scope=scope): 10e-6 for scope in ("call", "queued", "graph")}
    times |= {cpu("reduce", n): 100e-6, cpu("reduce", n, kept=True): 100e-6}
    for scope, latency in (("kernel", 3), ("call", 7), ("queued", 2.5), ("graph", 1)):
        times[gpu("probe/latency", 1, "limit", type="i32", scope=scope)] = 1e-6 * latency
    times[gpu("probe/read", n, "limit", type="i32", scope="kernel")] = 5e-6
    for kept, latency in ((False, 20e-6), (True, 1e-6)):
        times[cpu("probe/latency", 1, "limit", type="i32", kept=kept)] = latency
        times[cpu("probe/read", n, "limit", type="i32", kept=kept)] = latency + 50e-6
    run = make_run(times)
    shares = [limits.share_of_limit(run, case).value for case in run.select(workload="reduce")]
    assert shares == pytest.approx([0.9, 0.25, 0.3, 0.7, 0.51])


def test_back_to_back_calls_take_their_bandwidth_from_probes_in_a_graph():
    n = 2**20
    times = {gpu("reduce", n, scope=scope): 10e-6 for scope in ("call", "queued", "graph")}
    for scope, latency in (("kernel", 3), ("call", 7), ("queued", 0.5), ("graph", 1)):
        times[gpu("probe/latency", 1, "limit", type="i32", scope=scope)] = 1e-6 * latency
    for scope, time in (("kernel", 5e-6), ("graph", 2e-6)):
        times[gpu("probe/read", n, "limit", type="i32", scope=scope)] = time
    run = make_run(times)
    shares = [limits.share_of_limit(run, case).value for case in run.select(workload="reduce")]
    assert shares == pytest.approx([0.9, 0.1, 0.2])


def test_the_read_probes_own_fixed_cost_is_no_limit_where_a_copy_reads_faster():
    n = 2**16
    times = {gpu("add", n, scope="graph"): 2e-6, gpu("probe/latency", 1, "limit", scope="graph"): 1e-6}
    for probe, words, time in (
        ("latency", 1, 3),
        ("read", 3 * n, 6),
        ("write", 3 * n, 3.3),
        ("copy", 3 * n // 2, 3.3),
    ):
        times[gpu(f"probe/{probe}", words, "limit", scope="kernel")] = 1e-6 * time
    run = make_run(times)
    assert limits.share_of_limit(run, run.cases[0]).value == pytest.approx((1 + 0.4) / 2)


def test_a_mapped_call_is_held_to_the_bytes_that_it_touches():
    name = gpu("cond_add", 2**20, scope="pinned", transfer="mapped")
    times = {name: 2e-3, gpu("probe/latency", 1, "limit"): 1e-12}
    times |= {
        gpu(f"probe/{way}", 2**20, "limit", scope="pinned"): 1e-3 for way in ("upload", "download", "duplex")
    }
    run = make_run(times, {name: {"read_bytes": 2**22, "written_bytes": 0}})
    assert limits.share_of_limit(run, run.cases[0]).value == pytest.approx(0.5)


def test_a_loops_own_axis_may_be_named_team():
    run = make_run({cpu("add", 64, axes="team:3"): 1.0})
    assert (run.cases[0].team, run.cases[0].input_axes) == ("forked", {"team": "3"})
    assert len(run.select(team=3)) == 1


@pytest.mark.parametrize("only", ["", "team:kept", "scope:graph", "mapped"])
def test_the_report_shows_them_also_alone(tmp_path, capsys, only):
    times = {name: time for name, time in step_times().items() if only in name}
    path = write(tmp_path / "run.json", make_document(times))
    assert cli.main(["report", str(path), "--out", str(tmp_path / "report")]) == 0
    assert "accurate" not in capsys.readouterr().out
    assert bool(list(tmp_path.glob("report/**/calls-add-f32.svg"))) == (only != "mapped")
