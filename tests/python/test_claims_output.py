"""What the `claims` command prints, and the charts."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import synthetic
from lanewarp.claims import judge
from lanewarp.claims.charts import chart_for
from lanewarp.cli import main
from lanewarp.model import Run
from test_claims import VERDICTS, cpu_only, document, run_of


def test_the_command(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    path = str(synthetic.write(tmp_path / "run.json.gz", document(label="red\x1b[31m")))
    assert main(["claims", path, "--json"]) == 0
    objects = json.loads(capsys.readouterr().out)
    assert {one["id"]: one["verdict"] for one in objects} == VERDICTS
    cost = objects[4]["evidence"][0]
    assert [cost["low"], cost["value"], cost["high"]] == pytest.approx([1.00955, 1.01, 1.01045], abs=1e-5)

    assert main(["claims", path]) == 0
    printed = capsys.readouterr().out
    assert all(f"\n{id}: {verdict}\n" in printed for id, verdict in VERDICTS.items())
    assert "\x1b" not in printed


def test_judging_needs_no_matplotlib() -> None:
    code = "import sys, lanewarp.commands.claims; sys.exit('matplotlib' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2] / "scripts").returncode
        == 0
    )


def drawn(run: Run) -> dict[str, Figure]:
    figures = {}
    for one in judge(run):
        if chart := chart_for(run, one):
            figures[one.id] = Figure(chart.inches)
            chart.draw(figures[one.id])
    return figures


def test_every_claim_has_a_chart_of_its_data() -> None:
    figures = drawn(run_of())
    assert list(figures) == list(VERDICTS)
    stays = [
        bar.get_extents().bounds for bar in figures["block-placement"].axes[0].collections[0].get_paths()
    ]
    assert stays[1] == pytest.approx((0.01, 8.5, 0.4, 1))
    cells = figures["any-size"].axes[0].images[0].get_array()
    assert list(cells.flat) == pytest.approx([2, 1.25, 1, 1.5])


def test_without_a_gpu_the_cpu_halves_are_drawn() -> None:
    halves = ["thread-scaling", "latency-hiding", "coalescing"]
    assert list(drawn(cpu_only())) == [*halves, "simd-masks", "simd-gather", "cpu-split"]
