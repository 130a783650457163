import csv
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lanewarp import cli, results
from lanewarp.charts import save
from lanewarp.report import page
from lanewarp.report.first_screen import first_screen
from lanewarp.report.table import Table, latex, latex_paragraph
from machines import RECORDED, gather_times
from synthetic import WORKLOADS, cpu, gpu, make_document, make_run, write

ROOT = Path(__file__).parents[2]
LABEL = r"=1+1 <script>x</script> $\bad{$ & 50% #_| é中"


def report(folder, *arguments):
    assert cli.main(["report", *map(str, arguments), "--out", str(folder)]) == 0
    return folder


def words_of(svg):
    return " ".join(one.text for one in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text"))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("checkout") / "results/test/full.json.gz"
    return write(path, make_document(gather_times(), label=LABEL, warnings=["it was hot"]))


@pytest.fixture(scope="module")
def folder(recorded, tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), recorded)


def test_the_same_input_gives_the_same_bytes_and_a_summary(recorded, folder, tmp_path, capsys):
    def contents(top):
        return {path.relative_to(top): path.read_bytes() for path in top.rglob("*.*")}

    assert contents(report(tmp_path, recorded)) == contents(folder)
    printed = " ".join(capsys.readouterr().out.split())
    assert "gather f32 2^24 hot CPU avx512, 8 threads 16.8 ms (16.7 to 16.9) 12.0" in printed
    assert "94.4 (94.4 to 94.4) GPU" in printed
    assert "warning: it was hot" in printed


def test_the_page_loads_nothing_and_its_links_lead_to_files(folder):
    html = (folder / "index.html").read_text()
    assert {source[:5] for source in re.findall(r'src="([^"]*)"', html)} == {"data:"}
    links = re.findall(r'<a href="([^#"][^"]*)"', html)
    assert "charts/winner-gather-f32.pdf" in links
    assert all((folder / link).is_file() for link in links)


def test_text_stays_text(folder):
    assert "<script>" not in (folder / "index.html").read_text()
    assert LABEL in words_of(folder / "charts/throughput-gather-f32.svg")
    assert r"&lt;script&gt;x&lt;/script&gt; \$\\bad{\$" in (folder / "tables/headline.md").read_text()


def test_the_csv_and_the_citation(recorded, folder):
    rows = {row["name"]: row for row in csv.DictReader((folder / "cases.csv").read_text().splitlines())}
    row = rows[cpu("gather", 1024)]
    assert rows.keys() == gather_times().keys()
    assert (row["label"], row["seconds"], row["gb_per_second"]) == (f"'{LABEL}", "1.024e-06", "12")
    assert (row["pattern"], row["table_size"], row["threads"], row["scope"]) == ("random", "n", "all", "")
    manual = (ROOT / "docs/reports.md").read_text()
    assert [column for column in row if f"`{column}`" not in manual] == []
    assert hashlib.sha256(recorded.read_bytes()).hexdigest() in (folder / "citation.bib").read_text()


def test_another_machines_gpu_is_labelled_and_wins_nothing(recorded, tmp_path, capsys):
    local = write(tmp_path / "result.json", make_document({cpu("gather", 4096): 1.0}, has_gpu=False))
    report(tmp_path, local, "--without-gpu-show", recorded.parents[1])
    for name in ("throughput", "steps"):
        words = words_of(tmp_path / f"charts/{name}-gather-f32.svg")
        assert "GPU in another machine" in words
        assert "win" not in words
    printed = capsys.readouterr().out
    assert "also show the GPU of another machine" in printed
    assert "speed-up" not in printed + (tmp_path / "index.html").read_text()


@pytest.mark.parametrize("name", ["own", "gather"])
def test_a_users_loop_is_not_said_to_show_another_machines_gpu(recorded, tmp_path, capsys, name):
    workloads = {name: WORKLOADS["gather"] | {"loop": {"file": "own.c"}}}
    document = make_document({cpu(name, 4096): 1.0}, has_gpu=False, workloads=workloads)
    local = write(tmp_path / "result.json", document)
    report(tmp_path, local, "--without-gpu-show", recorded.parents[1], "--formats", "svg")
    assert "another machine" not in capsys.readouterr().out + (tmp_path / "index.html").read_text()


def test_only_the_chosen_formats_are_written_and_linked(tmp_path):
    report(tmp_path, write(tmp_path / "a.json", make_document({cpu("add", 64): 1.0})), "--formats", "png")
    assert {path.suffix for path in tmp_path.glob("charts/*")} == {".png"}
    assert set(re.findall(r'href="charts/[^"]*(\.\w+)"', (tmp_path / "index.html").read_text())) == {".png"}


def test_the_first_screen_names_the_winners():
    times = {}
    for workload, on_device, from_host in (("reduce", 0.1, 4.0), ("add", 0.05, 2.0), ("scan", 0.2, 0.5)):
        for n in (1024, 4096):
            times[cpu(workload, n)] = 1.0
            times[gpu(workload, n)] = on_device if n > 1024 else 3.0
            times[gpu(workload, n, scope="pageable", transfer="copy")] = from_host
    screen = first_screen(make_run(times))
    assert screen.sentences == [
        "Each side's best variant is compared at 2^12 elements (f32, hot cache).",
        "With the data on the device, the GPU wins all 3 loops, 5.00 to 20.0 times as fast. It wins from "
        "2^12 elements on.",
        "From ordinary host memory with plain copies, the GPU wins scan, 2.00 times as fast; the CPU wins "
        "reduce and add, 2.00 to 4.00 times as fast.",
    ]
    assert "the GPU wins 3 of 3 loops" in screen.drawing.chart.title


def test_several_files_are_side_by_side_and_never_paired(tmp_path):
    one = write(tmp_path / "a.json", make_document({cpu("add", 64): [1.0]}, complete=False))
    other = write(tmp_path / "b.json", make_document({gpu("add", 64): 0.1}))
    html = (report(tmp_path, one, other) / "index.html").read_text()
    assert "did not finish" in html
    assert "speed-up" not in html
    assert "(b.json)" in words_of(tmp_path / "charts/machines-add-f32.svg")


def test_an_input_is_never_overwritten(tmp_path):
    path = write(tmp_path / "cases.csv", make_document({}))
    before = path.read_bytes()
    assert cli.main(["report", str(path), "--out", str(tmp_path)]) == 2
    assert path.read_bytes() == before


@pytest.fixture
def typeset(tmp_path):
    """Sets tables in an article, and gives the log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def run(tables, preamble=""):
        body = "\n\n".join(f"\\noindent\n{table}" for table in tables)
        source = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\\end{{document}}"
        (tmp_path / "a.tex").write_text(source)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


def test_the_tables_compile(typeset, folder):
    every_letter = "".join(map(chr, range(32, 384))) + LABEL
    tables = [path.read_text() for path in folder.glob("tables/*.tex")]
    tables.append(latex(Table("", "", ["[a]"], [["*b"], ["[c]"], [every_letter]])))
    assert "Output written" in typeset(tables)


def test_with_graphicx_the_tables_fit_the_line(typeset, folder):
    tables = [path.read_text() for path in folder.glob("tables/*.tex")]
    tables.append(latex(Table("", "", ["case", "why"], [[gpu("gather", 2**28), "too slow"]])))
    assert r"Overfull \hbox" not in typeset(tables, r"\usepackage{graphicx}")


def test_a_long_word_does_not_break_within_a_power():
    assert re.findall(r"\$2\^\{(\d+)\}\$", latex_paragraph("2^10,2^12,2^14,2^16,2^18")) == [
        "10",
        "12",
        "14",
        "16",
        "18",
    ]


def test_a_chosen_table_fits_a_column(typeset, recorded, tmp_path):
    options = "--rows label,n --columns scope --value time --width 3.3in --out"
    assert cli.main(["table", str(recorded), *options.split(), str(tmp_path / "chosen.tex")]) == 0
    log = typeset([r"\begin{minipage}{3.31in}\input{chosen}\end{minipage}"], r"\usepackage{graphicx}")
    assert r"Overfull \hbox" not in log


@pytest.mark.parametrize("layout", ["", r"\twocolumn"])
def test_the_method_and_the_citation_compile_and_stay_in_the_margins(typeset, tmp_path, layout):
    own = {
        "label": LABEL,
        "command": "lanewarp --size 2^10:2^28 --out a_b.json",
        "warnings": [gpu("gather", 2**28)],
    }
    report(tmp_path, write(tmp_path / "a_b.json", make_document({}, **own)))
    body = [layout + r"\input{method.txt}\nocite{*}\bibliographystyle{plain}\bibliography{citation}"]
    typeset(body)
    subprocess.run(["bibtex", "a"], cwd=tmp_path, capture_output=True, check=True)
    log = typeset(body)
    assert "(./a.bbl" in log
    assert r"Overfull \hbox" not in log
    assert r"x86\_64" in (tmp_path / "method.txt").read_text()


@pytest.fixture(scope="module")
def real_page(tmp_path_factory):
    """Of the recorded run, whose tables are the widest. Its first chart stands in for all."""
    planned = page.plan({"H200": results.load(RECORDED / "full.json.gz")})
    image = save.render(planned.drawings[0], ["svg"])["svg"]
    path = tmp_path_factory.mktemp("page") / "index.html"
    path.write_text(page.html(planned, defaultdict(lambda: image), []))
    return path


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_fits_a_browser(real_page, width, tmp_path):
    # In a frame, since a headless window cannot be as narrow as a phone. There a table may scroll.
    (tmp_path / "frame.html").write_text(f"""<iframe src="{real_page.as_uri()}" width={width}
        height=800 onload="const page = this.contentDocument, root = page.documentElement;
        page.querySelectorAll('details').forEach(one => one.open = true); document.title = [
          root.scrollWidth <= root.clientWidth, [...page.images].every(image => image.naturalWidth > 0),
          page.querySelector('div.first img').getBoundingClientRect().bottom < 800, {width} < 600 ||
          [...page.querySelectorAll('.scroll')].every(one => one.scrollWidth <= one.clientWidth)
        ]"></iframe>""")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" if os.geteuid() == 0 else ""
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    done = subprocess.run([*command, (tmp_path / "frame.html").as_uri()], capture_output=True, timeout=60)
    assert b"<title>true,true,true,true</title>" in done.stdout


def figures(*arguments):
    command = [sys.executable, ROOT / "tools/figures.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_stale_figures_are_found(tmp_path):
    path = write(tmp_path / "results/test/full.json.gz", make_document(gather_times()))
    (tmp_path / "README.md").write_text("a\n<!-- figures: headline -->\nold\n<!-- /figures -->\nb\n")
    assert figures("--root", tmp_path).returncode == 0
    assert (
        "| gather, f32, 2^24 | 16.8 ms (16.7 to 16.9) | 94.4 (94.4 to 94.4) |"
        in (tmp_path / "README.md").read_text()
    )
    assert figures("--root", tmp_path, "--check").returncode == 0
    write(path, make_document(gather_times() | {cpu("gather", 2**24): 1.0}))
    done = figures("--root", tmp_path, "--check")
    assert (done.returncode, "README.md" in done.stdout, "steps-gather" in done.stdout) == (1, True, True)


@pytest.mark.skipif(not any(ROOT.glob("results/*/full.json.gz")), reason="results/ holds no run")
def test_code_in_the_docs_follows_its_source(tmp_path):
    (tmp_path / "a.cpp").write_text(
        "int g() {\n}\n\n/// Why.\ntemplate <class T>\nT f(T x) {\n  if (x) {\n  }\n}\n"
    )
    (readme := tmp_path / "README.md").write_text("<!-- source: a.cpp f -->\n<!-- /source -->\n")
    assert figures("--root", tmp_path, "--check").returncode == 1
    assert figures("--root", tmp_path).returncode == 0
    assert "```cpp\n/// Why.\ntemplate <class T>\nT f(T x) {\n  if (x) {\n  }\n}\n```" in readme.read_text()
    (tmp_path / "a.cpp").write_text("int g() {\n}\n")
    assert "defines no function f" in figures("--root", tmp_path).stderr


def test_the_figures_in_the_docs_are_current():
    done = figures("--check")
    assert done.returncode == 0, f"run python tools/figures.py\n{done.stdout}{done.stderr}"
