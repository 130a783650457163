"""`load`, `to_frame` and `advise`, which need no program."""

import gzip
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lanewarp
from lanewarp import cli
from lanewarp.report import spreadsheet
from machines import RECORDED, gather_times
from synthetic import cpu, make_document, write

ADD = {cpu("add", 1024, threads=1): 1e-6}


def test_the_import_needs_no_other_package():
    script = "import sys; sys.path += sys.argv[1:]; import lanewarp; lanewarp.InputError"
    subprocess.run([sys.executable, "-IS", "-c", script, f"{lanewarp.__path__[0]}/.."], check=True)
    assert all(hasattr(lanewarp, name) for name in dir(lanewarp))


def test_the_frame_has_the_cells_of_the_csv_file():
    run = lanewarp.load(RECORDED / "guide.json.gz")
    frame = run.to_frame()
    from_csv = pd.read_csv(io.StringIO(spreadsheet.cases_csv({"": run})), dtype={"threads": str})
    assert list(frame.columns) == list(from_csv.columns)
    pd.testing.assert_frame_equal(
        frame.dropna(axis=1, how="all"), from_csv.dropna(axis=1, how="all"), check_dtype=False
    )
    assert (frame.n.dtype, frame.seconds.dtype, frame.selectivity.dtype) == (np.int64, float, float)


def test_text_stays_text_and_several_runs_make_one_frame(tmp_path):
    paths = [
        write(tmp_path / f"{k}.json", make_document(ADD, label=label)) for k, label in enumerate(("=1", "NA"))
    ]
    frame = lanewarp.to_frame(paths[0], lanewarp.load(paths[1]))
    assert frame[["label", "threads", "seconds"]].to_numpy().tolist() == [
        ["=1", "1", 1e-6],
        ["NA", "1", 1e-6],
    ]


def test_a_run_without_times_has_an_empty_frame(tmp_path):
    frame = lanewarp.to_frame(write(tmp_path / "a.json", make_document({})))
    assert frame.empty
    assert tuple(frame.columns[: len(spreadsheet.COLUMNS)]) == spreadsheet.COLUMNS


def test_loading_warns_at_the_callers_line_of_what_has_no_row(tmp_path):
    document = make_document(ADD, complete=False, wrong=[{"name": "add/x", "reason": "out[3] is 7"}])
    with pytest.warns(lanewarp.LanewarpWarning) as caught:
        lanewarp.to_frame(write(tmp_path / "a.json", document))
    assert [str(one.message) for one in caught] == [
        "a.json: add/x gave a wrong result, and has no time: out[3] is 7",
        "a.json: the run did not finish",
    ]
    assert {one.filename for one in caught} == {__file__}


def test_a_run_is_saved_as_it_was_written(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    plain = write(tmp_path / "a.json", make_document(ADD)).read_bytes()
    packed = lanewarp.load("~/a.json").save("~/new/b.json.gz")
    assert gzip.decompress(packed.read_bytes()) == plain
    assert lanewarp.load(packed).save(tmp_path / "c.json").read_bytes() == plain


def test_advice_is_the_commands(tmp_path, capsys):
    path = write(tmp_path / "run.json", make_document(gather_times()))
    advice = lanewarp.advise(
        lanewarp.load(path), size=5e6, reuse=np.int64(10), resident=["indices"], table_size="n"
    )
    assert (advice.choice, advice.cpu_seconds) == ("gpu", pytest.approx(50e-3))
    command = ["advise", str(path), "--size=5e6", "--reuse=10", "--resident=indices"]
    cli.main(command)
    assert capsys.readouterr().out == f"{advice}\n"
    cli.main([*command, "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(advice.to_dict()))


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"data": "gpu"}, "valid: host, pinned, device"),
        ({"launch": "later"}, "valid: wait, queued, graph"),
        ({"size": 1.5}, "not a whole number"),
        ({"size": [8, 16]}, "not list"),
        ({"workload": ["gather", "add"]}, "not list"),
        ({"resue": 10}, "no axis 'resue'"),
        ({"table_size": 8, "axis": {"table-size": 16}}, "given twice"),
    ],
)
def test_a_wrong_question_is_refused(tmp_path, asked, cause):
    with pytest.raises(lanewarp.InputError, match=cause):
        lanewarp.advise(write(tmp_path / "run.json", make_document(gather_times())), **{"size": 5e6} | asked)


def test_a_run_shows_its_answer_its_failed_checks_and_its_chart(tmp_path):
    document = make_document(gather_times(), label="<b>&", wrong=[{"name": "add/x", "reason": "off"}])
    with pytest.warns(lanewarp.LanewarpWarning):
        run = lanewarp.load(write(tmp_path / "a.json", document))
    printed, page = str(run), run._repr_html_()
    for shown in (printed, page):
        assert "times as fast" in shown
        assert "1 case gave a wrong result, first add/x" in shown
    assert printed.startswith("<b>&\n")
    assert "&lt;b&gt;&amp;" in page
    assert page.count("data:image/png;base64,iVBOR") == 1
