"""The tables that tools/figures.py puts into README.md and docs/, each from a folder of results/."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import guide
import repeatability

from lanewarp import claims, results, stats, text
from lanewarp.analysis import holdout, targets
from lanewarp.analysis.crossover import Duel, crossovers
from lanewarp.analysis.goals import IRREGULAR
from lanewarp.analysis.problems import (
    BACK_TO_BACK,
    CALL,
    PLACES,
    Place,
    best,
    leading_problems,
    problems,
    sizes,
)
from lanewarp.analysis.roofline import rooflines
from lanewarp.model import Run
from lanewarp.report import arithmetic, citation, sections, tables
from lanewarp.report.energy import energy_table
from lanewarp.report.table import Table
from lanewarp.stats import Estimate

_ONE_THREAD: dict[str, object] = {"threads": 1}
_ALL_THREADS: dict[str, object] = {"threads": "all", "team": "forked"}
_COLD_KERNEL: dict[str, object] = {"scope": "kernel", "cache": "cold"}


def _headline(runs: Sequence[Run]) -> Table:
    """One row for each workload."""
    lines = []
    leading = [(run, problem) for run in runs for problem in leading_problems(run)]
    for run, problem in leading:
        n = tables.headline_size(run, problem)
        if cpu := best(run, problem, None).get(n):
            cells = []
            for place in tables.HEADLINE_PLACES:
                gpu = best(run, problem, place).get(n)
                duel = Duel(cpu, gpu) if gpu else None
                mark = f", {duel.winner}" if duel and duel.winner not in ("cpu", "gpu") else ""
                cells.append(f"{text.with_interval(duel.speedup)}{mark}" if duel else "-")
            found = crossovers(run, problem).get(CALL)
            what = f"{problem.name}, {problem.type}, {text.size(n)}"
            lines.append(
                [
                    what,
                    text.seconds_with_interval(cpu.seconds),
                    *cells,
                    tables.bracket(found) if found else "-",
                ]
            )
    header = [
        "loop",
        "CPU time",
        "GPU speed-up, data on device",
        *map(str, tables.HEADLINE_PLACES[1:]),
        "crossover, data on device",
    ]
    caches = " and ".join(dict.fromkeys(problem.cache for _, problem in leading))
    note = (
        f"{runs[0].label}. Each side's best variant, {caches} cache. Medians, with 95% intervals in brackets."
    )
    return Table("headline", "", header, lines, note)


def full_run(folder: Path) -> Run:
    return results.load(folder / "full.json.gz")


def further_full_runs(folder: Path) -> dict[str, Run]:
    """The preset may be recorded in several files, each with some workloads: full-PART.json.gz, by PART."""
    paths = sorted(folder.glob("full-*.json.gz"))
    return {path.name.removeprefix("full-").removesuffix(".json.gz"): results.load(path) for path in paths}


def _steps(workload: str, folder: Path) -> Table:
    name = "guide-irregular" if workload in IRREGULAR else "guide"
    return guide.steps_table(results.load(folder / f"{name}.json.gz"), workload)


def _best_of_each(run: Run) -> Table:
    return tables.best_of_each(run, leading_problems(run))


def _crossovers(run: Run) -> Table:
    return tables.crossover_table(run, leading_problems(run))


def _all_crossovers(run: Run) -> Table:
    return tables.crossover_table(run, [one for one in problems(run) if len(sizes(run, one)) > 1])


def _peer_run(folder: Path) -> Run:
    return results.load(folder / "peers.json.gz")


def _targets(folder: Path) -> Table:
    return Table("targets", "", *targets.table(_peer_run(folder)))


def _peers(run: Run) -> Table:
    """Each side's widest or tuned kernel against its peer, in L1 and at the largest size."""
    columns: dict[str, dict[str, object]] = {
        "CPU, 2^11, one thread": {"n": 2**11, **_ONE_THREAD},
        "CPU, 2^28, all threads": {"n": 2**28, **_ALL_THREADS},
        "GPU, 2^16, graph": {"n": 2**16, "scope": "graph"},
        "GPU, 2^28, cold kernel": {"n": 2**28, **_COLD_KERNEL},
    }
    lines = []
    for workload in dict.fromkeys(problem.workload for problem in problems(run)):
        line = [workload]
        for where in columns.values():
            cases = run.select(None, workload=workload, type="f32", **where)
            by_role = {case.role: case for case in cases if run.has_default_input(case)}
            peer, ours = by_role["peer"], by_role["ours"]
            line.append(f"{text.with_interval(peer.seconds / ours.seconds)}; {peer.way}")
        lines.append(line)
    return Table("peers", "", ["f32", *columns], lines)


def _cpu_targets(run: Run) -> Table:
    header, lines = targets.table(run)
    return Table("cpu-targets", "", header[1:], [line[1:] for line in lines if line[0] == "CPU"])


def _against_peers(runs: list[Run], columns: dict[str, dict[str, object]], corner: str) -> Table:
    """The peer's time over ours, for each input in its workload's first type."""
    lines = []
    for run in runs:
        types = {problem.workload: problem.type for problem in leading_problems(run)}
        for problem, cases in problems(run).items():
            pairs = (
                {case.role: case for case in cases if case.matches(**where)} for where in columns.values()
            )
            cells = [
                text.with_interval(pair["peer"].seconds / pair["ours"].seconds)
                if {"peer", "ours"} <= pair.keys()
                else ""
                for pair in pairs
            ]
            if problem.type == types[problem.workload] and any(cells):
                lines.append([problem.name, *cells])
    return Table("against-peers", "", [corner, *columns], _merged(lines))


def _merged(lines: list[list[str]]) -> list[list[str]]:
    """An input's hot and cold cases are two problems, and one line."""
    by_name: dict[str, list[str]] = {}
    for line in lines:
        by_name[line[0]] = [old or new for old, new in zip(by_name.get(line[0], line), line, strict=True)]
    return list(by_name.values())


def _irregular_run(folder: Path) -> Run:
    return results.load(folder / "irregular.json.gz")


def _irregular(folder: Path) -> Table:
    columns = {
        "CPU, 2^14, one thread": {"n": 2**14, **_ONE_THREAD},
        "CPU, 2^24, all threads": {"n": 2**24, **_ALL_THREADS},
        "GPU, 2^24, cold kernel": {"n": 2**24, **_COLD_KERNEL},
        "GPU, 2^28, cold kernel": {"n": 2**28, **_COLD_KERNEL},
    }
    return _against_peers([_irregular_run(folder)], columns, "f32; i32 keys")


def _irregular_inputs(folder: Path) -> Table:
    runs = [results.load(folder / f"{name}.json.gz") for name in ("bcsstk13", "lulesh")]
    columns = {
        "CPU, one thread": _ONE_THREAD,
        "CPU, all threads": _ALL_THREADS,
        "GPU, cold kernel": _COLD_KERNEL,
    }
    return _against_peers(runs, columns, "the matrix in f64, LULESH in f32")


def calls_run(folder: Path) -> Run:
    return results.load(folder / "calls.json.gz")


def _brackets(run: Run, places: Sequence[Place]) -> Table:
    lines = []
    for problem in leading_problems(run):
        found = crossovers(run, problem)
        lines.append([f"{problem.name}, {problem.type}", *(tables.bracket(found[place]) for place in places)])
    return Table("brackets", "", ["crossover", *map(str, places)], lines)


def _mapped(run: Run) -> Table:
    places = [place for place in PLACES if place.scope == "pinned"]
    lines = [
        [
            problem.name,
            text.size(n),
            *(text.seconds_with_interval(best(run, problem, place)[n].seconds) for place in places),
        ]
        for problem in leading_problems(run)
        for n in (min(sizes(run, problem)), max(sizes(run, problem)))
    ]
    return Table("mapped", "", ["f32", "size", *map(str, places)], lines)


def _own_loop(run: Run) -> Table:
    """The docs' loop `when` against the built-in workload that it restates."""
    lines = []
    for own in run.select(workload="when"):
        where = {"threads": "all", "team": "forked"} if own.side == "cpu" else {"scope": "call"}
        if not own.matches(**where):
            continue
        for built_in in run.select(workload="cond_add", side=own.side, n=own.n, **where):
            times = (text.seconds(case.seconds.value) for case in (built_in, own))
            ratio = text.with_interval(own.seconds / built_in.seconds)
            lines.append([own.side.upper(), own.variant, text.size(own.n), *times, ratio])
    header = ["side", "variant", "size", "cond_add", "when", "when over cond_add"]
    return Table("own-loop", "", header, sorted(lines, key=lambda line: line[0]), f"{run.label}.")


def _functions(folder: Path) -> Table:
    runs = [results.load(folder / f"{name}.json.gz") for name in ("heat", "csr_product")]
    lines = []
    for run in runs:
        for problem in leading_problems(run):
            n = tables.headline_size(run, problem)
            cpu, found = best(run, problem, None)[n], crossovers(run, problem)
            for place in (CALL, *tables.HEADLINE_PLACES[1::2]):
                gpu = best(run, problem, place)[n]
                times = (
                    f"{text.seconds(case.seconds.value)}, {tables.share(run, case)}" for case in (cpu, gpu)
                )
                crossover = tables.bracket(found[place]) if len(sizes(run, problem)) > 1 else ""
                speedup = text.with_interval(Duel(cpu, gpu).speedup)
                lines.append([f"{problem.workload}, n = {n:,}", str(place), *times, speedup, crossover])
    header = [
        "f64",
        "scope",
        "CPU, and share of its limit",
        "ported, likewise",
        "GPU speed-up",
        "crossover in n",
    ]
    return Table("functions", "", header, lines, "Medians, with 95% intervals in brackets.")


def _ports(folder: Path) -> Table:
    lines = []
    for name in ("add", "reduce"):
        run = results.load(folder / f"plain-{name}.json.gz")
        for ported in run.select(variant="ported"):
            (tuned,) = run.select(variant="tuned", n=ported.n, scope=ported.axes["scope"])
            times = (text.seconds(case.seconds.value) for case in (tuned, ported))
            ratio = text.with_interval(tuned.seconds / ported.seconds)
            lines.append([f"{name}, {text.size(ported.n)}", ported.axes["scope"], *times, ratio])
    return Table("ports", "", ["f32, cold", "scope", "tuned", "ported", "tuned's time over ported's"], lines)


def _smaller_cards(folder: Path) -> Table:
    runs = [results.load(path) for path in sorted(folder.glob("as-*.json.gz"))]
    sizes_run = sorted({case.n for case in runs[0].select(variant="tuned")})
    lines = []
    for run in runs:
        card = run.settings["machine.gpu.limited_to"].partition("GeForce ")[2]
        for problem in problems(run):
            where = {"workload": problem.workload, "type": problem.type}
            ours, peers = (
                {case.n: case for case in run.select(None, variant=name, **where)}
                for name in ("tuned", "vendor")
            )
            ratios = (text.with_interval(peers[n].seconds / ours[n].seconds) for n in sizes_run)
            lines.append([card, f"{problem.workload}, {problem.type}", *ratios])
    note = "The vendor's time over ours, cold, in the scope kernel. Medians, with 95% intervals in brackets."
    return Table("smaller-cards", "", ["limits of", "loop", *map(text.size, sizes_run)], lines, note)


def _reading(path: Path) -> Table:
    """From what tools/read_speed.py printed."""
    record = json.loads(path.read_text())
    lines = []
    for row in record["rows"]:
        seconds = stats.median(row["seconds"])
        rate = Estimate.exact(row["file_bytes"] / 1e6) / seconds
        ratio = stats.median(row["peer_seconds"]) / seconds
        amounts = (f"{row['values']:,}", text.byte_count(row["file_bytes"]))
        lines.append(
            [
                row["format"],
                *amounts,
                text.with_interval(rate),
                row["peer"],
                text.with_interval(ratio),
                text.byte_count(row["peak_bytes"]),
            ]
        )
    header = ["format", "values", "file", "MB/s", "peer", "peer's time over ours", "our peak memory"]
    return Table(
        "reading",
        "",
        header,
        lines,
        f"{record['cpu']['model']}, {record['cpu']['cores']} cores. Medians, with 95% intervals in brackets.",
    )


BLOCKS: dict[str, Callable[[Path], Table]] = {
    "headline": lambda folder: _headline([full_run(folder), *further_full_runs(folder).values()]),
    "best": lambda folder: _best_of_each(full_run(folder)),
    "machine": lambda folder: citation.machine_table(full_run(folder)),
    "crossovers": lambda folder: _crossovers(full_run(folder)),
    "all-crossovers": lambda folder: _all_crossovers(full_run(folder)),
    "shared-memory": lambda folder: tables.shared_memory_table(full_run(folder)),
    "accuracy": lambda folder: tables.accuracy_table(full_run(folder)),
    "inputs": lambda folder: _best_of_each(results.load(folder / "amg.json.gz")),
    "advice-accuracy": lambda folder: tables.advice_table(
        holdout.check(full_run(folder), results.load(folder / "holdout.json.gz"))
    ),
    "claims": lambda folder: sections.claims_table(claims.judge(full_run(folder))),
    "own-loop": lambda folder: _own_loop(results.load(folder / "when.json.gz")),
    "break-even": lambda folder: arithmetic.break_even_table(
        rooflines(results.load(folder / "polynomial.json.gz"))
    ),
    "functions": _functions,
    "ports": _ports,
    "reading": lambda folder: _reading(folder / "reading.json"),
    "peers": lambda folder: _peers(_peer_run(folder)),
    "peers-machine": lambda folder: citation.machine_table(_peer_run(folder)),
    "targets": _targets,
    "cpu-targets": lambda folder: _cpu_targets(_peer_run(folder)),
    "irregular": _irregular,
    "irregular-crossovers": lambda folder: _brackets(
        further_full_runs(folder)["irregular"], (CALL, *BACK_TO_BACK, *tables.HEADLINE_PLACES[1:])
    ),
    "irregular-inputs": _irregular_inputs,
    "irregular-cpu-targets": lambda folder: _cpu_targets(_irregular_run(folder)),
    "irregular-machine": lambda folder: citation.machine_table(_irregular_run(folder)),
    "irregular-targets": lambda folder: Table("targets", "", *targets.table(_irregular_run(folder))),
    "calls": lambda folder: tables.call_times_table(
        run := calls_run(folder), leading_problems(run), (2**12, 2**18)
    ),
    "call-crossovers": lambda folder: _brackets(calls_run(folder), (CALL, *BACK_TO_BACK)),
    "smaller-cards": _smaller_cards,
    "energy": lambda folder: energy_table(results.load(folder / "energy.json.gz")),
    "mapped": lambda folder: _mapped(calls_run(folder)),
    "repeatability": lambda folder: repeatability.table(folder / "repeatability"),
    **{f"steps-{workload}": functools.partial(_steps, workload) for workload in guide.STEPS},
}
