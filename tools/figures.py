"""Regenerates the charts in results/ and the tables in README.md and docs/ from the recorded runs.

python tools/figures.py            rewrites them
python tools/figures.py --check    names what is stale, and exits 1
"""

import argparse
import dataclasses
import hashlib
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts"))

import guide  # noqa: E402
from doc_tables import BLOCKS, calls_run, full_run, further_full_runs  # noqa: E402

from lanewarp import claims, results, text  # noqa: E402
from lanewarp.analysis import steps  # noqa: E402
from lanewarp.analysis.problems import leading_problems  # noqa: E402
from lanewarp.analysis.roofline import rooflines  # noqa: E402
from lanewarp.charts import energy, launches, roofline, rows, save, sweeps  # noqa: E402
from lanewarp.charts.style import Chart  # noqa: E402
from lanewarp.claims.charts import chart_for  # noqa: E402
from lanewarp.errors import InputError  # noqa: E402
from lanewarp.model import Run  # noqa: E402
from lanewarp.report.table import markdown  # noqa: E402

_BLOCK = re.compile(r"(<!-- figures: (\S+)(?: (\S+))? -->).*?(<!-- /figures -->)", re.DOTALL)
_SOURCE = re.compile(r"(<!-- source: (\S+) ([\w ]+) -->).*?(<!-- /source -->)", re.DOTALL)


def _charts_of_full(run: Run) -> list[Chart | None]:
    charts = [sweeps.overview(run), rows.shared_memory_gain(run)]
    for problem in leading_problems(run):
        charts.append(sweeps.throughput(run, problem))
        charts.append(rows.step_chart(run, problem, steps.step_sizes(run, problem)[0], "steps"))
    if any(case.claim for case in run.cases):
        charts += [chart_for(run, finding) for finding in claims.judge(run)]
    return charts


def _charts(folder: Path) -> Iterator[tuple[Run, Chart]]:
    run = full_run(folder)
    yield from ((run, chart) for chart in _charts_of_full(run) if chart)
    for part, run in further_full_runs(folder).items():
        if chart := sweeps.overview(run):
            yield run, dataclasses.replace(chart, name=f"{chart.name}-{part}")
    if (folder / "calls.json.gz").exists():
        run = calls_run(folder)
        adds = (problem for problem in leading_problems(run) if problem.workload == "add")
        yield from ((run, chart) for problem in adds if (chart := launches.call_times(run, problem)))
    if (path := folder / "energy.json.gz").exists() and (chart := energy.chart(run := results.load(path))):
        yield run, chart
    if (path := folder / "polynomial.json.gz").exists():
        run = results.load(path)
        yield from ((run, chart) for one in rooflines(run) if (chart := roofline.chart(run, one)))


def _stale_charts(folder: Path, rewrite: bool) -> Iterator[Path]:
    """An SVG's bytes vary with fonts and Matplotlib, so it is judged by a stamp of its data and its title."""
    wanted = set()
    for run, chart in _charts(folder):
        digest = hashlib.sha256(f"{run.sha256} {chart.title}".encode()).hexdigest()
        stamp = f"<!-- lanewarp: {digest} -->\n".encode()
        wanted.add(path := folder / "charts" / f"{text.slug(chart.name)}.svg")
        if not (path.exists() and path.read_bytes().endswith(stamp)):
            yield path
        if rewrite:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(save.render(save.Drawing(chart, run.label), ["svg"])["svg"] + stamp)
    for path in sorted(set(folder.glob("charts/*.svg")) - wanted):
        if b"<!-- lanewarp: " in path.read_bytes():
            yield path
            if rewrite:
                path.unlink()


def _stale_pages(root: Path, machines: Sequence[Path], rewrite: bool) -> Iterator[Path]:
    def block(match: re.Match[str]) -> str:
        if match[2] not in BLOCKS:
            raise InputError(f"'{match[2]}' is not a block; valid: {', '.join(BLOCKS)}")
        if not match[3] and len(machines) != 1:
            raise InputError(
                f"{match[1]} needs a folder of results/ after its name: {len(machines)} have a run"
            )
        folder = root / "results" / match[3] if match[3] else machines[0]
        return f"{match[1]}\n{markdown(BLOCKS[match[2]](folder))}{match[4]}"

    def source(match: re.Match[str]) -> str:
        return f"{match[1]}\n{guide.excerpt(root, match[2], match[3].split())}{match[4]}"

    for path in (*root.glob("README.md"), *sorted(root.glob("docs/*.md"))):
        old = path.read_text(encoding="utf-8")
        if (new := _SOURCE.sub(source, _BLOCK.sub(block, old))) != old:
            yield path
            if rewrite:
                path.write_text(new, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="change nothing")
    parser.add_argument("--root", type=Path, default=ROOT, help="the checkout")
    arguments = parser.parse_args()
    machines = sorted(path.parent for path in arguments.root.glob("results/*/full.json.gz"))
    try:
        stale = [path for folder in machines for path in _stale_charts(folder, not arguments.check)]
        stale += _stale_pages(arguments.root, machines, not arguments.check)
    except InputError as error:
        print(f"figures: {error}", file=sys.stderr)
        return 2
    for path in stale:
        print(f"{'stale' if arguments.check else 'updated'}: {path.relative_to(arguments.root)}")
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
