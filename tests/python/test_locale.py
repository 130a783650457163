"""A locale that writes 1.234,5 changes no number that lanewarp reads or writes."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lanewarp import results

FIXTURE = Path(__file__).parent / "fixtures/format-1.json.gz"
PLAIN = {"LC_ALL": "C.UTF-8"}
# Fractions and thousands, in options, names and counters.
BENCH = (
    *("--side=cpu", "--workload=cond_add", "--variant=auto", "--type=f32", "--threads=1", "--size=1.5e4"),
    *("--selectivity=0.25", "--threshold=2.5", "--benchmark_min_time=0.001s", "--benchmark_filter=cond_add"),
)


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("localedef or the source of the German locale is not installed")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    variables = {"LOCPATH": str(folder), "LANG": "de_DE.UTF-8", "LC_ALL": "de_DE.UTF-8"}
    printed = subprocess.check_output([shutil.which("printf"), "%'.2f", "1234"], env=variables, text=True)
    assert printed == "1.234,00"
    return variables


def test_the_result_file_holds_the_same_numbers(lanewarp, german, tmp_path):
    def repeatable(variables):
        lanewarp(*BENCH, "--benchmark_repetitions=7", "--out=r.json", env=variables)
        document = json.loads((tmp_path / "r.json").read_text())
        measured = ("real_time", "cpu_time", "iterations", "bytes_per_second", "items_per_second")
        for row in document["benchmarks"]:
            assert all(float(row.pop(key)) > 0 for key in measured if key in row)
            # The fastest implementation varies too.
            for observed in ("label", "passes", *results.SEEN):
                row.pop(observed, None)
        for key in ("seconds", "warnings", "disturbed", "replaced"):
            document["lanewarp"].pop(key, None)
        return document["benchmarks"], document["lanewarp"]

    rows, run = repeatable(german)
    assert (rows, run) == repeatable(PLAIN)
    assert re.search("n:15000/.*selectivity:0.25/", rows[0]["name"])


def test_the_tables_of_bench_have_decimal_points(lanewarp, german):
    rows = list(csv.DictReader(lanewarp(*BENCH, "--benchmark_format=csv", env=german).stdout.splitlines()))
    assert rows
    for row in rows:
        assert None not in row  # a decimal comma would make a column too many
        assert float(row["real_time"]) > 0
    table = lanewarp(*BENCH, env=german).stdout
    assert re.search(r" \d+\.\d", table)
    assert not re.search(r"\d,\d", table)


def test_every_file_of_the_report_is_the_same(lanewarp, german, tmp_path):
    # With this setting of a user's, Matplotlib would follow the locale.
    (tmp_path / "matplotlibrc").write_text("axes.formatter.use_locale: True\n")

    def report(variables):
        summary = lanewarp("report", FIXTURE, "--out=page", env=variables).stdout
        files = {path: path.read_bytes() for path in (tmp_path / "page").rglob("*") if path.is_file()}
        shutil.rmtree(tmp_path / "page")
        return summary, files

    (summary, files), (plain_summary, plain_files) = report(german), report(PLAIN)
    assert {".html", ".svg", ".csv", ".tex"} <= {path.suffix for path in files}
    assert summary == plain_summary
    assert [path.name for path in {*files, *plain_files} if files.get(path) != plain_files.get(path)] == []
