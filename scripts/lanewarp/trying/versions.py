"""`--with FILE`: a user's own version of a function or of a built-in workload."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from lanewarp.errors import InputError
from lanewarp.trying import adapter, compiling, sanitizer
from lanewarp.trying.adapter import Offer
from lanewarp.trying.analysis import Number, Parameter
from lanewarp.trying.binding import TAKEN_NAMES
from lanewarp.trying.builds import AUTO, SANITIZED, Builds
from lanewarp.trying.manifest import Manifest, Version
from lanewarp.trying.program import Program
from lanewarp.trying.request import Request
from lanewarp.trying.texts import line_mark, read_source

_LANGUAGES = {
    ".c": "c",
    ".cpp": "c++",
    ".cc": "c++",
    ".cxx": "c++",
    ".C": "c++",
    ".hpp": "c++",
    ".cu": "cuda",
}
_C_TYPES = {"f32": "float", "f64": "double", "i32": "int", "i64": "long", "u8": "unsigned char"}
_COUNT = Number("", 0, "u64", "unsigned long")
_STANDARD = "scalar auto simple sse2 avx avx2 avx512 neon naive shared strided vendor tuned ported limit"
_LAUNCH_SECONDS = 60
_SANITIZED_SIZES = (1, 1000, 4099)


def builds_for(request: Request, file: Path, language: str) -> Builds:
    # With -I, a neighbour such as `version` would shadow a header of the system's. nvcc has nothing else.
    beside = f"{'-I' if language == 'cuda' else '-iquote'}{file.parent.absolute()}"
    folders = list(request.folders)
    if language == "cuda" and (cccl := os.environ.get("LANEWARP_CCCL")):
        folders.append(Path(cccl))
    libraries = [
        f"{flag}{folder.absolute()}" for folder in request.library_folders for flag in ("-L", "-Wl,-rpath,")
    ]
    includes = [
        beside,
        *(f"-I{folder.absolute()}" for folder in folders),
        *(f"-D{macro}" for macro in request.macros),
    ]
    return Builds(language, includes, [*libraries, *(f"-l{name}" for name in request.libraries)])


def name_after(file: Path, taken: Sequence[str]) -> str:
    """As a part of the cases' names."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", file.stem).strip("_-") or "loop"
    return f"own_{name}" if name in (*taken, *TAKEN_NAMES) else name


def planned(request: Request) -> dict[Path, Version]:
    found: dict[Path, Version] = {}
    for file in request.versions:
        if file.suffix not in _LANGUAGES:
            raise InputError(f"--with: {file} is not C, C++ or CUDA; valid endings: {', '.join(_LANGUAGES)}")
        name = name_after(file, _STANDARD.split())
        if sum(other.stem == file.stem for other in request.versions) > 1:
            name += file.suffix.replace(".", "_")
        if any(name == other.variant for other in found.values()):
            raise InputError(f"--with: two files would both be the variant {name}; rename one")
        found[file] = Version(
            name, "gpu" if file.suffix == ".cu" else "cpu", "user", f"your own, from {file.name}"
        )
    return found


def _built_in_offers(name: str, workload: Mapping[str, Any], language: str) -> Iterator[Offer]:
    """Its size, its arrays in order, and any scalars, which may also follow the size."""
    for type in (one for one in workload["types"] if one in _C_TYPES):

        def number(own: str | None = None, type: str = type) -> Number:
            return Number("", 0, own or type, _C_TYPES[own or type])

        elements = (number(one.get("type", "i32" if one["indices"] else None)) for one in workload["arrays"])
        arrays = [Parameter("", "pointer", False, [element], 0, "", []) for element in elements]
        result = (len(arrays) - 1, arrays.pop()) if workload["arrays"][-1]["extent"] == "scalar" else None
        pointers = [adapter.array(k, one, language) for k, one in enumerate(arrays)]
        scalars = [
            adapter.number(k + 1, _COUNT if one["is_count"] else number(), language)
            for k, one in enumerate(workload["parameters"])
        ]
        size = adapter.number(0, _COUNT, language)
        orders = dict.fromkeys([(size, *pointers, *scalars), (size, *scalars, *pointers)])
        yield Offer(
            name,
            type,
            [call for order in orders for call in reversed(adapter.calls(name, order, result, language))],
        )


def _declaration(name: str, workload: Mapping[str, Any]) -> str:
    own = "f32" if "f32" in workload["types"] else workload["types"][0]

    def element(array: Mapping[str, Any]) -> str:
        return _C_TYPES.get(array.get("type", "i32" if array["indices"] else own), "void")

    arrays = [
        f"{'const ' * (one['access'] == 'in')}{element(one)}* {one['role']}" for one in workload["arrays"]
    ]
    scalars = [
        f"{'size_t' if one['is_count'] else _C_TYPES.get(own)} {one['name']}"
        for one in workload["parameters"]
    ]
    result = [arrays.pop()] if workload["arrays"][-1]["extent"] == "scalar" else []
    return f"void {name}({', '.join(['size_t n', *arrays, *scalars, *result])})"


def _compilable(builds: Builds, text: str, offers: Sequence[Offer]) -> list[Offer]:
    """C cannot choose among calls, so the compiler is asked about each."""
    single = [Offer(offer.workload, offer.type, [call]) for offer in offers for call in offer.calls]
    jobs = [builds.probe(adapter.adapted(text, [offer], "c")) for offer in single]
    fitting = [
        offer
        for offer, built in zip(single, compiling.build_all(jobs, jobs), strict=True)
        if isinstance(built, Path)
    ]
    return list({(offer.workload, offer.type): offer for offer in reversed(fitting)}.values())


def require_nvcc() -> None:
    if not os.environ.get("LANEWARP_HAS_NVCC"):
        raise InputError("there is a GPU, but no CUDA compiler for your code; --side cpu runs the CPU alone")


def try_on_gpu(program: Program, manifest: Manifest, version: Version) -> str | None:
    """Returns how it failed, if it took the process with it. Otherwise learns whether it keeps to its
    stream."""
    outcome = program.trial(manifest, "launch", _LAUNCH_SECONDS, variant=version.variant)
    faults = {one["scope"]: one["fault"] for one in outcome.findings if one["fault"]}
    if outcome.status != 0 and (not outcome.findings or outcome.findings[-1]["scope"] != "call"):
        return outcome.ending
    if version.role == "user" and ("graph" in faults or outcome.status != 0):
        version.waits = version.leaves_its_stream = True
        if "call" not in faults:
            manifest.notes.append(
                f"{version.variant} cannot be replayed from a CUDA graph: it waits, allocates, "
                "keeps state or launches on another stream. "
                "So the whole device is waited for round each call, and it has no scopes kernel, "
                "queued and graph"
            )
    return None


class Versions:
    def __init__(self, request: Request, program: Program, manifest: Manifest) -> None:
        self._request, self._program, self._manifest = request, program, manifest
        self._versions = planned(request)
        manifest.versions += self._versions.values()

    def add_to_function(
        self,
        described: Mapping[str, Any],
        offer: Callable[[str, str], Offer],
        sizes: Sequence[int],
        *,
        fuses: bool,
    ) -> None:
        function = self._manifest.function
        assert function is not None
        for file, version in self._versions.items():
            version.takes_ranges = function.is_element_wise
            self._add(
                file,
                described,
                [offer(_LANGUAGES[file.suffix], read_source(file))],
                {function.name: function.formula},
                sizes,
                fuses=fuses,
            )

    def add_to_workloads(self, described: Mapping[str, Any], names: Sequence[str]) -> list[str]:
        """Returns those of the workloads that a file defines."""
        defined: list[str] = []
        for file in self._versions:
            words, workloads = set(re.findall(r"\w+", read_source(file))), described["workloads"]
            offers = [
                one
                for name in names
                if name in words
                for one in _built_in_offers(name, workloads[name], _LANGUAGES[file.suffix])
            ]
            declarations = {name: _declaration(name, workloads[name]) for name in names}
            defined += self._add(file, described, offers, declarations, _SANITIZED_SIZES, fuses=False)
        return [name for name in names if name in defined]

    def _add(
        self,
        file: Path,
        described: Mapping[str, Any],
        offers: Sequence[Offer],
        declarations: Mapping[str, str],
        sizes: Sequence[int],
        *,
        fuses: bool,
    ) -> list[str]:
        program, manifest, version = self._program, self._manifest, self._versions[file]
        language, gpu = _LANGUAGES[file.suffix], described["machine"]["gpu"]
        builds = builds_for(self._request, file, language)
        text = line_mark(str(file.absolute())) + read_source(file)
        if language == "cuda" and gpu is None:
            version.is_planned = False
            manifest.notes.append(
                f"{file.name} is left out, since it needs a GPU: {described['machine']['why_no_gpu']}"
            )
            return list(dict.fromkeys(offer.workload for offer in offers))

        if language == "c":
            compiling.required([builds.probe(text)], file)
            offers = _compilable(builds, text, offers)
        text = adapter.adapted(text, offers, language)
        if language == "cuda":
            require_nvcc()
            built = compiling.required([builds.cuda(text, gpu["compute_capability"], fuses=fuses)], file)
        else:
            built = compiling.required(
                [builds.library(text, AUTO["-O3"]), builds.library(text, SANITIZED)], file
            )
            version.is_serial = b"GOMP_" not in built[0].read_bytes()
        version.library = str(built[0])

        workloads = program.describe(manifest, plans=False)["workloads"]
        defined = [name for name in declarations if version.variant in workloads[name]["offers"]]
        if not defined:
            stream = ", with device pointers and a last parameter cudaStream_t" * (language == "cuda")
            raise InputError(f"{file} must define {' or '.join(declarations.values())}{stream}")
        if language != "cuda":
            sanitizer.sanitize(program, manifest, built[1], sizes, file.name)
        elif ending := try_on_gpu(program, manifest, version):
            raise InputError(f"{file.name} {ending}")
        return defined
