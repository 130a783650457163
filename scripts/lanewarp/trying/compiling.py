"""Runs the compilers, several at once and each thing only once."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lanewarp.errors import InputError
from lanewarp.terminal import say
from lanewarp.trying import cache

OUTPUT = "output"
_SAYING = threading.Lock()


@dataclass(frozen=True)
class Job:
    sources: Mapping[str, str]
    """By file name."""
    steps: Sequence[Sequence[str]]
    """Commands that run beside those files, and end with OUTPUT."""


class CompileError(Exception):
    """With what the compiler said."""


def cxx() -> str:
    return os.environ.get("CXX", "g++")


@functools.cache
def answer(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@functools.cache
def _processor() -> list[str]:
    """What -march=native depends on."""
    lines = Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines()
    return [line for line in lines if line.startswith(("model", "flags", "Features", "CPU part"))]


def version_of(compiler: str) -> str:
    """Such as `g++ 14.2.0`. It need not be the one that built the program."""
    found = re.findall(r"\d+\.\d+\.\d+", answer(compiler, "--version"))
    return " ".join([Path(compiler).name, *found[-1:]])


def arch_for(capability: str) -> str:
    """For a card newer than the toolkit, the newest that it knows, whose PTX then runs there."""
    known = map(int, re.findall(r"^sm_(\d+)$", answer("nvcc", "--list-gpu-code"), re.MULTILINE))
    if older := [arch for arch in known if arch <= int(capability.replace(".", ""))]:
        return f"sm_{max(older)}"
    raise InputError(
        f"{version_of('nvcc')} cannot build for compute capability {capability}; "
        "LANEWARP_CUDA=conda brings CUDA 12.9, which can"
    )


def _headers(folder: Path) -> list[str]:
    """That the compilers listed for -MMD."""
    rules = (rule.read_text(errors="surrogateescape").partition(": ")[2] for rule in folder.glob("*.d"))
    words = (word for rule in rules for word in re.findall(r"(?:\\.|[^\s\\])+", rule.replace("\\\n", " ")))
    paths = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return [path for path in paths if Path(path).is_absolute()]


@functools.cache
def _announce(subject: str) -> None:
    if subject:
        say(f"compiling {subject}")


def build(job: Job, subject: str = "") -> Path:
    """The user is told of the `subject`, if there is work to do."""

    def make(folder: Path) -> list[str]:
        with _SAYING:
            _announce(subject)
        for name, text in job.sources.items():
            (folder / name).write_bytes(text.encode("latin-1"))
        for step in job.steps:
            done = subprocess.run(
                step, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
            )
            if done.returncode != 0:
                raise CompileError(done.stdout.decode(errors="replace").strip() or shlex.join(step))
        return _headers(folder)

    tools = [shutil.which(step[0]) for step in job.steps]
    if None in tools:
        raise InputError(f"there is no {job.steps[tools.index(None)][0]} to compile it with")
    versions = [answer(step[0], "--version") for step in job.steps]
    return cache.entry([dict(job.sources), job.steps, versions, _processor()], make) / OUTPUT


def build_all(
    jobs: Sequence[Job], optional: Sequence[Job] = (), subject: str = ""
) -> list[Path | CompileError]:
    """In order. The first error of a job that is not optional is raised, and ends the others."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        futures = [pool.submit(build, job, subject) for job in jobs]
        try:
            found: list[Path | CompileError] = []
            for job, future in zip(jobs, futures, strict=True):
                error = future.exception()
                is_excused = isinstance(error, CompileError) and any(job is one for one in optional)
                found.append(error if is_excused and isinstance(error, CompileError) else future.result())
            return found
        finally:
            pool.shutdown(cancel_futures=True)


def required(jobs: Sequence[Job], file: Path, *, is_quiet: bool = False) -> list[Path]:
    """Raises InputError, with the compiler's messages."""
    try:
        return [path for path in build_all(jobs, (), "" if is_quiet else str(file)) if isinstance(path, Path)]
    except CompileError as error:
        raise refusal(error, file) from None


def refusal(error: CompileError, file: Path) -> InputError:
    hint = "; -l NAME links a library" if "undefined reference" in str(error) else ""
    return InputError(f"{file} does not compile{hint}", details=str(error))


def line_of(library: Path, offset: int) -> str | None:
    """`solver.c:12`, for an instruction. Of inlined code it is the innermost line outside the system's
    headers."""
    found = (
        answer(answer(cxx(), "-print-prog-name=addr2line"), "-i", "-e", str(library), hex(offset))
        if offset
        else ""
    )
    lines = (re.fullmatch(r"(.*):(\d+)( \(.*)?", line) for line in found.splitlines())
    own = (
        line
        for line in lines
        if line and "/include/" not in line[1] and "lanewarp_" not in Path(line[1]).name
    )
    return next((f"{Path(line[1]).name}:{line[2]}" for line in own), None)
