"""A user's struct Loop, compiled as the built-in workloads are, into a library that holds its module."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lanewarp.trying import cache, compiling
from lanewarp.trying.builds import STRICT_CUDA
from lanewarp.trying.compiling import OUTPUT, Job, answer, cxx
from lanewarp.trying.request import Request
from lanewarp.trying.texts import line_mark, literal, read_source
from lanewarp.trying.versions import name_after, require_nvcc

_MODULE = """\
#include "common/loop.cpp"
#include "benchmarks/module.hpp"
LANEWARP_MODULE(own)
extern "C" lanewarp::Module lanewarp_module() { return lanewarp::own_module; }
"""


def is_loop(file: Path) -> bool:
    text = read_source(file)
    defines = re.search(r"\b(struct|class|using|typedef\b[^;]*)\s+Loop\b", text)
    return bool(defines) and ("lanewarp" in text or not re.search(r"\bomp\b", text))


def other_options(file: Path, arguments: Sequence[str]) -> list[str]:
    """Without those that may name the loop or its axis, which are known only once it is compiled."""
    own = {"--workload", "--axis", *(f"--{name}" for name in re.findall(r'"([\w-]+)"', read_source(file)))}
    return [
        word
        for word, previous in zip(arguments, ["", *arguments], strict=False)
        if word.partition("=")[0] not in own and previous not in own
    ]


def _places(program: Path) -> tuple[list[str], Path]:
    """The flags that find lanewarp's headers, and the table of its builds: in an install, or in a
    checkout."""
    root = Path(os.environ["LANEWARP_ROOT"])
    if (headers := root.parents[1] / "include/lanewarp").is_dir():
        return [f"-I{headers}"], root / "tools/cpu-builds.tsv"
    return [
        f"-I{root}",
        f"-idirafter{Path(cxx()).parent.parent}/include",
    ], program.parent / "tools/cpu-builds.tsv"


def _cpu_builds(table: Path, described: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Those that this CPU runs, narrowest first. The plain loop's further builds count only for the widest
    set."""
    sets = ["scalar", *described["machine"]["cpu"]["instruction_sets"]]
    for line in table.read_text().splitlines():
        name, *flags = line.split("\t")
        spelling = next(
            flag.partition("=")[2] for flag in flags if flag.startswith("-DLANEWARP_ISA_SPELLING")
        )
        if spelling in (sets[-1:] if "-DLANEWARP_PLAIN_LOOPS_ONLY" in flags else sets):
            yield name, flags


def _clang(clang: str) -> list[str]:
    """With the main compiler's standard library."""
    folder = Path(answer(cxx(), "-print-libgcc-file-name")).parent
    return [
        clang,
        "--no-default-config",
        f"--gcc-install-dir={folder}",
        f"--sysroot={answer(cxx(), '-print-sysroot')}",
    ]


def module_of(request: Request, file: Path, program: Path, described: Mapping[str, Any]) -> tuple[str, Path]:
    """The workload's name, and the library."""
    name = name_after(
        file, [name for name, workload in described["workloads"].items() if workload["is_default"]]
    )
    facts = ", ".join(map(literal, (name, file.name, cache.sha256(file))))
    staged = f'#define LANEWARP_LOOPS(X) X(Loop, {facts})\n#include "common/loop.hpp"\n'
    staged += f"{line_mark(str(file.absolute()))}{read_source(file)}\n"
    headers, table = _places(program)
    own = [
        "-std=c++20",
        "-O3",
        "-DNDEBUG",
        "-DLANEWARP_LOOP=own",
        '-DLANEWARP_LOOP_HEADER="own.staged"',
        "-I.",
        "-w",
    ]
    own += [*(f"-D{macro}" for macro in request.macros), "-MMD", "-MF", "own.d", "-o", OUTPUT, "-c"]
    folders = [folder.absolute() for folder in (file.parent, *request.folders)]

    def job(command: list[str], source: str, text: str) -> Job:
        return Job({"own.staged": staged, source: text}, [[*command, *own, source]])

    # Unlike -I, this lets no neighbour of the file shadow one of the system's headers.
    on_cpu = [
        *headers,
        *(f"-iquote{folder}" for folder in (Path(headers[0][2:]), *folders)),
        *(f"-I{folder}" for folder in folders[1:]),
        "-fPIC",
    ]
    # The check is the quickest part to compile, and meets most mistakes.
    jobs = [
        job([cxx(), *on_cpu, "-fopenmp", "-ffp-contract=off", "-fno-trapping-math"], "module.cpp", _MODULE)
    ]
    if gpu := described["machine"]["gpu"]:
        require_nvcc()
        cccl = [f"-I{folder}" for folder in filter(None, [os.environ.get("LANEWARP_CCCL")])]
        flags = [
            f"-arch={compiling.arch_for(gpu['compute_capability'])}",
            "--fmad=false",
            *STRICT_CUDA,
            *cccl,
            headers[0],
        ]
        jobs.append(
            job(
                ["nvcc", *flags, *(f"-I{folder}" for folder in folders), "-Xcompiler=-fPIC,-fopenmp"],
                "gpu.cu",
                '#include "gpu/loop.cu"\n',
            )
        )
    for build, flags in _cpu_builds(table, described):
        clang = os.environ.get("LANEWARP_PEER_COMPILER")
        if clang or not build.endswith("_clang"):
            compiler = _clang(clang) if clang and build.endswith("_clang") else [cxx(), "-fopenmp"]
            jobs.append(job([*compiler, *on_cpu, *flags], f"{build}.cpp", '#include "cpu/loop.cpp"\n'))

    objects = compiling.required(jobs, file)
    copies = {f"{k}.o": one.read_bytes().decode("latin-1") for k, one in enumerate(objects)}
    # The linker keeps the first copy of an inline function, so the narrowest instruction set comes first.
    link = (
        ["nvcc", "-shared", "-Xlinker=-Bsymbolic-functions"]
        if gpu
        else [cxx(), "-shared", "-Wl,-Bsymbolic-functions"]
    )
    return name, compiling.required([Job(copies, [[*link, *copies, "-o", OUTPUT]])], file)[0]
