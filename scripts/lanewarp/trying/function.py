"""A user's function, from its file to the variants `scalar`, `auto` and `ported`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying import accesses, adapter, binding, cache, compiling, sanitizer, soundness
from lanewarp.trying.analysis import Analysis
from lanewarp.trying.binding import Binding
from lanewarp.trying.builds import AUTO, REFERENCE, SANITIZED, SCALAR, Builds
from lanewarp.trying.compiling import CompileError, Job
from lanewarp.trying.manifest import Function, Manifest, Version
from lanewarp.trying.parsing import analysed
from lanewarp.trying.program import Prepared, Program
from lanewarp.trying.request import Request
from lanewarp.trying.texts import line_mark
from lanewarp.trying.versions import Versions, builds_for, require_nvcc, try_on_gpu

_SCALAR = Version("scalar", "cpu", "baseline", "your file, with threads and vectoriser off", is_serial=True)
_AUTO = Version("auto", "cpu", "peer", "your file as it is, with OpenMP, in its fastest build")
_PORTED = Version(
    "ported",
    "gpu",
    "user",
    "a direct port of your function, with a kernel for each parallel loop",
    stores_result=True,
)


def _adapted(text: str, analysis: Analysis, function: Function, language: str) -> str:
    offer = binding.offer(analysis, function, language, text)
    return adapter.adapted(
        text,
        [replace(offer, calls=offer.calls[-1:] if language == "cuda" else offer.calls[:1])],
        language,
        is_certain=True,
    )


def _cpu_jobs(builds: Builds, text: str) -> list[tuple[Version, Job]]:
    how = f" ({compiling.version_of(compiling.cxx())}, -march=native)"
    scalar, auto = (replace(one, description=one.description + how) for one in (_SCALAR, _AUTO))
    jobs = [(scalar, builds.library(text, SCALAR))]
    for k, (name, flags) in enumerate(AUTO.items()):
        jobs.append((replace(auto, implementation=name, is_optional=k > 0), builds.library(text, flags)))
    return jobs


def _gpu_jobs(
    analysis: Analysis, function: Function, version: Version, gpu: Mapping[str, Any]
) -> list[tuple[Version, Job]]:
    """nvcc fuses a * b + c by default. Where a last bit can change a decision, it is also built without."""
    assert analysis.port is not None
    require_nvcc()
    version = replace(version, description=f"{version.description} ({compiling.version_of('nvcc')})")
    text = _adapted(line_mark(f"{analysis.name}.cu") + analysis.port.text, analysis, function, "cuda")
    builds, capability = Builds("cuda", [], []), gpu["compute_capability"]
    fused = builds.cuda(text, capability, fuses=True)
    if not (analysis.decides_on_floats and analysis.has_arithmetic):
        return [(version, fused)]
    exact = builds.cuda(text, capability, fuses=False)
    return [
        (replace(version, implementation="--fmad=false"), exact),
        (replace(version, implementation="--fmad=true", is_optional=True), fused),
    ]


def _check(
    program: Program, manifest: Manifest, bound: Binding, analysis: Analysis, builds: Builds, file: Path
) -> list[int]:
    """Raises InputError if the function is not sound. Returns the sizes at which it was traced."""
    function = bound.function
    plain, reference, traced = (
        _adapted(text, analysis, function, analysis.language)
        for text in (analysis.text, analysis.reference_text, analysis.traced_text)
    )
    libraries = compiling.required(
        [builds.library(reference, REFERENCE), builds.traced(traced), builds.perturbed(plain)],
        file,
        is_quiet=True,
    )
    function.reference, function.perturbed = str(libraries[0]), str(libraries[2])
    findings = soundness.traced(program, manifest, bound, analysis, libraries[1])
    manifest.notes += accesses.learn(bound, analysis, findings)
    return sorted({finding["n"] for finding in findings})


def _take_libraries(
    manifest: Manifest, jobs: Sequence[tuple[Version, Job]], built: Sequence[Path | CompileError]
) -> None:
    """Each variant's implementations replace the entry that stood for it. One that was not built cannot
    run."""
    made = [
        replace(version, library=str(one))
        for (version, _), one in zip(jobs, built, strict=True)
        if isinstance(one, Path)
    ]
    versions = []
    for entry in manifest.versions:
        entry.is_planned = False
        versions += [one for one in made if one.variant == entry.variant] or [entry]
    manifest.versions = versions


def _why_port_fails(program: Program, manifest: Manifest, built: Path | CompileError) -> str | None:
    if isinstance(built, CompileError):
        return (
            f"does not compile: {next((line for line in str(built).splitlines() if 'error' in line), built)}"
        )
    return try_on_gpu(program, manifest, next(one for one in manifest.versions if one.variant == "ported"))


def prepare(request: Request, file: Path, path: Path) -> Prepared:
    analysis = analysed(request, file)
    bound = binding.bind(analysis, request, file)
    request, function, port = bound.request, bound.function, analysis.port
    program = Program(path, [*request.rest, *bound.axis_arguments])
    ported = replace(
        _PORTED,
        is_planned=port is not None,
        waits=bool(port and port.waits),
        suits_mapping=bool(port and port.suits_mapping),
    )
    manifest = Manifest(
        request.recorded,
        function,
        versions=[replace(_SCALAR), replace(_AUTO), ported],
        notes=list(analysis.notes),
    )
    own_versions = Versions(request, program, manifest)
    try:
        described = program.describe(manifest, plans=True)
    except InputError as error:
        is_for_want_of_port = port is None and "matches no case" in str(error)
        raise InputError(analysis.notes[-1]) if is_for_want_of_port else error from None

    builds = builds_for(replace(request, macros=[]), file, analysis.language)  # the text has the macros
    sizes = _check(program, manifest, bound, analysis, builds, file)
    if running := described["running_variants"]:
        plain = _adapted(analysis.text, analysis, function, analysis.language)
        ported.takes_ranges = function.is_element_wise
        gpu_jobs = (
            _gpu_jobs(analysis, function, ported, described["machine"]["gpu"]) if "ported" in running else []
        )
        running.append("scalar")  # the trials plan their problems with it
        jobs = gpu_jobs + [
            (version, job) for version, job in _cpu_jobs(builds, plain) if version.variant in running
        ]
        optional = [job for version, job in jobs if version.is_optional or version.side == "gpu"]
        try:
            *built, sanitized = compiling.build_all(
                [*(job for _, job in jobs), builds.library(plain, SANITIZED)],
                optional,
                f"{function.name} of {file}",
            )
        except CompileError as error:
            raise compiling.refusal(error, file) from None
        assert isinstance(sanitized, Path)
        sanitizer.sanitize(program, manifest, sanitized, sizes, function.name)
        _take_libraries(manifest, jobs, built)
        if gpu_jobs and (cause := _why_port_fails(program, manifest, built[0])):
            manifest.versions = [
                replace(one, library="", is_planned=False) if one.variant == "ported" else one
                for one in manifest.versions
            ]
            manifest.notes.append(f"the port is left out, since it {cause}")
        elif gpu_jobs and ported.waits:
            manifest.notes.append(
                "the port waits for the GPU where its host code needs a value, so it has no scopes kernel, "
                "queued and graph"
            )
    own_versions.add_to_function(
        described, partial(binding.offer, analysis, function), sizes, fuses=not analysis.decides_on_floats
    )
    return Prepared(
        program, manifest, cache.file_of(f"{analysis.name}.cu", port.text.encode("latin-1")) if port else None
    )
