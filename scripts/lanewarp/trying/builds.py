"""The ways in which a user's C, C++ or CUDA is compiled into a library."""

import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lanewarp.trying.compiling import OUTPUT, Job, arch_for, cxx
from lanewarp.trying.texts import FILES

# a * b + c is fused only where the source says fma, as in lanewarp's own kernels.
_EVERY_BUILD = ("-march=native", "-ffp-contract=off", "-fno-trapping-math", "-w", "-fPIC", "-MMD")
# The rest of a user's file may need what is not there, so only what the function reaches is linked.
_SECTIONS = ("-fvisibility=hidden", "-ffunction-sections", "-fdata-sections")
_OF_LANGUAGE = {
    "c": ("-std=gnu17", "-fgnu89-inline", "-Werror=incompatible-pointer-types"),
    "c++": ("-std=gnu++20",),
}
_TIMED = ("-O3", "-falign-loops=64", "-fopenmp")
_WIDE = ("-mprefer-vector-width=512",) if platform.machine() == "x86_64" else ()

SCALAR = ("-O3", "-falign-loops=64", "-fno-tree-vectorize")
# `auto` is the fastest of these that passes the check. The first must.
AUTO = {
    "-O3": _TIMED,
    "-O3, unrolled": (*_TIMED, *_WIDE, "-funroll-loops", "-fno-math-errno"),
    "-O3 -ffast-math": (
        *_TIMED,
        *_WIDE,
        "-ffast-math",
        "-ffp-contract=fast",
        "-funroll-loops",
        "-fvariable-expansion-in-unroller",
    ),
}
REFERENCE = ("-O2", "-g")
SANITIZED = ("-O1", "-g", "-fopenmp", "-fsanitize=address")


@dataclass(frozen=True)
class Builds:
    language: str
    includes: Sequence[str]
    """The flags -I and -D."""
    libraries: Sequence[str]

    def library(self, text: str, flags: Sequence[str], runtime: str = "", wrapped: Sequence[str] = ()) -> Job:
        """`runtime` is a C file of lanewarp's that stands in for the `wrapped` functions."""
        sources = {"lanewarp_source": text}
        compile = [
            cxx(),
            f"-x{self.language}",
            *_OF_LANGUAGE[self.language],
            *_EVERY_BUILD,
            *_SECTIONS,
            *self.includes,
        ]
        steps = [[*compile, *flags, "-c", "lanewarp_source", "-o", "own.o"]]
        # Linked apart, since -ffast-math would make a library flush the whole process's denormals.
        link = [cxx(), "-shared", "-fopenmp", "own.o", "-Wl,--gc-sections,-Bsymbolic", "-o", OUTPUT]
        link += ["-fsanitize=address"] if "-fsanitize=address" in flags else ["-Wl,--no-undefined"]
        if runtime:
            sources["lanewarp_runtime.c"] = (FILES / runtime).read_text()
            steps.append(
                [
                    cxx(),
                    "-xc",
                    "-O1",
                    "-fPIC",
                    "-w",
                    "-frounding-math",
                    *_SECTIONS,
                    "-c",
                    "lanewarp_runtime.c",
                ]
            )
            link.append("lanewarp_runtime.o")
        return Job(
            sources, [*steps, [*link, *(f"-Wl,--wrap={name}" for name in wrapped), *self.libraries, "-lm"]]
        )

    def traced(self, text: str) -> Job:
        wrapped = re.findall(r"\b__wrap_(\w+)\(", (FILES / "trace_hooks.c").read_text())
        flags = ("-O0", "-g", "-fopenmp", "-fsanitize=thread", "-fno-builtin-memcpy", "-fno-builtin-memset")
        return self.library(text, flags, "trace_hooks.c", list(dict.fromkeys(wrapped)))

    def perturbed(self, text: str) -> Job:
        names = re.findall(r"NARY\((?!name)(\w+)\)", (FILES / "perturbed_math.c").read_text())
        flags = ("-O1", "-frounding-math", "-fno-builtin", "-fdisable-tree-sincos")
        return self.library(
            text, flags, "perturbed_math.c", [name + suffix for name in names for suffix in ("", "f")]
        )

    def probe(self, text: str) -> Job:
        """Only to learn whether it compiles."""
        flags = [*_OF_LANGUAGE[self.language], "-march=native", "-MMD", "-MF", "own.d", *self.includes]
        return Job(
            {"lanewarp_source": text},
            [[cxx(), f"-x{self.language}", *flags, "-fsyntax-only", "lanewarp_source"]],
        )

    def cuda(self, text: str, capability: str, *, fuses: bool) -> Job:
        flags = [
            "-std=c++20",
            "-O3",
            f"-arch={arch_for(capability)}",
            f"--fmad={str(fuses).lower()}",
            "-w",
        ]
        flags += ["--extended-lambda", "--expt-relaxed-constexpr", *STRICT_CUDA, "-MMD", "-MF", "own.d"]
        step = [
            "nvcc",
            *flags,
            *self.includes,
            "-Xcompiler=-fPIC,-fvisibility=hidden,-fopenmp",
            "-c",
            "lanewarp_source.cu",
            "-o",
            "own.o",
        ]
        link = [
            "nvcc",
            flags[2],
            "-shared",
            "own.o",
            "-Xcompiler=-fopenmp",
            "-o",
            OUTPUT,
            *(one.replace("-Wl,", "-Xlinker=") for one in self.libraries),
        ]
        return Job({"lanewarp_source.cu": text}, [step, link])


# Unless it is an error, a host function that device code calls is silently left out.
STRICT_CUDA = ("-Werror=cross-execution-space-call", "--diag-error=20011,20014")
