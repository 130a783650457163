"""A file of a later release, with names that this one has never heard of."""

import json
import re

import pytest

import lanewarp
from lanewarp import cli
from machines import gather_times
from synthetic import make_document, write

CHANGES = {
    "type": ("/f32/", "/half/"),
    "sized type": ("/f32/", "/bf16/"),
    "workload": ('"gather', '"fft'),
    "undescribed workload": ('"gather/', '"fft/'),
    "scope": ("scope:call", "scope:managed"),
    "transfer": ("transfer:copy", "transfer:direct"),
    "variant": ("/tuned/", "/tensor/"),
    "role": ('"ours"', '"oracle"'),
    "axis": ("/cache:hot", "/numa:far/cache:hot"),
    "axis of one side": ("/scope:call", "/scope:call/streams:4"),
    "cache": ("cache:hot", "cache:warm"),
    "team": ("/threads:all/", "/threads:all/team:tasks/"),
    "extent": ('"streamed"', '"tiled"'),
    "access": ('"in"', '"atomic"'),
    "probe": ("probe/upload", "probe/triad"),
}
NOW = json.dumps(make_document(gather_times()))


@pytest.fixture
def later(tmp_path):
    def changed(old, new):
        assert old in NOW
        (tmp_path / "later.json").write_text(NOW.replace(old, new))
        return tmp_path / "later.json"

    return changed


@pytest.mark.parametrize("change", CHANGES)
def test_it_opens_whole(later, change):
    path = later(*CHANGES[change])
    assert len(lanewarp.load(path).to_frame()) == len(gather_times())
    for command in ("claims {0}", "targets {0}", "compare {0} {0} --fail-on-slower 5"):
        assert cli.main(command.format(path).split()) == 0


def test_it_is_drawn_and_tabled(tmp_path, monkeypatch):
    """All in one file, since a report takes seconds."""
    document = json.loads(NOW.replace('"ours"', '"oracle"').replace('"streamed"', '"tiled"', 1))
    for old, new in CHANGES.values():
        document["benchmarks"] += json.loads(NOW.replace(old, new))["benchmarks"]
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "later.json", document)
    for command in (
        "report later.json --out page --formats none",
        "plot later.json --x n --y time --series type --where workload=gather --out figure.svg",
        "table later.json --rows type --columns scope --value time --where workload=gather --out table.csv",
    ):
        assert cli.main(command.split()) == 0
    assert {"half", "managed"} <= set(re.findall(r"\w+", (tmp_path / "table.csv").read_text()))
    assert "fft" in (tmp_path / "page/index.html").read_text()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("type", "how large an element of the type half is"),
        ("extent", "which is in and tiled"),
        ("access", "which is atomic and whole"),
        ("undescribed workload", "no fft with the default input"),
        ("axis", "it has: numa:far"),
        ("cache", "it has: f32 warm"),
    ],
)
def test_advice_that_needs_the_meaning_is_refused(later, change, cause, capsys):
    assert cli.main(["advise", str(later(*CHANGES[change])), "--size=5e6"]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "change", ["sized type", "workload", "scope", "transfer", "variant", "role", "probe"]
)
def test_other_advice_is_given(later, change):
    assert lanewarp.advise(later(*CHANGES[change]), size=5e6).cpu_seconds == pytest.approx(5e-3)


def test_a_further_type_does_not_become_the_default(tmp_path):
    times = gather_times()
    times |= {name.replace("/f32/", "/bf16/"): seconds for name, seconds in times.items()}
    (tmp_path / "both.json").write_text(json.dumps(make_document(times)))
    assert lanewarp.advise(tmp_path / "both.json", size=5e6).type == "f32"


def test_a_further_side_is_refused_by_name(later):
    with pytest.raises(lanewarp.InputError, match=r"does not know the side 'npu'.*update lanewarp"):
        lanewarp.load(later("/gpu/", "/npu/"))
