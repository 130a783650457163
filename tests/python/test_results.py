"""Reading result files, and the statistics and text that everything else rests on."""

import gzip
import json
import statistics
from pathlib import Path

import pytest

from lanewarp import cli, results, stats, text
from lanewarp.stats import Estimate
from synthetic import cpu, load, make_document, write

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.json.gz"


def test_a_real_file_of_format_1_is_read():
    name = "reduce/cpu/sse2/f32/n:4096/threads:1/cache:hot"
    rows = [
        row for row in json.loads(gzip.decompress(FIXTURE.read_bytes()))["benchmarks"] if row["name"] == name
    ]
    run = results.load(FIXTURE)
    (case,) = run.select(variant="sse2", n=4096)
    assert (run.label, run.gpu, case.name, case.counters["bytes"]) == ("Fixture", None, name, 16384)
    assert case.seconds.value == pytest.approx(1e-9 * statistics.median(row["real_time"] for row in rows))


def bad_files():
    good = make_document({cpu("add", 1024): 1e-6})
    raw = json.dumps(good).encode()
    return {
        "empty": b"",
        "truncated or damaged": raw[:-40],
        "gzip data is truncated": gzip.compress(raw)[:-20],
        "not a lanewarp result": b'{"context": {}, "benchmarks": []}',
        "dry run": json.dumps(make_document({}, dry_run=True)).encode(),
        "newer": json.dumps(good | {"context": {"lanewarp_format": "2"}}).encode(),
        "not a positive number": json.dumps(make_document({cpu("add", 8): [0.0]})).encode(),
        "run_type 'Iteration'": raw.replace(b'"iteration"', b'"Iteration"', 1),
        "not the name of a case": raw.replace(b"/cache:hot", b""),
    }


@pytest.mark.parametrize("cause", bad_files())
@pytest.mark.parametrize("command", ["report {0} --out {0}.d", "compare {0} {0}", "advise {0} --size 8"])
def test_a_bad_file_gets_one_line(cause, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("bad.json").write_bytes(bad_files()[cause])
    assert cli.main(command.format("bad.json").split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("lanewarp: bad.json: ")
    assert cause in line


def test_control_characters_do_not_get_in(tmp_path):
    assert results.load(write(tmp_path / "a.gz", make_document({}, label="a\x1b[2J\nb"))).label == "a [2J b"


@pytest.mark.parametrize(("count", "bounds"), [(5, None), (6, (1, 6)), (9, (2, 8)), (20, (6, 15))])
def test_the_interval_is_the_sign_tests(count, bounds):
    assert stats.median(range(1, count + 1)).bounds == bounds


def test_counts_are_read_as_the_program_reads_them():
    typed = ["1000003", "5e6", "2^20", "1.1M", "0", "1.5", "-4", "nan", "1e99"]
    assert list(map(text.parse_count, typed)) == [1000003, 5_000_000, 1 << 20, 1_100_000, *[None] * 5]


def test_an_interval_keeps_the_medians_unit():
    assert text.seconds_with_interval(stats.Estimate(1.01e-3, 9.9e-4, 1.2e-3)) == "1.01 ms (0.990 to 1.20)"


def test_energy_is_read_from_the_rows_that_have_it():
    once, each, never = (cpu("add", n) for n in (1, 2, 3))
    document = make_document({once: 1.0, each: 1.0, never: 1.0}, {once: {"joules": 2, "gpu_joules": 2}})
    for k, row in enumerate(document["benchmarks"][10:16]):
        row |= {"joules": 1 + k, "cpu_joules": 1, "gpu_joules": k}
    cases = load(document).cases
    assert [case.joules for case in cases] == [Estimate(2), Estimate(3.5, 1, 6), None]
    assert [case.meters for case in cases] == [("gpu",), ("cpu", "gpu"), ()]
