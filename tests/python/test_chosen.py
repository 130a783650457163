"""`plot` and `table`."""

import csv
import io
import re

import pytest
from PIL import Image

from lanewarp import cli, results
from lanewarp.analysis.crossover import crossovers
from lanewarp.analysis.problems import best, leading_problems
from lanewarp.analysis.quantities import SPEEDUP, TIME
from lanewarp.analysis.selection import Request, select
from lanewarp.charts import chosen, save
from machines import RECORDED
from synthetic import cpu, gpu, make_document, make_run, write

TIMES = {
    cpu("add", 1024, "scalar", threads=1): 8.0,
    cpu("add", 1024, threads=1): 4.0,
    cpu("add", 1024): 2.0,
    cpu("add", 1024, kept=True): 1.5,
    cpu("add", 1024, type="f64"): 3.0,
    cpu("add", 1024, cache="cold"): 5.0,
    cpu("add", 4096): 6.0,
    gpu("add", 1024): 1.0,
    gpu("add", 1024, "naive"): 1.6,
    gpu("add", 1024, scope="kernel"): 0.1,
    gpu("add", 1024, scope="queued"): 0.5,
    gpu("add", 1024, scope="pinned", transfer="copy"): 20.0,
    gpu("add", 1024, scope="pinned"): 10.0,
    gpu("add", 4096): 1.2,
    gpu("add", 16384): 1.4,
    cpu("cond_add", 1024): 7.0,
    cpu("cond_add", 1024, axes="selectivity:0.01"): 0.7,
    cpu("cond_add", 1024, axes="selectivity:1"): 9.0,
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return write(tmp_path_factory.mktemp("chosen") / "a.json", make_document(TIMES))


@pytest.fixture
def table(result, capsys):
    """The medians by row and column, and what the command said."""

    def run(options, *files):
        arguments = [*map(str, files or [result]), *options.split(), "--out", "-", "--format", "csv"]
        assert cli.main(["table", *arguments]) == 0
        out, said = capsys.readouterr()
        header, *rows = csv.reader(io.StringIO(out))
        first = next(k for k, name in enumerate(header) if name.endswith("_low")) - 1
        return {
            (" ".join(filter(None, row[:first])), name): float(cell)
            for row in rows
            for name, cell in zip(header[first:], row[first:], strict=True)
            if cell and not name.endswith(("_low", "_high"))
        }, said

    return run


def test_free_axes_take_their_usual_value_or_the_fastest_and_are_stated(table):
    cells, said = table("--rows workload --columns side --value time")
    assert cells == {("cond_add", "cpu"): 7, ("add", "cpu"): 2, ("add", "gpu"): 1}
    assert "selectivity=0.5" in said
    assert "type=f32, cache=hot, n=2^10, scope=call, team=forked" in said
    assert "the fastest variant and thread count" in said


def test_what_still_differs_is_told_apart(table, result, tmp_path):
    other = write(tmp_path / "b.json", make_document({cpu("add", 4096): 60.0}))
    options = "--rows workload --columns n --value time --where workload=add --where type=f32,f64"
    cells, _ = table(f"{options} --where n=1024:2^12", result, other)
    assert cells == {
        ("add a.json f32 cpu", "1024"): 2,
        ("add a.json f32 cpu", "4096"): 6,
        ("add a.json f32 gpu", "1024"): 1,
        ("add a.json f32 gpu", "4096"): 1.2,
        ("add a.json f64 cpu", "1024"): 3,
        ("add b.json f32 cpu", "4096"): 60,
    }


def test_rows_of_different_sides_say_so(table, tmp_path):
    path = write(tmp_path / "b.json", make_document({cpu("add", 64): 1.0, gpu("scan", 64): 2.0}))
    assert table("--rows workload --columns n --value time", path)[0] == {
        ("add cpu", "64"): 1,
        ("scan gpu", "64"): 2,
    }


def test_a_condition_on_one_side_keeps_the_other_only_if_that_is_asked_for(table):
    options = "--columns n --value time --where workload=add --where n=1024 --where threads=1"
    assert table(f"{options} --rows variant")[0] == {("scalar", "1024"): 8, ("avx512", "1024"): 4}
    assert table(f"{options} --rows side")[0] == {("cpu", "1024"): 4, ("gpu", "1024"): 1}


def test_variants_that_had_no_team_are_named(table):
    assert (
        "Only one thread ran scalar."
        in table("--rows variant --columns n --value time --where workload=add")[1]
    )


def test_a_speed_up_meets_the_right_team_and_never_the_kernel_alone(table):
    cells, _ = table("--rows workload --columns scope --value speedup")
    expected = {"call": 2, "queued": 3, "pinned copy": 0.1, "pinned pipelined": 0.2}
    assert cells == {("add", column): value for column, value in expected.items()}
    cells, said = table("--rows workload --columns n --value speedup --where variant=scalar,naive")
    assert (cells, "cpu-variant=scalar" in said) == ({("add", "1024"): 5}, True)


def test_a_speed_up_never_pairs_two_runs(tmp_path, capsys):
    files = [
        write(tmp_path / f"{k}.json", make_document({side("add", 64): 1.0}))
        for k, side in enumerate((cpu, gpu))
    ]
    options = ["--rows", "n", "--columns", "scope", "--value", "speedup", "--out", "-"]
    assert cli.main(["table", *map(str, files), *options]) == 2
    assert "a CPU and a GPU case of one run" in capsys.readouterr().err


def test_an_inaccurate_case_is_marked_and_never_the_best(table, tmp_path):
    fast = cpu("reduce", 64, "auto")
    document = make_document({fast: 1.0, cpu("reduce", 64): 2.0}, {fast: {"inaccurate": 1}})
    path = write(tmp_path / "b.json", document)
    assert table("--rows side --columns n --value time", path)[0] == {("cpu", "64"): 2}
    assert table("--rows variant --columns n --value time", path)[0]["auto", "64_inaccurate"] == 1


def test_energy_is_for_each_element_and_needs_the_meter_of_its_side(table, tmp_path):
    read = {"joules": 3e-6, "gpu_joules": 3e-6}
    times = {cpu("add", 1000): 1.0, gpu("add", 1000): 1.0, gpu("add", 2000): 1.0}
    path = write(tmp_path / "b.json", make_document(times, {cpu("add", 1000): read, gpu("add", 1000): read}))
    cells, said = table("--rows side --columns n --value energy", path)
    assert (cells, "meters=gpu" in said) == ({("gpu", "1000"): 3}, True)


def test_the_points_are_those_of_the_report():
    run = results.load(RECORDED / "heat.json.gz")
    (problem,) = leading_problems(run)
    speedups = select([run], Request(SPEEDUP, ["n"], ["place"])).points
    assert {
        place: {int(n): point.value for (n,), point in line.items()} for (place,), line in speedups.items()
    } == {
        str(place).replace(", ", "-"): {duel.n: duel.speedup for duel in found.duels}
        for place, found in crossovers(run, problem).items()
    }
    times = select([run], Request(TIME, ["n"], ["side"])).points["cpu",]
    assert {int(n): one.value for (n,), one in times.items()} == {
        n: one.seconds for n, one in best(run, problem, None).items()
    }


def test_a_line_runs_in_the_order_of_its_numbers_with_its_intervals():
    selection = select([make_run(TIMES)], Request(TIME, ["selectivity"]))
    with save.laid_out(save.Drawing(chosen.chart(selection, "", ""), "")) as figure:
        medians, intervals = figure.axes[0].lines
    assert medians.get_xydata().tolist() == [[0.01, pytest.approx(0.7)], [0.5, 7], [1, 9]]
    assert list(intervals.get_ydata()[3:5]) == pytest.approx([7 * 0.9925, 7 * 1.0075])


def plot(result, out, *more):
    return cli.main(["plot", str(result), "--x", "n", "--y", "time", "--out", str(out), *more])


def test_a_figure_has_its_width_and_its_fonts(result, tmp_path):
    for kind in save.FORMATS:
        assert plot(result, tmp_path / f"new/a.{kind}", "--width", "3.3in", "--title", r"$\bad{$ é") == 0
    pdf, svg = (tmp_path / "new/a.pdf").read_bytes(), (tmp_path / "new/a.svg").read_text()
    assert re.search(rb"/MediaBox \[ 0 0 237.6 ", pdf)
    assert pdf.count(b"/FontFile2") == pdf.count(b"/Type /FontDescriptor") > 0
    assert b"/Type3" not in pdf
    assert ('width="237.6pt"' in svg, "<text" in svg) == (True, False)
    assert Image.open(tmp_path / "new/a.png").width == 990


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--y energy", "bench --energy"),
        ("--y share", "needs the probes"),
        ("--x colour", "'colour' is no axis"),
        ("--series size", "the axis n is given twice"),
        ("--where type", "write AXIS=LIST"),
        ("--where type=f32,f16", "no case has type=f16; valid: f32, f64"),
        ("--where workload=cond_add --where type=f64", "valid there: f32"),
        ("--y speedup --where scope=kernel", "in any scope but kernel"),
        ("--series variant,type,cache,threads,workload,selectivity,place", "12 can be told apart"),
        ("--width 1.5in --height 1.5in", "no room"),
        ("--out a.jpg", "must end in one of .svg, .pdf, .png"),
    ],
)
def test_a_request_that_cannot_be_met_says_why_and_writes_nothing(result, tmp_path, capsys, more, cause):
    assert plot(result, tmp_path / "a.pdf", *more.split()) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(tmp_path):
    path = write(tmp_path / "a.svg", make_document(TIMES))
    before = path.read_bytes()
    assert (plot(path, path), path.read_bytes()) == (2, before)


def test_a_label_stays_text_in_a_table(tmp_path):
    path = write(tmp_path / "a.json", make_document(TIMES, label="=1|<b>, 50%"))
    options = ["--rows", "run", "--columns", "n", "--value", "time", "--where", "run==1|<b>, 50%"]
    for ending, expected in (
        ("csv", '"\'=1|<b>, 50%"'),
        ("md", r"| =1\|&lt;b&gt;, 50% |"),
        ("tex", r"50\% &"),
    ):
        assert cli.main(["table", str(path), *options, "--out", str(tmp_path / f"t.{ending}")]) == 0
        assert expected in (tmp_path / f"t.{ending}").read_text()
