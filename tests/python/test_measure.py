"""`lanewarp.measure`, with the real program."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import lanewarp
from synthetic import cpu, make_document, write

ROOT = Path(__file__).resolve().parents[2]
BRIEF = {"side": "cpu", "variant": "auto", "threads": 1, "benchmark_filter": "-probe"}
BRIEF |= {"benchmark_min_time": "1x", "benchmark_repetitions": 1}
VALUES = np.arange(1, 13)

pytestmark = pytest.mark.filterwarnings("ignore::lanewarp.LanewarpWarning")


@pytest.fixture(autouse=True)
def temporary(program, tmp_path, monkeypatch):
    """The folder of temporary files."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LANEWARP_PROGRAM", str(program))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path / "tmp"


def measure(**options):
    return lanewarp.measure(**BRIEF | options)


def only_case(**options):
    (case,) = measure(**options).cases
    return case.type, case.n, case.counters.get("checksum")


def warnings_of(**options):
    with pytest.warns(lanewarp.LanewarpWarning) as caught:
        found = only_case(**options)
    return found, "\n".join(str(one.message) for one in caught)


def stand_in(script):
    """A program that fails as the real one can, but on demand."""
    path = Path("stand-in").absolute()
    path.write_text(f"#!/bin/bash\nout=${{*: -1}}; out=${{out#--out=}}\n{script}\n")
    path.chmod(0o755)
    return path


def test_options_go_by_name_and_leave_nothing_behind(temporary):
    run = measure(
        workload="gather",
        type="f32",
        size=[1e3, "2^4"],
        table_size=np.int64(64),
        axis={"pattern": ["sequential"]},
        label="-a, b",
        wrapped=False,
        seed=None,
    )
    assert [(case.n, case.input_axes) for case in run.cases] == [
        (n, {"pattern": "sequential", "table-size": "64"}) for n in (16, 1000)
    ]
    assert run.label == "-a, b"
    assert str(temporary).encode() not in run.content
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("value", "type"),
    [
        (VALUES.astype(">f4"), "f32"),
        (np.repeat(VALUES[::-1], 2).astype(float)[::-2], "f64"),
        (np.asfortranarray(VALUES.reshape(3, 4).astype(np.int32)), "i32"),
        (np.ma.array(VALUES, dtype=np.float32), "f32"),
        (pd.Series(VALUES, index=VALUES[::-1], dtype="Int32"), "i32"),
        (pd.DataFrame({"price": VALUES}, dtype="Float32"), "f32"),
        (pd.Series(VALUES / 1).astype("category"), "f64"),
        ([1.0, *range(2, 13)], "f64"),
        ([[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]], "i32"),
    ],
)
def test_an_array_keeps_its_values_order_and_type(value, type):
    found, warned = warnings_of(workload="scan", inputs={"x": value})
    assert found == (type, 12, VALUES.cumsum().sum())
    assert "measured as" not in warned
    assert "so small" in warned  # the program's own


def test_a_table_or_paths_give_the_roles():
    np.save("a=b.npy", VALUES / 2)
    assert only_case(workload="add", inputs=pd.DataFrame({"x": VALUES / 2, "y": VALUES / 1})) == (
        "f64",
        12,
        117,
    )
    assert only_case(workload="add", inputs={"x": Path("a=b.npy"), "y": VALUES / 1}) == ("f64", 12, 117)
    assert only_case(workload="reduce", input="a=b.npy") == ("f64", 12, 39)


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ({"workload": "reduce", "inputs": VALUES}, "inputs is int64 and was measured as i32"),
        ({"workload": "reduce", "inputs": {"x": VALUES > 6}}, "is bool and was measured as i32"),
        (
            {"workload": "add", "inputs": {"x": VALUES.astype("f4"), "y": VALUES / 7}},
            "'x'] is float32 and was measured as f64",
        ),
        ({"workload": "gather", "inputs": VALUES, "type": "f32"}, "is int64 and was measured as i32"),
    ],
)
def test_another_type_than_the_arrays_own_gets_a_warning(options, warning):
    assert warning in warnings_of(**options)[1]


@pytest.mark.parametrize("format", ["csr", "csc", "coo", "lil", "dok"])
def test_a_sparse_matrix_gives_its_columns(format):
    matrix = scipy.sparse.coo_array([[1.0, 0, 2], [0, 3, 0], [4, 0, 5]]).asformat(format)
    inputs = {"indices": matrix, "table": [1.0, 10.0, 100.0]}
    assert only_case(workload="gather", inputs=inputs) == ("f64", 5, 212)


@pytest.mark.parametrize(
    "x",
    [np.ma.masked_equal([1, 99, 4], 99), pd.Series([1, None, 4], dtype="Int32"), [1, None, 4], [1, pd.NA, 4]],
)
def test_a_missing_value_is_refused_skipped_or_made_nan(x):
    options = {"workload": "add", "inputs": {"x": x, "y": [10, 20, 40]}}
    with pytest.raises(lanewarp.InputError, match=r"'x'\] has 1 missing value, the first at element 1"):
        measure(**options)
    found, warned = warnings_of(**options, missing="skip")
    assert found == ("i32", 2, 55)
    assert "leaves 2 of 3 elements in each of x, y" in warned
    found, warned = warnings_of(**options, missing="nan")
    assert found == ("f64", 3, None)
    assert "each becomes NaN" in warned


def test_skipping_never_moves_a_tables_entries():
    options = {"workload": "gather", "missing": "skip"}
    assert only_case(**options, inputs={"indices": [2, None, 1], "table": [1.0, 10.0, 100.0]}) == (
        "f64",
        2,
        110,
    )
    with pytest.raises(lanewarp.InputError, match="would move all later ones"):
        measure(**options, inputs={"indices": [0, 1], "table": pd.Series([1.0, np.nan, 3.0])})
    with pytest.raises(lanewarp.InputError, match="arrays of one length"):
        measure(workload="add", missing="skip", inputs={"x": [1, None], "y": "y.npy"})


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (pd.Series(["1", "2"]), "element 0 is '1'"),
        ([2**60 + 1, 0.5], "element 0: 1152921504606846977 would change"),
        ([Decimal("0.1")], "would change as float64"),
        (VALUES * 1j, "complex128"),
        (np.array(["2020-01-01"], "M8[D]"), "datetime64"),
        (pd.DataFrame({"a": [1], "b": [2]}), "one of its columns: a, b"),
        ([np.ma.masked_equal([1, 2], 2)], "lose their masks"),
        (None, "not an array"),
        ([], "^x.npy: it holds no values$"),
    ],
)
def test_what_is_no_array_of_numbers_is_refused(value, cause, temporary):
    with pytest.raises(lanewarp.InputError, match=cause):
        measure(workload="reduce", inputs={"x": value})
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sise": 8}, "^'--sise=8' is not an option; valid: .*--size"),
        ({"seed": [1, 2]}, "^--seed: '1,2' is not a whole number"),
        ({"size": []}, "the list is empty"),
        ({"benchmark_list_tests": True}, "measures nothing"),
    ],
)
def test_a_wrong_call_is_refused_and_an_older_result_is_kept(options, cause):
    older = write(Path("older.json"), make_document({})).read_bytes()
    with pytest.raises(lanewarp.InputError, match=cause):
        measure(**options, out="older.json")
    assert Path("older.json").read_bytes() == older


def test_a_failed_check_is_an_exception_that_has_the_other_cases():
    Path("mine.c").write_text(
        "#include <stddef.h>\nvoid reduce(size_t n, const float* x, float* sum) { *sum = x[n - 1]; }\n"
    )
    with pytest.raises(
        lanewarp.WrongResultError, match=r"1 case gave a wrong result:\n  reduce/cpu/mine"
    ) as caught:
        measure(workload="reduce", type="f32", size=100, with_="mine.c", variant=["auto", "mine"], quiet=True)
    assert [case.variant for case in caught.value.run.cases] == ["auto"]


@pytest.mark.parametrize(
    ("ending", "message"),
    [("echo 'lanewarp: the GPU fell over' >&2; exit 1", "^the GPU fell over"), ("kill -9 $$", "by signal 9")],
)
def test_a_failure_keeps_what_was_saved(ending, message):
    write(Path("saved.json"), make_document({cpu("add", 8): 1e-6}, complete=False))
    with pytest.raises(lanewarp.RunError, match=message) as caught:
        measure(program=stand_in(f'cp saved.json "$out"; echo "lanewarp: a note" >&2; {ending}'))
    (kept,) = re.findall(r"load\('(.*)'\)", caught.value.__notes__[0])
    assert Path(kept).read_bytes() == caught.value.run.content == Path("saved.json").read_bytes()


def test_progress_and_notes_show_unless_it_is_quiet(capsys):
    only_case(workload="reduce", inputs=VALUES)
    assert re.search(r"is x of reduce\n.* holds i64 .*\n\[0/1\] about", capsys.readouterr().err)
    only_case(workload="reduce", inputs=VALUES, quiet=True)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to Python alone", "as from a terminal"])
def test_an_interrupt_stops_the_program_and_keeps_its_rounds(send):
    options = BRIEF | {"workload": "reduce", "type": "f32", "size": 64, "out": "r.json"}
    options |= {"benchmark_repetitions": 100_000, "benchmark_min_time": "0.01s"}
    script = "import lanewarp, signal; signal.signal(2, signal.default_int_handler)"  # a runner may ignore it
    script += f"; lanewarp.measure(**{options})"
    env = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, env=env, start_new_session=True
    ) as python:
        while not Path("r.json").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                python.wait(0.05)
        send(python.pid, signal.SIGINT)
        said = python.communicate(timeout=60)[1]
    assert re.search(r"KeyboardInterrupt\nWhat was measured is kept: .*/r.json", said)
    run = lanewarp.load("r.json")
    assert (run.complete, len(run.cases)) == (False, 1)
    assert b'"seconds":' in run.content  # which only an orderly end writes
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)


def test_a_named_program_is_never_passed_over():
    with pytest.raises(lanewarp.ProgramNotFoundError, match="program names build/absent"):
        measure(program="build/absent")


@pytest.mark.parametrize("with_other_formats", [False, True])
def test_the_guides_examples_run(with_other_formats, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    examples = [one for one in examples if ("h5py" in one) == with_other_formats]
    if with_other_formats:
        pytest.importorskip("pyarrow")
        with pytest.importorskip("h5py").File("fields.h5", "w") as file:
            file["pressure"] = VALUES.reshape(3, 4) / 2
        pd.DataFrame({"fare": VALUES / 2, "tip": VALUES / 4}).to_parquet("trips.parquet")
    Path("results").symlink_to(ROOT / "results")
    for name, value in (("MIN_TIME", "1x"), ("REPETITIONS", "1"), ("FILTER", "/auto/.*threads:1")):
        monkeypatch.setenv(f"BENCHMARK_{name}", value)
    names = {"lanewarp": lanewarp, "pd": pd}
    exec("\n".join(examples), names)
    if with_other_formats:
        assert set(names["run"].to_frame().checksum) == {39}
    else:
        assert names["advice"].choice in ("cpu", "gpu", "tie")
        assert len(names["sums"]) > 10
