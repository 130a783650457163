"""What a paper needs: the machine, the method in a paragraph, and a BibTeX entry."""

from collections import Counter

from lanewarp import text
from lanewarp.model import CacheLevel, Run
from lanewarp.report.table import Table, latex_paragraph, latex_text


def _cache(cache: CacheLevel) -> str:
    counts = Counter(map(text.byte_count, cache.sizes))
    return f"{cache.name} " + " + ".join(
        f"{count} x {size}" if count > 1 else size for size, count in counts.items()
    )


def hardware(run: Run) -> list[tuple[str, str]]:
    cpu = run.cpu
    cores = text.counted(cpu.cores, "core")
    facts = {"CPU": [cpu.model, cpu.identity, cores, *cpu.instruction_sets[-1:], *map(_cache, cpu.caches)]}
    if gpu := run.gpu:
        peak = f"peak memory bandwidth {text.number(gpu.pin_rate / 1e9)} GB/s" if gpu.pin_rate else ""
        l2 = f"L2 {text.byte_count(gpu.l2_bytes)}"
        facts["GPU"] = [gpu.name, f"{gpu.sm_count} SMs", l2, peak, gpu.link, f"driver {gpu.driver}"]
    return [(side, ", ".join(filter(None, parts))) for side, parts in facts.items()]


def _compilers(run: Run) -> str:
    return " and ".join(
        filter(
            None, (run.settings.get(f"build.{key}") for key in ("compiler", "peer_compiler", "cuda_compiler"))
        )
    )


def machine_table(run: Run) -> Table:
    prefix = "build.libraries."
    libraries = (
        f"{key.removeprefix(prefix)} {v}" for key, v in run.settings.items() if key.startswith(prefix)
    )
    rows = [
        *hardware(run),
        ("System", run.settings.get("machine.system", "")),
        ("Compilers", _compilers(run)),
        ("Flags", run.settings.get("build.flags", "")),
        ("Libraries", ", ".join(libraries)),
        ("lanewarp", f"{run.version}, commit {run.commit}"),
        ("Date", run.date),
        ("Command", run.command),
        ("Warnings", "; ".join(run.warnings)),
    ]
    return Table("machine", "Machine and build", ("what", "value"), [row for row in rows if row[1]])


def method(run: Run) -> str:
    counts = sorted({len(case.repetitions) for case in run.cases}) or [0]
    repetitions = " to ".join(dict.fromkeys(map(str, (counts[0], counts[-1]))))
    interval = "with a distribution-free 95% interval" if counts[0] >= 6 else "without an interval under 6"
    machine = " and ".join(f"a {side} ({description})" for side, description in hardware(run))
    sentences = [
        f"We measured with lanewarp {run.version} (commit {run.commit}) on {run.date[:10]}, on {machine}, "
        f"under {run.settings.get('machine.system', 'an unrecorded system')}, built with {_compilers(run)}.",
        "Each case was checked against a reference before it was timed, on data from seed "
        f"{run.settings['seed']}.",
        f"A time is the median of {repetitions} repetitions, {interval}; the repetitions of cases that "
        "share an input alternated in rounds. A ratio is the median of the rounds' own ratios, and counts "
        "as a tie if its interval holds 1.",
        "CPU times are wall times with pinned threads, including fork and join.",
        "GPU times that are compared with them are host wall times with the launch, and with all transfers "
        "where the data starts in pinned or pageable host memory." * bool(run.gpu),
        "Calls that run back to back were timed in one OpenMP region with a barrier after each, and on "
        "the GPU with one wait after the last." * any(case.team == "kept" for case in run.cases),
        "Limits were measured by separate probes in the same run." * any(case.is_probe for case in run.cases),
        "Energy was metered apart from the timing, in windows of 2 s, with idle power included."
        * bool(run.windows),
        "The run did not finish." * (not run.complete),
        f"The run warned: {'; '.join(run.warnings)}." * bool(run.warnings),
        f"The command was: {run.command}",
    ]
    return " ".join(filter(None, sentences))


def latex_method(run: Run) -> str:
    return f"\\begin{{sloppypar}}\n{latex_paragraph(method(run))}\n\\end{{sloppypar}}"


def bibtex(run: Run) -> str:
    fields = {
        "author": "{The lanewarp developers}",
        "title": f"{{lanewarp measurements on {latex_paragraph(run.label)}}}",
        "year": latex_text(run.date[:4]),
        "version": latex_text(run.version),
        "howpublished": latex_paragraph(f"Result file {run.file_name}, measured {run.date[:10]}"),
        "note": latex_paragraph(f"lanewarp {run.version}, commit {run.commit}, SHA-256 {run.sha256}"),
        "sha256": run.sha256,
    }
    body = "".join(f"  {key} = {{{value}}},\n" for key, value in fields.items())
    return f"@misc{{lanewarp-{run.sha256[:8]},\n{body}}}\n"
